"""Checks that quarantines and caps are obeyed. Each platform subclasses them."""

import abc
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from fairhop.audit.check import Check, Evidence, Unreadable
from fairhop.audit.findings import Cause, Cost, Finding, NotChecked, Owner, Severity, Subject
from fairhop.audit.steps import Step
from fairhop.audit.tables import Column, Table
from fairhop.conf.settings import Settings
from fairhop.containment.advice import CAP_WARNING, rule_subject
from fairhop.containment.compliance import Compliance, ConfiguredRules, read_rules
from fairhop.containment.holding import NodeHolding
from fairhop.containment.pools import PoolReader
from fairhop.formats.units import sum_amounts
from fairhop.formats.words import count, some
from fairhop.policy.rules import Mode, Rule
from fairhop.snapshot import WORKLOADS

_Result = Finding | NotChecked | Table
_MOST_LISTED = 100
_COLUMNS = [
    Column("name", "Tenant", "name"),
    Column("mode", "Mode"),
    Column("size", "Of each pool"),
    Column("enforced", "Enforced"),
    Column("nodes", "Nodes", "number"),
    Column("outside", "Outside", "number"),
    Column("reason", "Reason"),
]


@dataclass(frozen=True)
class Explanation:
    """A platform's explanation of how workloads came to run where the rules forbid it."""

    text: str
    steps: tuple[Step, ...]
    evidence: dict[str, Any] = field(default_factory=dict)
    caused_by: tuple[Cause, ...] = ()


class ContainmentCheck(Check):
    """Base class of the checks that run only if the containment file has a relevant rule.

    A platform's subclass sets `reader` to its PoolReader.
    """

    reader: ClassVar[PoolReader]
    finds_leaks = False

    def applies_to(self, rule: Rule) -> bool:
        """Return whether `rule` is a reason to run this check."""
        return True

    def is_wanted(self, evidence: Evidence, settings: Settings) -> bool:
        try:
            rules = self.rules(evidence, settings)
        except Unreadable:
            return True
        return rules is not None and any(map(self.applies_to, rules.policy.rules))

    def rules(self, evidence: Evidence, settings: Settings) -> ConfiguredRules | None:
        """Return the rules of `containment_file`, or None if there is no such file."""
        return evidence.derive(_read_rules, settings)

    def compliance(self, evidence: Evidence, settings: Settings) -> Compliance:
        """Return the site's compliance with the rules, which must exist."""
        return evidence.derive(Compliance, self.reader, self.rules(evidence, settings), settings)


def _read_rules(_evidence: Evidence, settings: Settings) -> ConfiguredRules | None:
    return read_rules(settings)


def is_quarantined(evidence: Evidence, settings: Settings, tenant: str | None) -> bool:
    """Return whether an enforced rule quarantines `tenant`."""
    return tenant in evidence.derive(_quarantined, settings)


def _quarantined(evidence: Evidence, settings: Settings) -> set[str]:
    try:
        rules = evidence.derive(_read_rules, settings)
    except Unreadable:  # RulesCheck reports that.
        return set()
    enforced = rules.policy.enforced().rules if rules else ()
    return {rule.tenant for rule in enforced if rule.mode is Mode.QUARANTINE}


class RulesCheck(ContainmentCheck):
    """Lists the containment rules, and finds a damaged file or a named host that takes no work.

    Runs only if `containment_file` is set. Both findings are warnings. A file that does not exist
    yet is listed as not checked. The table `containment` gives each rule's nodes, and the workloads
    that are outside them, or would be if the rule were enforced. The rules are listed even if the
    site could not be read, and these counts are then unknown.
    """

    def is_wanted(self, evidence: Evidence, settings: Settings) -> bool:
        return bool(settings["containment_file"])

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[_Result]:
        path = settings["containment_file"]
        try:
            rules = self.rules(evidence, settings)
        except Unreadable as error:
            yield Finding(
                severity=Severity.WARNING,
                subject=Subject("file", path, path),
                message=f"The rules are unknown: {error}.",
                evidence={"problem": str(error)},
                steps=(
                    Step(
                        f"Fix or restore {path}. A scheduler that cannot use it keeps the rules "
                        "that it had, and has none after a restart.",
                        expect="The next audit lists the rules.",
                        file=path,
                    ),
                ),
            )
            return
        if rules is None:
            yield NotChecked(
                reason=f"containment_file {path} does not exist, so no rule is known",
                remedy="If the scheduler has rules, copy its file here. Otherwise there is nothing "
                "to check until `fairhop contain set` makes the file.",
            )
        elif rules.policy.rules:
            yield from self._list(evidence, self.compliance(evidence, settings))

    def _list(self, evidence: Evidence, compliance: Compliance) -> Iterator[_Result]:
        has_pools = evidence.is_complete(*self.reader.needs_complete)
        is_counted = has_pools and evidence.is_complete(WORKLOADS)
        policy, layout = compliance.rules.policy, compliance.layout
        rows: list[dict[str, Any]] = []
        for rule in policy.rules:
            shards = layout.enforced if rule.enforce else layout.planned
            subject = rule_subject(rule, layout.tenant_names.get(rule.tenant, ""))
            outside = {each.workload.id for each in compliance.outside.get(rule.tenant, ())}
            rows.append(
                {
                    "tenant": rule.tenant,
                    "name": subject.name,
                    "mode": rule.mode.value,
                    "size": some(rule.hosts, 3) if rule.hosts else rule.size.text,
                    "enforced": rule.enforce,
                    "nodes": int(shards.mask(rule.tenant).sum()) if has_pools else None,
                    "outside": len(outside) if is_counted else None,
                    "reason": rule.reason,
                }
            )
            if has_pools and (unusable := set(rule.hosts) - layout.positions.keys()):
                yield Finding(
                    severity=Severity.WARNING,
                    subject=subject,
                    message=f"Its quarantine names hosts that are unknown, or take no work: "
                    f"{some(unusable)}. In a pool with none of its hosts, it gets {rule.size.text} "
                    "of the nodes instead.",
                    evidence={"hosts": sorted(unusable)},
                    steps=(
                        Step(
                            "Bring them back, or set the rule again with other `--hosts`.",
                            expect="The quarantine has the hosts that it names.",
                        ),
                    ),
                )
        notes = [
            f"Outside counts the {self.reader.workload_noun}s that run beyond the tenant's nodes. "
            "A rule that is not enforced only logs."
        ]
        notes += (
            f"Exempt from the {m.value}: {some(tenants)}."
            for m, tenants in policy.exempt.items()
            if tenants
        )
        notes += [CAP_WARNING] * any(rule.mode is Mode.CAP for rule in policy.rules)
        rows.sort(key=lambda row: (row["mode"] == Mode.CAP, -(row["outside"] or 0), row["name"]))
        yield Table(
            id="containment", title="Containment", note=" ".join(notes), columns=_COLUMNS, rows=rows
        )


