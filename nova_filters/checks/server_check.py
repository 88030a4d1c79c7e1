"""The base class of the checks on servers, and the lookups and findings that they share."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from fairhop.audit import Cause, Check, Evidence, Finding, Leak, Severity, Step, Subject
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, NodeKind, SectionKey, Tenant
from nova_filters.checks.delete_history import Deletion, latest_deletion
from nova_filters.checks.host_steps import start_compute
from nova_filters.checks.leak_kinds import DELETED_PROJECT_DATA, STUCK_BUILD
from nova_filters.checks.owners import OWNER_SECTIONS, owner, project_name
from nova_filters.checks.reaper_steps import KEPT, LOCKED, is_protected, protection_steps
from nova_filters.resources import total
from nova_filters.sections import ACTIONS, KEEP_TAG, PLATFORM, SERVERS, SERVICES, Action, Server

_CRITICAL_AFTER = timedelta(hours=2)  # When Dabrowski and Mills's terminator gives up.
_SCHEDULED_WITHIN = timedelta(minutes=10)
_MAX_SNAPSHOT_TIME = timedelta(days=1)  # After that its task state is stuck, and holds no thread.
_READ_MORE = "Use credentials that can read that, such as an administrator's."


def age(evidence: Evidence, since: datetime) -> timedelta:
    """Return the time since `since`, and never less than zero.

    Nova's times are rounded, and some are later than the start of the snapshot.
    """
    return max(evidence.now - since, timedelta())


def severity(confirmed: bool, leaking_for: timedelta) -> Severity:
    """Return a leak's severity: info if suspected, else a warning that turns critical with age."""
    if not confirmed:
        return Severity.INFO
    return Severity.CRITICAL if leaking_for >= _CRITICAL_AFTER else Severity.WARNING


def unsettled_servers(evidence: Evidence) -> list[Server]:
    """Return the servers that have a task, or are in BUILD or ERROR. Most are none of these."""
    return evidence.narrowed(SERVERS).derive(_unsettled)


def _unsettled(evidence: Evidence) -> list[Server]:
    return [s for s in evidence[SERVERS] if s.task_state or s.vm_state in ("building", "error")]


def _holds_by_server(evidence: Evidence) -> dict[str, dict[str, Amounts]]:
    return {workload.id: workload.holds for workload in evidence[WORKLOADS]}


