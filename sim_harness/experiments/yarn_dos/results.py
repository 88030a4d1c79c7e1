"""Runs a scenario many times, and says how sure the means are."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
import simpy

from sim_harness.experiments.yarn_dos.scenarios import Parameters, Scenario
from sim_harness.mapreduce import Job, UniformNodes, simulate

__all__ = ["Estimate", "Result", "completion_times", "measure"]

# A job that fails this many attempts a task is ten times the work to simulate, and its time is so
# far from the others' that an eighth of the runs will do.
_HEAVY_FAILURES = 5
_FEWEST_HEAVY_RUNS = 5


def _student_t(freedom: int) -> float:
    """The 97.5% point, by its series in 1/freedom. From 4 degrees on it is good to 0.2%."""
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3 + 1.59 / freedom**4


@dataclass(frozen=True)
class Estimate:
    """A value, and the half-width of its 95% interval."""

    value: float
    margin: float

    @classmethod
    def of(cls, samples: Sequence[float]) -> "Estimate":
        """The mean of five or more independent samples."""
        if math.inf in samples:
            return cls(math.inf, 0)
        runs = len(samples)
        return cls(fmean(samples), _student_t(runs - 1) * stdev(samples) / math.sqrt(runs))

    def __str__(self) -> str:
        if not math.isfinite(self.value):
            return "did not finish"
        digits = min(4, max(0, 1 - math.floor(math.log10(self.margin or 1))))
        return f"{self.value:,.{digits}f} ± {self.margin:,.{digits}f}"

    def over(self, other: "Estimate") -> "Estimate":
        if not math.isfinite(other.value):
            return Estimate(math.nan, math.nan)
        ratio = self.value / other.value
        return Estimate(
            ratio, ratio * math.hypot(self.margin / self.value, other.margin / other.value)
        )


@dataclass(frozen=True)
class Result:
    scenario: Scenario
    broadness: float
    times: list[float]  # Infinite for a run that passed the horizon.

    @property
    def mean(self) -> Estimate:
        return Estimate.of(self.times)

    def done_by(self, time: float) -> float:
        return fmean(each <= time for each in self.times)


def measure(scenario: Scenario, p: Parameters, seed: int) -> Result:
    # A stream of its own: the same with or without the other scenarios, and independent of them.
    rng = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    work, (infected, strength) = scenario.workload(p), scenario.attack()
    nodes = UniformNodes(scenario.nodes, infected, strength, rng)
    times = completion_times(
        lambda _: Job(simpy.Environment(), work, nodes, rng), p.runs, p.horizon * p.map_time
    )
    return Result(scenario, infected / scenario.nodes, times)


def completion_times(start: Callable[[int], Job | None], runs: int, horizon: float) -> list[float]:
    """`start` gives the job of each run, or None if it has no room. Infinite if it never ends."""
    times: list[float] = []
    while len(times) < runs:
        job = start(len(times))
        times.append((job and simulate(job, horizon)) or math.inf)
        if len(times) == 1 and job and _is_heavy(job):
            runs = min(runs, max(_FEWEST_HEAVY_RUNS, runs // 8))
        if times == [math.inf] * _FEWEST_HEAVY_RUNS:
            break
    return times


def _is_heavy(job: Job) -> bool:
    return job.failed_attempts > _HEAVY_FAILURES * (job.work.maps + job.work.reduces)
