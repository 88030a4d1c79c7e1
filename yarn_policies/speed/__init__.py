"""Estimates node speeds from finished tasks, and picks running tasks to back up. Does no I/O."""

from yarn_policies.speed.estimate import Sample, Speed, estimate
from yarn_policies.speed.history import Finished, History, Kind
from yarn_policies.speed.live_late import LiveLate
from yarn_policies.speed.ratings import NodeRating, SpeedClass, rate_nodes
from yarn_policies.speed.speculators import (
    Backup,
    InformedLate,
    Late,
    NoBackups,
    Report,
    Running,
    Speculator,
    Stage,
    TwentyPercent,
    WantedBackup,
)

__all__ = [
    "Backup",
    "Finished",
    "History",
    "InformedLate",
    "Kind",
    "Late",
    "LiveLate",
    "NoBackups",
    "NodeRating",
    "Report",
    "Running",
    "Sample",
    "Speculator",
    "Speed",
    "SpeedClass",
    "Stage",
    "TwentyPercent",
    "WantedBackup",
    "estimate",
    "rate_nodes",
]