class ServerIndex:
    """Lookups over a site's servers, hosts and actions. Get one with `evidence.derive`."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def tenants(self) -> dict[str, Tenant]:
        """Return the projects by id."""
        return {tenant.id: tenant for tenant in self._evidence[TENANTS]}

    @cached_property
    def histories(self) -> dict[str, list[Action]]:
        """Return each server's actions, newest first."""
        histories: dict[str, list[Action]] = {}
        for action in self._evidence[ACTIONS]:
            histories.setdefault(action.server, []).append(action)
        return histories

    @cached_property
    def _holds(self) -> dict[str, dict[str, Amounts]]:
        return self._evidence.narrowed(WORKLOADS).derive(_holds_by_server)

    @cached_property
    def _is_up(self) -> dict[str, bool | None]:
        return {service.host: service.up for service in self._evidence[SERVICES]}

    @cached_property
    def _bare_metal(self) -> set[str]:
        nodes = [node for node in self._evidence[NODES] if node.kind is NodeKind.BARE_METAL]
        return {node.id for node in nodes} | {node.name for node in nodes}

    def host_is_down(self, server: Server) -> bool:
        """Return whether the server's nova-compute is known to be down."""
        return self._is_up.get(server.host or "") is False

    def deletion(self, server: Server) -> Deletion | None:
        """Return the server's latest deletion, if it has one."""
        return latest_deletion(server, self.histories.get(server.id, []), self._evidence.now)

    def is_queued(self, server: Server) -> bool:
        """Return whether a build with no host may be waiting its turn on its allocated host.

        nova-compute runs `max_concurrent_builds` at a time, and records nothing of the others.
        """
        hosts = self.allocated_hosts(server) & self._busy_hosts
        return any(self._is_up.get(host) is not False for host in hosts)

    def was_overtaken(self, server: Server) -> bool:
        """Return whether the allocated host has built a server created well after this one."""
        hosts, after = self.allocated_hosts(server), server.created_at + _SCHEDULED_WITHIN
        return any(self._latest_build.get(host, after) > after for host in hosts)

    @cached_property
    def _latest_build(self) -> dict[str | None, datetime]:
        built = (server for server in self._evidence[SERVERS] if server.launched_at)
        return {s.host: s.created_at for s in sorted(built, key=lambda s: s.created_at)}

    def allocated_hosts(self, server: Server) -> set[str]:
        """Return the names of the nodes on which the server has an allocation."""
        return {self._node_names.get(node, node) for node in self._holds.get(server.id, ())}

    @cached_property
    def _node_names(self) -> dict[str, str]:
        return {node.id: node.name for node in self._evidence[NODES]}

    @cached_property
    def _busy_hosts(self) -> set[str]:
        busy = set()
        for server in unsettled_servers(self._evidence):
            building = server.vm_state == "building" and not server.awaits_host
            # Under native threads, snapshots and builds share one pool.
            snapshotting = (server.task_state or "").startswith("image_") and (
                age(self._evidence, server.updated_at or server.created_at) < _MAX_SNAPSHOT_TIME
            )
            if building or snapshotting:
                busy |= {server.host} if server.host else self.allocated_hosts(server)
        return busy

    def finding(
        self,
        server: Server,
        settings: Settings,
        *,
        kind: str | None,
        confirmed: bool,
        since: datetime,
        message: str,
        evidence: dict[str, Any],
        first_steps: Sequence[Step] = (),
        removal_steps: Sequence[Step] = (),
        caused_by: Iterable[Cause] = (),
        owner_asked: bool = False,
        opted_in: bool = False,
        protections: Iterable[str] = (),
    ) -> Finding:
        """Return the finding for a leaked server, with all that the reaper's guards need.

        `first_steps` destroy nothing. `removal_steps` come after those that clear each obstacle,
        and are left out if the server is protected.
        """
        holds = total(self._holds.get(server.id, {}).values())
        leaking_for = age(self._evidence, since)
        obstacles = dict(self._obstacles(server, kind, owner_asked, settings))
        leak = Leak(
            kind=kind,
            confirmed=confirmed,
            owner=project_name(self._evidence, server.project),
            owner_asked=owner_asked,
            opted_in=opted_in,
            age_seconds=int(leaking_for.total_seconds()),
            node=server.host,
            holds=holds,
            destroys=tuple(self._destroys(server, kind)),
            protections=(*protections, *self._protections(server, kind)),
            obstacles=tuple(obstacles),
        )
        if removal_steps and is_protected(leak):
            removal_steps = protection_steps(self._evidence.commands(settings), server.id, leak)
        elif removal_steps:
            removal_steps = (*obstacles.values(), *removal_steps)
        return Finding(
            severity=severity(confirmed, leaking_for),
            subject=Subject("server", server.id, server.name),
            message=message,
            owner=owner(self._evidence, server.project, server.user),
            evidence={"project_id": server.project, "status": server.status, **evidence},
            steps=(*first_steps, *removal_steps),
            caused_by=tuple(caused_by),
            leak=leak,
        )

    def _is_bare_metal(self, server: Server) -> bool:
        return not self._bare_metal.isdisjoint([server.node, *self._holds.get(server.id, ())])

    def _destroys(self, server: Server, kind: str | None) -> Iterator[str]:
        """Yield what a delete of the server would destroy."""
        yield f"server {server.name} with its local disks and the ports made for it"
        if kind != DELETED_PROJECT_DATA:  # That spares them.
            yield from (f"volume {volume}" for volume in server.doomed_volumes)
        if (server.vm_state or "").startswith("shelved"):
            yield "its shelved image"
        if server.vm_state == "resized":
            yield "the copy from before its resize"

    def _protections(self, server: Server, kind: str | None) -> Iterator[str]:
        """Yield the reasons for which the server may be worth keeping."""
        state = f"{server.vm_state} {server.task_state}"
        has_owner = kind != DELETED_PROJECT_DATA
        applies = {
            LOCKED: server.locked and has_owner,
            KEPT: KEEP_TAG in server.tags,
            "it is migrating or resizing": "migrat" in state or "resize" in state,
            "it is shelved": "shelv" in state and has_owner,
            "it is bare metal": self._is_bare_metal(server),
            "a volume would be deleted with it": bool(server.doomed_volumes) and has_owner,
        }
        return (reason for reason, is_true in applies.items() if is_true)

    def _obstacles(
        self, server: Server, kind: str | None, owner_asked: bool, settings: Settings
    ) -> Iterator[tuple[str, Step]]:
        """Yield each reason for which a delete is not safe now, and the step that clears it."""
        if server.host and not self._is_up.get(server.host):
            yield f"nova-compute on {server.host} is not known to be up", _start(server)
        if server.host and not owner_asked and not self._evidence.is_complete(NODES):
            yield _obstacle("the hosts could not all be read, so it may be bare metal", _READ_MORE)
        if server.task_state and not server.is_deleting and kind != STUCK_BUILD:
            yield _obstacle(f"it is busy ({server.task_state})", "Wait for that task to end.")
        deletion = self.deletion(server)
        if deletion is None:
            if server.is_deleting and not self._evidence.is_complete(ACTIONS):
                reason = "its history could not be read, so a delete may be in progress"
                yield _obstacle(reason, _READ_MORE)
        elif deletion.is_running:
            yield _obstacle(f"a delete is in progress on {server.host}", "Wait for it to end.")
        elif server.is_deleting and deletion.attempts[0].events is None:
            yield _obstacle("policy hides its events, so a delete may be in progress", _READ_MORE)
        elif age(self._evidence, deletion.attempts[0].started_at) < settings["deletion_grace"]:
            wait = f"Give that {format_duration(settings['deletion_grace'])}."
            yield _obstacle("a delete was sent moments ago", wait)


def _start(server: Server) -> Step:
    finishes = " It finishes the delete, unless that was a soft delete." * server.is_deleting
    return start_compute(
        server.host or "",
        f"Nova shows the service as up.{finishes}",
        "Start nova-compute. A delete while that is down would leave the guest running.",
    )


def _obstacle(reason: str, advice: str) -> tuple[str, Step]:
    text = f"The reaper waits, because {reason}. {advice}"
    return reason, Step(text, expect="The reaper no longer gives that reason.")


class ServerCheck(Check):
    """The base class of the checks that report leaked servers."""

    platform = PLATFORM
    needs: ClassVar[tuple[SectionKey[Any], ...]] = (SERVERS,)
    may_use: ClassVar[tuple[SectionKey[Any], ...]] = (
        ACTIONS,
        NODES,
        SERVICES,
        WORKLOADS,
        *OWNER_SECTIONS,
    )
