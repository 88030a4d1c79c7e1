"""The lab's jobs in the simulator."""

import math
from collections.abc import Callable, Mapping
from statistics import fmean

from evidence.stragglers.cases import JOBS
from sim_harness.models.hadoop import Assumptions, JobSpec, Machine, TaskSpec, simulate
from yarn_policies.schedulers import Fifo, Node, Task
from yarn_policies.speed import Backup, History, LiveLate, NoBackups, Speculator, Stage

_SEEDS = 200


class _DefaultSpeculator(Speculator):
    """Hadoop's rule since 2.0, without its pause of 15 s after each backup.

    It waits for a twentieth of the tasks to finish, which here is one. Then it picks the task that
    a new attempt of mean length would beat most.
    """

    def __init__(self, history: History) -> None:
        super().__init__(history, patience=0)

    def backups(self, stage: Stage) -> list[Backup]:
        usual = fmean(each.seconds for each in stage.finished) if stage.finished else math.inf
        found = [
            Backup(each, each.score / each.seconds, 1 / usual, left)
            for each in stage.running
            if self._is_eligible(each) and each.score
            if (left := each.seconds * (1 - each.score) / each.score) > usual
        ]
        return sorted(found, key=lambda backup: -backup.seconds_left)[:1]


class _OneANode(Fifo):
    """Spreads the maps as the lab's ResourceManager does."""

    def choose(self, node: Node, now: float) -> Task | None:
        return None if node.used else super().choose(node, now)


_SPECULATORS: dict[str, Callable[[History], Speculator]] = {
    "none": NoBackups,
    "hadoop": _DefaultSpeculator,
    "late": LiveLate,
}


def predict(parameters: Mapping[str, float], case: str) -> dict[str, float]:
    """Return the means of a case's values."""
    name, cluster, speculator = case.split()
    slots, waves = JOBS[name].slots, JOBS[name].waves
    speeds = [parameters["slow_speed"] if cluster == "slow" else 1]
    speeds += [1] * (int(parameters["nodes"]) - 1)
    machines = [Machine(f"n{n}", "rack", slots, speed) for n, speed in enumerate(speeds)]
    task = TaskSpec(parameters[f"{name}_task_seconds"])
    job = JobSpec("hashing", 0, [task] * len(machines) * waves)
    lab = Assumptions(
        heartbeat=1, rack_read=1, remote_read=1, noise=parameters[f"{name}_noise"], straggling=0
    )
    runs = [
        simulate(machines, [job], _OneANode, _SPECULATORS[speculator], assumptions=lab, seed=seed)
        for seed in range(_SEEDS)
    ]
    return {
        "seconds": parameters[f"{name}_overhead_seconds"] + fmean(run.ended for run in runs),
        "wasted": fmean(run.lost_to_backups for run in runs),
        "backups": fmean(run.backups for run in runs),
    }
