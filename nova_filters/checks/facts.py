"""What the checks on servers share: indexes, and the facts that the reaper's guards need."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from fairhop.audit import Check, Evidence, Finding, Leak, Severity, Subject
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, NodeKind, SectionKey, Tenant
from nova_filters.checks.kinds import KEEP_TAG, STUCK_BUILD
from nova_filters.sections import ACTIONS, PLATFORM, SERVERS, SERVICES, Action, Server

__all__ = ["Deletion", "Facts", "ServerCheck", "age", "owner_names", "severity", "total"]

_CRITICAL_AFTER = timedelta(hours=2)  # Where the paper's terminator gives up.


def age(evidence: Evidence, since: datetime) -> timedelta:
    """Never negative: Nova's times are rounded, and some are later than the reading's start."""
    return max(evidence.now - since, timedelta())


def severity(confirmed: bool, leaking_for: timedelta) -> Severity:
    if not confirmed:
        return Severity.INFO
    return Severity.CRITICAL if leaking_for >= _CRITICAL_AFTER else Severity.WARNING


def total(holdings: Iterable[Amounts]) -> Amounts:
    return dict(sum(map(Counter, holdings), Counter[str]()))


def owner_names(evidence: Evidence) -> dict[str | None, str]:
    return {tenant.id: tenant.name for tenant in evidence[TENANTS]}


@dataclass(frozen=True)
class Deletion:
    """The latest unbroken run of delete actions on a server, newest first."""

    attempts: list[Action]
    by_owner: bool
    followed_by: Action | None  # Something else was asked of the server afterwards.
    was_reset: bool  # Afterwards, and perhaps to rescue it.

    @property
    def asked_at(self) -> datetime:
        """From the action, because the server's `updated` moves with every ignored retry."""
        return self.attempts[-1].started_at

    @property
    def is_running(self) -> bool:
        return any(not e.finished_at for attempt in self.attempts for e in attempt.events or ())

    @property
    def has_failed(self) -> bool:
        return any(e.result == "Error" for attempt in self.attempts for e in attempt.events or ())


class Facts:
    """Get one with `evidence.derive(Facts)`."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def tenants(self) -> dict[str, Tenant]:
        return {tenant.id: tenant for tenant in self._evidence[TENANTS]}

    @cached_property
    def histories(self) -> dict[str, list[Action]]:
        histories: dict[str, list[Action]] = {}
        for action in self._evidence[ACTIONS]:
            histories.setdefault(action.server, []).append(action)
        return histories

    @cached_property
    def _holds(self) -> dict[str, dict[str, Amounts]]:
        return {workload.id: workload.holds for workload in self._evidence[WORKLOADS]}

    @cached_property
    def _is_up(self) -> dict[str, bool | None]:
        return {service.host: service.up for service in self._evidence[SERVICES]}

    @cached_property
    def _bare_metal(self) -> set[str]:
        nodes = [node for node in self._evidence[NODES] if node.kind is NodeKind.BARE_METAL]
        return {node.id for node in nodes} | {node.name for node in nodes}

    def host_is_down(self, server: Server) -> bool:
        return self._is_up.get(server.host or "") is False

    def deletion(self, server: Server) -> Deletion | None:
        everything = self.histories.get(server.id, [])
        # A reset between two deletes is how the second was made to count.
        history = [action for action in everything if not action.is_reset]
        rest = itertools.dropwhile(lambda action: action.name != "delete", history)
        attempts = list(itertools.takewhile(lambda action: action.name == "delete", rest))
        if not attempts:
            return None
        by_owner = any(attempt.project == server.project for attempt in attempts)
        followed_by = None if history[0] is attempts[0] else history[0]
        return Deletion(attempts, by_owner, followed_by, was_reset=everything[0].is_reset)

    def finding(
        self,
        server: Server,
        settings: Settings,
        *,
        kind: str | None,
        confirmed: bool,
        since: datetime,
        message: str,
        remedy: str,
        evidence: dict[str, Any],
        owner_asked: bool = False,
        protections: Iterable[str] = (),
    ) -> Finding:
        holds = total(self._holds.get(server.id, {}).values())
        tenant = self.tenants.get(server.project)
        leaking_for = age(self._evidence, since)
        return Finding(
            severity=severity(confirmed, leaking_for),
            subject=Subject("server", server.id, server.name),
            message=message,
            evidence={"project_id": server.project, "status": server.status, **evidence},
            remedy=remedy,
            leak=Leak(
                kind=kind,
                confirmed=confirmed,
                owner=tenant.name if tenant else server.project,
                owner_asked=owner_asked,
                age_seconds=int(leaking_for.total_seconds()),
                node=server.host,
                holds=holds,
                destroys=tuple(self._destroys(server)),
                protections=(*protections, *self._protections(server)),
                obstacles=tuple(self._obstacles(server, kind, owner_asked, settings)),
            ),
        )

    def _is_bare_metal(self, server: Server) -> bool:
        return not self._bare_metal.isdisjoint([server.node, *self._holds.get(server.id, ())])

    def _destroys(self, server: Server) -> Iterator[str]:
        yield f"server {server.name} with its local disks and the ports made for it"
        yield from (f"volume {volume}" for volume in server.doomed_volumes)
        if (server.vm_state or "").startswith("shelved"):
            yield "its shelved image"
        if server.vm_state == "resized":
            yield "the copy from before its resize"

    def _protections(self, server: Server) -> Iterator[str]:
        state = f"{server.vm_state} {server.task_state}"
        applies = {
            "it is locked": server.locked,
            f"it is tagged {KEEP_TAG}": KEEP_TAG in server.tags,
            "it is migrating or resizing": "migrat" in state or "resize" in state,
            "it is shelved": "shelv" in state,
            "it is bare metal": self._is_bare_metal(server),
            "a volume would be deleted with it": bool(server.doomed_volumes),
        }
        return (reason for reason, true in applies.items() if true)

    def _obstacles(
        self, server: Server, kind: str | None, owner_asked: bool, settings: Settings
    ) -> Iterator[str]:
        if server.host and not self._is_up.get(server.host):
            # A delete would then be local, and leave the guest running.
            yield f"nova-compute on {server.host} is not known to be up"
        if server.host and not owner_asked and not self._evidence.is_complete(NODES):
            yield "the hosts could not all be read, so it may be bare metal"
        if server.task_state and not server.is_deleting and kind != STUCK_BUILD:
            yield f"it is busy ({server.task_state})"
        deletion = self.deletion(server)
        if deletion is None:
            if server.is_deleting and not self._evidence.is_complete(ACTIONS):
                yield "its history could not be read, so a delete may be in progress"
        elif deletion.is_running:
            yield f"a delete is in progress on {server.host}"
        elif server.is_deleting and deletion.attempts[0].events is None:
            yield "policy hides its events, so a delete may be in progress"
        elif age(self._evidence, deletion.attempts[0].started_at) < settings["deletion_grace"]:
            yield "a delete was sent moments ago"


class ServerCheck(Check):
    platform = PLATFORM
    needs: ClassVar[tuple[SectionKey[Any], ...]] = (SERVERS,)
    may_use: ClassVar[tuple[SectionKey[Any], ...]] = (ACTIONS, NODES, SERVICES, TENANTS, WORKLOADS)
