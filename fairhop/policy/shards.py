"""Decides which nodes a tenant may use.

A quarantine confines a tenant to a few nodes that the others avoid. A cap keeps a tenant to a shard
of its own. Nodes are chosen in each pool by salted rendezvous hashing, so that schedulers agree
without talking, and a new or lost node moves almost nothing.

yarn_policies/java holds the same policy. tests/containment_vectors.json keeps the two identical.
"""

import functools
import hashlib
from collections.abc import Collection, Mapping
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule

_Mask = NDArray[np.bool_]


class Shards:
    """A policy applied to a set of pools. It caches nothing per tenant."""

    def __init__(
        self,
        policy: Policy,
        pools: Mapping[str, Collection[str]],
        out_of_reach: Collection[str] = (),
    ) -> None:
        """`pools` lists the nodes that take work. A node in several belongs to the first by name.

        `out_of_reach` are nodes that the work at hand cannot go to, such as those of another of
        Nova's cells. Where that leaves a tenant no node of a pool, its rule also applies to the
        rest of the pool, as if that were a pool of its own. Nothing else moves.
        """
        self._policy = policy
        self._rules = {rule.tenant: rule for rule in policy.rules}
        self._names: list[str] = []
        self._pools: list[slice] = []
        seen: set[str] = set()
        for name in sorted(pools):
            if members := sorted(set(pools[name]) - seen):
                self._pools.append(slice(len(seen), len(seen) + len(members)))
                self._names += members
                seen.update(members)
        self._keys = np.array([self._key("node", name) for name in self._names], np.uint64)
        self._open = self._outside_quarantine()
        self._in_reach: Shards | None = None
        if gone := seen.intersection(out_of_reach):
            self._reachable = np.array([name not in gone for name in self._names], bool)
            left = {name: set(members) - gone for name, members in pools.items()}
            self._in_reach = Shards(policy, left)  # Its nodes are in the same order as ours.

    @property
    def nodes(self) -> list[str]:
        """All nodes, in the order of `mask`."""
        return list(self._names)

    @property
    def quarantine(self) -> frozenset[str]:
        """The nodes that other tenants avoid."""
        return self._named(~self._open_here)

    def rule_for(self, tenant: str) -> Rule | None:
        """Return the rule that confines a tenant, if there is one."""
        if tenant in self._rules or self._is_exempt(tenant, Mode.CAP):
            return self._rules.get(tenant)
        return self._rules.get(EVERYONE)

    def allowed(self, tenant: str) -> frozenset[str]:
        """Return the nodes that a tenant may use. They include at least one node of every pool."""
        return self._named(self.mask(tenant))

    def mask(self, tenant: str) -> _Mask:
        """Return `allowed` as one flag for each of `nodes`."""
        if self.rule_for(tenant) is None:
            return self._open_here | self._is_exempt(tenant, Mode.QUARANTINE)
        mask = self._shard(tenant)
        if self._in_reach:
            substitutes = self._expand(self._in_reach._shard(tenant))
            for pool in self._pools:
                if not (mask[pool] & self._reachable[pool]).any():
                    mask[pool] |= substitutes[pool]
        return mask

    @functools.cached_property
    def _open_here(self) -> _Mask:
        """The nodes outside both the quarantine and its substitute among the reachable nodes."""
        if self._in_reach is None:
            return self._open
        taken = self._empty_mask()
        for rule in self._quarantines():
            taken |= self.mask(rule.tenant)
        return self._open & ~(taken & self._expand(~self._in_reach._open))

    def _expand(self, of_reachable: _Mask) -> _Mask:
        """Expand a mask over the reachable nodes to a mask over all nodes."""
        mask = self._empty_mask()
        mask[self._reachable] = of_reachable
        return mask

    def _shard(self, tenant: str) -> _Mask:
        """Return the nodes of a tenant that has a rule, assuming that all nodes are reachable."""
        rule = self._rules.get(tenant) or self._rules[EVERYONE]
        if rule.mode is Mode.QUARANTINE:
            return self._quarantine_of(rule)
        usable = self._open | self._is_exempt(tenant, Mode.QUARANTINE)
        scores = _mix(self._keys ^ np.uint64(self._key("tenant", tenant)))
        shard = np.zeros_like(usable)
        for pool in self._pools:
            candidates = pool.start + np.flatnonzero(usable[pool])
            wanted = rule.size.of(pool.stop - pool.start)
            shard[candidates[_highest(scores[candidates], wanted)]] = True
        return shard

    def _quarantine_of(self, rule: Rule) -> _Mask:
        """Return a quarantine's nodes. All use one ranking, so many cost only the largest."""
        named = set(rule.hosts)
        mask = self._empty_mask()
        if named:
            mask[:] = [name in named for name in self._names]
        for pool in self._pools:
            if not mask[pool].any():
                nodes = pool.stop - pool.start
                wanted = min(rule.size.of(nodes), max(nodes // 2, 1))
                mask[pool.start + _highest(self._keys[pool], wanted)] = True
        return mask

    def _quarantines(self) -> Collection[Rule]:
        """Return one rule for each distinct quarantine."""
        rules = (rule for rule in self._policy.rules if rule.mode is Mode.QUARANTINE)
        return {(rule.size, rule.hosts): rule for rule in rules}.values()

    def _outside_quarantine(self) -> _Mask:
        taken = self._empty_mask()
        for rule in self._quarantines():
            taken |= self._quarantine_of(rule)
        for pool in self._pools:
            if taken[pool].all():  # Other tenants must keep a node, so this pool is shared.
                taken[pool] = False
        return ~taken

    def _empty_mask(self) -> _Mask:
        return np.zeros(len(self._names), bool)

    def _is_exempt(self, tenant: str, mode: Mode) -> bool:
        return tenant in self._policy.exempt.get(mode, ())

    def _key(self, kind: str, name: str) -> int:
        text = "\0".join((self._policy.salt, kind, name))
        return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "big")

    def _named(self, mask: _Mask) -> frozenset[str]:
        return frozenset(compress(self._names, mask.tolist()))


def _mix(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Apply SplitMix64's finaliser, which saves a SHA-256 for each pair of tenant and node."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _highest(scores: NDArray[np.uint64], count: int) -> NDArray[np.intp]:
    skipped = max(len(scores) - count, 0)
    return np.argpartition(scores, skipped)[skipped:]
