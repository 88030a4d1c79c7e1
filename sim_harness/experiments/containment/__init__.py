"""The DoS paper's attack under a cap and under a quarantine, and what each of them costs."""

from typing import ClassVar

from sim_harness.experiment import Experiment, Outcome
from sim_harness.experiments.containment import claims, figures, tables
from sim_harness.experiments.containment.parameters import Parameters
from sim_harness.experiments.containment.prices import Prices
from sim_harness.experiments.containment.trials import Trials
from sim_harness.experiments.papers import YARN_DOS

__all__ = ["Containment", "Parameters"]


class Containment(Experiment[Parameters]):
    title = "A cap and a quarantine against a tenant that hogs unscheduled resources"
    paper = YARN_DOS
    parameters = Parameters
    quick: ClassVar = {
        "scenarios": [3],
        "sizes": ["5%", "10%"],
        "runs": 5,
        "claim_runs": 8,
        "master_counts": [0, 1, 100],
        "kill_times": [2],
        "price_runs": 5,
        "queue_window": 10,
    }

    def run(self, parameters: Parameters, seed: int) -> Outcome:
        trials, prices = Trials(parameters, seed), Prices(parameters, seed)
        return Outcome(
            [
                *claims.of_quarantine(trials),
                *claims.of_escapes(trials),
                *claims.of_caps(trials),
                *claims.of_late(trials),
                *claims.of_prices(prices),
            ],
            [*tables.of_slowdowns(trials), *tables.of_escapes(trials), *tables.of_prices(prices)],
            figures.plots(trials, prices),
        )
