"""Works out a policy's effect on one site: each tenant's nodes, and whether its work fits."""

from collections.abc import Collection, Iterable, Iterator

import msgspec

from fairhop.containment.holding import NodeHolding
from fairhop.containment.layout import Mask, PoolLayout
from fairhop.containment.sites import SchedulerSite
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule
from fairhop.policy.shards import Shards
from fairhop.snapshot import Amounts


class NodeSet(msgspec.Struct, frozen=True):
    """The size of a set of nodes: their number, their share of the site, and their capacity."""

    nodes: int
    share: float
    capacity: Amounts | None


class Fit(msgspec.Struct, frozen=True):
    """Whether some holdings would fit on a set of nodes if those were empty.

    It compares totals in each pool. `fits` is None if that is unknown, and `short` has the
    shortfall by pool.
    """

    holds: Amounts
    fits: bool | None
    short: dict[str, Amounts]


class TenantEffect(msgspec.Struct, frozen=True, kw_only=True):
    """The effect of a rule on one tenant."""

    id: str
    name: str
    rule: str  # The tenant's id, or EVERYONE.
    mode: Mode
    enforce: bool  # False if the rule only logs.
    enforced: bool  # True if `enforce` is set and the rules are in force.
    nodes: dict[str, list[str]]  # By pool.
    reach: NodeSet
    out_of_reach: NodeSet
    fit: Fit


class Totals(msgspec.Struct, frozen=True, kw_only=True):
    """The effect of all the rules together."""

    enforce: bool  # False for the totals in which the rules that only log count too.
    enforced: bool  # True if `enforce` is set and the rules are in force.
    quarantine: dict[str, list[str]]
    shared_pools: list[str]  # Pools that stay open to all, as the quarantine would fill them.
    out_of_others_reach: NodeSet
    quarantined_fit: Fit  # Of all quarantined tenants together, since quarantines overlap.
    others_fit: Fit
    tenants_counted: int
    out_of_everyones_reach: NodeSet | None  # Under a cap for everyone. The exempt are not counted.


class SiteEffect(msgspec.Struct, frozen=True, kw_only=True):
    """The effect of a policy on one site."""

    name: str
    platform: str
    gaps: list[str]
    pools: dict[str, int]  # The number of nodes in each.
    tenants: list[TenantEffect]
    totals: list[Totals]


def measure(
    site: SchedulerSite, policy: Policy, loaded: bool | None, only: Collection[str] | None
) -> SiteEffect:
    """Return the effect of `policy`. `loaded` is whether the scheduler reports that it has it.

    `only` picks the tenants or rules to list. The totals always cover all of them.
    """
    layout = PoolLayout(site.evidence, site.pools, policy)
    in_force = bool(loaded) or not site.reader.reports_rules
    tenants: list[TenantEffect] = []
    totals = []
    for enforced, shards in layout.variants.items():
        rules = policy.enforced() if enforced else policy
        if rules.rules:
            variant = _Variant(layout, rules, shards, site.is_measured, in_force)
            tenants += variant.tenants(enforced, only)
            totals.append(variant.totals(enforced))
    tenants.sort(key=lambda t: (t.fit.fits is not False, t.rule == EVERYONE, t.name))
    return SiteEffect(
        name=site.evidence.site_name,
        platform=site.evidence.platform,
        gaps=site.gaps,
        pools=layout.pool_sizes,
        tenants=tenants,
        totals=totals,
    )


class _Variant:
    """The figures for the enforced rules, or for all rules. Call `tenants` before `totals`."""

    def __init__(
        self, layout: PoolLayout, policy: Policy, shards: Shards, is_complete: bool, in_force: bool
    ) -> None:
        self._layout, self._policy, self._shards = layout, policy, shards
        self._is_complete, self._in_force = is_complete, in_force
        self._reached, self._quarantine_nodes = layout.mask(()), layout.mask(())
        self._quarantined: set[str] = set()
        self._counted = 0

    def tenants(self, enforced: bool, only: Collection[str] | None) -> Iterator[TenantEffect]:
        layout = self._layout
        named = {*(rule.tenant for rule in self._policy.rules), *(only or ())}
        for tenant in {*named, *layout.tenant_names, *layout.holdings} - {EVERYONE}:
            if (rule := self._shards.rule_for(tenant)) is None:
                continue
            mask = self._shards.mask(tenant)
            self._reached |= mask
            self._counted += 1
            if rule.mode is Mode.QUARANTINE:
                self._quarantine_nodes |= mask
                self._quarantined.add(tenant)
            if rule.enforce == enforced and (only is None or tenant in only or rule.tenant in only):
                yield self._tenant_effect(tenant, rule, mask)

    def totals(self, enforced: bool) -> Totals:
        layout = self._layout
        closed = layout.mask(self._shards.quarantine)
        left_out = self._quarantined | self._policy.exempt.get(Mode.QUARANTINE, frozenset())
        caps_all = any(rule.tenant == EVERYONE for rule in self._policy.rules)
        return Totals(
            enforce=enforced,
            enforced=enforced and self._in_force,
            quarantine={pool: names for pool, names in layout.by_pool(closed).items() if names},
            shared_pools=[
                p for p, names in layout.by_pool(self._quarantine_nodes & ~closed).items() if names
            ],
            out_of_others_reach=self._node_set(closed),
            quarantined_fit=self._fit(self._quarantined, self._quarantine_nodes),
            others_fit=self._fit(layout.holdings.keys() - left_out, ~closed),
            tenants_counted=self._counted,
            out_of_everyones_reach=self._node_set(~self._reached) if caps_all else None,
        )

    def _tenant_effect(self, tenant: str, rule: Rule, mask: Mask) -> TenantEffect:
        written = rule.name if rule.tenant == tenant else ""
        return TenantEffect(
            id=tenant,
            name=self._layout.tenant_names.get(tenant) or written or tenant,
            rule=rule.tenant,
            mode=rule.mode,
            enforce=rule.enforce,
            enforced=rule.enforce and self._in_force,
            nodes=self._layout.by_pool(mask),
            reach=self._node_set(mask),
            out_of_reach=self._node_set(~mask),
            fit=self._fit([tenant], mask),
        )

    def _node_set(self, mask: Mask) -> NodeSet:
        nodes = int(mask.sum())
        return NodeSet(nodes, nodes / max(len(mask), 1), self._layout.capacity(mask))

    def _fit(self, tenants: Iterable[str], mask: Mask) -> Fit:
        held: list[NodeHolding] = [
            h for each in tenants for h in self._layout.holdings.get(each, ())
        ]
        short = self._layout.shortfall(held, mask) if self._is_complete else None
        return Fit(self._layout.holds(held), None if short is None else not short, short or {})
