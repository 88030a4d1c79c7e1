"""What finished tasks tell of nodes, and which running tasks deserve a backup. No I/O."""

from yarn_policies.speed.estimate import Sample, Speed, estimate
from yarn_policies.speed.history import Finished, History, Kind
from yarn_policies.speed.speculators import (
    Backup,
    InformedLate,
    Late,
    NoBackups,
    Running,
    Speculator,
    Stage,
    TwentyPercent,
)
from yarn_policies.speed.verdicts import Judgement, Verdict, judge

__all__ = [
    "Backup",
    "Finished",
    "History",
    "InformedLate",
    "Judgement",
    "Kind",
    "Late",
    "NoBackups",
    "Running",
    "Sample",
    "Speculator",
    "Speed",
    "Stage",
    "TwentyPercent",
    "Verdict",
    "estimate",
    "judge",
]
