"""What an audit says."""

import enum
from typing import Any

import msgspec

__all__ = ["Finding", "NotChecked", "Severity", "Subject"]


class Severity(str, enum.Enum):
    INFO = "info"
    WARNING = "warning"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Subject(msgspec.Struct, frozen=True):
    """What a finding is about."""

    kind: str
    id: str
    name: str


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    check: str = ""  # The runner fills in this and `site`.
    site: str = ""
    severity: Severity
    subject: Subject
    message: str
    evidence: dict[str, Any]
    remedy: str


class NotChecked(msgspec.Struct, frozen=True, kw_only=True):
    check: str
    site: str
    reason: str
    partly: bool = False  # The check ran on what could be read: its findings stand.