class _MisplacedCheck(ContainmentCheck):
    needs = (WORKLOADS,)

    @abc.abstractmethod
    def explain(
        self,
        evidence: Evidence,
        settings: Settings,
        compliance: Compliance,
        misplaced: list[NodeHolding],
    ) -> Explanation:
        """Explain how these workloads came to be where they are, and give the remedy."""

    def _finding(
        self,
        evidence: Evidence,
        settings: Settings,
        subject: Subject,
        misplaced: list[NodeHolding],
        how: str,
    ) -> Finding:
        compliance = self.compliance(evidence, settings)
        explanation = self.explain(evidence, settings, compliance, misplaced)
        workloads, nodes = (
            {each.workload.id for each in misplaced},
            {each.node for each in misplaced},
        )
        tenants = {each.workload.tenant for each in misplaced}
        whose = (
            "" if tenants == {subject.id} else f" of {some(list(map(compliance.name, tenants)), 4)}"
        )
        first, *others = tenants
        owner = Owner.of_tenant(evidence.platform, first, compliance.name(first))
        held = sum_amounts(each.workload.holds.get(each.node_id, {}) for each in misplaced)
        return Finding(
            severity=Severity.WARNING,
            subject=subject,
            message=f"{count(len(workloads), self.reader.workload_noun)}{whose} "
            f"{'is' if len(workloads) == 1 else 'are'} on {count(len(nodes), 'node')} {how}: "
            f"{some(nodes, 4)}. {explanation.text}",
            evidence={
                "workload_count": len(workloads),
                "node_count": len(nodes),
                "workloads": _truncated(workloads),
                "nodes": _truncated(nodes),
                "tenants": _truncated(tenants),
                **explanation.evidence,
            },
            owner=None if others else owner,
            cost=Cost(holds=held),
            caused_by=explanation.caused_by,
            steps=explanation.steps,
        )


class OutsideCheck(_MisplacedCheck):
    """Finds a contained tenant's workloads that run outside its quarantine or cap.

    Only enforced rules of `containment_file` count. Each rule gives at most one warning, so a cap
    for everyone gives one for all its tenants. A workload on a host that takes no new work counts
    as outside, unless that host is down. Rules only place new work, so older workloads are found
    too. The evidence lists up to 100 workloads, nodes and tenants.
    """

    def applies_to(self, rule: Rule) -> bool:
        return rule.enforce

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[_Result]:
        compliance = self.compliance(evidence, settings)
        for rule in compliance.rules.policy.enforced().rules:
            if misplaced := compliance.outside.get(rule.tenant):
                subject = rule_subject(rule, compliance.layout.tenant_names.get(rule.tenant, ""))
                where = "the quarantine" if rule.mode is Mode.QUARANTINE else "the cap"
                yield self._finding(evidence, settings, subject, misplaced, f"outside {where}")


class InsideCheck(_MisplacedCheck):
    """Finds other tenants' workloads that run on the nodes of a quarantine.

    Only enforced quarantines of `containment_file` count, and tenants that are exempt from the
    quarantine are left out. A site gives at most one warning. Rules only place new work, so older
    workloads are found too. The evidence lists up to 100 workloads, nodes and tenants.
    """

    def applies_to(self, rule: Rule) -> bool:
        return rule.enforce and rule.mode is Mode.QUARANTINE

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[_Result]:
        compliance = self.compliance(evidence, settings)
        if compliance.inside:
            subject = Subject("quarantine", evidence.site_name, evidence.site_name)
            yield self._finding(evidence, settings, subject, compliance.inside, "of the quarantine")


def _truncated(names: Iterable[str]) -> list[str]:
    return sorted(names)[:_MOST_LISTED]
