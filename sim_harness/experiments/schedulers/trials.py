"""Runs each policy on the same machines, jobs and random draws, so that results can be paired."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from fairhop import plugins
from sim_harness.experiments.outcomes import Samples, mean
from sim_harness.experiments.schedulers import loads
from sim_harness.experiments.schedulers.clusters import ClusterSpec, as_ordinary
from sim_harness.experiments.schedulers.parameters import Parameters
from sim_harness.measurement import Measurement
from sim_harness.models.hadoop import JobSpec, Machine, SimulationResult, simulate
from yarn_policies.schedulers import Capacity, Cluster, Fair, Locality, LocalityDelay, Scheduler

SIZES = {"1 to 2 maps": range(3), "3 to 99": range(3, 100), "100 or more": range(100, 2**62)}
_TENANTS = [f"tenant-{n}" for n in range(8)]


class Case(NamedTuple):
    """A policy, and any change to the scheduler's settings."""

    policy: str
    delay: float | None = None  # Overrides `fair_delay`.
    has_slow_nodes: bool = True  # If not, they are exchanged for ordinary ones of as much power.


def _metrics(result: SimulationResult) -> dict[str, float]:
    """Return one run's metrics, with the mean response time of each of the SIZES that it has."""
    metrics = {
        "response": fmean(job.response for job in result.jobs),  # In seconds.
        # The percentage of maps that ran on a node with their data.
        "local": 100 * result.maps[Locality.NODE] / max(result.maps.total(), 1),
        "backups": result.backups,
        "backups_won": result.backups_won,
        # The percentage of slot time lost to backups.
        "wasted": 100 * result.lost_to_backups / (sum(result.slot_seconds.values()) or 1),
    }
    for size, maps in SIZES.items():
        if times := [job.response for job in result.jobs if len(job.spec.maps) in maps]:
            metrics[size] = fmean(times)
    return metrics


class Sharing(NamedTuple):
    """How many times as much the best served of eight equal tenants has as the worst."""

    slots: Measurement
    power: Measurement


class Trials:
    """Simulates each case when it is first asked for, and caches the results.

    Without `jobs`, each run has a synthetic load of its own.
    """

    def __init__(
        self, p: Parameters, seed: int, cluster: ClusterSpec, jobs: Sequence[JobSpec] | None = None
    ) -> None:
        self.p, self._seed, self._cluster, self._jobs = p, seed, cluster, jobs
        self.metrics = cache(self._measure)  # The metrics of each of a case's runs.
        self.sharing = cache(self._measure_sharing)

    def samples(self, case: Case, metric: str) -> Samples:
        """Return one metric of each of the case's runs."""
        return np.array([run[metric] for run in self.metrics(case)], float)

    def _measure(self, case: Case) -> list[dict[str, float]]:
        return [_metrics(self._run(case, run)) for run in range(self.p.runs)]

    def _measure_sharing(self, scheduler: str) -> Sharing:
        """Return how evenly the scheduler serves tenants that all have a backlog."""
        slots, power = np.transpose([self._share(scheduler, run) for run in range(self.p.runs)])
        return Sharing(mean(slots), mean(power))

    def _run(self, case: Case, run: int) -> SimulationResult:
        machines = self._machines(run)
        jobs = self._jobs or loads.synthetic(
            self.p, machines, self._cluster.leaves, random.Random(f"jobs {self._seed} {run}")
        )
        machines = machines if case.has_slow_nodes else as_ordinary(machines)
        return self._simulate(case, run, machines, jobs, queues=self._cluster.queues)

    def _share(self, scheduler: str, run: int) -> tuple[float, float]:
        """Return one run's ratios of best to worst served tenant, in slots and in power.

        The tenants arrive one task time apart, and are measured for ten once all have settled.
        """
        machines, unit = self._machines(run), self.p.task_seconds
        start, end = ((len(_TENANTS) + wait) * unit for wait in (4, 14))
        jobs = loads.backlogs(self.p, machines, _TENANTS, unit, end)
        before, after = (
            self._simulate(Case(scheduler), run, machines, jobs, until=t) for t in (start, end)
        )
        return (
            _spread(before.slot_seconds, after.slot_seconds),
            _spread(before.power_seconds, after.power_seconds),
        )

    def _machines(self, run: int) -> list[Machine]:
        rng = random.Random(f"machines {self._seed} {run}")
        return self._cluster.slowed(self.p.slow_share, self.p.slow_speed, rng)

    def _simulate(
        self, case: Case, run: int, machines: list[Machine], jobs: Sequence[JobSpec], **options: Any
    ) -> SimulationResult:
        name, _, backups = case.policy.partition("+")
        speculator, seed = plugins.load("speculators")[backups or "none"], self._seed * 1000 + run
        return simulate(
            machines,
            jobs,
            self._scheduler(name, self.p.fair_delay if case.delay is None else case.delay),
            speculator,
            assumptions=self.p.assumptions,
            seed=seed,
            **options,
        )

    def _scheduler(self, name: str, delay: float) -> Callable[[Cluster], Scheduler]:
        """Return a plugin with the locality settings that differ from YARN's defaults."""
        plugin: type[Scheduler] = plugins.load("schedulers")[name]
        if issubclass(plugin, Fair) and delay:
            return partial(plugin, delay=delay)
        if issubclass(plugin, Capacity) and self.p.locality_delay != LocalityDelay():
            return partial(plugin, locality_delay=self.p.locality_delay)
        return plugin


def _spread(before: Mapping[str, float], after: Mapping[str, float]) -> float:
    got = [after.get(tenant, 0) - before.get(tenant, 0) for tenant in _TENANTS]
    return max(got) / min(got) if min(got) > 0 else math.inf
