"""The text that `fairhop contain` prints."""

from collections.abc import Iterator, Mapping

from fairhop.containment.effect import Fit, NodeSet, SiteEffect, TenantEffect, Totals
from fairhop.containment.status import ContainmentStatus, RuleSummary
from fairhop.formats.terminal import paragraph, table
from fairhop.formats.units import format_amounts
from fairhop.formats.words import count, percent, some
from fairhop.policy.rules import EVERYONE, Mode, Rule

_MOST_RULES = 100
_MOST_TENANTS = 20
_MOST_POOLS = 8
# The state of a rule with --enforce, by whether the scheduler reports that it loaded the file.
_STATES = {True: "enforced", False: "NOT IN FORCE", None: "not confirmed"}
_EXEMPTIONS = {
    Mode.CAP: "Exempt from the cap for everyone",
    Mode.QUARANTINE: "Need not avoid the quarantine",
}


def blocks(status: ContainmentStatus) -> Iterator[str]:
    """Yield the text blocks for the rules, and for their effect on each site."""
    if status.rules:
        headers = ["Tenant", "Mode", "Nodes of each pool", "State", "Reason"]
        yield table(headers, (_rule(rule, status.loaded) for rule in status.rules[:_MOST_RULES]))
        if len(status.rules) > _MOST_RULES:
            yield f"The JSON has {count(len(status.rules) - _MOST_RULES, 'more rule')}."
    else:
        yield paragraph(f"No rule to show in {status.file}.")
    if exempt := [
        f"{_EXEMPTIONS[m]}: {some(values, 20)}" for m, values in status.exempt.items() if values
    ]:
        yield "\n".join(map(paragraph, exempt))
    for site in status.sites:
        yield from _site(site, status.loaded)
    yield from (paragraph(f"WARNING  {warning}", 0, 2) for warning in status.warnings)
    yield from (paragraph(f"NOT CHECKED  {what}", 0, 2) for what in status.not_checked)


def _rule(rule: RuleSummary, loaded: bool | None) -> list[str]:
    who = f"{rule.name} ({rule.tenant})" if rule.name else rule.tenant
    return [
        "everyone" if rule.tenant == EVERYONE else who,
        rule.mode.value,
        f"{some(rule.hosts)}; elsewhere {rule.nodes}" if rule.hosts else rule.nodes,
        _STATES[loaded] if rule.enforce else "only logs",
        rule.reason,
    ]


def _site(site: SiteEffect, loaded: bool | None) -> Iterator[str]:
    nodes, pools = count(sum(site.pools.values()), "node"), count(len(site.pools), "pool")
    yield paragraph(f"{site.name}: {nodes} open to work, in {pools}")
    if site.gaps:
        lead = paragraph("NOT READ  so the nodes and figures below may be wrong")
        yield "\n".join([lead, *(paragraph(gap, 2) for gap in site.gaps)])
    if not site.pools:
        return
    previous: list[str] = []
    for totals in site.totals:
        lines = list(_totals(totals, site.pools))
        added = lines[len(previous) :] if lines[: len(previous)] == previous else lines
        previous = lines
        if added:
            title = "Enforced" if loaded else "Once the scheduler has the rules"
            yield _section(title if totals.enforce else "If every rule were enforced", added)
    yield from (_tenant(tenant, site.pools, loaded) for tenant in site.tenants[:_MOST_TENANTS])
    if rest := site.tenants[_MOST_TENANTS:]:
        cramped = sum(tenant.fit.fits is False for tenant in rest)
        yield paragraph(
            f"The JSON has {count(len(rest), 'more tenant')}"
            + (f", of which {cramped:,} do not fit" if cramped else "")
            + ". `fairhop contain show TENANT` shows one."
        )


def _totals(totals: Totals, sizes: Mapping[str, int]) -> Iterator[str]:
    if totals.quarantine:
        yield f"Out of the others' reach: {_node_set(totals.out_of_others_reach)}"
        yield from _pools(totals.quarantine, sizes)
        yield f"The others hold {_fit(totals.others_fit, 'outside the quarantine')}"
        yield f"The quarantined hold {_fit(totals.quarantined_fit, 'in it')}"
    if totals.shared_pools:
        shared = some([_pool_label(pool) for pool in totals.shared_pools])
        yield f"Still shared with the others, who would otherwise have no node there: {shared}"
    if totals.out_of_everyones_reach:
        counted = count(totals.tenants_counted, "known tenant")
        yield f"Out of everyone's reach ({counted}): {_node_set(totals.out_of_everyones_reach)}"


def _tenant(tenant: TenantEffect, sizes: Mapping[str, int], loaded: bool | None) -> str:
    state = _STATES[loaded] if tenant.enforce else "only logs"
    lines = [
        f"Its nodes: {_node_set(tenant.reach)}",
        *_pools(tenant.nodes, sizes),
        f"Out of its reach: {_node_set(tenant.out_of_reach)}",
        f"It holds {_fit(tenant.fit, 'in its nodes')}",
    ]
    return _section(f"{tenant.name}: {tenant.mode.value}, {state}", lines)


def _pool_label(pool: str) -> str:
    return pool or "(default)"


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([paragraph(title), *(paragraph(line, 2, 6) for line in lines)])


def _pools(nodes: Mapping[str, list[str]], sizes: Mapping[str, int]) -> Iterator[str]:
    for pool, names in list(nodes.items())[:_MOST_POOLS]:
        yield f"  {len(names):,} of {sizes[pool]:,} in pool {_pool_label(pool)}: {some(names)}"
    if len(nodes) > _MOST_POOLS:
        yield f"  and {count(len(nodes) - _MOST_POOLS, 'more pool')}"


def _node_set(node_set: NodeSet) -> str:
    capacity = (
        "unknown capacity" if node_set.capacity is None else format_amounts(node_set.capacity)
    )
    nodes = f"{count(node_set.nodes, 'node')} ({percent(node_set.share)})"
    return f"{nodes}, with {capacity}" if node_set.nodes else "no node"


def _fit(fit: Fit, where: str) -> str:
    held = format_amounts(fit.holds)
    if fit.fits is None:
        return f"{held}, as far as was read; whether that fits {where} is unknown."
    if fit.fits:
        return f"{held}, which fits {where}." if fit.holds else "nothing."
    short = [
        f"{format_amounts(values)} in {_pool_label(pool)}" for pool, values in fit.short.items()
    ]
    more = f"; and in {count(len(short) - 3, 'more pool')}" if short[3:] else ""
    return f"{held}, which DOES NOT FIT {where}: short of {'; '.join(short[:3])}{more}."


def describe_rule(rule: Rule) -> str:
    """Return a phrase such as "quarantine for mallory"."""
    who = f"{rule.name} ({rule.tenant})" if rule.name not in ("", rule.tenant) else rule.tenant
    return f"{rule.mode.value} for {'everyone' if rule.tenant == EVERYONE else who}"


def describe_change(old: Rule | None, new: Rule) -> list[str]:
    """Return the sentences that tell the operator what `fairhop contain set` did."""
    instead = f", in place of its {old.mode.value}" if old and old.mode is not new.mode else ""
    lines = [f"Set the {describe_rule(new)}{instead}."]
    if new.tenant == EVERYONE:
        lines.append("On YARN a capped user preempts nobody, so exempt those who need to.")
    if new.enforce:
        return [*lines, "It holds once a scheduler has loaded the file. What already runs stays."]
    was = "It had --enforce, and now" if old and old.enforce else "It"
    return [*lines, f"{was} only logs what it would do. Add --enforce to apply it."]
