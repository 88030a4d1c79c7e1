"""Runs checks over a Snapshot. docs/architecture.md shows how to add one."""

from fairhop.audit.check import Check, Evidence
from fairhop.audit.findings import Finding, Leak, NotChecked, Severity, Subject
from fairhop.audit.runner import Reclaimable, Report, SiteSummary, run
from fairhop.audit.usage import TenantUsage

__all__ = [
    "Check",
    "Evidence",
    "Finding",
    "Leak",
    "NotChecked",
    "Reclaimable",
    "Report",
    "Severity",
    "SiteSummary",
    "Subject",
    "TenantUsage",
    "run",
]
