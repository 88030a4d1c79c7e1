"""What `fairhop contain` shows. It is also the JSON, so the salt has no place in it."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from fairhop.containment import effect
from fairhop.containment.advice import CAP_WARNING
from fairhop.containment.effect import TenantEffect, Totals
from fairhop.containment.layout import Layout
from fairhop.containment.sites import Place
from fairhop.policy.shards import EVERYONE, Mode, Policy, Rule
from fairhop.snapshot import TENANTS
from fairhop.words import quoted, some

__all__ = ["RuleView", "SiteView", "View", "build"]

_NO_SOURCE = (
    "without a source (--os-cloud, --yarn or --snapshot): that the tenants and hosts exist, "
    "which nodes each gets, and whether what is held still fits"
)


class RuleView(msgspec.Struct, frozen=True):
    tenant: str
    name: str
    mode: Mode
    nodes: str
    hosts: tuple[str, ...]
    enforce: bool
    reason: str


class SiteView(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    platform: str
    gaps: list[str]
    pools: dict[str, int]
    tenants: list[TenantEffect]
    totals: list[Totals]


class View(msgspec.Struct, frozen=True, kw_only=True):
    file: str
    complete: bool
    rules: list[RuleView]
    exempt: dict[Mode, list[str]]
    sites: list[SiteView]
    warnings: list[str]
    not_checked: list[str]


def build(
    path: Path,
    policy: Policy,
    places: list[Place],
    digest: str | None,
    only: Collection[str] | None = None,
) -> View:
    """`digest` is that of the file when the sites were read."""
    shown = [r for r in policy.rules if only is None or r.tenant in only or r.tenant == EVERYONE]
    warnings = [CAP_WARNING] if any(rule.mode is Mode.CAP for rule in shown) else []
    if padded := [quoted(rule.tenant) for rule in shown if rule.tenant != rule.tenant.strip()]:
        warnings.append(f"With a space at either end, a name matches nobody: {some(padded)}.")
    if policy.rules:
        for place in places:
            warnings += place.reader.warnings(place.evidence, place.pools, digest)
        warnings += _unmatched(shown, places)
    return View(
        file=str(path),
        complete=not any(place.gaps for place in places),
        rules=[
            RuleView(r.tenant, r.name, r.mode, r.size.text, r.hosts, r.enforce, r.reason)
            for r in shown
        ],
        exempt={mode: sorted(policy.exempt.get(mode, ())) for mode in Mode},
        sites=[_site(place, policy, only) for place in places],
        warnings=list(dict.fromkeys(warnings)),
        not_checked=[_NO_SOURCE] if shown and not places else [],
    )


def _site(place: Place, policy: Policy, only: Collection[str] | None) -> SiteView:
    layout = Layout(place.evidence, place.pools, policy)
    found = effect.measure(layout, policy, is_complete=place.is_measured, only=only)
    return SiteView(
        name=place.site.label,
        platform=place.site.platform,
        gaps=place.gaps,
        pools=found.pools,
        tenants=found.tenants,
        totals=found.totals,
    )


def _unmatched(rules: list[Rule], places: list[Place]) -> list[str]:
    if not places or not all(p.reader.id_form and p.evidence.is_complete(TENANTS) for p in places):
        return []
    known = {EVERYONE, *(tenant.id for place in places for tenant in place.evidence[TENANTS])}
    lost, noun = {rule.tenant for rule in rules} - known, places[0].reader.tenant_noun
    return (
        [f"These are no {noun}'s id, so their rules match nothing: {some(lost)}."] if lost else []
    )
