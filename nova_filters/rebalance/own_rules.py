"""The rules of fairhop's own filters, which only steer a migration and so must be kept here."""

import bisect
import contextlib
import functools
import operator
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fairhop import trust
from fairhop.audit import Evidence
from fairhop.conf.settings import Settings
from fairhop.containment.compliance import read_rules
from fairhop.errors import Undecided
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from fairhop.snapshot import NODES, Status
from nova_filters.analysis.containment import CloudPools
from nova_filters.rebalance.hosts import Hosts, Mask
from nova_filters.rebalance.requests import Request
from nova_filters.scheduler.hop_limit import hop_limit
from nova_filters.scheduler.request_spec import (
    DEMAND_HINT,
    DEMAND_SPEC,
    MAX_HOPS_HINT,
    MAX_HOPS_SPEC,
)
from nova_filters.scheduler.trust_demand import InvalidDemand, demand

_ANY_CELL = object()


class Containment:
    """The hosts that the enforced rules give each project, as TenantSpreadFilter picks them."""

    sections = CloudPools.sections

    def __init__(
        self,
        evidence: Evidence,
        settings: Settings,
        hosts: Hosts,
        running: Iterable[tuple[str, int]],
    ) -> None:
        """`running` has the project and the host of each server."""
        saved = read_rules(settings)
        self.digest = saved.digest if saved else None
        self._policy = saved.policy.enforced() if saved else Policy("")
        self.only_logs = saved is not None and saved.policy != self._policy  # For some rule.
        self.has_rules, self._hosts = bool(self._policy.rules), hosts
        if self.has_rules and (gaps := evidence.gaps(*CloudPools.needs_complete)):
            raise Undecided(f"cannot tell which hosts the containment rules mean: {gaps[0]}")
        self._pools = CloudPools().pools(evidence, settings).members if self.has_rules else {}
        self._whole = Shards(self._policy, self._pools)
        self._exempt = self._policy.exempt.get(Mode.QUARANTINE, ())
        self._contained_cells: dict[object, bool] = defaultdict(bool)
        for project, host in running if self.has_rules else ():
            self._contained_cells[hosts.cell[host]] |= self._whole.rule_for(project) is not None
        self._in_cell = functools.cache(self._shards_in)
        self._mask = functools.cache(self._compute_mask)

    def project_key(self, project: str) -> str:
        """Return the same value for all the projects that only avoid the quarantine."""
        return project if self._whole.rule_for(project) or project in self._exempt else ""

    def allowed(self, project_key: str, source: int | None) -> Mask:
        """Return the hosts that a project's server may be on, in the cell of `source` or in any."""
        return self._mask(project_key, _ANY_CELL if source is None else self._hosts.cell[source])

    def rule_for(self, project: str) -> Rule | None:
        """Return the enforced rule that confines a project, if there is one."""
        return self._whole.rule_for(project)

    def least_cap(self, project: str, wanted: Mask) -> int | None:
        """Return the smallest cap, in nodes of each pool, that gives a project a wanted host."""
        names = {self._hosts.names[host] for host in np.flatnonzero(wanted).tolist()}
        others = tuple(rule for rule in self._policy.rules if rule.tenant != project)

        def reaches(nodes: int) -> bool:
            rules = (*others, Rule(project, Mode.CAP, Size(str(nodes))))
            shards = Shards(replace(self._policy, rules=rules), self._pools)
            return not names.isdisjoint(shards.allowed(project))

        sizes = range(1, len(self._hosts.names) + 1)
        position = bisect.bisect_left(sizes, True, key=reaches)
        return sizes[position] if position < len(sizes) else None

    def describe(self, project_key: str) -> str:
        """Return where a host is that the project may not use."""
        if not (rule := self._whole.rule_for(project_key) if project_key else None):
            return "in another project's quarantine"
        return f"outside its project's {rule.mode.value}"

    def _shards_in(self, cell: object) -> tuple[Shards, list[int]]:
        """Return the shards for moves in a cell, and each host's position in their masks.

        A quarantine that lies in other cells has a substitute here, if anyone needs one.
        """
        shards, names = self._whole, self._hosts.names
        if self._contained_cells[cell] and len(self._hosts.cell.distinct) > 1:
            elsewhere = np.flatnonzero(self._hosts.cell.where(operator.ne, cell)).tolist()
            shards = Shards(self._policy, self._pools, [names[host] for host in elsewhere])
        positions = {name: position for position, name in enumerate(shards.nodes)}
        return shards, [positions.get(name, -1) for name in names]

    def _compute_mask(self, project: str, cell: object) -> Mask:
        shards, positions = self._in_cell(cell)
        # A host that takes no work is in no pool, and so outside any project's own hosts.
        flags: Mask = np.append(shards.mask(project), shards.rule_for(project) is None)[positions]
        return flags


class HostTrust:
    """Each host's trust, and whether it fails more often than its peers."""

    sections = (NODES, trust.TRIALS)

    def __init__(self, evidence: Evidence, settings: Settings, hosts: Hosts) -> None:
        self.is_known = evidence.status(trust.TRIALS) in (Status.COMPLETE, Status.PARTIAL)
        self.scores, self.failing = np.ones(len(hosts.names)), np.zeros(len(hosts.names), bool)
        if self.is_known:
            site = trust.measure(evidence[NODES], evidence[trust.TRIALS], settings, evidence.now)
            scores = {each.host: each.trust for each in site.hosts}
            self.scores[:] = [scores.get(name, site.newcomer) for name in hosts.names]
            self.failing[:] = np.isin(hosts.names, [f.host.host for f in trust.failing_hosts(site)])


def demand_of(request: Request, settings: Settings) -> float:
    """Return the trust that TrustFilter demands, leaving out a value that is no demand."""
    least: float = settings["security_demand"]
    with contextlib.suppress(InvalidDemand):
        least = demand(request.spec.extra_specs.get(DEMAND_SPEC), None, least)
    with contextlib.suppress(InvalidDemand):
        least = demand(None, request.hint(DEMAND_HINT), least)
    return least


def hop_limit_of(request: Request, settings: Settings) -> tuple[int | None, bool]:
    """Return MaxHopsFilter's limit, and whether the flavor sets one."""
    given = (request.spec.extra_specs.get(MAX_HOPS_SPEC), request.hint(MAX_HOPS_HINT))
    return hop_limit(*given, settings["max_hops"])
