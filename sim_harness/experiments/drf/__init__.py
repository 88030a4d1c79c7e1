"""Sharing by memory, by slots and by dominant share, on the same loads."""

from pathlib import Path
from typing import ClassVar

from sim_harness.experiment import Outcome, Table, TraceExperiment
from sim_harness.experiments.drf import claims, examples, figures, openb, results, scaling
from sim_harness.experiments.drf.loads import Load, Parameters, synthetic
from sim_harness.experiments.drf.simulation import schemes, simulate

__all__ = ["Drf", "Parameters"]


class Drf(TraceExperiment[Parameters]):
    title = "Sharing by memory, by slots and by dominant resource"
    paper = (
        "“Dominant Resource Fairness: Fair Allocation of Multiple Resource Types” by Ghodsi, "
        "Zaharia, Hindman, Konwinski, Shenker and Stoica"
    )
    parameters = Parameters
    quick: ClassVar = {"work_minutes": 6, "trace_pods": 400}
    trace = "a pod list of Alibaba's openb trace with its node list beside it, or their folder"

    def run(self, parameters: Parameters, seed: int) -> Outcome:
        return _compare(parameters, [(synthetic(parameters, seed), [])])

    @classmethod
    def trace_files(cls, trace: Path) -> list[Path]:
        return openb.lists(trace)

    def replay(self, parameters: Parameters, seed: int, trace: Path) -> Outcome:
        load, how = scaling.scaled(openb.read(trace), parameters)
        return _compare(parameters, [(synthetic(parameters, seed), []), (load, [how])])


def _compare(parameters: Parameters, loads: list[tuple[Load, list[Table]]]) -> Outcome:
    outcome = Outcome(list(examples.claims()))
    for load, notes in loads:
        by_scheme = {
            name: results.summarise(load, simulate(load, scheme, parameters.overcommit_cost))
            for name, scheme in schemes(load.capacity, parameters).items()
        }
        outcome.claims.extend(claims.of_load(load, by_scheme))
        outcome.tables.extend([*notes, *results.tables(load, by_scheme)])
        outcome.plots.extend(figures.plots(load, by_scheme))
    return outcome
