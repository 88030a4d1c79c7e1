"""Describes each server on a host in the terms of the policy, and finds those that cannot move."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fairhop.audit import Evidence
from fairhop.conf.settings import Settings
from fairhop.formats.words import quoted
from fairhop.policy import moves
from fairhop.policy.moves import Group
from fairhop.snapshot import CPU, DISK, MEMORY, WORKLOADS, NodeKind
from nova_filters.rebalance.data import Data
from nova_filters.rebalance.hosts import SLOTS, Hosts
from nova_filters.rebalance.requests import (
    BARE_METAL,
    Request,
    Requests,
    passthrough_port,
    state_obstacle,
)
from nova_filters.resources import total
from nova_filters.sections import BOUND_PORTS, SERVER_GROUPS, SERVERS, Server

DIFFERENT_HOST = "a different_host hint"
_BASE_PRICE = 0.1  # In hops. Even the smallest migration pauses the guest, and may fail.
_MAX_PRICE = 50  # So that no server is too large to leave a host that it must leave.


@dataclass(eq=False, slots=True, kw_only=True)
class Instance(moves.Server):
    """A server on a host."""

    record: Server
    request: Request
    copies_gb: float  # Its memory, and its disk where that is local.
    tie: str | None  # What ties it to its host for good, such as a device.
    obstacle: str | None  # That, or else what keeps it there now.
    data: Data | None = None
    project_key: str = ""  # Its project, if any rule tells that from other projects.

    @property
    def is_stopped(self) -> bool:
        """Whether it would move cold."""
        return self.record.vm_state == "stopped"


class Instances:
    """The servers that are on a host, in the order of their ids, and their groups."""

    def __init__(self, evidence: Evidence, settings: Settings, hosts: Hosts, *, cold: bool) -> None:
        self._hosts, self._cold, self._gb_per_hop = hosts, cold, settings["rebalance_gb_per_hop"]
        self._ports = {port.server: port.device for port in evidence[BOUND_PORTS] if port.device}
        placed = list(self._placed(evidence))
        counted = {r for _, _, request in placed if not request.tie for r in request.size}
        # Memory is first, as the policy prefers the host that has most of the first resource.
        self.resources = [MEMORY, CPU, DISK, *sorted(counted - {MEMORY, CPU, DISK})]
        self.resources += [SLOTS] if hosts.limits_servers else []
        self._sizes: dict[Request, tuple[int, ...]] = {}
        self.by_id = {each[0].id: self._instance(*each) for each in placed}
        self.members: dict[Group, Counter[int]] = defaultdict(Counter)
        self._add_server_groups(evidence)
        for instance in self.by_id.values():
            for other in (instance.request.hint("different_host") or "").split(","):
                if other in self.by_id and other != instance.id:
                    self._join(Group(DIFFERENT_HOST), [instance, self.by_id[other]])

    def _placed(self, evidence: Evidence) -> Iterator[tuple[Server, int, Request]]:
        requests, by_id = Requests(evidence), self._hosts.by_id
        holds = {workload.id: workload.holds for workload in evidence[WORKLOADS]}
        for server in sorted(evidence[SERVERS], key=lambda each: each.id):
            held = holds.get(server.id, {})
            host = next((by_id[node] for node in held if node in by_id), None)
            if host is not None and server.host and not server.is_soft_deleted:
                size = next(iter(held.values())) if len(held) == 1 else total(held.values())
                yield server, host, requests.of(server, size)

    def _instance(self, server: Server, host: int, request: Request) -> Instance:
        if request not in self._sizes:
            amounts = {**request.size, SLOTS: 1}
            self._sizes[request] = tuple(amounts.get(r, 0) for r in self.resources)
        memory_mb, _, disk_gb, *_ = size = self._sizes[request]
        copies_gb = memory_mb / 1024 * (server.vm_state != "stopped")
        copies_gb += 0 if self._hosts.disk[host] else disk_gb
        tie = self._tie(server, host, request)
        return Instance(
            server.id,
            host,
            size,
            min(_BASE_PRICE + copies_gb / self._gb_per_hop, _MAX_PRICE),
            record=server,
            request=request,
            copies_gb=copies_gb,
            tie=tie,
            obstacle=tie or self._obstacle(server, host, request),
        )

    def _tie(self, server: Server, host: int, request: Request) -> str | None:
        if self._hosts.nodes[host].kind is NodeKind.BARE_METAL:
            return BARE_METAL
        if server.id in self._ports:
            return passthrough_port(self._ports[server.id])
        return request.tie

    def _obstacle(self, server: Server, host: int, request: Request) -> str | None:
        node = self._hosts.nodes[host]
        if why := state_obstacle(server, cold=self._cold):
            return why
        if not node.up:
            return "its host is down, so it can only be evacuated"
        if node.name != server.host or server.left_behind or not request.size:
            return "its allocation in Placement is not on its host alone"
        return None

    def _add_server_groups(self, evidence: Evidence) -> None:
        for group in evidence[SERVER_GROUPS]:
            members = [self.by_id[each] for each in group.members if each in self.by_id]
            name = f"its {group.policy} group {quoted(group.name)}"
            if group.policy == "affinity":
                # Nova passes only the hosts that the group is on, its own host among them.
                for each in members:
                    each.tie = each.obstacle = each.tie or f"{name} keeps it on its host"
            elif group.policy == "soft-affinity":
                self._join(Group(name, limit=0, is_soft=True), members if members[1:] else [])
            else:
                is_soft = group.policy != "anti-affinity"
                self._join(Group(name, group.max_per_host, is_soft), members)

    def _join(self, group: Group, members: list[Instance]) -> None:
        for each in members:
            each.groups += (group,)
            self.members[group][each.host] += 1
