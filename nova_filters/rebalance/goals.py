"""A cloud and the operator's goals, as the policy takes them."""

import functools
from collections.abc import Collection, Iterator
from typing import Any, cast

import numpy as np

from fairhop import topology
from fairhop.audit import Evidence
from fairhop.conf.settings import Settings
from fairhop.policy import moves
from fairhop.policy.moves import Destinations, Layout
from nova_filters.analysis.cloud_topology import switch_of
from nova_filters.analysis.named_hosts import hosts_at
from nova_filters.rebalance.data import Data, Distances
from nova_filters.rebalance.hosts import Hosts, Mask
from nova_filters.rebalance.instances import Instance, Instances
from nova_filters.rebalance.nova_rules import NovaRules, Rule
from nova_filters.rebalance.own_rules import Containment, HostTrust, demand_of, hop_limit_of
from nova_filters.rebalance.requests import Request
from nova_filters.sections import HYPERVISORS, TRAITS

LOCALITY, CONTAINMENT, TRUST, DRAIN = "locality", "containment", "trust", "drain"
# What a server costs, in hops, on a host that a goal wants it off. Each outranks the next.
_PENALTIES = {DRAIN: 10_000, CONTAINMENT: 1_000, TRUST: 100}
# Without the goal of locality, distance chooses among hosts but is never worth a move.
_TIE_BREAK, _TIE_BREAK_HOPS = 0.01, 9
_CACHED = 1024  # Each takes up to 16 bytes a host.


