"""Runs a scenario many times, and says how sure the means are."""

import math
import zlib
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
import simpy

from sim_harness.experiments.yarn_dos.scenarios import Parameters, Scenario
from sim_harness.mapreduce import Job, UniformNodes, simulate

__all__ = ["Estimate", "Result", "measure"]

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
        if math.inf in self.times:
            return Estimate(math.inf, 0)
        runs = len(self.times)
        return Estimate(
            fmean(self.times), _student_t(runs - 1) * stdev(self.times) / math.sqrt(runs)
        )

    def done_by(self, time: float) -> float:
        return fmean(each <= time for each in self.times)


def measure(scenario: Scenario, p: Parameters, seed: int) -> Result:
    # A stream of its own: the same with or without the other scenarios, and independent of them.
    rng = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    work, (infected, strength) = scenario.workload(p), scenario.attack()
    nodes = UniformNodes(scenario.nodes, infected, strength, rng)
    times: list[float] = []
    runs = p.runs
    while len(times) < runs:
        job = Job(simpy.Environment(), work, nodes, rng)
        times.append(simulate(job, p.horizon * p.map_time) or math.inf)
        if len(times) == 1 and job.failed_attempts > _HEAVY_FAILURES * (work.maps + work.reduces):
            runs = min(runs, max(_FEWEST_HEAVY_RUNS, runs // 8))
        if times == [math.inf] * _FEWEST_HEAVY_RUNS:
            break
    return Result(scenario, infected / scenario.nodes, times)
