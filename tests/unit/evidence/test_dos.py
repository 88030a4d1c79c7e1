"""The prediction, against times that can be worked out by hand."""

import pytest

from evidence.dos.cases import ATTACK, CALM, CGROUPS, QUARANTINE
from evidence.dos.model import Scene

TASK = {"task_seconds": 10, "task_deviation": 1e-6, "setup_seconds": 1}
PARAMETERS = {
    "nodes": 6,
    "node_vcores": 16,
    "task_vcores": 15,
    "narrow_tasks": 4,
    "wide_tasks": 18,
    "cpu_strength": 0.9,
    "cpu_cgroups_strength": 0.5,
    **{f"{nodes}_{name}": n for nodes in ("cpu", "cpu_cgroups") for name, n in TASK.items()},
}


@pytest.mark.parametrize(
    ("scene", "job", "waves", "task"),
    [
        (CALM, "wide", 3, 10),
        (ATTACK, "wide", 3, 100),  # Past the fitted time limit, which must not apply.
        (ATTACK, "narrow", 1, 100),
        (CGROUPS, "wide", 3, 20),
        (QUARANTINE, "narrow", 1, 10),
        (QUARANTINE, "wide", 4, 10),
    ],
)
def test_a_job_takes_its_waves_of_tasks(scene, job, waves, task):
    assert Scene(PARAMETERS, "cpu", scene).seconds(job) == pytest.approx(waves * (task + 1) + 2)
