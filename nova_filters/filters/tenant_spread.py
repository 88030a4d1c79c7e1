"""Keep a quarantined or capped project to its own hosts, and steer others off the quarantine.

The rules come from `fairhop contain`, and are only logged unless they say `enforce`. The pools come
from `fairhop publish`: one request's candidates would give each request a different shard.
"""

import functools
import itertools
from pathlib import Path
from typing import Any

import nova.conf
import numpy as np
from numpy.typing import NDArray

from fairhop.containment import file
from fairhop.errors import FairhopError
from fairhop.policy.rules import Policy
from fairhop.policy.shards import Shards
from nova_filters.facts import POOLS, PoolFacts
from nova_filters.filters.base import Decision, PolicyFilter
from nova_filters.scheduler import nova_db
from nova_filters.scheduler.answers import Answers
from nova_filters.scheduler.candidates import candidates_of
from nova_filters.scheduler.watched_file import WatchedFile

CONF = nova.conf.CONF
_CACHED_PROJECTS = 256  # Each takes a byte a host.
_CACHED_CELLS = 16
_NEW_HOST = -1

_Flags = NDArray[np.bool_]


class _HostSelector:
    """Applies a containment policy to a request's candidates."""

    def __init__(self, policy: Policy, pools: PoolFacts, out_of_reach: frozenset[str]) -> None:
        nodes = {node for node, host in pools.services.items() if host in out_of_reach}
        self.shards = Shards(policy, pools.hosts, out_of_reach | nodes)
        self.quarantine = self.shards.quarantine
        self._positions = {name: position for position, name in enumerate(self.shards.nodes)}
        self._flags = functools.lru_cache(_CACHED_PROJECTS)(self._compute_flags)

    def positions(self, names: list[str]) -> NDArray[np.intp]:
        """Return where each candidate is among the hosts of the pools, whatever the policy."""
        found = map(self._positions.get, names, itertools.repeat(_NEW_HOST))
        return np.fromiter(found, np.intp, len(names))

    def keeps(self, positions: NDArray[np.intp], project: str) -> _Flags:
        """Return whether the policy gives the project each candidate.

        If it gives none, keep them all, unless the project is confined and some candidate is in a
        published pool.
        """
        kept = self._flags(project)[positions]
        if kept.any() or (self.confines(project) and (positions != _NEW_HOST).any()):
            return kept
        return ~kept

    def quarantined(self, hosts: list[Any], names: list[str]) -> set[Any]:
        return set(itertools.compress(hosts, map(self.quarantine.__contains__, names)))

    def confines(self, project: str) -> bool:
        """Return whether the project has a rule. A project without one is only steered."""
        return self.shards.rule_for(project) is not None

    def _compute_flags(self, project: str) -> _Flags:
        """Return a flag for each host that the project may use, and a last one for new hosts."""
        return np.append(self.shards.mask(project), not self.confines(project))


class _HostSelectors:
    """The selectors of one policy and one set of pools, cached by the unreachable hosts."""

    def __init__(self, policy: Policy, pools: PoolFacts) -> None:
        self.policy, self.pools = policy, pools
        cached = functools.lru_cache(_CACHED_CELLS)
        self.enforced = cached(functools.partial(_HostSelector, policy.enforced(), pools))
        all_enforced = all(rule.enforce for rule in policy.rules)
        self.all_rules = (
            None if all_enforced else cached(functools.partial(_HostSelector, policy, pools))
        )


class TenantSpreadFilter(PolicyFilter):
    """Passes a contained project's own hosts, and steers other projects off the quarantine."""

    steering_penalty = 3  # More than hops and trust together: other tenants pay for a breach.

    def __init__(self) -> None:
        super().__init__()
        self._rules = WatchedFile(file.load, forget_if_absent=True)
        self._given_policy: Policy | None = None
        self._selectors: _HostSelectors | None = None

    def answer_from(self, answers: Answers) -> None:
        super().answer_from(answers)
        self._given_policy = answers.containment

    def may_narrow(self, request: Any) -> bool:
        if (selectors := self._current_selectors()) is None:
            return False
        selector = selectors.enforced(frozenset())
        if selector.confines(request.project_id):
            return True
        # Others are only steered, so Placement's cut matters only if the quarantine can crowd it.
        crowd = selector.quarantine and len(selector.quarantine) + request.num_instances
        return bool(crowd and 2 * crowd > CONF.scheduler.max_placement_results)

    def decide(self, hosts: list[Any], request: Any) -> Decision | None:
        if (selectors := self._current_selectors()) is None:
            return None
        known = self._out_of_reach(request)
        out_of_reach = known or frozenset()
        project, names = request.project_id, candidates_of(request, hosts).names
        selector = selectors.enforced(out_of_reach)
        positions, all_rules = selector.positions(names), selectors.all_rules
        keeps = selector.keeps(positions, project)
        would_keep = all_rules(out_of_reach).keeps(positions, project) if all_rules else keeps
        if_enforced = None if (would_keep == keeps).all() else int(would_keep.sum())
        kept = hosts if keeps.all() else list(itertools.compress(hosts, keeps.tolist()))
        if len(kept) == len(hosts) and if_enforced is None:
            return None
        # The tenant reads this, so it says neither which rule applies nor which hosts.
        reason = "the project is limited to some of the hosts, and none of them can take this."
        confined = selector.confines(project)
        # A capped project's move that must leave its shard still avoids the quarantine.
        last_resort = selector.quarantined(hosts, names).difference(kept) if confined else ()
        required = confined and known is not None
        return Decision(
            kept,
            reason,
            enforced=True,
            if_enforced=if_enforced,
            required=required,
            last_resort=last_resort,
        )

    def _out_of_reach(self, request: Any) -> frozenset[str] | None:
        """Return the hosts in cells that the request cannot reach, or None if that is unknown.

        In that case the project's hosts may all be in another cell, so nothing is refused.
        """
        try:
            return self._lookups.ask(nova_db.DATABASE, nova_db.hosts_out_of_reach, request)
        except FairhopError as error:
            self._log.warning("TenantSpreadFilter refuses nothing: %s", str(error))
            return None

    def _current_selectors(self) -> _HostSelectors | None:
        policy, options = self._policy(), CONF.fairhop
        if policy is None or not policy.rules:
            return None
        pools = self._facts_reader.get(POOLS, options.facts_file, options.facts_max_age)
        selectors = self._selectors  # Concurrent requests may both rebuild it, and will agree.
        if selectors is None or selectors.policy is not policy or selectors.pools is not pools:
            selectors = self._selectors = _HostSelectors(policy, pools)
        return selectors

    def _policy(self) -> Policy | None:
        """Return the last good rules. Removing the file lifts them, and breaking it does not."""
        if self._given_policy or not CONF.fairhop.containment_file:
            return self._given_policy
        saved, problem = self._rules.current(Path(CONF.fairhop.containment_file))
        if saved is None:
            raise FairhopError(problem)
        if problem:
            self._log.warning("TenantSpreadFilter keeps the last good rules: %s", problem)
        return saved.policy
