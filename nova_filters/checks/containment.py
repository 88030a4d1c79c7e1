"""Checks that a cloud's quarantines and caps hold."""

import math
from collections import defaultdict
from collections.abc import Iterator

from fairhop.audit import Cause, Commands, Cost, Evidence, Finding, Owner, Severity, Step, Subject
from fairhop.checks import containment
from fairhop.checks.containment import ContainmentCheck, Explanation
from fairhop.conf.settings import Settings
from fairhop.containment.compliance import Compliance
from fairhop.containment.holding import NodeHolding
from fairhop.formats.shell import option
from fairhop.formats.units import sum_amounts
from fairhop.formats.words import count, some
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, NodeKind
from nova_filters.analysis.containment import CloudPools
from nova_filters.analysis.node_names import is_machine
from nova_filters.checks.migration_steps import MOVABLE_STATES, migration_steps, plan_step
from nova_filters.sections import PLATFORM

_MAX_MIGRATIONS = 10
_CHECK_FILTER = Step(
    "See that TenantSpreadFilter is enabled and has this file and fresh facts, or it will not "
    "steer the moves below. On a scheduler's host, `fairhop doctor` checks that.",
    expect="It finds nothing wrong with the filter or its files.",
)


class _CloudContainmentCheck(ContainmentCheck):
    platform = PLATFORM
    reader = CloudPools()
    may_use = CloudPools.sections


class _MisplacedServersCheck(_CloudContainmentCheck):
    needs_complete = CloudPools.needs_complete

    def explain(
        self,
        evidence: Evidence,
        settings: Settings,
        compliance: Compliance,
        misplaced: list[NodeHolding],
    ) -> Explanation:
        written = compliance.rules.written_at
        created = {each.workload.id: each.workload.created_at for each in misplaced}
        newer = sum(moment is not None and moment > written for moment in created.values())
        text = "All are older than the rules file, and the filter moves no server."
        if newer:
            text = (
                f"Newer than the rules file: {newer:,}. Those were forced there, or found no "
                "other room in their cell; or the pools have changed, or the filter is not running."
            )
        steps = (*[_CHECK_FILTER] * bool(newer), *_moves(evidence, settings, misplaced))
        return Explanation(text, steps, {"newer_than_rules": newer}, self.causes(misplaced))

    def causes(self, misplaced: list[NodeHolding]) -> tuple[Cause, ...]:
        """Return the findings that would explain why these servers cannot all be moved."""
        return ()


def _moves(evidence: Evidence, settings: Settings, misplaced: list[NodeHolding]) -> Iterator[Step]:
    """Yield the steps that move the first few servers, and say what is left."""
    hosts = evidence.derive(_hypervisor_ids)
    servers = {each.workload.id: each for each in misplaced}.values()
    movable = [s for s in servers if s.workload.state in MOVABLE_STATES and s.node_id in hosts]
    for each in movable[:_MAX_MIGRATIONS]:
        yield from migration_steps(
            evidence.commands(settings),
            each.workload.id,
            each.workload.state,
            f"Move this server off {each.node}.",
            "It is on a host that the rules allow, if one in its cell has room.",
        )
    if more := len(movable[_MAX_MIGRATIONS:]):
        text = f"Plan the moves of {count(more, 'more server')}."
        yield plan_step(evidence.commands(settings), "containment", text)
    if others := len(servers) - len(movable):
        yield Step(
            f"Nova cannot migrate {count(others, 'server')}, on bare metal or neither active, "
            "paused nor stopped. Ask the owners to start or delete those.",
            expect="The next audit gives the commands that move those that were started.",
        )


def _hypervisor_ids(evidence: Evidence) -> set[str]:
    return {node.id for node in evidence[NODES] if node.kind is NodeKind.HOST}


class RulesCheck(_CloudContainmentCheck, containment.RulesCheck):
    """Lists the containment rules, with each project's hosts and its servers outside them.

    It runs if `containment_file` is set. It warns if the file cannot be read, or if a quarantine
    names hosts that are unknown or take no work.
    """


class OutsideCheck(_MisplacedServersCheck, containment.OutsideCheck):
    """Finds a quarantined or capped project that has servers outside its hosts.

    Only the enforced rules in `containment_file` count. The warning says how many of the servers
    are newer than that file, since TenantSpreadFilter moves no existing server.
    """

    def causes(self, misplaced: list[NodeHolding]) -> tuple[Cause, ...]:
        project, *others = {each.workload.tenant for each in misplaced}
        return () if others else (Cause("openstack.containment-placement", project),)


class InsideCheck(_MisplacedServersCheck, containment.InsideCheck):
    """Finds servers of other projects on the quarantine's hosts.

    Only the enforced quarantines in `containment_file` count. The warning says how many of the
    servers are newer than that file. Other projects are only steered away from the quarantine, so
    they use it when no other host has room.
    """


