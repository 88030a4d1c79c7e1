"""Job time, wasted slot time and backups, for each speculator."""

from collections.abc import Iterator

from evidence.results import Results
from evidence.stragglers.model import predict
from evidence.table import Row, Table, mean

_TITLES = {
    ("long", "slow"): "Long tasks, with one slow node",
    ("long", "equal"): "Long tasks, on equal nodes",
    ("short", "slow"): "Short tasks, with one slow node",
    ("short", "equal"): "Short tasks, on equal nodes",
    ("waves", "slow"): "Five waves, with one slow node",
    ("waves", "equal"): "Five waves, on equal nodes",
}
_SPECULATORS = {"none": "no speculation", "hadoop": "Hadoop's speculator", "late": "LATE"}
_VALUES = {
    "seconds": ("Job time", "s"),
    "wasted": ("Slot time of attempts that lost", "s"),
    "backups": ("Backups a job", ""),
}
_RATIOS = {
    "slow": [
        ("seconds", "late", "none", ""),
        ("seconds", "late", "hadoop", "down to 0.5, against the rule of 2008"),
        ("wasted", "late", "hadoop", ""),
    ],
    "equal": [("seconds", "late", "none", ""), ("seconds", "hadoop", "none", "")],
}


def tables(results: Results) -> list[Table]:
    """Return a table for each job and cluster that was run."""
    cases = {run.case for run in results.runs}
    predicted = {case: predict(results.parameters, case) for case in cases}
    found = [Table(title, [*_rows(results, predicted, *key)]) for key, title in _TITLES.items()]
    return [table for table in found if table.rows]


def _rows(
    results: Results, predicted: dict[str, dict[str, float]], job: str, cluster: str
) -> Iterator[Row]:
    for value, (what, unit) in _VALUES.items():
        for speculator, name in _SPECULATORS.items():
            case = f"{job} {cluster} {speculator}"
            if case in predicted and (value == "seconds" or speculator != "none"):
                measured = mean(results.samples(case, value), unit)
                yield Row(f"{what}, {name}", measured, predicted[case][value])
    for value, over, under, paper in _RATIOS[cluster]:
        case, baseline = f"{job} {cluster} {over}", f"{job} {cluster} {under}"
        if {case, baseline} <= predicted.keys() and all(results.samples(baseline, value)):
            yield Row(
                f"{_VALUES[value][0]}, {_SPECULATORS[over]} over {_SPECULATORS[under]}",
                mean(results.ratios(case, baseline, value)),
                predicted[case][value] / predicted[baseline][value],
                paper,
            )
