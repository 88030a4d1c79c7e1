"""The measured jobs, beside the simulator's on the same hosts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

import msgspec

from evidence.locality import cases
from evidence.locality.cases import DATA_DIVISOR, EMPTY_GB, MODEL, SERVERS, SPEED_DIVISOR, Case
from evidence.results import Results
from evidence.table import Row, Table, mean
from sim_harness.experiments.locality.benchmarks import PUBLISHED
from sim_harness.experiments.locality.configurations import AWARE, STOCK
from sim_harness.experiments.locality.jobs import MBIT_PER_MB, TERAGEN, Cost, Testbed
from sim_harness.experiments.locality.parameters import Parameters

_Seconds = Callable[[Case], Sequence[float]]  # For each round.


class _Times:
    """A case's time in each round: measured and predicted, in the lab and at full size."""

    def __init__(self, results: Results) -> None:
        self._results, self._cloud = results, cases.cloud()

    def measured(self, case: Case) -> list[float]:
        return self._results.samples(str(case), "seconds")

    def predicted(self, case: Case) -> list[float]:
        moving = self._moving(case, self._lab(case), DATA_DIVISOR)
        return [self._fixed(case) + each for each in moving]

    def scaled_up(self, case: Case) -> list[float]:
        """The measured time beyond the fixed cost, to scale, with the simulator's fixed cost."""
        scale, empty = DATA_DIVISOR / SPEED_DIVISOR, self.costs(case, MODEL, EMPTY_GB)
        return [
            scale * (seconds - self._fixed(case)) + cost.seconds
            for seconds, cost in zip(self.measured(case), empty, strict=True)
        ]

    def full_size(self, case: Case) -> list[float]:
        defaults = msgspec.structs.replace(MODEL, wan_mbit=case.wan_mbit)
        return [cost.seconds for cost in self.costs(case, defaults, case.gigabytes)]

    def costs(self, case: Case, p: Parameters, gigabytes: float) -> list[Cost]:
        """Simulate the job on the hosts that it had in each round."""
        numbers = zip(*(self._results.samples(str(case), each) for each in SERVERS), strict=True)
        rounds = [[self._cloud.hosts[int(number)] for number in each] for each in numbers]
        return [Testbed(self._cloud, p).run(case.job, gigabytes, hosts) for hosts in rounds]

    def _moving(self, case: Case, p: Parameters, divisor: float) -> list[float]:
        whole, empty = (self.costs(case, p, size / divisor) for size in (case.gigabytes, EMPTY_GB))
        return [one.seconds - other.seconds for one, other in zip(whole, empty, strict=True)]

    def _fixed(self, case: Case) -> float:
        return self._results.parameters[f"{case.job.lower()}_seconds"]

    def _lab(self, case: Case) -> Parameters:
        lab = self._results.parameters
        return Parameters(
            wan_mbit=lab[f"wan_{case.wan_mbit:g}_mbit"],
            wan_rtt_ms=0,
            host_mbit=lab["host_mbit"],
            uplink_mbit=lab["uplink_mbit"],
            storage_mb_s=lab["storage_mbit"] / MBIT_PER_MB,
            task_mb_s=lab[f"{case.job.lower()}_task_mb_s"],
            slots=1,
        )


def tables(results: Results) -> list[Table]:
    """Return the gains, the times and the traffic. A quick run has only the traffic."""
    times, ran = _Times(results), {run.case for run in results.runs}
    chosen = [case for case in (*cases.FULL, *cases.QUICK) if str(case) in ran]
    traffic = [
        Row(
            str(case),
            mean(results.samples(str(case), "wan_mb"), "MB", spec=".1f"),
            fmean(cost.wan_mb for cost in times.costs(case, MODEL, case.lab_gigabytes)) or None,
        )
        for case in chosen
        if case.wan_mbit == MODEL.wan_mbit
    ]
    last = Table("Sent between regions, for each link crossed", traffic)
    if chosen != cases.FULL:
        return [last]
    stock = [case for case in chosen if case.scheduler == STOCK]
    seconds = [
        Row(str(case), mean(times.measured(case), "s"), fmean(times.predicted(case)))
        for case in chosen
    ]
    return [
        Table("Time saved in the lab", [_gain(c, times.measured, times.predicted) for c in stock]),
        Table(
            "Time saved, scaled up to full size",
            [_gain(case, times.scaled_up, times.full_size) for case in stock],
        ),
        Table("Job time in the lab", seconds),
        last,
    ]


def _gain(stock: Case, measured: _Seconds, predicted: _Seconds) -> Row:
    # The weigher's servers use no link between regions, so its speed is nothing to them.
    aware = replace(stock, scheduler=AWARE, wan_mbit=MODEL.wan_mbit)

    def saved(seconds: _Seconds) -> list[float]:
        return [1 - new / old for new, old in zip(seconds(aware), seconds(stock), strict=True)]

    return Row(
        f"{stock.job}, {stock.gigabytes:g} GB, {stock.wan_mbit:g} Mbit/s between regions",
        mean(saved(measured), spec="%"),
        fmean(saved(predicted)),
        f"{PUBLISHED[int(stock.gigabytes)]}%" if stock.job == TERAGEN else "some; no figure",
    )
