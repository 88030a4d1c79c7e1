"""A user, who asks for VMs, waits for them to boot, holds them and gives them back."""

import math
import random
from collections.abc import Sequence

import simpy

from sim_harness.experiments.vm_leakage.controllers import Cloud, Grant
from sim_harness.experiments.vm_leakage.ledger import Role, Vm
from sim_harness.experiments.vm_leakage.parameters import HOUR
from sim_harness.experiments.vm_leakage.world import Link, Steps, World


class User:
    """One simulated user of the cloud."""

    def __init__(self, world: World, cloud: Cloud, rng: random.Random) -> None:
        self._world = world
        self._cloud = cloud
        self._rng = rng

    def run(self) -> Steps[None]:
        """Request, hold and terminate VMs for ever, as a SimPy process."""
        p = self._world.p
        while True:
            yield self._random_wait(p.think_hours * HOUR)
            grant = yield from self._request(self._rng.randint(p.min_vms, p.max_vms))
            if grant is None:
                self._world.ledger.counters.unserved += 1
                continue
            yield from self._await_boot(grant)
            yield from self._hold(grant)
            # This names the whole grant, so it covers VMs that an intermediate termination missed.
            yield from self._terminate(grant, grant.vms, final=True)

    def _random_wait(self, mean_seconds: float) -> simpy.Event:
        return self._world.env.timeout(self._rng.expovariate(1 / mean_seconds))

    def _request(self, wanted: int) -> Steps[Grant | None]:
        world = self._world
        least = max(1, math.ceil(wanted * world.p.least_share))
        for attempt in range(world.p.request_attempts):
            if attempt:
                yield self._random_wait(world.p.request_pause_seconds)
            if world.delivers(Link.FROM_USER):
                # The cloud cannot tell a retry from a new request, and grants it afresh.
                grant = self._cloud.run(least, wanted)
                if world.delivers_confirmation(Link.TO_USER) and grant is not None:
                    self._accept(grant, wanted)
                    return grant
        return None

    def _accept(self, grant: Grant, wanted: int) -> None:
        ledger = self._world.ledger
        ledger.mark(grant.vms, Role.HELD)
        ledger.counters.served += 1
        ledger.counters.granted_vms += len(grant.vms)
        ledger.counters.partial_grants += len(grant.vms) < wanted
        ledger.counters.lacked_room_grants += grant.lacked_room

    def _await_boot(self, grant: Grant) -> Steps[None]:
        world, waiting = self._world, grant.vms
        for _ in range(world.p.describe_attempts):
            yield world.env.timeout(world.p.describe_seconds)
            if world.delivers(Link.FROM_USER):
                ready = self._cloud.describe(grant, waiting)
                if world.delivers(Link.TO_USER):
                    waiting = [vm for vm in waiting if vm not in ready]
            if not waiting:
                return

    def _hold(self, grant: Grant) -> Steps[None]:
        env, p, rng = self._world.env, self._world.p, self._rng
        remaining = rng.expovariate(1 / (p.hold_hours * HOUR))
        if rng.random() < p.intermediate_share and len(grant.vms) > 1:
            before = rng.uniform(0, remaining)
            yield env.timeout(before)
            spare = grant.vms[: rng.randrange(1, len(grant.vms))]
            yield from self._terminate(grant, spare, final=False)
            remaining -= before
        yield env.timeout(remaining)

    def _terminate(self, grant: Grant, vms: Sequence[Vm], *, final: bool) -> Steps[None]:
        world = self._world
        world.ledger.mark(vms, Role.RETURNED if final else Role.RETURNED_EARLY, terminations=1)
        for attempt in range(world.p.terminate_attempts):
            if attempt:
                yield world.env.timeout(world.p.reply_timeout_seconds)
            if world.delivers(Link.FROM_USER):
                done = self._cloud.terminate(grant, vms, final=final)
                if world.delivers(Link.TO_USER) and done:
                    break
        world.ledger.mark(vms, terminations=-1)
