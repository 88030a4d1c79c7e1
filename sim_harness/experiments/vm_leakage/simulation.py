"""Simulates one run, at one loss rate and with one combination of controls."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sim_harness.experiments.vm_leakage.controllers import Cloud
from sim_harness.experiments.vm_leakage.ledger import Counters, VmCounts
from sim_harness.experiments.vm_leakage.parameters import HOUR, Control, Parameters
from sim_harness.experiments.vm_leakage.users import User
from sim_harness.experiments.vm_leakage.world import EVERY_LINK, Link, World


def ratio(part: float, whole: float) -> float:
    """Return `part` divided by `whole`, or 0 if `whole` is 0."""
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class LeakageResult:
    """The counters of one run, and its VM counts at the end of each hour."""

    loss: float
    capacity: int
    free: int  # At the end, by the nodes' own count.
    counters: Counters
    hourly: list[VmCounts]

    @property
    def end(self) -> VmCounts:
        """The VM counts at the end of the run."""
        return self.hourly[-1]

    @property
    def unserved(self) -> float:
        """The share of request cycles that users gave up."""
        return ratio(self.counters.unserved, self.counters.unserved + self.counters.served)

    @property
    def partial(self) -> float:
        """The share of grants with fewer VMs than were asked for."""
        return ratio(self.counters.partial_grants, self.counters.served)

    @property
    def lacked_room(self) -> float:
        """The share of grants that were partial for lack of room."""
        return ratio(self.counters.lacked_room_grants, self.counters.served)

    @property
    def control_share(self) -> float:
        """The share of messages that were for orphan control."""
        return ratio(self.counters.control_messages, self.counters.messages)


LossSweep = Mapping[Control, Sequence[LeakageResult]]  # Each from the lowest loss to the highest.


def simulate(
    p: Parameters, control: Control, loss: float, seed: int, lossy: Collection[Link] = EVERY_LINK
) -> LeakageResult:
    """Run the users against the cloud for `hours`, losing messages on the `lossy` links."""
    # A stream for each user, so that a run is the same whichever others are in the sweep, and
    # settings differ only once a message is lost.
    world = World(p, control, loss, random.Random(f"{seed} network"), lossy)
    cloud = Cloud(world)
    for number in range(p.users):
        world.env.process(User(world, cloud, random.Random(f"{seed} user {number}")).run())
    hourly = []
    for hour in range(1, p.hours + 1):
        world.env.run(until=hour * HOUR)
        hourly.append(world.ledger.vm_counts())
    free = sum(cluster.nodes.room for cluster in cloud.clusters)
    return LeakageResult(loss, p.clusters * p.cluster_slots, free, world.ledger.counters, hourly)
