"""Builds the machines and queues of a run, from the parameters or from a snapshot."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairhop.errors import FairhopError
from fairhop.formats.words import count
from fairhop.snapshot import MEMORY, NODES, Snapshot
from sim_harness.experiments.schedulers.parameters import Parameters
from sim_harness.models.hadoop import Machine
from yarn_policies.queues import DEFAULT_PARTITION, Queue
from yarn_policies.schedulers import QueueSpec
from yarn_policies.sections import NODE_MANAGERS, PLATFORM, QUEUES


@dataclass(frozen=True)
class ClusterSpec:
    """The machines and queues of a simulated cluster."""

    machines: Sequence[Machine]  # All at full speed.
    queues: Sequence[QueueSpec]
    leaves: Sequence[str]  # The queues that jobs are submitted to.
    gaps: Sequence[str] = ()

    @property
    def size(self) -> str:
        """The numbers of nodes and queues, in words."""
        return f"{count(len(self.machines), 'node')} and {count(len(self.leaves), 'queue')}"

    def slowed(self, share: float, speed: float, rng: random.Random) -> list[Machine]:
        """Return the machines, with a random `share` of them running at `speed`."""
        slow = set(rng.sample(range(len(self.machines)), round(share * len(self.machines))))
        return [
            replace(machine, map_speed=speed, reduce_speed=speed) if n in slow else machine
            for n, machine in enumerate(self.machines)
        ]


def as_ordinary(machines: Sequence[Machine]) -> list[Machine]:
    """Return machines of equal size with as much computing power, and none of them slow."""
    slow = [machine for machine in machines if machine.map_speed < 1]
    kept = round(sum(machine.map_speed for machine in slow))
    dropped = set(slow) - {slow[n * len(slow) // kept] for n in range(kept)}  # Evenly over racks.
    return [replace(m, map_speed=1, reduce_speed=1) for m in machines if m not in dropped]


def synthetic(p: Parameters, queues: Sequence[str] = ()) -> ClusterSpec:
    """Return a cluster of equal machines and equal queues."""
    names = queues or [f"queue-{n}" for n in range(p.queues)]
    machines = [Machine(f"node-{n}", f"rack-{n // p.rack_size}", p.slots) for n in range(p.nodes)]
    return ClusterSpec(
        machines, [QueueSpec(name, capacity=1 / len(names)) for name in names], names
    )


def from_snapshot(snapshot: Snapshot, p: Parameters) -> ClusterSpec:
    """Return the default partition of the snapshot's YARN cluster, or raise FairhopError.

    Every simulated scheduler gets the same shares, whichever the cluster runs.
    """
    clusters = [site for site in snapshot.sites if site.platform == PLATFORM]
    if len(clusters) != 1:
        raise FairhopError(f"the snapshot must have one YARN cluster, and has {len(clusters)}")
    (cluster,) = clusters
    labelled = {w.id for w in cluster.records(NODE_MANAGERS) if w.partition != DEFAULT_PARTITION}
    memory = {
        node.id: (node.rack or "", (node.capacity or {}).get(MEMORY, 0))
        for node in cluster.records(NODES)
        if node.up and node.enabled and node.id not in labelled
    }
    machines = [Machine(n, rack, mb // p.slot_mb) for n, (rack, mb) in memory.items()]
    machines = [machine for machine in machines if machine.slots]
    if not machines:
        raise FairhopError(f"the snapshot has no working node with {p.slot_mb} MB; see slot_mb")
    whole, slots = sum(mb for _, mb in memory.values()), sum(m.slots for m in machines)
    known = [q for q in cluster.records(QUEUES) if "." in q.path and DEFAULT_PARTITION in q.quotas]
    specs = {queue.path: _spec(queue, whole) for queue in known}
    leaves = [
        specs[queue.path].path
        for queue in known
        if queue.leaf and queue.running and specs[queue.path].maximum * slots >= 1
    ]
    if not leaves:
        raise FairhopError("the snapshot has no queue that could run a task")
    gaps = [gap for key in (NODES, NODE_MANAGERS, QUEUES) for gap in cluster.section(key).gaps]
    return ClusterSpec(machines, list(specs.values()), leaves, list(dict.fromkeys(gaps)))


def _spec(queue: Queue, whole: int) -> QueueSpec:
    room, factor = queue.quotas[DEFAULT_PARTITION], queue.user_limit_factor
    guaranteed = min(room.guaranteed.get(MEMORY, 0) / whole, 1)
    return QueueSpec(
        queue.path.partition(".")[2],
        maximum=min(room.maximum.get(MEMORY, whole) / whole, 1),
        capacity=guaranteed,
        user_limit_factor=factor if factor and factor > 0 and guaranteed else math.inf,
        weight=guaranteed,
    )
