"""LATE as the jar runs it in MapReduce's ApplicationMaster.

yarn_policies/java holds the same policy. tests/late_vectors.json keeps the two identical.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import NamedTuple

from yarn_policies.speed.history import History, Kind
from yarn_policies.speed.speculators import Backup, Running, Speculator, Stage, WantedBackup

_SLOW = 1.5  # Times the usual time. Less is ordinary spread.
# If first reports usually show less, the tasks warm up first, or are too long for haste to pay.
_TELLING_SCORE = 0.1
_LEAST_SLOTS = 10  # As in Hadoop. A small job's one slow node can hold more than a tenth of it.


class Verdict(NamedTuple):
    """The tasks of a stage that deserve a backup, and the nodes that should not run one."""

    backups: list[Backup]
    slow_nodes: set[str]


class _Forecast(NamedTuple):
    of: Running
    weight: float
    seconds: float  # From its start to its end, over its weight.
    left: float
    # What it adds to the usual time: `seconds`, or after a single report an upper bound. If there
    # is none, it will take at least `seconds`.
    estimate: float | None


class _Weights:
    """Tells how many times as long as the median task one of a given size should take.

    That is in proportion to its size, until large tasks have finished and show it to be less. The
    median task may be little but the start of a JVM.
    """

    def __init__(self, stage: Stage) -> None:
        sizes = [each.size for each in stage.finished] + [each.size for each in stage.running]
        self._usual = _median([each for each in sizes if each]) or 1
        done = [((each.size or 0) / self._usual, each.seconds) for each in stage.finished]
        least = max([2, *(ratio / 2 for ratio, _ in done)])
        large = [(ratio, seconds) for ratio, seconds in done if ratio >= least]
        base = _median([seconds for ratio, seconds in done if ratio <= 1])
        self._large_size = self._large_weight = 1.0
        if large and base:
            self._large_size = median_low(ratio for ratio, _ in large)
            seen = median_low(seconds for _, seconds in large) / base
            self._large_weight = min(max(seen, 1), self._large_size)

    def of(self, size: float | None) -> float:
        """A task below the median counts as 1, for its fixed costs."""
        ratio = max((size or 0) / self._usual, 1)
        if ratio >= self._large_size:
            return self._large_weight * ratio / self._large_size
        return 1 + (ratio - 1) * (self._large_weight - 1) / (self._large_size - 1)


class LiveLate(Speculator):
    """LATE for real tasks, which start slowly, report now and then, and have unequal phases.

    A task is backed up if it is in the slowest quarter, will take 1.5 times the usual time for its
    size, and has longer left than a new attempt would take. Its rate is measured between its own
    reports, and within one phase. Until a map's second report, its first gives bounds. A node is
    slow if most of its attempts in the stage are.
    """

    cap = 0.1

    def __init__(self, history: History, *, patience: float = 12, interval: float = 6) -> None:
        """`interval` is the time between a task's reports, and the default patience is two."""
        super().__init__(history, patience=patience)
        self._interval = interval

    def slots(self, total: int) -> float:
        return max(super().slots(total), _LEAST_SLOTS)

    def backups(self, stage: Stage) -> list[Backup]:
        return self.judge(stage).backups

    def review(self, stages: Iterable[Stage]) -> list[WantedBackup]:
        verdicts = [self.judge(stage) for stage in stages if not stage.waiting]
        found = [(backup, each.slow_nodes) for each in verdicts for backup in each.backups]
        found.sort(key=lambda pair: -pair[0].seconds_left)
        return [WantedBackup(backup.of, slow_nodes) for backup, slow_nodes in found]

    def judge(self, stage: Stage) -> Verdict:
        """Return the stage's backups, the most urgent first, and its slow nodes."""
        weigh = _Weights(stage).of
        times = [(each.node, each.seconds / weigh(each.size)) for each in stage.finished]
        lag = _lagging_score(stage)
        forecasts = [self._forecast(r, stage.kind, weigh(r.size), lag) for r in stage.running]
        usual = _median(
            [seconds for _, seconds in times] + [f.estimate for f in forecasts if f.estimate],
            at_least=[f.seconds for f in forecasts if not f.estimate],
        )
        if not usual:
            return Verdict([], set())
        silent = [each.seconds for each in stage.running if not each.first]
        startups = [each.seconds for each in stage.first_reports]
        if (startup := _median(startups, at_least=silent)) is not None:
            forecasts = [f if f.of.first else _delayed(f, usual, startup) for f in forecasts]
        times += [(f.of.node, f.seconds) for f in forecasts if f.estimate or f.seconds > usual]
        slowest_first = sorted((seconds for _, seconds in times), reverse=True)
        limit = max(slowest_first[(len(times) - 1) // 4], _SLOW * usual)
        backups = [
            Backup(f.of, 1 / f.seconds, 1 / limit, f.left)
            for f in forecasts
            if f.of.seconds >= self.patience and not f.of.has_backup
            if f.seconds >= limit and f.left > usual * f.weight
        ]
        backups.sort(key=lambda backup: -backup.seconds_left)
        return Verdict(backups, _slow_nodes(times, _SLOW * usual))

    def _forecast(self, running: Running, kind: Kind, weight: float, lag: float) -> _Forecast:
        """Forecast the present phase only, as it says nothing of the next one's length."""
        first, score = running.first, running.score
        end = min(math.floor(3 * score) + 1, 3) / 3 if kind is Kind.REDUCE else 1
        left, estimate = 0.0, None
        # A report may be on its way. A longer silence lowers the rate.
        unreported = min(running.stalled, self.patience)
        if first and first.score < score < end:
            watched = running.seconds - unreported - first.seconds
            if watched > 0 and watched >= self.patience / 2:
                left = max(watched * (end - score) / (score - first.score) - unreported, 0)
                estimate = (running.seconds + left) / weight if end == 1 else None
        elif first and kind is Kind.MAP and 0 < score < 1:
            # A task first reports between one and two intervals after its first record.
            least = self._interval * (1 - score) / score
            left = max(least - unreported, 0) if score < lag else 0
            estimate = max(first.seconds + 2 * least, running.seconds + left) / weight
        # A task that hangs near its end is taken to hang as long again.
        seconds = (running.seconds + left) / weight
        return _Forecast(running, weight, seconds, max(left, running.stalled), estimate)


def _lagging_score(stage: Stage) -> float:
    """Return the score below which a first report is slow, wherever in the interval it began."""
    usual = _median([each.score for each in stage.first_reports if each.score < 1]) or 0
    return usual / 2 if usual >= _TELLING_SCORE else 0


def _delayed(forecast: _Forecast, usual: float, startup: float) -> _Forecast:
    """An attempt that has not reported loses only the time by which its report is overdue."""
    seconds = usual + max(forecast.of.seconds - startup, 0)
    return forecast._replace(seconds=max(forecast.seconds, seconds), left=seconds)


def _median(known: Sequence[float], at_least: Sequence[float] = ()) -> float | None:
    """The quickest are known first, so lower bounds that are already above their median count."""
    if not known:
        return None
    middle = median_low(known)
    return median_low([*known, *(each for each in at_least if each > middle)])


def _slow_nodes(times: Iterable[tuple[str, float]], limit: float) -> set[str]:
    votes: dict[str, int] = defaultdict(int)
    for node, seconds in times:
        votes[node] += 1 if seconds >= limit else -1
    return {node for node, balance in votes.items() if balance > 0}
