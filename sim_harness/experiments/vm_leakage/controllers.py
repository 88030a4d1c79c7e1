"""The cloud, cluster and node controllers. Each forwards a request once; only terminators resend.

A method runs when its request has arrived. The caller sends the request and the reply.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fairhop.policy import orphans
from sim_harness.experiments.vm_leakage.ledger import Vm
from sim_harness.experiments.vm_leakage.termination import PersistentTermination
from sim_harness.experiments.vm_leakage.world import Link, Steps, World

_LOOK_AGAIN_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Grant:
    """The VMs that one request was given."""

    cluster: "Cluster"
    vms: list[Vm]
    lacked_room: bool  # The cluster had no room for the whole request.


class Nodes:
    """All the node controllers of one cluster, where creation control runs.

    VMs have one size and their own messages, so it does not matter which node has which.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self.room = world.p.cluster_slots

    def start(self) -> Vm:
        """Start a VM and, with creation control, watch whether its owner claims it."""
        world = self._world
        vm = Vm(created=world.env.now, booted=world.env.now + world.p.boot_seconds)
        self.room -= 1
        world.ledger.add(vm)
        if world.control.watches_claims:
            world.env.process(self._watch(vm))
        return vm

    def describe(self, vm: Vm) -> bool:
        """Note that the owner asked about the VM, and return whether it is ready for a logon."""
        vm.described = True
        return vm.running and self._world.env.now >= vm.booted

    def stop(self, vm: Vm, *, unclaimed: bool = False) -> None:
        """Stop the VM if it is running, and free its slot."""
        if vm.running:
            self._world.ledger.remove(vm, unclaimed=unclaimed)
            vm.running = False
            self.room += 1

    def _watch(self, vm: Vm) -> Steps[None]:
        env, window = self._world.env, self._world.p.claim_window_seconds
        yield env.timeout(vm.booted + window - env.now)
        while vm.running:
            status = orphans.judge_claim(
                created=vm.created,
                booted=vm.booted,
                now=env.now,
                claimed=vm.described,
                watched_since=0,  # No node ever restarts.
                window=window,
            )
            if status is orphans.ClaimStatus.UNCLAIMED:
                self.stop(vm, unclaimed=True)
            if status is not orphans.ClaimStatus.TOO_EARLY:
                return
            yield env.timeout(_LOOK_AGAIN_SECONDS)


class Cluster:
    """A cluster controller, between the cloud controller and the nodes."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._terminator = PersistentTermination(world, world.p.cluster_persist_seconds)
        self._on_record: set[Vm] = set()  # Confirmed as started, and not as terminated.
        self.nodes = Nodes(world)

    def run(self, wanted: int) -> Grant:
        """Start as many of the wanted VMs as fit, and return those that the nodes confirmed."""
        count, confirmed = min(wanted, self.nodes.room), []
        for _ in range(count):
            if self._world.delivers(Link.TO_NODE):
                vm = self.nodes.start()
                if self._world.delivers_confirmation(Link.FROM_NODE):
                    confirmed.append(vm)
        self._on_record.update(confirmed)
        return Grant(self, confirmed, lacked_room=count < wanted)

    def describe(self, vms: Sequence[Vm]) -> set[Vm]:
        """Ask the nodes about the VMs, and return those that are reported ready."""
        delivers, ready = self._world.delivers, set()
        for vm in vms:
            if delivers(Link.TO_NODE):
                is_ready = self.nodes.describe(vm)
                if delivers(Link.FROM_NODE) and is_ready:
                    ready.add(vm)
        return ready

    def terminate(self, vms: Sequence[Vm], *, final: bool, for_control: bool) -> bool:
        """Tell the nodes to terminate the VMs, and return whether every node has confirmed."""
        for vm in vms:
            if vm in self._on_record and not self._tell_node(vm, for_control) and final:
                self._terminator.retry(vm, [vm], partial(self._tell_node, vm, for_control=True))
        return self._on_record.isdisjoint(vms)

    def _tell_node(self, vm: Vm, for_control: bool) -> bool:
        if not self._world.delivers(Link.TO_NODE, for_control):
            return False
        self.nodes.stop(vm)
        if not self._world.delivers(Link.FROM_NODE, for_control):
            return False
        self._on_record.discard(vm)
        self._terminator.answered(vm)
        return True


class Cloud:
    """The cloud controller, between the users and the clusters."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._terminator = PersistentTermination(world, world.p.cloud_persist_seconds)
        self.clusters = [Cluster(world) for _ in range(world.p.clusters)]

    def run(self, least: int, wanted: int) -> Grant | None:
        """Request VMs from the emptiest cluster that answers.

        Return None if the request is refused or a message is lost.
        """
        delivers = partial(self._world.delivers, Link.CONTROLLERS)
        counters = self._world.ledger.counters
        counters.requests += 1
        answering = [cluster for cluster in self.clusters if delivers() and delivers()]
        best = max(answering, key=lambda cluster: cluster.nodes.room, default=None)
        if best is None or best.nodes.room < least:
            counters.refusals += 1
            return None
        if not delivers():
            return None
        grant = best.run(wanted)
        return grant if self._world.delivers_confirmation(Link.CONTROLLERS) and grant.vms else None

    def describe(self, grant: Grant, vms: Sequence[Vm]) -> set[Vm]:
        """Return the VMs that the cluster reports ready, or none if a message is lost."""
        if self._world.delivers(Link.CONTROLLERS):
            ready = grant.cluster.describe(vms)
            if self._world.delivers(Link.CONTROLLERS):
                return ready
        return set()

    def terminate(self, grant: Grant, vms: Sequence[Vm], *, final: bool) -> bool:
        """Forward a termination, and return whether the user is told that it is done."""
        done = self._tell_cluster(grant, vms, final=final, for_control=False)
        if done is None and final:
            resend = partial(self._tell_cluster, grant, vms, final=True, for_control=True)
            self._terminator.retry(grant, vms, resend)
        return bool(done) or self._world.p.acknowledge == "receipt"

    def _tell_cluster(
        self, grant: Grant, vms: Sequence[Vm], *, final: bool, for_control: bool
    ) -> bool | None:
        """Return the cluster's answer to a termination, or None if a message is lost."""
        if not self._world.delivers(Link.CONTROLLERS, for_control):
            return None
        done = grant.cluster.terminate(vms, final=final, for_control=for_control)
        if not self._world.delivers(Link.CONTROLLERS, for_control):
            return None
        # Even "not done" shows receipt, and from there the cluster's terminator takes over.
        self._terminator.answered(grant)
        return done
