"""The `fairhop.speculators` plugins, which pick the running tasks to back up, and the nodes."""

import abc
import math
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from yarn_policies.speed.history import Finished, History, Kind


class Report(NamedTuple):
    """An attempt's score, so many seconds after its start."""

    seconds: float
    score: float


class Running(NamedTuple):
    """The oldest live attempt of a task."""

    task: Hashable
    node: str
    seconds: float
    score: float  # Hadoop's progress, from 0 to 1. Each phase of a reduce is a third of it.
    size: float | None = None
    has_backup: bool = False
    # Only an ApplicationMaster sees each report. The defaults mean steady progress from the start.
    first: Report | None = Report(0, 0)  # The first in its present phase, if it has reported.
    stalled: float = 0  # Seconds since a report last showed progress.


class Stage(NamedTuple):
    """A job's maps, its reduces, or a stage of Spark's."""

    job: Hashable
    kind: Kind
    running: Sequence[Running]
    finished: Sequence[Finished] = ()
    waiting: int = 0  # Tasks that have not started.
    first_reports: Sequence[Report] = ()  # Of its attempts, running or not.


class Backup(NamedTuple):
    """A task that deserves a backup, because `measure` is below `threshold`."""

    of: Running
    measure: float  # Its progress, or its rate of progress, as the speculator compares them.
    threshold: float
    seconds_left: float  # Infinite, for a task that has made no progress.


class WantedBackup(NamedTuple):
    """A backup that waits for a node."""

    of: Running
    slow_nodes: set[str]

    def may_run_on(self, node: str) -> bool:
        """Return whether the node is neither slow nor that of the task's first attempt."""
        return node != self.of.node and node not in self.slow_nodes


class Speculator(abc.ABC):
    """Decides which running tasks get a speculative attempt, and which nodes may not run one."""

    cap: ClassVar[float] = 1.0  # The share of all slots that backups may hold.
    # False if it compares only rates of progress, for which an upper bound will do.
    needs_progress: ClassVar[bool] = True

    def __init__(self, history: History, *, patience: float = 60) -> None:
        """No task is judged before it has run for `patience` seconds."""
        self.history, self.patience = history, patience

    @abc.abstractmethod
    def backups(self, stage: Stage) -> list[Backup]:
        """Return the stage's tasks that deserve a backup, the most urgent first."""

    def slow_nodes(self, kind: Kind, progress: Mapping[str, float]) -> set[str]:
        """Return the nodes that get no backup. `progress` sums the running scores on each node."""
        return set()

    def slots(self, total: int) -> float:
        """Return how many of `total` slots backups may hold: at least one, unless `cap` is 0."""
        return max(self.cap * total, 1) if self.cap else 0

    def review(self, stages: Iterable[Stage]) -> list[WantedBackup]:
        """Return the backups of all stages that have no task to start, the most urgent first."""
        stages = list(stages)
        found = [(s.kind, backup) for s in stages if not s.waiting for backup in self.backups(s)]
        found.sort(key=lambda pair: -pair[1].seconds_left)
        progress: dict[str, float] = defaultdict(float)
        for stage in stages if found else ():
            for each in stage.running:
                progress[each.node] += each.score
        slow = {kind: self.slow_nodes(kind, progress) for kind in {kind for kind, _ in found}}
        return [WantedBackup(backup.of, slow[kind]) for kind, backup in found]

    def _is_eligible(self, running: Running) -> bool:
        return running.seconds >= self.patience and not running.has_backup and running.score < 1


class NoBackups(Speculator):
    """Never backs up a task."""

    cap = 0.0
    needs_progress = False

    def backups(self, stage: Stage) -> list[Backup]:
        return []


class TwentyPercent(Speculator):
    """Hadoop 1's rule: back up, on any node, a task whose score is 0.2 behind its stage's mean."""

    def backups(self, stage: Stage) -> list[Backup]:
        tasks = len(stage.running) + len(stage.finished) + stage.waiting
        total = len(stage.finished) + sum(each.score for each in stage.running)
        limit = total / max(tasks, 1) - 0.2
        return [
            Backup(each, each.score, limit, _seconds_left(each.seconds, each.score))
            for each in stage.running
            if self._is_eligible(each) and each.score < limit
        ]


