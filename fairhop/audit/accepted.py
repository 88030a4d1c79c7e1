"""Findings that an operator has accepted, each for a reason and until a date."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fairhop.audit.findings import Finding
from fairhop.audit.ranking import rank
from fairhop.audit.report import Muted, Report, add_up_leaks
from fairhop.formats import files
from fairhop.formats.words import did_you_mean, quoted

if TYPE_CHECKING:  # Imported late, since most audits have no such file.
    from fairhop.formats import yaml_text

_MAX_BYTES = 2**20
_REQUIRED = ("check", "subject", "reason", "until")
_ANY_SUBJECT = "*"


@dataclass(frozen=True)
class Acceptance:
    """One entry of the accepted-findings file."""

    check: str
    subject: str  # An id, a name, or "*".
    site: str | None
    reason: str
    until: date
    location: str  # The file and the line, for notes.

    def applies_to(self, site: str) -> bool:
        """Return whether the entry covers a site. A cloud's name covers all its regions."""
        return self.site in (None, site, site.rpartition(" (")[0])


def load(path: Path, checks: Collection[str]) -> list[Acceptance]:
    """Read an accepted-findings file. `checks` has the ids that its entries may name."""
    from fairhop.formats import yaml_text

    document = yaml_text.parse(files.read_text(path, _MAX_BYTES), str(path))
    document.check_version("the file's version, accepted", 1)
    top = document.fields("the file", ("version", "accepted"))
    entries = top["accepted"].items("findings") if "accepted" in top else []
    return [_acceptance(entry, checks) for entry in entries]


def _acceptance(entry: "yaml_text.Value", checks: Collection[str]) -> Acceptance:
    fields = entry.fields("an accepted finding", (*_REQUIRED, "site"))
    if missing := [name for name in _REQUIRED if name not in fields]:
        entry.fail(f"an accepted finding needs {' and '.join(missing)}")
    check = fields["check"].text("a check's name").lower()
    if check not in checks:
        fields["check"].fail(f"there is no check {quoted(check)}{did_you_mean(check, checks)}")
    return Acceptance(
        check=check,
        subject=fields["subject"].text('an id, a name or "*"'),
        site=fields["site"].text("a site's name") if "site" in fields else None,
        reason=" ".join(fields["reason"].text("a reason").split()),
        until=_date(fields["until"]),
        location=f"{Path(entry.file).name}, line {entry.line}",
    )


def _date(value: "yaml_text.Value") -> date:
    text = value.text("a date")
    try:
        return datetime.strptime(f"{text.replace('/', '-')} +0000", "%Y-%m-%d %z").date()
    except ValueError:
        value.fail(f"{quoted(text)} is not a date such as 2030-01-31")


def mute(report: Report, acceptances: Sequence[Acceptance]) -> Report:
    """Move the accepted findings to `report.muted`, and note expired and unused entries.

    Expiry is judged by the day on which the site was read, so a snapshot audits the same on any
    day.
    """
    day = {site.name: site.taken_at.date() for site in report.sites}
    index: dict[tuple[str, str], list[Acceptance]] = defaultdict(list)
    for each in acceptances:
        index[each.check, each.subject].append(each)
    kept: list[Finding] = []
    muted, used, problems = list(report.muted), set(), {}
    for finding in report.findings:
        names = (finding.subject.id, finding.subject.name, _ANY_SUBJECT)
        named = [each for name in names for each in index.get((finding.check, name), ())]
        applicable = [each for each in named if each.applies_to(finding.site)]
        used.update(applicable)
        longest = max(applicable, key=lambda each: each.until, default=None)
        if longest and longest.until >= day[finding.site]:
            muted.append(Muted(finding, longest.reason, longest.until))
            continue
        kept.append(finding)
        if longest:
            problems[longest] = f"expired on {longest.until}"
        for each in named:
            if not any(map(each.applies_to, day)):
                problems[each] = f"is for {each.site}, and not for {finding.site}"
    unused = {
        each: "matches no finding"
        for each in acceptances
        if each not in used
        and any(each.check in s.checked and each.applies_to(s.name) for s in report.sites)
    }
    notes = [
        f"The acceptance of {each.check} for {each.subject} {problem} ({each.location})."
        for each, problem in (problems | unused).items()
    ]
    return replace(
        report,
        findings=rank(kept) if len(kept) < len(report.findings) else kept,  # A cause may be muted.
        muted=muted,
        notes=[*report.notes, *notes],
        reclaimable=add_up_leaks(kept),
    )
