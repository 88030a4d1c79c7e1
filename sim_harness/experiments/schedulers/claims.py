"""The survey paper's statements, which it does not measure, and ours about speed-aware."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from sim_harness.experiment import Claim, Expected
from sim_harness.experiments.outcomes import Comparison, mean, our_claim
from sim_harness.experiments.schedulers.parameters import QUICK_SIZE, Parameters
from sim_harness.experiments.schedulers.trials import SIZES, Case, Trials
from sim_harness.measurement import Measurement

_FAIR, _LATE, _OURS = Case("fair+hadoop"), Case("fair+late"), Case("speed-aware+informed-late")
_HADOOP_1_DELAY = 4.5  # One and a half heartbeats.
_SMALLEST = next(iter(SIZES))
_AIM = 0.8
_ENOUGH_JOBS = 1000  # Over all runs.
_TOO_FEW = "So few jobs can neither show this nor rule it out."
_GAPS = {
    "capacity-locality": "The survey describes Hadoop 1. By default YARN's Capacity Scheduler "
    "waits for a local node, and its Fair Scheduler does not.",
    "late-sooner": "The two are within a few per cent here. A backup costs only its slot in this "
    "model, and does not compete for disk or network, which flatters the 20% rule.",
    "speed-aware-aim": "It is an aim, and about all that the slow nodes cost: see the last table.",
}
# Where a claim's figure must lie if the claim does not hold.
_QUICK_RANGES = {
    "fifo-starves": (1.5, 10),
    "capacity-starves": (1.1, 7),
    "capacity-locality": (-4, -1),
    "late-helps": (0.8, 0.98),
    "late-sooner": (0.92, 1.06),
    "late-wastes-less": (1, 8),
    "speed-aware-sooner": (0.85, 0.99),
    "speed-aware-aim": (0.84, 0.99),
}
_FULL_RANGES = {
    "capacity-starves": (1.05, 1.4),
    "capacity-locality": (-12, -8),
    "late-sooner": (0.95, 1.03),
    "speed-aware-aim": (0.8, 0.92),
}


class _Statement(NamedTuple):
    comparison: Comparison
    ablation: str
    figure: Measurement  # What a range is about.
    of: str = "times as long"


def claims(trials: Trials) -> list[Claim]:
    """Return the paper's claims and then ours."""
    statements = [*_scheduler_statements(trials), *_late_statements(trials), *_ours(trials)]
    return [*(_claim(each, trials.p) for each in statements), _aim(trials)]


def _ranges(p: Parameters) -> dict[str, tuple[float, float]]:
    """Return the ranges for these parameters, which are none if the user has changed any."""
    full = Parameters(policies=p.policies)  # The policies choose only the tables' rows.
    quick = msgspec.structs.replace(full, **QUICK_SIZE)
    return {full: _FULL_RANGES, quick: _QUICK_RANGES}.get(p, {})


def _claim(statement: _Statement, p: Parameters) -> Claim:
    comparison, ablation, figure, of = statement
    gap, ranges = _GAPS.get(comparison.id), _ranges(p)
    ends = ranges.get(comparison.id)
    may_be_unclear = bool(ends) if ranges else p.jobs * p.runs < _ENOUGH_JOBS
    return comparison.claim(
        if_inconclusive=gap or (_TOO_FEW if may_be_unclear else None),
        if_wrong=gap,
        expected=Expected(figure.value, *ends, of=of) if ends else None,
        ablation=ablation,
    )


def _time_ratio(trials: Trials, case: Case, base: Case, metric: str = "response") -> Measurement:
    return mean(trials.samples(case, metric) / trials.samples(base, metric))


def _sooner(id: str, text: str, ratio: Measurement, published: str | None = "stated") -> Comparison:
    measured = ratio.with_unit("of the time", prefix="x")
    return Comparison(id, text, measured, [1 - ratio], published)


def _scheduler_statements(trials: Trials) -> Iterator[_Statement]:
    for name, text in (
        ("fifo", "FIFO starves short jobs: they take longer than under Fair."),
        ("capacity", "So does Capacity, which is FIFO within a queue."),
    ):
        ratio = _time_ratio(trials, Case(f"{name}+hadoop"), _FAIR, _SMALLEST)
        longer = Comparison(f"{name}-starves", text, ratio.with_unit(prefix="x"), [ratio - 1])
        yield _Statement(longer, "first-come", ratio)
    delayed = _FAIR._replace(delay=trials.p.fair_delay or _HADOOP_1_DELAY)
    prompt = _FAIR._replace(delay=0) if trials.p.fair_delay else _FAIR
    for name, text, cases in (
        ("delay", "Delay scheduling raises locality.", (delayed, prompt)),
        ("capacity", "Fair's locality is above Capacity's.", (_FAIR, Case("capacity+hadoop"))),
    ):
        more, less = (trials.samples(case, "local") for case in cases)
        measured, lead = f"{mean(more)}% of maps, against {mean(less)}%", mean(more - less)
        higher = Comparison(f"{name}-locality", text, measured, [lead])
        yield _Statement(higher, "no-delay", lead, "points of lead")
    slots, power = trials.sharing("fair")
    uneven = Comparison(
        "fair-power",
        "Fair shares computing power less evenly than slots.",
        f"best to worst tenant: x{power}, against x{slots}",
        [power - slots],
    )
    yield _Statement(uneven, "equal-nodes", power)


def _late_statements(trials: Trials) -> Iterator[_Statement]:
    for id, rival, base in (
        ("late-helps", "no backups", Case("fair")),
        ("late-sooner", "the 20% rule", _FAIR),
    ):
        text = f"On unequal nodes, jobs end sooner with LATE than with {rival}."
        ratio = _time_ratio(trials, _LATE, base)
        yield _Statement(_sooner(id, text, ratio), "no-backups", ratio)
    late, hadoop = trials.samples(_LATE, "wasted"), trials.samples(_FAIR, "wasted")
    lead = mean(hadoop - late)
    less = Comparison(
        "late-wastes-less",
        "LATE loses less slot time to backups than that rule.",
        f"{mean(late)}%, against {mean(hadoop)}%",
        [lead],
    )
    yield _Statement(less, "all-backups", lead, "points less")


def _ours(trials: Trials) -> Iterator[_Statement]:
    fair, ours = (trials.sharing(name).power for name in ("fair", "speed-aware"))
    more_even = Comparison(
        "speed-aware-power",
        "The speed-aware scheduler shares computing power more evenly than Fair.",
        f"best to worst tenant: x{ours}, against x{fair}",
        [fair - ours],
        published=None,
    )
    yield _Statement(more_even, "wrong-speeds", ours)
    text = "On unequal nodes, its jobs end sooner than under Fair with LATE."
    ratio = _time_ratio(trials, _OURS, _LATE)
    yield _Statement(_sooner("speed-aware-sooner", text, ratio, None), "wrong-speeds", ratio)


def _aim(trials: Trials) -> Claim:
    id, ratio = "speed-aware-aim", _time_ratio(trials, _OURS, _LATE).value
    ends = _ranges(trials.p).get(id)
    return our_claim(
        id,
        f"They take {1 - _AIM:.0%} less time.",
        Measurement.percent(abs(1 - ratio), "less" if ratio <= 1 else "more"),
        holds=ratio <= _AIM,
        gap=_GAPS[id],
        expected=Expected(ratio, *ends, of="times as long") if ends else None,
        ablation="wrong-speeds",
    )
