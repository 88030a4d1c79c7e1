"""Dominant Resource Fairness, after Ghodsi, Zaharia, Hindman, Konwinski, Shenker and Stoica."""

from fairhop.policy.drf._fluid import fluid
from fairhop.policy.drf._model import Group, InvalidValue, Members, Number, Tenant
from fairhop.policy.drf._shares import Allocation, Reason, Share, Stop, dominant_share

__all__ = [
    "Allocation",
    "Group",
    "InvalidValue",
    "Members",
    "Number",
    "Reason",
    "Share",
    "Stop",
    "Tenant",
    "dominant_share",
    "fluid",
]
