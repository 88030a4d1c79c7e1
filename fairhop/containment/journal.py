"""Records each change of the rules in the store's journal."""

from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from fairhop.audit import Subject
from fairhop.containment.advice import rule_subject
from fairhop.containment.file import RulesFile
from fairhop.containment.status import RuleSummary
from fairhop.formats.words import some
from fairhop.policy.rules import Mode, Policy, Rule
from fairhop.store import JournalEntry, Store
from fairhop.store.cases import TO_UNDO, current_actor

_KIND = "containment"
_Change = tuple[Subject, str, str, dict[str, Any]]  # Subject, event, message and detail.


def record(
    store: Store, path: Path, before: Policy | None, after: RulesFile, *, unconfirmed: bool = False
) -> None:
    """Write a journal entry for each rule or exemption that differs between two policies.

    With `unconfirmed`, the entries say instead that the scheduler has not confirmed the change.
    They give the file's path and digest, but never its salt.
    """
    old, now = before or Policy(""), datetime.now(timezone.utc)
    file = {"file": str(path.absolute()), "digest": after.digest}
    changes = (*_rule_changes(old, after.policy), *_exemption_changes(old, after.policy))
    store.cases.record(
        JournalEntry(
            at=now,
            actor=current_actor(),
            scope=_KIND,
            subject=subject,
            kind=_KIND,
            event="unconfirmed" if unconfirmed else event,
            message=f"The scheduler has not confirmed that it loaded {file['file']}"
            if unconfirmed
            else f"{message} (in {file['file']})",
            detail=file | detail | {TO_UNDO: "Change the rule with `fairhop contain`."},
        )
        for subject, event, message, detail in changes
    )


def _rule_changes(before: Policy, after: Policy) -> Iterator[_Change]:
    old, new = ({rule.tenant: rule for rule in each.rules} for each in (before, after))
    for tenant, rule in (old | new).items():
        if old.get(tenant) != new.get(tenant):
            detail = {
                key: RuleSummary.of(rules[tenant]) if tenant in rules else None
                for key, rules in (("before", old), ("after", new))
            }
            yield rule_subject(rule), "set" if tenant in new else "lifted", _describe(rule), detail


def _exemption_changes(before: Policy, after: Policy) -> Iterator[_Change]:
    for mode in Mode:
        old, new = (each.exempt.get(mode, frozenset()) for each in (before, after))
        for tenant in sorted(old ^ new):
            event = "exempted" if tenant in new else "lifted"
            message = f"Exemption from the {mode.value}"
            yield Subject("tenant", tenant, tenant), event, message, {"exempt": mode.value}


def _describe(rule: Rule) -> str:
    nodes = some(rule.hosts) if rule.hosts else f"{rule.size.text} of each pool"
    state = "with --enforce" if rule.enforce else "only logging"
    return f"{rule.mode.value.capitalize()} on {nodes}, {state}" + (
        f": {rule.reason}" if rule.reason else ""
    )
