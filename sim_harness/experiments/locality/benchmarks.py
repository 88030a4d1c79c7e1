"""Compares the simulated TeraGen and TeraSort times with the paper's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fairhop.audit import Table
from sim_harness.experiment import Basis, Claim, Expected, Outcome, Plot
from sim_harness.experiments.locality import timing
from sim_harness.experiments.locality.ablations import NO_WEIGHER
from sim_harness.experiments.locality.configurations import AWARE, STOCK
from sim_harness.experiments.locality.jobs import TERAGEN, TERASORT
from sim_harness.experiments.locality.model_cloud import ModelCloud
from sim_harness.experiments.locality.parameters import Parameters
from sim_harness.experiments.locality.timing import CASES, SIZES_GB, Interval, Times
from sim_harness.experiments.locality.trials import Placements
from sim_harness.experiments.outcomes import Row, table
from sim_harness.measurement import Measurement

PUBLISHED = {1: 34, 3: 11, 5: 15}  # TeraGen's gain in percent, by GB.
# The model's own gain, and its standard deviation for one trial, from seeds 101 to 105.
_USUAL, _USUAL_TRIALS = {1: (80.2, 4.7), 3: (86.7, 3.4), 5: (88.1, 3.1)}, 1000
_MODEL = (
    *("data_region", "racks_per_region", "hosts_per_rack", "max_load", "multiplier", "replicas"),
    *("wan_mbit", "wan_rtt_ms", "host_mbit", "uplink_mbit", "storage_mb_s", "task_mb_s"),
    *("slots", "job_seconds"),
)
_GAP = (
    "The paper gives no link speeds, and the gain depends on them. Its gain also falls and then "
    "rises with size, which a fixed cost plus a cost per GB cannot do."
)


def outcome(cloud: ModelCloud, placed: Placements, p: Parameters, seed: int) -> Outcome:
    """Time both jobs on the placements, and return the claims, tables and plots."""
    times = timing.measure(cloud, placed, p, seed)
    caption = f"Mean job times on three VMs, with 95% intervals over {p.trials} clouds."
    result = Outcome(
        list(_claims(times, p)),
        [_time_table(times)],
        [Plot("jobs", caption, lambda figure: _draw_times(figure, times))],
    )
    if p.sweep:
        swept = timing.sweep(cloud, placed, p, seed)
        result.tables.append(_sweep_table(swept))
        caption = "The time saved depends on the speed of the links between regions."
        result.plots.append(Plot("wan", caption, lambda fig: _draw_wan(fig, swept["wan_mbit"])))
    return result


def _published(size: int) -> Measurement:
    return Measurement.percent(PUBLISHED[size] / 100, digits=0)


def _claims(times: Times, p: Parameters) -> Iterator[Claim]:
    for job in (TERAGEN, TERASORT):
        gains = [times[job, size].gain for size in SIZES_GB]
        yield Claim(
            id=f"{job.lower()}-faster",
            statement=f"{job} takes less time with location-aware placement, at every size.",
            published="less",
            measured=", ".join(f"{gain.value:.0f}%" for gain in gains) + " less",
            basis=Basis.PREDICTED,
            holds=all(gain.low > 0 for gain in gains),
            ablation=NO_WEIGHER,
        )
    for size, published in PUBLISHED.items():
        gain = times[TERAGEN, size].gain
        yield Claim(
            id=f"teragen-{size}gb",
            statement=f"It cuts the time of TeraGen at {size} GB by {published}%.",
            published=_published(size),
            measured=gain.text("%"),
            basis=Basis.PREDICTED,
            holds=gain.low <= published <= gain.high,
            known_gap=_GAP if size == SIZES_GB[0] else f"As for {SIZES_GB[0]} GB.",
            expected=_expected(gain.value, size, p),
            ablation=NO_WEIGHER,
        )


def _expected(gain: float, size: int, p: Parameters) -> Expected | None:
    """Expect the model's usual gain, within four standard errors and the error of that figure."""
    if not p.has_defaults(*_MODEL):
        return None
    usual, deviation = _USUAL[size]
    margin = 4 * deviation * math.sqrt(1 / p.trials + 1 / _USUAL_TRIALS)
    return Expected(gain, max(usual - margin, 0), min(usual + margin, 100), ".0f", "percent")


def _time_table(times: Times) -> Table:
    rows: list[Row] = [
        {
            "Job": job,
            "GB": size,
            STOCK: each.stock.text(),
            AWARE: each.aware.text(),
            "Time saved": each.gain.text("%"),
            "Published": _published(size) if job == TERAGEN else "no figure",
        }
        for (job, size), each in times.items()
    ]
    return table("Mean job times in seconds, with 95% intervals", rows)


def _sweep_table(swept: Mapping[str, Mapping[float, Times]]) -> Table:
    return Table.from_rows(
        "Time saved (%), with one parameter changed",
        ["Setting", *(f"{job} {size} GB" for job, size in CASES)],
        [
            [f"{name}={value:g}", *(round(times[case].gain.value, 1) for case in CASES)]
            for name, by_value in swept.items()
            for value, times in by_value.items()
        ],
    )


def _error_bars(intervals: Sequence[Interval]) -> Any:
    return np.abs([[i.value - i.low for i in intervals], [i.high - i.value for i in intervals]])


def _draw_times(figure: Any, times: Times) -> None:
    *by_job, saved = figure.subplots(1, 3)
    at = np.arange(len(SIZES_GB))

    def bars(axes: Any, offset: float, intervals: Sequence[Interval], **style: str) -> Any:
        heights = [each.value for each in intervals]
        return axes.bar(at + offset, heights, 0.4, yerr=_error_bars(intervals), **style)

    for axes, job in zip(by_job, (TERAGEN, TERASORT), strict=True):
        stock = bars(axes, -0.2, [times[job, size].stock for size in SIZES_GB], label=STOCK)
        aware = bars(axes, 0.2, [times[job, size].aware for size in SIZES_GB], label=AWARE)
        axes.set(title=job, ylabel="Seconds")
    gains = [times[TERAGEN, size].gain for size in SIZES_GB]
    ours = bars(saved, -0.2, gains, color="C2", label="Saved in our model")
    paper = saved.bar(at + 0.2, PUBLISHED.values(), 0.4, color="0.6", label="Saved in the paper")
    for each in (ours, paper):
        saved.bar_label(each, fmt="%.0f")
    saved.set(title="Time saved on TeraGen", ylabel="%")
    saved.margins(y=0.1)
    for axes in figure.axes:
        axes.set_xticks(at, [f"{size} GB" for size in SIZES_GB])
    figure.legend(handles=[stock, aware, ours, paper], loc="outside upper center", ncols=4)


def _draw_wan(figure: Any, by_speed: Mapping[float, Times]) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, job in zip(panels, (TERAGEN, TERASORT), strict=True):
        for n, size in enumerate(SIZES_GB):
            gains = [times[job, size].gain for times in by_speed.values()]
            values = [gain.value for gain in gains]
            axes.errorbar(
                list(by_speed), values, _error_bars(gains), marker=".", label=f"{size} GB"
            )
            if job == TERAGEN:
                axes.axhline(PUBLISHED[size], color=f"C{n}", linestyle=":")
        axes.set(title=job, xscale="log", xlabel="Between regions (Mbit/s)")
        axes.set_xticks(list(by_speed), [f"{speed:,}" for speed in by_speed])
        axes.minorticks_off()
    panels[0].set(title=f"{TERAGEN} (dotted: the paper)", ylabel="Time saved (%)")
    panels[1].legend()
