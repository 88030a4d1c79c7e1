"""The Report of an audit. Its JSON is a stored format, because --baseline reads it."""

from collections.abc import Iterable
from datetime import date, datetime

import msgspec

from fairhop.audit.findings import Finding, NotChecked
from fairhop.audit.steps import Step
from fairhop.audit.tables import Table
from fairhop.audit.usage import TenantUsage
from fairhop.formats.units import sum_amounts
from fairhop.formats.versioned import FileFormat
from fairhop.snapshot import Amounts, Status

FORMAT = FileFormat(
    name="fairhop-report",
    version=1,
    noun="report",
    command="fairhop audit -f json",
    max_bytes=2**28,
)


class SiteSummary(msgspec.Struct, kw_only=True):
    """The totals of one site. A total is None unless all its parts were read."""

    name: str
    platform: str
    taken_at: datetime
    complete: bool
    nodes: dict[str, int] | None  # By kind.
    live_hosts: int | None
    workloads: int | None
    capacity: Amounts | None
    used: Amounts | None
    gaps: list[str]
    checked: list[str] = []  # The ids of the checks that ran in full.
    sections: dict[str, Status] = {}  # How much of each was read, by name.


class Reclaimable(msgspec.Struct, kw_only=True):
    """A number of leaks, and the resources that they hold together."""

    leaks: int = 0
    holds: Amounts = {}


class Muted(msgspec.Struct, frozen=True):
    """A finding that the operator has accepted, with the reason and the last day."""

    finding: Finding
    reason: str
    until: date


class GroupStep(msgspec.Struct, frozen=True):
    """The first step for all of one check's findings on one site."""

    check: str
    site: str
    step: Step


class Changes(msgspec.Struct, kw_only=True):
    """The baseline's findings that this audit lacks, either resolved or not rechecked."""

    since: datetime
    resolved: list[Finding] = []
    unchecked: list[Finding] = []


class Report(msgspec.Struct, kw_only=True):
    """The result of an audit, as renderers receive it and as `-f json` prints it.

    - `complete`: False if something could not be read, or a check failed.
    - `sites`, `tenants`: the totals of each site, and what each tenant holds.
    - `findings`: the open findings, the costliest first, and each cause before its victims.
    - `group_steps`: for checks with several findings, a first step that speaks for them all.
    - `tables`: the measurements that checks made.
    - `not_checked`: the checks that did not run in full, and why.
    - `reclaimable`: what the leaks hold, under the keys "confirmed" and "suspected".
    - `muted`: the findings that the accepted-findings file covers.
    - `notes`: remarks on the baseline and on the accepted-findings file.
    - `baseline`: the changes since the baseline, if there is one.
    """

    format: str = FORMAT.name
    version: int = FORMAT.version
    complete: bool = True
    sites: list[SiteSummary] = []
    findings: list[Finding] = []
    group_steps: list[GroupStep] = []
    tenants: list[TenantUsage] = []
    tables: list[Table] = []
    not_checked: list[NotChecked] = []
    reclaimable: dict[str, Reclaimable] = {}
    muted: list[Muted] = []
    notes: list[str] = []
    baseline: Changes | None = None


def add_up_leaks(findings: Iterable[Finding]) -> dict[str, Reclaimable]:
    """Total the confirmed leaks and the suspected ones.

    A subject that leaks in two ways counts once, as confirmed if either way is.
    """
    leaks = [((f.site, f.subject.id), f.leak) for f in findings if f.leak]
    totals = {"confirmed": Reclaimable(), "suspected": Reclaimable()}
    for leak in dict(sorted(leaks, key=lambda pair: pair[1].confirmed)).values():
        total = totals["confirmed" if leak.confirmed else "suspected"]
        total.leaks += 1
        held = {resource: n for resource, n in (leak.holds or {}).items() if n}
        total.holds = sum_amounts([total.holds, held])
    return totals