class CloudGoals:
    """One region's hosts and servers, with the rules that bind a move and the goals that want it.

    Every rule binds every move, whatever the goals.
    """

    def __init__(
        self,
        evidence: Evidence,
        settings: Settings,
        goals: Collection[str],
        drain: Collection[str] = (),
        *,
        cold: bool = False,
    ) -> None:
        self.evidence, self.settings, self.goals, self.drain = evidence, settings, goals, drain
        self.hosts = hosts = Hosts(evidence)
        self.names: Any = np.array(hosts.names, object)  # To pick many at once.
        self._instances = Instances(evidence, settings, hosts, cold=cold)
        self.instances = self._instances.by_id
        running = ((each.record.project, each.host) for each in self.instances.values())
        self.containment = Containment(evidence, settings, hosts, running)
        self.trust = HostTrust(evidence, settings, hosts)
        file = settings["topology_file"]
        self.distances = Distances(evidence, settings, hosts, topology.load(file)) if file else None
        self.drained = np.zeros(len(hosts.names), bool)
        for place in drain:
            self.drained[self._hosts_at(place)] = True
        self.nova = NovaRules(hosts, settings, knows_traits=evidence.is_complete(TRAITS))
        self.off_topology: list[Data] = []  # For each server whose host has no path to its data.
        self._describe_instances()
        firsts: dict[object, int] = {}
        self._alike = [
            firsts.setdefault(self.nova.source_key(h), h) for h in range(len(hosts.names))
        ]
        self._everywhere = Destinations(np.arange(len(hosts.names)), np.zeros(len(hosts.names)))
        self._required = functools.lru_cache(_CACHED)(self._compute_required)
        self._ranked = functools.lru_cache(_CACHED)(self._compute_ranked)
        self._rules = functools.lru_cache(_CACHED)(lambda *key: tuple(self._compute_rules(*key)))
        self._unwanted = functools.cache(lambda *key: tuple(self._compute_unwanted(*key)))
        self._limits = functools.cache(
            lambda r: (hop_limit_of(r, settings), demand_of(r, settings))
        )

    def layout(self, servers: list[Instance] | None = None) -> Layout:
        """Return the layout before any move, of `servers` or else of all that can move."""
        if servers is None:
            servers = [each for each in self.instances.values() if not each.obstacle]
        free = self.hosts.free(self._instances.resources)
        return Layout(servers, free, self._instances.members, self)

    def hops(self, instance: Instance, host: int) -> float:
        """Return the hops from a host to the server's data, or 0 if it has none."""
        return (
            self.distances.hops(instance.data).item(host) if self.distances and instance.data else 0
        )

    def is_far(self, instance: Instance, host: int) -> bool:
        """Return whether a host is `far_hops` or more past the nearest to the server's data."""
        nearest = self.distances.nearest(instance.data) if self.distances and instance.data else 0
        return bool(self.hops(instance, host) - nearest >= self.settings["far_hops"])

    def unwanted_by(self, instance: Instance, host: int) -> tuple[str, ...]:
        """Return each goal, but for locality, that wants the server off this host."""
        return self._unwanted(instance.project_key, host)

    def is_contained(self, instance: Instance, host: int) -> bool:
        """Return whether the containment rules let the server be on this host."""
        return self._is_contained(instance.project_key, host)

    def cost(self, server: moves.Server, host: int) -> float:
        """Return the server's hops on a host, plus a penalty for each goal that wants it off."""
        instance = cast(Instance, server)
        cost = float(self._weigh(self.hops(instance, host))) if instance.data else 0.0
        for goal in self._unwanted(instance.project_key, host):
            cost += _PENALTIES[goal]
        return cost

    def least_cost(self, server: moves.Server) -> float:
        """Return the cost on the nearest host that takes servers."""
        data = cast(Instance, server).data
        return self._weigh(self.distances.nearest(data)) if self.distances and data else 0

    def must_leave(self, server: moves.Server, host: int) -> bool:
        """Return whether any goal but locality wants the server off this host."""
        return bool(self._unwanted(cast(Instance, server).project_key, host))

    def destinations(self, server: moves.Server, host: int) -> Destinations:
        """Return the hosts that pass every rule, the nearest first."""
        instance = cast(Instance, server)
        key = (instance.request, instance.project_key, self._alike[host])
        if not (steering := list(self.steering_rules(instance, host))):
            return self._ranked(*key, instance.data)
        hosts, costs = found = self._ranked(*key, instance.data)
        conform = np.logical_and.reduce([rule.passes[hosts] for rule in steering])
        if not conform.any() and self.must_leave(instance, host):
            return found  # As in the scheduler, these only steer a move that saves a server.
        return Destinations(hosts[conform], costs[conform])

    def required_rules(self, request: Request, project_key: str, source: int) -> tuple[Rule, ...]:
        """Return the rules that no move breaks, not even one that undoes another."""
        return self._rules(request, project_key, self._alike[source])

    def host_rules(self) -> Iterator[Rule]:
        """Yield the rules that keep every server off some hosts."""
        yield Rule("being drained", ~self.drained)
        yield Rule("failing more often than its peers", ~self.trust.failing)

    def steering_rules(self, instance: Instance, host: int) -> Iterator[Rule]:
        """Yield the rules of TrustFilter and MaxHopsFilter. No move takes a server further past."""
        (limit, flavor_first), demand = self._limits(instance.request)
        if demand and self.trust.is_known:
            yield Rule(f"trusted less than its demand of {demand:g}", self.trust.scores >= demand)
        if limit is None or not (distances := self.distances):
            return
        if data := distances.of(instance.record, instance.request, flavor_first=flavor_first):
            for hops in map(distances.hops, distances.limited_from(instance.record, data)):
                yield Rule(f"past its max_hops of {limit}", hops <= max(limit, hops[host]))

    def explanation_key(self, instance: Instance, host: int) -> object:
        """Return the same value for all the servers that the same rules keep where they are."""
        rules = (instance.request, instance.project_key, self._alike[host], instance.groups)
        return (*rules, instance.data, instance.price, self.cost(instance, host))

    def rack_of(self, host: int) -> str | None:
        """Return the host's rack in the topology, if it has one."""
        distances = self.distances
        return switch_of(distances.network, distances.places[host]) if distances else None

    def _weigh(self, hops: Any) -> Any:
        return hops if LOCALITY in self.goals else np.minimum(hops, _TIE_BREAK_HOPS) * _TIE_BREAK

    def _describe_instances(self) -> None:
        key_of = functools.cache(
            lambda project: self.nova.project_key(project) or self.containment.project_key(project)
        )
        distances = self.distances
        for each in self.instances.values():
            each.project_key = key_of(each.record.project)
            if distances and (data := distances.of(each.record, each.request)):
                if distances.reaches(data, each.host):
                    each.data = data
                else:
                    self.off_topology.append(data)

    def _is_contained(self, project_key: str, host: int) -> bool:
        rules = self.containment
        return not rules.has_rules or rules.allowed(project_key, host).item(host)

    def _compute_unwanted(self, project_key: str, host: int) -> Iterator[str]:
        if self.drained[host]:
            yield DRAIN
        if CONTAINMENT in self.goals and not self._is_contained(project_key, host):
            yield CONTAINMENT
        if TRUST in self.goals and self.trust.failing[host]:
            yield TRUST

    def _compute_rules(self, request: Request, project_key: str, source: int) -> Iterator[Rule]:
        yield from self.nova.rules(request, project_key, source)
        if self.containment.has_rules:
            allowed = self.containment.allowed(project_key, source)
            yield Rule(self.containment.describe(project_key), allowed)

    def _compute_required(self, request: Request, project_key: str, source: int) -> Mask:
        rules = (*self.required_rules(request, project_key, source), *self.host_rules())
        passes: Mask = np.logical_and.reduce([rule.passes for rule in rules])
        return passes

    def _compute_ranked(
        self, request: Request, project_key: str, source: int, data: Data | None
    ) -> Destinations:
        hosts, hops = self.distances.ranking(data) if self.distances and data else self._everywhere
        passes = self._required(request, project_key, source)[hosts]
        return Destinations(hosts[passes], self._weigh(hops[passes]))

    def _hosts_at(self, name: str) -> list[int]:
        hosts, network = self.hosts, self.distances.network if self.distances else None
        found = hosts_at(name, hosts.nodes, self.evidence[HYPERVISORS], hosts.aggregates, network)
        return [hosts.by_id[node.id] for node in found]