class UnknownProjectCheck(_CloudContainmentCheck):
    """Finds a containment rule or exemption whose tenant is not the id of any project.

    Nova's scheduler sees only ids, so such an entry in `containment_file` matches no boot. It is a
    warning, which gives the ids of any projects of that name.
    """

    needs_complete = (TENANTS,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        policy, ids = self.compliance(evidence, settings).rules.policy, defaultdict(list)
        for project in evidence[TENANTS]:
            ids[project.name].append(project.id)
        known = {EVERYONE, *(project.id for project in evidence[TENANTS])}
        entries: list[tuple[str, Rule | Mode]] = [(rule.tenant, rule) for rule in policy.rules]
        entries += ((each, mode) for mode in Mode for each in sorted(policy.exempt.get(mode, ())))
        for tenant, entry in entries:
            if tenant in known:
                continue
            meant = ids.get(tenant, [])
            what = entry.mode.value if isinstance(entry, Rule) else "exemption"
            why = "a project's name, where Nova sees only ids" if meant else "no known project"
            yield Finding(
                severity=Severity.WARNING,
                subject=Subject("tenant", tenant, tenant),
                message=f"The {what} is for {why}, so it matches no boot.",
                evidence={"entry": what, "projects_of_that_name": meant},
                owner=Owner(project=tenant, project_id=meant[0] if len(meant) == 1 else None),
                steps=tuple(_correction(evidence.commands(settings), policy, tenant, entry, meant)),
            )


def _correction(
    commands: Commands, policy: Policy, tenant: str, entry: Rule | Mode, meant: list[str]
) -> Iterator[Step]:
    """Yield the steps that remove a rule or an exemption, and make it again for the id meant."""
    if isinstance(entry, Rule):
        remove, make = ["contain", "lift"], _set_words(entry, entry.size.text)
        make += option("--hosts", ",".join(entry.hosts)) if entry.hosts else ()
        make += option("--reason", entry.reason) if entry.reason else ()
        taken = {rule.tenant for rule in policy.rules}
    else:
        make = ["contain", "exempt", "--from", entry.value]
        remove, taken = [*make, "--remove"], set(policy.exempt[entry])
    yield commands.fairhop("Remove it.", remove, [tenant], expect="The entry is gone.")
    # A project that already has such an entry keeps it as it is.
    for number, project in enumerate(each for each in meant if each not in taken):
        text = "Make it again for that project's id."
        if len(meant) > 1:
            text = f"{'Or, if' if number else 'If'} project {project} was meant, make it again."
        yield commands.fairhop(text, make, [project], expect="It applies to that project's boots.")


def _set_words(rule: Rule, nodes: str) -> list[str]:
    """Return the words of the command that sets a rule like this one, of another size."""
    flags = ["--cap"] * (rule.mode is Mode.CAP) + ["--enforce"] * rule.enforce
    return ["contain", "set", *flags, "--nodes", nodes]


class TooLargeForHostsCheck(_CloudContainmentCheck):
    """Finds a contained project whose hosts, even if empty, could not hold its servers.

    Only the enforced rules in `containment_file` count. It is a warning: once those hosts are full,
    the owner can neither resize nor unshelve a server.
    """

    needs_complete = (*CloudPools.needs_complete, WORKLOADS)

    def applies_to(self, rule: Rule) -> bool:
        return rule.enforce

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        compliance = self.compliance(evidence, settings)
        layout = compliance.layout
        # A project that is wholly on its own hosts fits there.
        misplaced = {each.workload.tenant for its in compliance.outside.values() for each in its}
        for project in sorted(misplaced):
            if not (rule := layout.enforced.rule_for(project)):
                continue
            if short := layout.shortfall(layout.holdings[project], layout.enforced.mask(project)):
                yield Finding(
                    severity=Severity.WARNING,
                    subject=Subject("tenant", project, compliance.name(project)),
                    message=f"Even if they were empty, its hosts could not hold all that it has "
                    f"in {some(short)}. Once they are full, its owner can neither resize nor "
                    "unshelve a server there.",
                    evidence={"short": short},
                    cost=Cost(holds=sum_amounts(short.values())),
                    steps=tuple(_widening(evidence, settings, compliance, rule, project, short)),
                )


def _widening(
    evidence: Evidence,
    settings: Settings,
    compliance: Compliance,
    rule: Rule,
    project: str,
    short: dict[str, Amounts],
) -> Iterator[Step]:
    """Yield the steps that give a project enough hosts, even if each added one is the smallest."""
    layout, least = compliance.layout, evidence.derive(_least_capacity)
    fairhop = evidence.commands(settings).fairhop
    has = max(map(len, layout.by_pool(layout.enforced.mask(project)).values()), default=0)
    more = max(math.ceil(n / least.get(r, n)) for its in short.values() for r, n in its.items())
    words = _set_words(rule, str(has + more))
    by_rank = " fairhop then picks them, in place of those that the rule names." * bool(rule.hosts)
    yield fairhop(
        f"See the effect of giving it {count(has + more, 'host')} in each pool.{by_rank}",
        [*words, "--dry-run"],
        [project],
        expect="It shows the hosts, and whether everyone still fits. Nothing changes.",
    )
    yield fairhop("Give it those hosts.", words, [project], expect="They could hold its servers.")
    yield Step(
        "Or, ask its owners to delete servers.", expect="The finding goes once the rest would fit."
    )


def _least_capacity(evidence: Evidence) -> Amounts:
    """Return the least of each resource that a host which has any of it has."""
    least: Amounts = {}
    for node in filter(is_machine, evidence[NODES]):
        for resource, amount in (node.capacity or {}).items():
            if amount:
                least[resource] = min(amount, least.get(resource, amount))
    return least
