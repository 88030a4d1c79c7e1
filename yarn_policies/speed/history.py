"""Keeps the recently finished tasks, from which schedulers and speculators learn."""

import enum
from collections import Counter, deque
from collections.abc import Collection, Hashable
from typing import NamedTuple

from yarn_policies.speed.estimate import Sample, Speed, estimate

_TASKS_PER_NODE = 40  # Kept on average. Older ones are dropped, so a fixed node is trusted again.
_REFIT_RATIO = 8  # Speeds are refitted when one task in this many is new: a fixed cost per task.
# A node counts as ordinary unless it differs by this many standard errors, and by this share.
_MIN_ERRORS, _MIN_DIFFERENCE = 2.5, 0.1
_MAX_JOBS = 4096  # The jobs whose own phase weights are kept.
_THIRDS = (1 / 3, 1 / 3, 1 / 3)


class Kind(str, enum.Enum):
    """A kind of task: MapReduce's two, or any of Spark's."""

    MAP = "map"
    REDUCE = "reduce"
    SPARK = "spark"

    @property
    def noun(self) -> str:
        """What a message calls one such task."""
        return "Spark task" if self is Kind.SPARK else self.value

    @property
    def key(self) -> str:
        """The plural, as a key of the output."""
        return "spark_tasks" if self is Kind.SPARK else f"{self.value}s"


class Finished(NamedTuple):
    """A successful attempt."""

    job: Hashable
    kind: Kind
    node: str
    seconds: float  # A reduce's wait for the maps is no part of this.
    size: float | None = None  # Its input, in a unit that is the same within its job.
    is_local: bool | None = None  # A remote read is slower, which is not the node's fault.
    phases: tuple[float, float, float] | None = None  # A reduce's copy, sort and reduce seconds.

    @property
    def sample(self) -> Sample:
        """The attempt as an input of `estimate`, grouped by job, kind and locality."""
        return Sample(self.node, (self.job, self.kind, self.is_local), self.seconds, self.size)


class History:
    """Learns node speeds and reduce phase weights from finished tasks."""

    def __init__(self, nodes: Collection[str]) -> None:
        self.work = Counter(dict.fromkeys(nodes, 0))  # Tasks finished: LATE's measure of a node.
        self._kinds = {kind: _SampleWindow(_TASKS_PER_NODE * len(nodes)) for kind in Kind}
        self._phases: dict[Hashable, list[float]] = {}
        self._all_phases = [0.0, 0.0, 0.0]

    def record(self, finished: Finished) -> None:
        """Add a successful attempt."""
        self.work[finished.node] += 1
        self._kinds[finished.kind].add(finished.sample)
        if finished.phases and (total := sum(finished.phases)) > 0:
            own = self._phases.setdefault(finished.job, [0.0, 0.0, 0.0])
            for phase, seconds in enumerate(finished.phases):
                own[phase] += seconds / total
                self._all_phases[phase] += seconds / total
            if len(self._phases) > _MAX_JOBS:
                del self._phases[next(iter(self._phases))]

    def speeds(self, kind: Kind) -> dict[str, float]:
        """Return the speeds that differ significantly from the median, as a new dict on change."""
        return self._kinds[kind].current()

    def speed(self, node: str, kind: Kind) -> float:
        """Return a node's relative speed, which is 1 unless it differs significantly.

        Reduces are few, so its speed for maps stands in until its reduces rule that out.
        """
        speeds = self.speeds(kind)
        if kind is Kind.REDUCE and node not in speeds:
            for_maps = self.speed(node, Kind.MAP)
            return for_maps if self._kinds[kind].allows(node, for_maps) else 1.0
        return speeds.get(node, 1.0)

    def usual_seconds(self, kind: Kind) -> float | None:
        """Return the mean time of the recent tasks of this kind, or None if there are none."""
        return self._kinds[kind].mean_seconds

    def phase_weights(self, job: Hashable) -> tuple[float, ...]:
        """Return the shares of a reduce's time that copying, sorting and reducing take.

        They come from the job's own finished reduces, or else from all jobs', or else are equal.
        """
        shares = self._phases.get(job, self._all_phases)
        total = sum(shares)
        return tuple(share / total for share in shares) if total else _THIRDS


class _SampleWindow:
    """Recent samples and their speeds, fitted lazily so that only a caller that asks pays."""

    def __init__(self, window: int) -> None:
        self._samples: deque[Sample] = deque(maxlen=max(window, 1))
        self._seconds = 0.0
        self._new = 0
        self._fitted: dict[str, Speed] = {}
        self._speeds: dict[str, float] = {}

    @property
    def mean_seconds(self) -> float | None:
        return self._seconds / len(self._samples) if self._samples else None

    def add(self, sample: Sample) -> None:
        if len(self._samples) == self._samples.maxlen:
            self._seconds -= self._samples[0].seconds
        self._samples.append(sample)
        self._seconds += sample.seconds
        self._new += 1

    def current(self) -> dict[str, float]:
        if self._new * _REFIT_RATIO > len(self._samples):
            self._fitted = estimate(self._samples)
            self._speeds = {node: s.factor for node, s in self._fitted.items() if _differs(s)}
            self._new = 0
        return self._speeds

    def allows(self, node: str, factor: float) -> bool:
        """Return whether the last fit leaves it open that a node has this speed."""
        if node not in self._fitted:
            return True
        low, high = self._fitted[node].bounds(_MIN_ERRORS)
        return low <= factor <= high


def _differs(speed: Speed) -> bool:
    low, high = speed.bounds(_MIN_ERRORS)
    return not low <= 1 <= high and abs(speed.factor - 1) > _MIN_DIFFERENCE
