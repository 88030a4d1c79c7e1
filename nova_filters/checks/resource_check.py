"""The base class of the checks on volumes, ports and images, and what those checks share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from fairhop.audit import Cause, Evidence, Finding, Leak, Severity, Step, Subject
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.snapshot import TENANTS, SectionKey
from nova_filters.analysis.project_names import is_service_project
from nova_filters.checks.owners import OWNER_SECTIONS, owner, project_name
from nova_filters.checks.reaper_steps import ReapableCheck
from nova_filters.checks.server_check import age
from nova_filters.project_resources import MARKED_TAG, Resource
from nova_filters.sections import (
    CONSUMERS,
    FORMER_SERVERS,
    INVENTORIES,
    KEEP_TAG,
    PLATFORM,
    SERVERS,
    SERVICES,
    Server,
)

GOES_AFTER = "goes_after"  # A key of the evidence: what must be removed first.
IS_MARKED = "marked_for_deletion"  # Another.
OF_SERVERS: tuple[SectionKey[Any], ...] = (SERVERS, FORMER_SERVERS)


@dataclass(frozen=True)
class GoneServer:
    """A server that a resource names, and that Nova no longer has."""

    id: str
    text: str  # Such as "server web, which was deleted 3 days ago".
    since: datetime
    is_proven: bool
    obstacles: tuple[str, ...]


class ResourceIndex:
    """Lookups over a site's servers and projects, for the checks on what they hold."""

    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self.evidence, self.settings = evidence, settings
        self.commands = evidence.commands(settings)
        self.former = {each.id: each for each in evidence[FORMER_SERVERS]}
        self.is_up = {service.host: service.up for service in evidence[SERVICES]}

    @cached_property
    def servers(self) -> dict[str | None, Server]:
        """Return the servers by id."""
        return self.evidence.narrowed(SERVERS).derive(_servers_by_id)

    @cached_property
    def guests(self) -> dict[str, set[str]]:
        """Return the ids of the guests on each host that has an inventory."""
        return {i.host: {guest.id for guest in i.guests} for i in self.evidence[INVENTORIES]}

    @cached_property
    def _former_with_guest(self) -> set[str]:
        return self.evidence.narrowed(FORMER_SERVERS, INVENTORIES).derive(_former_with_guest)

    @cached_property
    def _service_projects(self) -> set[str]:
        return {t.id for t in self.evidence[TENANTS] if is_service_project(t, self.settings)}

    @cached_property
    def _consumers(self) -> set[str]:
        return {consumer.id for consumer in self.evidence[CONSUMERS]}

    def is_judged(self, resource: Resource) -> bool:
        """Return whether a resource is neither a service's own, nor in a long operation."""
        is_services = resource.is_managed or resource.project in self._service_projects
        return not (is_services or resource.is_busy)

    def unchanged_for(self, *records: Resource | Server) -> timedelta:
        """Return the time since the latest change to any of these."""
        return min(age(self.evidence, r.updated_at or self.evidence.now) for r in records)

    def gone(self, server: str | None, resource: Resource, host: str | None) -> GoneServer | None:
        """Return the server that `resource` names on `host`, if it went `mismatch_after` ago.

        An id that Nova has no record of may be another region's, a container's or a bare-metal
        node's. It counts as proven only on one of Nova's hosts, and if Placement lacks it too.
        """
        former = self.former.get(server or "")
        if former is None:
            return None
        since = former.gone_by
        text = f"server {former.id}, of which Nova has no record"
        if former.was_deleted:
            gone_for = age(self.evidence, since)
            if gone_for < self.settings["mismatch_after"]:
                return None
            text = f"server {former.name}, which was deleted {format_duration(gone_for)} ago"
        else:
            since = min(since, resource.updated_at or since)
        is_novas = host in self.is_up and self.evidence.is_complete(CONSUMERS)
        is_proven = former.was_deleted or (is_novas and former.id not in self._consumers)
        may_run = former.local or former.id in self._former_with_guest
        obstacles = (f"the guest of server {former.name} may still be running",) * may_run
        return GoneServer(former.id, text, since, is_proven, obstacles)

    def finding(
        self,
        resource: Resource,
        *,
        kind: str | None,
        confirmed: bool,
        since: datetime | None,
        message: str,
        evidence: dict[str, Any],
        steps: Sequence[Step],
        destroys: Iterable[str] = (),
        protections: Iterable[str] = (),
        obstacles: Iterable[str] = (),
        caused_by: Iterable[Cause] = (),
    ) -> Finding:
        """Return the finding for a leaked resource. A protected one gets no `steps`."""
        kept = [f"it is marked {KEEP_TAG}"] * (KEEP_TAG in resource.marks)
        marked = {IS_MARKED: True} if MARKED_TAG in resource.marks else {}
        leak = Leak(
            kind=kind,
            confirmed=confirmed,
            owner=project_name(self.evidence, resource.project),
            age_seconds=int(age(self.evidence, since).total_seconds()) if since else None,
            holds=resource.holds,
            destroys=tuple(destroys),
            protections=(*protections, *kept),
            obstacles=tuple(obstacles),
        )
        if leak.protections:
            text = f"The reaper leaves it alone, because {' and '.join(leak.protections)}."
            decide = "Whoever uses it must decide what becomes of it."
            steps = [Step(f"{text} {decide}", expect="The finding goes once it is gone.")]
        elif leak.obstacles:
            text = f"The reaper waits, because {' and '.join(leak.obstacles)}. Clear that first."
            steps = [Step(text, expect="The reaper no longer gives that reason."), *steps]
        return Finding(
            severity=Severity.WARNING if confirmed and resource.holds else Severity.INFO,
            subject=subject_of(resource),
            message=message,
            owner=owner(self.evidence, resource.project, resource.user),
            evidence={"project_id": resource.project, **marked, **evidence},
            steps=tuple(steps),
            caused_by=tuple(caused_by),
            leak=leak,
        )


def _servers_by_id(evidence: Evidence) -> dict[str | None, Server]:
    return {server.id: server for server in evidence[SERVERS]}


def _former_with_guest(evidence: Evidence) -> set[str]:
    guests = (guest.id for inventory in evidence[INVENTORIES] for guest in inventory.guests)
    return {server.id for server in evidence[FORMER_SERVERS]}.intersection(guests)


def subject_of(resource: Resource) -> Subject:
    """Return a resource as the subject of a finding."""
    name = resource.name or getattr(resource, "address", "") or resource.id
    return Subject(resource.noun, resource.id, name)


class ResourceCheck(ReapableCheck):
    """The base class of the checks that report leaked volumes, ports and images."""

    platform = PLATFORM
    may_use: ClassVar[tuple[SectionKey[Any], ...]] = (
        *(CONSUMERS, INVENTORIES, SERVICES),
        *OWNER_SECTIONS,
    )
