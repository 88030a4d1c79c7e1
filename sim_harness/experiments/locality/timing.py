"""Times the jobs on each trial's placements, with bootstrap confidence intervals."""

from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from sim_harness.experiments.locality.jobs import TERAGEN, TERASORT, Testbed
from sim_harness.experiments.locality.model_cloud import ModelCloud
from sim_harness.experiments.locality.parameters import Parameters
from sim_harness.experiments.locality.trials import Placements

SIZES_GB = (1, 3, 5)
CASES = [(job, size) for job in (TERAGEN, TERASORT) for size in SIZES_GB]
SWEPT: dict[str, tuple[float, ...]] = {
    "wan_mbit": (50, 100, 300, 1000, 3000, 10_000),
    "wan_rtt_ms": (1, 20, 100),
    "storage_mb_s": (50, 200, 800),
    "task_mb_s": (10, 40, 160),
    "job_seconds": (5, 15, 60),
    "replicas": (1, 2),
}

_RESAMPLES = 1000


@dataclass(frozen=True)
class Interval:
    """A value and its 95% bootstrap interval, which is not symmetric."""

    value: float
    low: float
    high: float

    def text(self, unit: str = "") -> str:
        """Return the three figures as text, such as `9.2 (9.0 to 9.5)`."""
        return f"{self.value:.1f}{unit} ({self.low:.1f} to {self.high:.1f})"


@dataclass(frozen=True)
class JobTimes:
    """One job's mean time under each scheduler."""

    stock: Interval  # Mean seconds.
    aware: Interval
    gain: Interval  # By how many percent the weigher cuts the mean.


Times = dict[tuple[str, int], JobTimes]  # By job and size.


def measure(cloud: ModelCloud, placed: Placements, p: Parameters, seed: int) -> Times:
    """Return the times of each job at each size."""
    testbed = Testbed(cloud, p)
    # A bootstrap over whole trials, since both schedulers saw the same clouds.
    # The first row is the sample itself.
    rng, trials = np.random.default_rng(seed), len(placed.stock_hadoop)
    picks = np.vstack([np.arange(trials), rng.integers(trials, size=(_RESAMPLES, trials))])
    times = {}
    for case in CASES:
        stock, aware = (
            np.array([testbed.run(*case, hosts).seconds for hosts in each])[picks].mean(axis=1)
            for each in (placed.stock_hadoop, placed.aware_hadoop)
        )
        gain = 100 * (1 - aware / stock)
        times[case] = JobTimes(_interval(stock), _interval(aware), _interval(gain))
    return times


def _interval(means: NDArray[np.float64]) -> Interval:
    return Interval(float(means[0]), *map(float, np.percentile(means[1:], [2.5, 97.5])))


def sweep(
    cloud: ModelCloud, placed: Placements, p: Parameters, seed: int
) -> dict[str, dict[float, Times]]:
    """Time the same placements with one parameter changed at a time."""
    times_of = cache(lambda variant: measure(cloud, placed, variant, seed))
    return {
        name: {value: times_of(msgspec.structs.replace(p, **{name: value})) for value in values}
        for name, values in SWEPT.items()
    }
