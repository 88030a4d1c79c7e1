"""A site's pools and holdings as arrays, so that thousands of tenants are judged quickly."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fairhop.audit import Evidence
from fairhop.containment.holding import NodeHolding
from fairhop.containment.pools import Pools
from fairhop.policy.rules import Policy
from fairhop.policy.shards import Shards
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts

Mask = NDArray[np.bool_]
_Matrix = NDArray[np.float64]


class PoolLayout:
    """A site's nodes, their capacity, and each tenant's holdings, under one policy.

    A set of nodes is a mask: one flag for each node that takes work, in the order of
    `Shards.nodes`.
    """

    def __init__(self, evidence: Evidence, pools: Pools, policy: Policy) -> None:
        self.pools = pools
        self.planned = Shards(policy, pools.members)  # As if every rule were enforced.
        self.enforced = self.planned
        # True: the shards of the enforced rules. False: those of all rules, if some only log.
        self.variants = {True: self.planned}
        if not all(rule.enforce for rule in policy.rules):
            self.enforced = Shards(policy.enforced(), pools.members)
            self.variants = {True: self.enforced, False: self.planned}
        self.positions = {name: n for n, name in enumerate(self.planned.nodes)}
        self._names = np.array(self.planned.nodes, object)
        self._index_pools()
        self._add_up_capacity(evidence)
        self.tenant_names = {tenant.id: tenant.name for tenant in evidence[TENANTS]}
        self.holdings: dict[str, list[NodeHolding]] = defaultdict(list)
        dead = {node.id for node in evidence[NODES] if node.up is False}
        for workload in evidence[WORKLOADS]:
            self.holdings[workload.tenant] += [
                NodeHolding(workload, node, name, self.positions.get(name))
                for node in workload.holds
                if (name := pools.names.get(node)) is not None and node not in dead
            ]
        self.holdings = dict(self.holdings)

    def mask(self, names: Iterable[str]) -> Mask:
        """Return the mask of the nodes with these names."""
        mask = np.zeros(len(self.positions), bool)
        mask[[self.positions[name] for name in names]] = True
        return mask

    def by_pool(self, mask: Mask) -> dict[str, list[str]]:
        """Return the names of the nodes in `mask`, by pool."""
        chosen = np.flatnonzero(mask)
        names, cuts = self._names[chosen].tolist(), np.searchsorted(chosen, self._edges).tolist()
        return {pool: names[cuts[n] : cuts[n + 1]] for n, pool in enumerate(self.pool_sizes)}

    def capacity(self, mask: Mask) -> Amounts | None:
        """Return the total capacity of the nodes in `mask`, or None if any node's is unknown."""
        return self._amounts(mask @ self._capacity) if self._is_measured else None

    def holds(self, holdings: Iterable[NodeHolding]) -> Amounts:
        """Return the sum of these holdings."""
        return self._amounts(self._held(holdings).sum(axis=0))

    def shortfall(self, holdings: Iterable[NodeHolding], mask: Mask) -> dict[str, Amounts] | None:
        """Return, by pool, how far `holdings` exceed the whole capacity of the nodes in `mask`.

        Holdings on hosts outside the pools may move to any pool, so they count under "(all pools)".
        Return None if any node's capacity is unknown.
        """
        if not self._is_measured:
            return None
        held = self._held(holdings)
        room = np.zeros_like(held)
        if self.positions:
            room[:-1] = np.add.reduceat(self._capacity * mask[:, None], self._edges[:-1])
        over, pools = np.maximum(held - room, 0), list(self.pool_sizes)
        if short := np.flatnonzero(over[:-1].any(axis=1)).tolist():
            return {pools[n]: self._amounts(over[n]) for n in short}
        in_all = self._amounts(np.maximum((held - room).sum(axis=0), 0))
        return {"(all pools)": in_all} if in_all else {}

    def _index_pools(self) -> None:
        pool_of: dict[str, str] = {}
        for pool in sorted(self.pools.members, reverse=True):  # A node in two is in the first.
            pool_of |= dict.fromkeys(self.pools.members[pool], pool)
        self.pool_sizes: dict[str, int] = {}
        for name in self.positions:
            self.pool_sizes[pool_of[name]] = self.pool_sizes.get(pool_of[name], 0) + 1
        sizes = np.array(list(self.pool_sizes.values()), int)
        self._edges = np.concatenate(([0], np.cumsum(sizes)))
        self._pool_at: list[int] = np.repeat(np.arange(len(sizes)), sizes).tolist()

    def _add_up_capacity(self, evidence: Evidence) -> None:
        working = [
            (self.positions[name], node.capacity)
            for node in evidence[NODES]
            if node.enabled and (name := self.pools.names.get(node.id, "")) in self.positions
        ]
        self._is_measured = all(capacity is not None for _, capacity in working)
        resources = sorted({resource for _, capacity in working for resource in capacity or ()})
        self._columns = {resource: n for n, resource in enumerate(resources)}
        self._capacity = np.zeros((len(self.positions), len(resources)))
        for position, capacity in working:
            for resource, amount in (capacity or {}).items():
                self._capacity[position, self._columns[resource]] += amount

    def _held(self, holdings: Iterable[NodeHolding]) -> _Matrix:
        """Add up holdings by resource, in a row for each pool and a last row for other hosts."""
        held = np.zeros((len(self.pool_sizes) + 1, len(self._columns)))
        for each in holdings:
            row = -1 if each.position is None else self._pool_at[each.position]
            for resource, amount in each.workload.holds[each.node_id].items():
                if resource in self._columns:  # Else the scheduler does not count it.
                    held[row, self._columns[resource]] += amount
        return held

    def _amounts(self, row: _Matrix) -> Amounts:
        return {resource: int(row[n]) for resource, n in self._columns.items() if row[n]}