class Late(Speculator):
    """Longest Approximate Time to End, by Zaharia, Konwinski, Joseph, Katz and Stoica.

    Of the tasks whose rate of progress is in the lowest quarter, those with the longest left to run
    are backed up, in at most a tenth of the slots, and never on the quarter of the nodes that has
    done least. Finished tasks count among the rates, or a job's last task could never be slow.
    """

    cap = 0.1
    needs_progress = False

    def backups(self, stage: Stage) -> list[Backup]:
        if not any(map(self._is_eligible, stage.running)):
            return []
        started = [each for each in stage.running if each.seconds > 0]
        done = self._fractions_done(stage, started)
        usual_size = self._usual_size(stage)
        rates = [
            _weight(each.size, usual_size) * fraction / each.seconds
            for each, fraction in zip(started, done, strict=True)
        ]
        earlier = [_weight(f.size, usual_size) / f.seconds for f in stage.finished if f.seconds > 0]
        limit = _lower_quartile(rates + earlier)
        slow = [
            Backup(each, rate, limit, _seconds_left(each.seconds, fraction))
            for each, rate, fraction in zip(started, rates, done, strict=True)
            if self._is_eligible(each) and (rate < limit or not rate)
        ]
        return sorted(slow, key=lambda backup: -backup.seconds_left)

    def slow_nodes(self, kind: Kind, progress: Mapping[str, float]) -> set[str]:
        work = {node: done + progress.get(node, 0) for node, done in self.history.work.items()}
        limit = _lower_quartile(list(work.values()))
        return {node for node, done in work.items() if done < limit}

    def _fractions_done(self, stage: Stage, running: Sequence[Running]) -> list[float]:
        return [each.score for each in running]

    def _usual_size(self, stage: Stage) -> float | None:
        return None  # LATE ignores sizes.


class InformedLate(Late):
    """LATE, with the improvements that the survey paper calls for.

    A reduce's phases are weighted by the time that they took before, not a third each. A task's
    rate allows for its size. Nodes are slow by their learnt speed, for maps and reduces separately.
    A backup is made only if it would finish first.
    """

    needs_progress = True

    def backups(self, stage: Stage) -> list[Backup]:
        slow = super().backups(stage)
        if not slow:
            return []
        usual_size, speeds = self._usual_size(stage), self.history.speeds(stage.kind)
        rates = [
            _weight(each.size, usual_size) / each.seconds / speeds.get(each.node, 1)
            for each in stage.finished
            if each.seconds > 0
        ]
        # Until a task has finished, LATE's threshold is a cautious stand-in for the usual rate.
        usual = statistics.median(rates) if rates else slow[0].threshold
        return [b for b in slow if b.seconds_left * usual > _weight(b.of.size, usual_size)]

    def slow_nodes(self, kind: Kind, progress: Mapping[str, float]) -> set[str]:
        return {node for node, speed in self.history.speeds(kind).items() if speed < 1}

    def _fractions_done(self, stage: Stage, running: Sequence[Running]) -> list[float]:
        scores = [each.score for each in running]
        if stage.kind is not Kind.REDUCE:
            return scores
        weights = list(enumerate(self.history.phase_weights(stage.job)))
        return [sum(w * min(max(3 * s - phase, 0), 1) for phase, w in weights) for s in scores]

    def _usual_size(self, stage: Stage) -> float | None:
        sizes = [each.size for each in stage.finished] + [each.size for each in stage.running]
        known = [size for size in sizes if size]
        return statistics.median(known) if known else None


def _weight(size: float | None, usual: float | None) -> float:
    """Return a task's size in median tasks. A smaller one counts as 1, for its fixed costs."""
    return max(size / usual, 1) if size and usual else 1.0


def _lower_quartile(values: list[float]) -> float:
    if len(values) < 2:
        return values[0] if values else 0
    return statistics.quantiles(values, method="inclusive")[0]


def _seconds_left(seconds: float, done: float) -> float:
    return seconds * (1 - done) / done if done > 0 else math.inf
