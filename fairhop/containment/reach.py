"""Works out where the rules let each tenant run, so that its demand counts only there."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from fairhop.containment.pools import Pools
from fairhop.policy.fairness import Schedulable
from fairhop.policy.room import Machine, Room
from fairhop.policy.rules import Mode, Policy
from fairhop.snapshot import Workload

_Held = dict[str, dict[str, Counter[str]]]  # By node, and then by tenant.


class TenantReach:
    """The ids of the nodes that each tenant's new work may go to. The default has no rules."""

    def __init__(self, policy: Policy | None = None, pools: Pools | None = None) -> None:
        self.unknown_reason = ""  # Set if the rules in force are unknown.
        self._names = pools.names if pools else {}
        self._shards = None
        if policy:
            from fairhop.policy.shards import Shards  # A site without rules needs no NumPy.

            self._shards = Shards(policy, pools.members if pools else {})
        self.quarantine = self._ids(self._shards.quarantine if self._shards else frozenset())
        self.nodes = functools.cache(self._nodes)

    @classmethod
    def unknown(cls, why: str) -> "TenantReach":
        """Return the reach on a site whose rules in force are unknown, for the reason `why`."""
        reach = cls()
        reach.unknown_reason = (
            f"containment rules may be why a tenant waits, so none is found over or starved: {why}"
        )
        return reach

    def is_quarantined(self, tenant: str) -> bool:
        """Return whether the tenant's rule is a quarantine."""
        rule = self._shards.rule_for(tenant) if self._shards else None
        return rule is not None and rule.mode is Mode.QUARANTINE

    def areas(
        self, machines: Mapping[str, Machine], workloads: Collection[Workload]
    ) -> list["Area"]:
        """Split a pool's machines into the area outside the quarantine, and any inside it."""
        held = functools.cache(lambda: _by_node(workloads))  # Seldom needed.
        inside = {node: each for node, each in machines.items() if node in self.quarantine}
        outside = {node: each for node, each in machines.items() if node not in inside}
        areas = [Area(self, outside, held, is_quarantine=False, quarantine=frozenset(inside))]
        if inside:
            areas.append(Area(self, inside, held, is_quarantine=True, quarantine=frozenset(inside)))
        return areas

    def _nodes(self, tenant: str) -> frozenset[str] | None:
        """Return a tenant's nodes, or None if it has no rule and only avoids the quarantine."""
        shards = self._shards
        return self._ids(shards.allowed(tenant)) if shards and shards.rule_for(tenant) else None

    def _ids(self, names: frozenset[str]) -> frozenset[str]:
        return frozenset(node for node, name in self._names.items() if name in names)


class Area:
    """The machines of one pool on one side of the quarantine. DRF shares each area separately."""

    def __init__(
        self,
        reach: TenantReach,
        machines: Mapping[str, Machine],
        held: Callable[[], _Held],
        *,
        is_quarantine: bool,
        quarantine: frozenset[str],
    ) -> None:
        self.machines, self.is_quarantine = machines, is_quarantine
        self._reach, self._held, self._quarantine = reach, held, quarantine
        # Many ask for the same nodes, as ApplicationMasters do beside a non-exclusive label.
        self._subset = functools.cache(self._measure_subset)
        self._owned_nodes = functools.cache(self._nodes_by_owner)

    def takes_demand_of(self, tenant: str) -> bool:
        """Return whether the tenant's demand counts here. It counts in one area of each pool."""
        is_inside = self._reach.is_quarantined(tenant) and not self._quarantine.isdisjoint(
            self._reach.nodes(tenant) or ()
        )
        return is_inside == self.is_quarantine

    def confined(
        self, schedulable: Schedulable, only_on: frozenset[str] | None = None
    ) -> Schedulable:
        """Limit a tenant's demand to what the nodes that it may use could give it.

        Only the tenants on those nodes can then block it. `only_on` has the nodes that its requests
        allow, if they do not allow all.
        """
        if not schedulable.requests:
            return schedulable
        if self._reach.unknown_reason:
            return replace(schedulable, blocked_by=frozenset())
        limits = [
            limit for limit in (self._reach.nodes(schedulable.owner), only_on) if limit is not None
        ]
        if not limits:
            return schedulable
        nodes, room, capacity, holders = self._subset(functools.reduce(frozenset.__and__, limits))
        ceiling = Counter(schedulable.holds)
        ceiling.update(capacity)
        for node in nodes.intersection(self._owned_nodes().get(schedulable.owner, ())):
            ceiling.subtract(self._held()[node][schedulable.owner])
        return replace(
            schedulable,
            requests=[
                each for each in schedulable.requests if each.size and room.could_hold(each.size)
            ],
            maximum={**schedulable.maximum}
            | {r: max(min(n, schedulable.maximum.get(r, n)), 0) for r, n in ceiling.items()},
            blocked_by=holders,
        )

    def _measure_subset(
        self, allowed: frozenset[str]
    ) -> tuple[frozenset[str], Room, Counter[str], frozenset[str]]:
        """Return the allowed nodes of this area, and their room, capacity and tenants."""
        nodes, capacity = frozenset(allowed & self.machines.keys()), Counter[str]()
        for node in nodes:
            capacity.update(self.machines[node].capacity)
        holders = frozenset(owner for node in nodes for owner in self._held()[node])
        if self.is_quarantine:  # The other tenants were there before the quarantine.
            holders = frozenset(filter(self._reach.is_quarantined, holders))
        return nodes, Room([self.machines[node] for node in nodes]), capacity, holders

    def _nodes_by_owner(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node, owners in self._held().items():
            for owner in owners:
                found[owner].append(node)
        return found


def _by_node(workloads: Collection[Workload]) -> _Held:
    held: _Held = defaultdict(lambda: defaultdict(Counter))
    for workload in workloads:
        for node, amounts in workload.holds.items():
            held[node][workload.tenant].update(amounts)
    return held
