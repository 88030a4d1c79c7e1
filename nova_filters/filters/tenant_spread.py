"""Keep a quarantined or capped project to its own hosts, and others off the quarantine.

The rules come from `fairhop contain`, and are only logged unless they say `enforce`. The pools come
from `fairhop publish`: one request's candidates would give each request a different shard.
"""

import functools
from pathlib import Path
from typing import Any

import nova.conf
from oslo_log import log as logging

from fairhop.containment import file
from fairhop.errors import FairhopError
from fairhop.policy.shards import Policy, Shards
from fairhop.words import count
from nova_filters.facts import POOLS, Pools
from nova_filters.filters.base import BootFilter, Verdict
from nova_filters.published import Published
from nova_filters.watched_file import WatchedFile

__all__ = ["TenantSpreadFilter"]

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF
_REMEMBERED_PROJECTS = 256  # Each takes a byte a host.


class _Sieve:
    """Applies a policy to a request's candidates."""

    def __init__(self, policy: Policy, pools: Pools) -> None:
        self.shards = Shards(policy, pools.hosts)
        self._places = {name: place for place, name in enumerate(self.shards.nodes)}
        self._flags = functools.lru_cache(_REMEMBERED_PROJECTS)(self._work_out)

    def __len__(self) -> int:
        return len(self._places)

    def keep(self, hosts: list[Any], project: str) -> list[Any]:
        flags, place, unknown = self._flags(project), self._places.get, len(self._places)
        kept = [host for host in hosts if flags[place(host.host, unknown)]]
        if kept:
            return kept
        is_new_pool = not any(host.host in self._places for host in hosts)
        # A project that has no rule only avoids the quarantine, and is never refused for it.
        return hosts if is_new_pool or self.shards.rule_for(project) is None else []

    def _work_out(self, project: str) -> bytes:
        """The last flag stands for a host that has come since the facts were published."""
        return self.shards.mask(project).tobytes() + bytes([self.shards.rule_for(project) is None])


class _Sieves:
    def __init__(self, policy: Policy, pools: Pools) -> None:
        self.policy, self.pools = policy, pools
        self.enforced = _Sieve(policy.enforced(), pools)
        is_whole = all(rule.enforce for rule in policy.rules)
        self.trial = None if is_whole else _Sieve(policy, pools)


class TenantSpreadFilter(BootFilter):
    def __init__(self) -> None:
        super().__init__()
        self._published = Published()
        self._rules = WatchedFile(file.load, forget_if_absent=True)
        self._sieves: _Sieves | None = None

    def judge(self, hosts: list[Any], request: Any) -> Verdict | None:
        sieves = self._current()
        if sieves is None:
            return None
        project, trial = request.project_id, None
        kept = sieves.enforced.keep(hosts, project)
        if sieves.trial is not None and (tried := sieves.trial.keep(hosts, project)) != kept:
            trial = f"keep this boot to {len(tried):,} of {count(len(hosts), 'host')}"
        if len(kept) == len(hosts) and trial is None:
            return None
        # The tenant reads this, so it says neither which rule applies nor which hosts.
        reason = "the project is limited to some of the hosts, and none of them can take this."
        if _is_past_limit(len(sieves.enforced)):
            reason += " Placement may not have offered them all; see max_placement_results."
        return Verdict(kept, reason, enforced=True, trial=trial)

    def _current(self) -> _Sieves | None:
        policy, options = self._policy(), CONF.fairhop
        if policy is None or not policy.rules:
            return None
        pools = self._published.get(POOLS, options.facts_file, options.facts_max_age)
        sieves = self._sieves  # Concurrent requests may both rebuild it, and will agree.
        if sieves is None or sieves.policy is not policy or sieves.pools is not pools:
            sieves = self._sieves = _Sieves(policy, pools)
        if _is_past_limit(len(sieves.enforced)):
            self._log.warning(
                "The cloud has %s and [scheduler] max_placement_results is %s, so a contained "
                "project may be refused though its hosts have room. Raise it.",
                count(len(sieves.enforced), "host"),
                CONF.scheduler.max_placement_results,
            )
        return sieves

    def _policy(self) -> Policy | None:
        """Without the file there are no rules, but a slip in editing it frees nobody."""
        if not CONF.fairhop.containment_file:
            return None
        saved, problem = self._rules.current(Path(CONF.fairhop.containment_file))
        if saved is None:
            raise FairhopError(problem)
        if problem:
            self._log.warning("TenantSpreadFilter keeps the last good rules: %s", problem)
        return saved.policy


def _is_past_limit(hosts: int) -> bool:
    return bool(hosts > CONF.scheduler.max_placement_results)
