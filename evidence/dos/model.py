"""The simulator's job model, with the lab's parameters and none of the fitted ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import simpy
from numpy.typing import NDArray

from evidence.dos.cases import ATTACK, CGROUPS, CGROUPS_CALM, QUARANTINE
from sim_harness.experiments.containment.attack import Footprint, ShardNodes
from sim_harness.experiments.containment.defences import CONTAINED, NO_DEFENCE
from sim_harness.experiments.containment.trials import RECOMMENDED
from sim_harness.models.mapreduce import Job, Workload

_RUNS = 200


@dataclass(frozen=True)
class Scene:
    """What the model says of one case."""

    parameters: Mapping[str, float]
    resource: str
    name: str

    @property
    def slowdown(self) -> float:
        """How many times as long a task takes beside the attacker."""
        return 1 / (1 - self._own("strength"))

    def allowed(self, tenant: str) -> NDArray[np.bool_]:
        """Return the nodes that the shipped policy leaves a tenant."""
        defence = RECOMMENDED if self.name == QUARANTINE else NO_DEFENCE
        return defence.shards(int(self.parameters["nodes"]), seed=0, run=0).mask(tenant)

    def seconds(self, job: str) -> float:
        """Return a job's mean time, with the attacker on every node that it may use."""
        attacked = self.allowed(CONTAINED) & (self.name in (ATTACK, CGROUPS, QUARANTINE))
        free = self.parameters["node_vcores"] - attacked
        room = (free // self.parameters["task_vcores"]).astype(np.int64)
        footprint = Footprint(room, np.where(attacked, self.slowdown, 1.0))
        allowed, rng, times = self.allowed("victim"), np.random.default_rng(0), []
        for _ in range(_RUNS):
            nodes = ShardNodes(allowed, footprint, footprint, 0, rng)
            work = replace(self._workload(job), containers=nodes.capacity)
            env = simpy.Environment()
            env.run(Job(env, work, nodes, rng).finished)
            times.append(env.now)
        return fmean(times)

    def _workload(self, job: str) -> Workload:
        mean, setup = self._own("task_seconds"), self._own("setup_seconds")
        return Workload(
            maps=int(self.parameters[f"{job}_tasks"]),
            reduces=0,
            containers=0,
            map_time=mean,
            shuffle_time=0,
            reduce_time=0,
            shape=(mean / self._own("task_deviation")) ** 2,
            setup_time=(setup, setup),
            time_limit=math.inf,  # The lab's job gives up on no task.
            attempts=1,
        )

    def _own(self, name: str) -> float:
        nodes = "_cgroups" if self.name in (CGROUPS, CGROUPS_CALM) else ""
        return self.parameters[f"{self.resource}{nodes}_{name}"]
