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

__all__ = [
    "Backup",
    "Finished",
    "History",
    "InformedLate",
    "Kind",
    "Late",
    "NoBackups",
    "Running",
    "Sample",
    "Speculator",
    "Speed",
    "Stage",
    "TwentyPercent",
    "estimate",
]
