"""Whether a cloud's quarantines and caps hold."""

from collections import defaultdict
from collections.abc import Iterator

from fairhop.audit import Evidence, Finding, Severity, Subject, containment
from fairhop.audit.containment import Account, ContainmentCheck
from fairhop.containment.advice import contain_command
from fairhop.containment.layout import Holding
from fairhop.containment.survey import Survey
from fairhop.policy.shards import EVERYONE, Mode
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS
from nova_filters.containment import PLACEMENT_LIMIT, CloudPools, placement_limit_fault
from nova_filters.sections import PLATFORM

__all__ = [
    "InsideCheck",
    "OutsideCheck",
    "PlacementLimitCheck",
    "RulesCheck",
    "UnknownProjectCheck",
]


class _OnCloud(ContainmentCheck):
    platform, reader, may_use = PLATFORM, CloudPools(), CloudPools.sections


class _OfServers(_OnCloud):
    needs_complete = CloudPools.needs_complete

    def account(self, evidence: Evidence, survey: Survey, strays: list[Holding]) -> Account:
        written = survey.rules.written_at
        created = {each.workload.id: each.workload.created_at for each in strays}
        newer = sum(moment is not None and moment > written for moment in created.values())
        text = "None is newer than the file of rules, and the filter judges new boots only."
        remedy = (
            "Migrate each to a host that you name, as moves are not filtered; "
            "`fairhop contain show --os-cloud NAME` lists each contained project's hosts."
        )
        if newer:
            text = (
                f"Newer than the file of rules: {newer:,}. Those were moved or forced there, or "
                "found no other room; or the pools have changed, or the filter is not at work."
            )
            remedy += " See that TenantSpreadFilter is enabled, and has this file and fresh facts."
        return Account(text, remedy, {"newer_than_rules": newer})


class RulesCheck(_OnCloud, containment.RulesCheck): ...


class OutsideCheck(_OfServers, containment.OutsideCheck): ...


class InsideCheck(_OfServers, containment.InsideCheck): ...


class UnknownProjectCheck(_OnCloud):
    """A rule or an exemption names no project's id, and so matches nothing."""

    needs_complete = (TENANTS,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        policy, ids = self.survey(evidence, settings).rules.policy, defaultdict(list)
        for project in evidence[TENANTS]:
            ids[project.name].append(project.id)
        known = {EVERYONE, *(project.id for project in evidence[TENANTS])}
        entries = [(rule.tenant, rule.mode.value, "lift", "") for rule in policy.rules]
        entries += (
            (tenant, "exemption", "exempt", f"--from {mode.value} --remove")
            for mode in Mode
            for tenant in sorted(policy.exempt.get(mode, ()))
        )
        for tenant, what, verb, flags in entries:
            if tenant in known:
                continue
            meant = ids.get(tenant, [])
            why = "a project's name, where Nova sees only ids" if meant else "no known project"
            again = f" Then make it again for {' or '.join(meant)}." if meant else ""
            yield Finding(
                severity=Severity.WARNING,
                subject=Subject("tenant", tenant, tenant),
                message=f"The {what} is for {why}, so it matches no boot.",
                evidence={"entry": what, "projects_of_that_name": meant},
                remedy=f"Remove it: {contain_command(tenant, verb, flags)}.{again}",
            )


class PlacementLimitCheck(_OnCloud):
    """Placement may cut a contained project's hosts from its answer."""

    needs = (NODES,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        survey = self.survey(evidence, settings)
        hosts = len(survey.layout.positions)
        if fault := placement_limit_fault(hosts):
            yield Finding(
                severity=Severity.WARNING
                if survey.rules.policy.enforced().rules
                else Severity.INFO,
                subject=Subject("cloud", evidence.site_name, evidence.site_name),
                message=fault[0],
                evidence={"hosts": hosts, "default_max_placement_results": PLACEMENT_LIMIT},
                remedy=fault[1],
            )
