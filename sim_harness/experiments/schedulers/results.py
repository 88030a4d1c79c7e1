"""The results as tables and plots, with 95% intervals over the runs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from fairhop.audit import Table
from sim_harness.experiment import Plot
from sim_harness.experiments.outcomes import mean
from sim_harness.experiments.schedulers.trials import SIZES, Case, Trials
from sim_harness.measurement import Measurement

_COSTS = {
    "Local maps (%)": "local",
    "Backups": "backups",
    "That won": "backups_won",
    "Slot time lost (%)": "wasted",
}


def _times(trials: Trials) -> dict[str, str]:
    """Return the response time metrics: of all jobs, and of each size that every run has."""
    runs = trials.metrics(Case(trials.p.policies[0]))
    return {"All jobs": "response"} | {s: s for s in SIZES if all(s in run for run in runs)}


def _means(trials: Trials, metric: str) -> list[Measurement]:
    return [mean(trials.samples(Case(policy), metric)) for policy in trials.p.policies]


def tables(trials: Trials, load_description: str) -> Iterator[Table]:
    """Yield the tables of response time, and of locality and backups, by policy."""
    p = trials.p
    setting = (
        f"{load_description}, {p.slow_share:.0%} of the nodes taken to run at {p.slow_speed:g}"
    )
    for title, metrics in (
        (f"Mean response time in seconds: {setting}", _times(trials)),
        ("Locality, and backups in a run", _COSTS),
    ):
        columns = [_means(trials, metric) for metric in metrics.values()]
        rows = zip(p.policies, *columns, strict=True)
        yield Table.from_rows(title, ["Policy", *metrics], rows)


def sharing(trials: Trials) -> Table:
    """Return the table of how evenly Fair and the speed-aware scheduler share the cluster."""
    return Table.from_rows(
        "Eight equal tenants with a backlog each: the best served against the worst",
        ["Scheduler", "Slots", "Computing power"],
        [[name, *trials.sharing(name)] for name in ("fair", "speed-aware")],
    )


def ceiling(trials: Trials) -> Table:
    """Return the table of what speed-aware scheduling gains, beside what the slow nodes cost."""
    base = Case("fair+late")
    cases = {
        "The speed-aware scheduler, with informed LATE": Case("speed-aware+informed-late"),
        "Exchanging the slow nodes for fewer ordinary ones, of as much power in all": base._replace(
            has_slow_nodes=False
        ),
    }
    times = trials.samples(base, "response")
    return Table.from_rows(
        "Response time saved, against Fair with LATE",
        ["By", "Saved (%)"],
        [[by, mean(100 - 100 * trials.samples(c, "response") / times)] for by, c in cases.items()],
    )


def plots(trials: Trials) -> list[Plot]:
    """Return the plots of response time, and of locality and lost slot time."""
    costs = {name: _COSTS[name] for name in ("Local maps (%)", "Slot time lost (%)")}
    return [
        Plot(
            "response",
            "Mean response time in seconds, by the size of the job.",
            partial(_bars, trials=trials, panels=_times(trials)),
        ),
        Plot(
            "costs",
            "Maps that ran beside their data, and slot time lost to copies that did not win.",
            partial(_bars, trials=trials, panels=costs),
        ),
    ]


def _bars(figure: Any, trials: Trials, panels: dict[str, str]) -> None:
    policies = trials.p.policies
    schedulers = list(dict.fromkeys(policy.partition("+")[0] for policy in policies))
    colours = [f"C{schedulers.index(policy.partition('+')[0])}" for policy in policies]
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, metric) in zip(all_axes, panels.items(), strict=True):
        means = _means(trials, metric)
        axes.barh(policies, [m.value for m in means], xerr=[m.margin for m in means], color=colours)
        axes.set(title=title, xlim=(0, None))
    all_axes[0].invert_yaxis()
