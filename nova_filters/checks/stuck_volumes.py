"""A check for volumes and snapshots that never left a state that should be brief."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from fairhop.audit import Evidence, Finding, Step
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from nova_filters.analysis.client_steps import openstack
from nova_filters.checks.leak_kinds import STUCK_VOLUME
from nova_filters.checks.reaper_steps import reap_steps
from nova_filters.checks.resource_check import OF_SERVERS, ResourceCheck, ResourceIndex
from nova_filters.project_resources import (
    ATTACHMENTS,
    SNAPSHOTS,
    VOLUME_SERVICES,
    VOLUMES,
    Attachment,
    Volume,
    VolumeService,
    VolumeSnapshot,
    service_of,
)
from nova_filters.sections import SERVERS

BECOMES = "becomes"  # A key of the evidence: the status that the repair gives it, or DELETED.
DELETED = "deleted"
_DELETING = ("deleting", "error_deleting")
_BRIEF = frozenset(("creating", *_DELETING, "reserved", "attaching", "detaching"))


class StuckVolumeCheck(ResourceCheck):
    """Finds a volume or a snapshot that is stuck creating, attaching, detaching or deleting.

    It is reported after `stuck_resource_after`. The leak is confirmed, and a warning, if nothing
    can be at work on it: no back end has the volume, its back end is up and has since finished a
    later volume, no attachment exists, or the server from which it is detaching is idle on a live
    host. With `--enable stuck-volume` the reaper repeats a delete, and otherwise only sets the
    status: error for what was being created, and else available or in-use.
    """

    needs_complete = (*OF_SERVERS, VOLUMES, ATTACHMENTS, SNAPSHOTS, VOLUME_SERVICES)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        held: list[Volume | VolumeSnapshot] = [*evidence[VOLUMES], *evidence[SNAPSHOTS]]
        if not (brief := [each for each in held if each.status in _BRIEF]):
            return
        index = _VolumeIndex(evidence, settings)
        for each in brief:
            if (
                index.is_judged(each)
                and index.unchanged_for(each) >= settings["stuck_resource_after"]
            ):
                if each.status in ("creating", *_DELETING):
                    yield _in_back_end(index, each)
                else:
                    yield from _in_attachment(index, each)


class _VolumeIndex(ResourceIndex):
    @cached_property
    def attachments(self) -> dict[str, list[Attachment]]:
        found = defaultdict(list)
        for attachment in self.evidence[ATTACHMENTS]:
            found[attachment.volume].append(attachment)
        return found

    @cached_property
    def in_nova(self) -> set[str]:
        return {volume for server in self.evidence[SERVERS] for volume in server.volumes}

    @cached_property
    def backends(self) -> dict[str, str | None]:
        return {volume.id: volume.backend for volume in self.evidence[VOLUMES]}

    @cached_property
    def services(self) -> dict[str, VolumeService]:
        return {service.id: service for service in self.evidence[VOLUME_SERVICES]}


def _in_back_end(index: _VolumeIndex, stuck: Volume | VolumeSnapshot) -> Finding:
    """Return the finding for what is stuck creating or deleting."""
    backend = index.backends.get(stuck.id if isinstance(stuck, Volume) else stuck.volume)
    name = service_of(backend or "")
    service, first = index.services.get(name), None
    latest = service and service.last_created_at
    if isinstance(stuck, Volume) and not backend:
        why = "the scheduler never gave it a back end"
    elif not (service and service.up):
        why = f"cinder-volume {name} is not up"
        first = Step(f"Start cinder-volume for {name}.", expect="It tidies up as it starts.")
    elif latest and stuck.updated_at and latest > stuck.updated_at:
        why = f"{name} has finished later work"
    else:
        why = f"{name} has finished no volume since, so it may still be at work"
        first = Step(
            f"Look for its id in the log of cinder-volume {name}. If nothing is at work on it, "
            "restart that service.",
            expect="It tidies up as it starts. If not, create a volume there and audit again.",
        )
    becomes = DELETED if stuck.status in _DELETING else "error"
    return _finding(index, stuck, why, becomes, first)


def _in_attachment(index: _VolumeIndex, stuck: Volume | VolumeSnapshot) -> Iterator[Finding]:
    """Yield the finding for a stuck attach or detach, unless Nova and Cinder disagree on it."""
    attachments = index.attachments.get(stuck.id, [])
    if not attachments:
        if stuck.id not in index.in_nova:
            yield _finding(index, stuck, "it has no attachment", "available", None)
        return
    servers = [index.servers.get(each.server) for each in attachments]
    if stuck.status != "detaching" or any(each.status != "attached" for each in attachments):
        return
    if all(s and s.is_idle and stuck.id in s.volumes for s in servers):
        down = [s.host for s in servers if s and s.host and not index.is_up.get(s.host)]
        first = openstack(
            index.commands,
            f"Start nova-compute on {', '.join(down)}.",
            ("compute", "service", "list", "--service", "nova-compute"),
            expect="It is up, and the next audit confirms the leak or drops it.",
        )
        why = "its server's host is not up" if down else "its idle server still has it"
        yield _finding(index, stuck, why, "in-use", first if down else None)


def _finding(
    index: ResourceIndex, stuck: Volume | VolumeSnapshot, why: str, becomes: str, first: Step | None
) -> Finding:
    """Return the finding, which is only suspected if something must be done `first`."""
    removal = f"Have the reaper set it to {becomes}, so that its owner can try again."
    if becomes == DELETED:
        removal = "Have the reaper delete it again."
    return index.finding(
        stuck,
        kind=STUCK_VOLUME,
        confirmed=first is None,
        since=stuck.updated_at,
        message=f"It has been {stuck.status} for {format_duration(index.unchanged_for(stuck))}, "
        f"and {why}.",
        evidence={"status": stuck.status, BECOMES: becomes},
        steps=[first] if first else reap_steps(index.commands, stuck.id, STUCK_VOLUME, removal),
        destroys=[f"the {stuck.noun} and its data, as was asked"] * (becomes == DELETED),
    )
