"""The changes to a cloud's hosts and servers: how they are named, and how they are made."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from fairhop.audit import Evidence
from fairhop.errors import FairhopError
from fairhop.formats.units import format_amounts
from fairhop.formats.words import count, first_few, quoted, some
from fairhop.snapshot import DISK, MEMORY, NODES, WORKLOADS, Node, NodeKind
from nova_filters.analysis.named_hosts import hosts_at
from nova_filters.analysis.node_names import is_machine
from nova_filters.offline.candidates import NO_ROOM
from nova_filters.offline.cloud import Cloud
from nova_filters.offline.hosts import Host, Server
from nova_filters.offline.results import API, PLACEMENT, Outcome
from nova_filters.offline.scheduler import Scheduler
from nova_filters.rebalance import plan as plan_file
from nova_filters.rebalance import planning
from nova_filters.rebalance.goals import CloudGoals
from nova_filters.rebalance.needs import SECTIONS
from nova_filters.rebalance.requests import BARE_METAL
from nova_filters.sections import AGGREGATES, HYPERVISORS, SERVERS
from sim_harness.what_if.cloud.configurations import Configuration
from sim_harness.what_if.scenario import Scenario

_EVACUABLE = ("active", "stopped", "error")


class Changes:
    """The hosts that a scenario adds, loses and drains, and the moves of its plan."""

    def __init__(self, scenario: Scenario, cloud: Cloud, conf: Configuration) -> None:
        """Resolve the scenario's names in today's cloud, or raise."""
        self._scenario, self._today, self._conf = scenario, cloud, conf
        self._records = {each.id: each for each in cloud.origin.records(SERVERS)}
        self.lost = self._nodes_at(scenario.lose)
        saved = plan_file.load(scenario.plan) if scenario.plan else None
        if saved and saved.site != cloud.origin.label:
            raise FairhopError(
                f"{scenario.plan} is a plan for {quoted(saved.site)}, not {cloud.origin.label}"
            )
        # A host is emptied to take it out of use, so a plan's drain is one of the changes.
        drain = [*scenario.drain, *(saved.drain if saved and not saved.is_undo else ())]
        self.drained = {k: v for k, v in self._nodes_at(drain).items() if k not in self.lost}
        self._has_cells = len({host.state.cell_uuid for host in cloud.indexed}) > 1
        self.like = self._host_to_copy()
        new = (name for n in itertools.count(1) if (name := f"new-{n}") not in cloud.hosts)
        self.added = list(itertools.islice(new, scenario.add_hosts))
        self._plan: plan_file.Plan | None = None
        self._rules: CloudGoals | None = None
        if scenario.plan or self.drained:
            self._read_rules_of_moves(saved)

    @property
    def net_hosts(self) -> int:
        """By how many the compute hosts rise."""
        gone = (*self.lost.values(), *self.drained.values())
        return len(self.added) - sum(node.kind is NodeKind.HOST for node in gone)

    def sentences(self) -> Iterator[str]:
        """Yield a sentence for each change."""
        if self.like:
            node = self._today.nodes[self._today.host(self.like).id]
            like = f"{self.like} in the zone {node.zone}" if node.zone else self.like
            size = format_amounts(node.capacity or {})
            yield f"Add {count(len(self.added), 'host')} like {like}, each with {size}."
        if self._plan and (path := self._scenario.plan):
            yield f"Make {count(len(self._plan.moves), 'move')} of {path.name}."
        for verb, nodes in (("Lose", self.lost), ("Drain", self.drained)):
            if nodes:
                names = some([node.name for node in nodes.values()], limit=5)
                yield f"{verb} {count(len(nodes), 'host')}: {names}."

    def notes(self) -> Iterator[str]:
        """Yield what the user should know of the changes."""
        if self.like and self._has_cells:
            yield (
                f"All added hosts are in the cell of {self.like}, and no server moves to another "
                "cell. Choose the cell with --add-like."
            )
        if self._plan and (stale := self._plan.not_movable):
            moves = first_few([f"{each.name or each.server} ({each.reason})" for each in stale], 3)
            yield f"The plan has {count(len(stale), 'move')} that cannot be made now: {moves}."
        hosts = (host for host in self._today.indexed if host.id in self.lost)
        pools = self._today.placement.pools
        on_local = (s for host in hosts if not pools[host.index] for s in host.servers.values())
        if local := sum(bool(each.size.get(DISK)) for each in on_local):
            yield (
                f"An evacuation does not save a local disk. That concerns {count(local, 'server')} "
                "on the lost hosts."
            )
        lost = (self._records.get(s.id) for s in self._servers_on(self._today, self.lost) if s.host)
        if states := [
            s.vm_state for s in lost if s and s.vm_state and s.vm_state not in _EVACUABLE
        ]:
            yield (
                f"Nova evacuates {count(len(states), 'server')} ({some(set(states))}) only after "
                "`openstack server set --state error`, which is taken to be done."
            )

    def add_hosts(self, cloud: Cloud) -> None:
        """Add the new hosts."""
        for name in self.added:
            cloud.add_host(name, self.like or "")

    def move_servers(self, scheduler: Scheduler) -> dict[Server, str | None]:
        """Make the plan's moves, and empty the lost and the drained hosts.

        Return the displaced servers, each with the reason if it has no place. Such a server stays
        on a drained host, and is gone with a lost one.
        """
        cloud = scheduler.cloud
        displaced: dict[Server, str | None] = dict.fromkeys(self._servers_on(cloud, self.drained))
        for move in self._plan.moves if self._plan else ():
            cloud.move(move.server, move.target)
        lost, drained = self._servers_on(cloud, self.lost), self._servers_on(cloud, self.drained)
        for host in cloud.indexed:
            if host.id in self.lost:
                cloud.remove_host(host.name)
            elif host.id in self.drained:
                cloud.set_service(host.name, enabled=False)
        scheduler.publish()
        displaced |= {each: self._evacuate(scheduler, each) for each in lost}
        for server in (each for each, why in displaced.items() if why):
            cloud.release(server.id)
        displaced |= {each: self._migrate(scheduler, each) for each in drained}
        scheduler.publish()
        return displaced

    def _evacuate(self, scheduler: Scheduler, server: Server) -> str | None:
        if server.host is None:
            return BARE_METAL
        request = server.request
        if "hw:tpm_version" in request.flavor.extra_specs or (
            "hw_tpm_version" in request.image_properties
        ):
            return "Nova does not evacuate a server with a virtual TPM"
        return self._refusal(scheduler.evacuate(server.id))

    def _migrate(self, scheduler: Scheduler, server: Server) -> str | None:
        if not (self._rules and (known := self._rules.instances.get(server.id))):
            return self._refusal(scheduler.live_migrate(server.id))
        if known.obstacle:
            return known.obstacle
        if known.is_stopped:  # It moves cold, by the rules of an evacuation.
            return self._refusal(scheduler.evacuate(server.id))
        # The scheduler does not know these rules. The conductor asks it again until a host passes.
        hosts, cloud = self._rules.hosts, scheduler.cloud
        left = [host for host in cloud.hosts.values() if cloud.nodes[host.id].takes_work]
        for rule in self._rules.nova.host_rules(known.request, known.host):
            passes = dict(zip(hosts.names, rule.passes.tolist(), strict=True))
            kept = [host for host in left if passes.get(host.name, passes.get(self.like or ""))]
            if left and not kept:
                return f"the last hosts were left out as {rule.otherwise}"
            left = kept
        return self._refusal(scheduler.live_migrate(server.id, among=left))

    def _servers_on(self, cloud: Cloud, nodes: Mapping[str, Node]) -> list[Server]:
        """Return the servers to move, the largest first, which leaves the fewest without room."""
        found = [s for host in cloud.indexed if host.id in nodes for s in host.servers.values()]
        if metal := {id_ for id_, node in nodes.items() if node.kind is NodeKind.BARE_METAL}:
            leases = (w.id for w in cloud.origin.records(WORKLOADS) if metal.intersection(w.holds))
            found += (cloud.servers[each] for each in leases if each in cloud.servers)
        wanted = (
            s for s in found if not ((its := self._records.get(s.id)) and its.is_soft_deleted)
        )
        return sorted(wanted, key=lambda each: (-each.size.get(MEMORY, 0), each.id))

    def _nodes_at(self, names: Sequence[str]) -> dict[str, Node]:
        site, read = self._today.origin, {host.id for host in self._today.indexed}
        machines = [node for node in site.records(NODES) if is_machine(node)]
        known = (machines, site.records(HYPERVISORS), site.records(AGGREGATES), self._conf.network)
        nodes = {node.id: node for name in names for node in hosts_at(name, *known)}
        if unread := [
            n.name for n in nodes.values() if n.kind is NodeKind.HOST and n.id not in read
        ]:
            raise FairhopError(f"cannot tell what runs on {some(unread)}, which could not be read")
        return nodes

    def _host_to_copy(self) -> str | None:
        scenario, cloud = self._scenario, self._today
        if not scenario.add_hosts:
            return None
        if scenario.add_like:
            return cloud.host(scenario.add_like).name
        return _commonest(cloud, {*self.lost, *self.drained}).name

    def _read_rules_of_moves(self, saved: plan_file.Plan | None) -> None:
        site, settings = self._today.origin, dict(self._conf.settings)
        if saved:
            settings["containment_file"] = settings["containment_file"] or saved.containment_file
        self._rules = CloudGoals(Evidence(site, SECTIONS, {}), settings, goals=(), cold=True)
        self._plan = planning.review(self._rules, saved)[0] if saved else None

    def _refusal(self, outcome: Outcome) -> str | None:
        if NO_ROOM in outcome.reason:
            return f"no host {'of its cell ' * self._has_cells}that it may move to has room"
        if outcome.refused_by in (None, PLACEMENT, API):
            return outcome.reason[:1].lower() + outcome.reason[1:].removesuffix(".") or None
        return f"{outcome.refused_by} passes none of the hosts that have room"


def _commonest(cloud: Cloud, leaving: Collection[str]) -> Host:
    """Return a host of the commonest size, among those that leave if any does.

    Of those that leave it is in the commonest zone. If possible it works and has few aggregates.
    """

    def size(host: Host) -> object:
        return frozenset((cloud.nodes[host.id].capacity or {}).items())

    def preference(host: Host) -> tuple[object, ...]:
        node = cloud.nodes[host.id]
        rarity = -sizes[size(host)], -zones[size(host), node.zone]
        return *rarity, not node.takes_work, len(host.state.aggregates), host.name

    removed = [host for host in cloud.indexed if host.id in leaving]
    sizes = Counter(map(size, removed or cloud.indexed))
    zones = Counter((size(host), cloud.nodes[host.id].zone) for host in removed)
    return min(removed or cloud.indexed, key=preference)
