"""Runs each check whose sections were read, and records the checks that could not run."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from fairhop import plugins
from fairhop.audit import usage
from fairhop.audit.check import Check, Evidence, Unreadable
from fairhop.audit.completion import Completer
from fairhop.audit.findings import Finding, NotChecked
from fairhop.audit.ranking import rank
from fairhop.audit.report import GroupStep, Report, SiteSummary, add_up_leaks
from fairhop.audit.steps import Step
from fairhop.audit.tables import Table
from fairhop.conf import settings as configuration
from fairhop.conf.settings import Settings
from fairhop.errors import FairhopError, Undecided
from fairhop.formats.exceptions import describe
from fairhop.snapshot import NODES, WORKLOADS, SectionKey, Site, Snapshot, Status
from fairhop.snapshot.gc_tuning import infrequent_gc

LOG = logging.getLogger(__name__)

READ_AGAIN = "Fix the cause that is named, and run this again."
_REPORT_FAULT = (
    "This is a fault in the check. Audit again with --debug, and send that to its authors."
)
_PACKAGES = {"openstack": "nova_filters", "yarn": "yarn_policies"}


@infrequent_gc()
def run(
    snapshot: Snapshot,
    settings: Settings | None = None,
    checks: Mapping[str, type[Check]] | None = None,
) -> Report:
    """Audit `snapshot`, by default with default settings and every installed check."""
    settings = configuration.defaults() if settings is None else settings
    report = Report()
    for site in snapshot.sites:
        site_audit = _SiteAudit(site, settings, report)
        for name, check in (_installed(site.platform) if checks is None else checks).items():
            if check.platform in (None, site.platform):
                site_audit.run(name, check)
        site_audit.close()
    report.findings = rank(report.findings)
    report.reclaimable = add_up_leaks(report.findings)
    report.complete = all(site.complete for site in report.sites)
    return report


def leak_checks() -> dict[str, type[Check]]:
    """Return the installed checks that can find leaks, by id."""
    return {name: check for name, check in plugins.load("checks").items() if check.finds_leaks}


def _installed(platform: str) -> dict[str, type[Check]]:
    """Return the installed checks, without importing our own for the other platform."""
    others = tuple(f"{package}." for name, package in _PACKAGES.items() if name != platform)
    checks, entries = plugins.load("checks"), plugins.entry_points("checks")
    skipped = {name for name, entry in entries.items() if entry.value.startswith(others)}
    return {name: checks[name] for name in checks if name not in skipped}


def _summarise(site: Site, measured: usage.Usage) -> SiteSummary:
    known = site.is_complete(NODES)
    return SiteSummary(
        name=site.label,
        platform=site.platform,
        taken_at=site.taken_at,
        complete=not site.gaps,
        nodes=dict(Counter(node.kind.value for node in site.records(NODES))) if known else None,
        live_hosts=len(measured.live_hosts) if known else None,
        workloads=len(site.records(WORKLOADS)) if site.is_complete(WORKLOADS) else None,
        capacity=measured.capacity if measured.has_totals else None,
        used=measured.used if measured.has_totals else None,
        gaps=site.gaps,
        sections={name: section.status for name, section in site.sections.items()},
    )


class _SiteAudit:
    """Adds one site's totals, and then the results of its checks, to a report."""

    def __init__(self, site: Site, settings: Settings, report: Report) -> None:
        self._site, self._settings, self._report = site, settings, report
        self._shared: dict[Any, Any] = {}
        evidence = Evidence(site, usage.SECTIONS, self._shared)
        measured = usage.measure(evidence)
        self._summary = _summarise(site, measured)
        self._commands = evidence.commands(settings)
        self._complete = Completer(site, self._summary.capacity, self._commands)
        report.sites.append(self._summary)
        report.tenants += [replace(tenant, site=site.label) for tenant in measured.tenants]

    def run(self, name: str, check: type[Check]) -> None:
        """Run one check. If it is undecided or broken, list it as not checked."""
        try:
            self._run(name, check())
        except Undecided as error:
            remedy = error.remedy or READ_AGAIN
            self._add_not_checked(name, NotChecked(reason=str(error), remedy=remedy))
            self._summary.complete &= not isinstance(error, Unreadable)
        except FairhopError:
            raise
        except Exception as error:  # One broken check must not cost the operator the rest.
            LOG.debug("Check %s failed", name, exc_info=True)
            reason = f"the check failed with {describe(error)} (--debug shows where)"
            self._add_not_checked(name, NotChecked(reason=reason, remedy=_REPORT_FAULT))
            self._summary.complete = False

    def close(self) -> None:
        """Drop the checks' indexes. They refer to their own cache, so they would keep the site."""
        self._shared.clear()

    def _run(self, name: str, check: Check) -> None:
        site, settings, report = self._site, self._settings, self._report
        evidence = check.evidence_in(site, self._shared)
        if not check.is_wanted(evidence, settings):
            return
        can_run = site.is_complete(*check.needs_complete) and all(
            evidence.status(key) in (Status.COMPLETE, Status.PARTIAL) for key in check.needs
        )
        incomplete = [k for k in (*check.needs_complete, *check.needs) if not site.is_complete(k)]
        if incomplete:
            gaps = dict.fromkeys(gap for key in incomplete for gap in site.section(key).gaps)
            reason = "; ".join(gaps) or "its evidence is incomplete"
            steps = tuple(self._steps_to_read(incomplete))
            self._add_not_checked(name, NotChecked(reason=reason, partly=can_run, steps=steps))
        if not can_run:
            return
        results = list(check.run(evidence, settings))
        findings = [self._complete.finding(name, r) for r in results if isinstance(r, Finding)]
        if len(findings) > 1 and (step := check.group_step(findings, evidence, settings)):
            report.group_steps.append(GroupStep(name, site.label, step))
        report.findings += findings
        tables = (r for r in results if isinstance(r, Table) and r.rows)
        report.tables += [replace(table, check=name, site=site.label) for table in tables]
        not_checked = [r for r in results if isinstance(r, NotChecked)]
        for entry in not_checked:
            self._add_not_checked(name, entry)
        if not (incomplete or not_checked or site.gaps_in(*check.may_use)):
            self._summary.checked.append(name)

    def _steps_to_read(self, keys: list[SectionKey[Any]]) -> Iterator[Step]:
        """Yield the steps after which an audit would have these sections in full.

        Sections that are missing together are collected together, so the first speaks for all.
        """
        absent = [key for key in keys if self._site.section(key).status is Status.NOT_CONFIGURED]
        if len(absent) < len(keys):
            yield Step(READ_AGAIN)
        for key in absent[:1]:
            if key.command:
                expect = "The next audit has what was missing."
                yield self._commands.fairhop(key.remedy, key.command, expect=expect)
            else:
                yield Step(key.remedy)

    def _add_not_checked(self, name: str, entry: NotChecked) -> None:
        self._report.not_checked.append(self._complete.not_checked(name, entry))
