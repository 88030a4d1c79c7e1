"""The status that `fairhop contain` prints. It is also the JSON, so it omits the salt."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from fairhop.containment import effect
from fairhop.containment.advice import CAP_WARNING
from fairhop.containment.effect import SiteEffect
from fairhop.containment.sites import SchedulerSite
from fairhop.formats.words import quoted, some
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule
from fairhop.snapshot import TENANTS
from fairhop.snapshot.source import Confirmation

_NO_SOURCE = (
    "without a source (--os-cloud, --yarn or --snapshot): that the tenants and hosts exist, "
    "which nodes each gets, and whether what is held still fits"
)
_UNCONFIRMED = "that a scheduler has loaded these rules; {how}"
_HOW_TO_ASK = "with --yarn URL, `fairhop contain show` asks the ResourceManager"
_NOT_REPORTED = "Nova does not report it, and applies the file that its own containment_file names"


class RuleSummary(msgspec.Struct, frozen=True):
    """A rule, as the JSON output and the journal show it."""

    tenant: str
    name: str
    mode: Mode
    nodes: str
    hosts: tuple[str, ...]
    enforce: bool
    reason: str

    @classmethod
    def of(cls, rule: Rule) -> "RuleSummary":
        """Summarise `rule`."""
        return cls(
            rule.tenant, rule.name, rule.mode, rule.size.text, rule.hosts, rule.enforce, rule.reason
        )


class ContainmentStatus(msgspec.Struct, frozen=True, kw_only=True):
    """The rules of a containment file, and their effect on each site that was read."""

    file: str
    complete: bool
    loaded: bool | None  # Whether the scheduler reports that it has these rules, if known.
    rules: list[RuleSummary]
    exempt: dict[Mode, list[str]]
    sites: list[SiteEffect]
    warnings: list[str]
    not_checked: list[str]


def confirmation_in(sites: list[SchedulerSite], digest: str | None, policy: Policy) -> Confirmation:
    """Return what the sites, as they were read, say about the file with this digest."""
    answers = {site.reader.is_loaded(site.evidence, digest) if digest else None for site in sites}
    warnings = [
        warning
        for site in (sites if policy.rules else ())
        for warning in site.reader.warnings(site.evidence, site.pools, digest)
    ]
    if False in answers:
        return Confirmation(False, warnings)
    return Confirmation(True if answers == {True} else None, warnings)


def build(
    path: Path,
    policy: Policy,
    sites: list[SchedulerSite],
    confirmation: Confirmation,
    only: Collection[str] | None = None,
) -> ContainmentStatus:
    """Return the status of `policy`. `only` limits it to some tenants."""
    shown = [
        rule
        for rule in policy.rules
        if only is None or rule.tenant in only or rule.tenant == EVERYONE
    ]
    warnings = [CAP_WARNING] if any(rule.mode is Mode.CAP for rule in shown) else []
    if padded := [quoted(rule.tenant) for rule in shown if rule.tenant != rule.tenant.strip()]:
        warnings.append(f"With a space at either end, a name matches nobody: {some(padded)}.")
    warnings += [*confirmation.warnings, *_unmatched_rule_warnings(shown, sites)]
    not_checked, loaded = [_NO_SOURCE] if shown and not sites else [], confirmation.is_loaded
    if loaded is None and any(rule.enforce for rule in shown):
        can_tell = all(site.reader.reports_rules for site in sites)
        not_checked.append(_UNCONFIRMED.format(how=_HOW_TO_ASK if can_tell else _NOT_REPORTED))
    return ContainmentStatus(
        file=str(path),
        complete=not any(site.gaps for site in sites),
        loaded=loaded,
        rules=list(map(RuleSummary.of, shown)),
        exempt={mode: sorted(policy.exempt.get(mode, ())) for mode in Mode},
        sites=[effect.measure(site, policy, loaded, only) for site in sites],
        warnings=list(dict.fromkeys(warnings)),
        not_checked=not_checked,
    )


def _unmatched_rule_warnings(rules: list[Rule], sites: list[SchedulerSite]) -> list[str]:
    is_listed = all(site.reader.id_form and site.evidence.is_complete(TENANTS) for site in sites)
    if not (sites and is_listed):
        return []
    known = {EVERYONE, *(tenant.id for site in sites for tenant in site.evidence[TENANTS])}
    if not (unknown := {rule.tenant for rule in rules} - known):
        return []
    noun = sites[0].reader.tenant_noun
    return [f"These are no {noun}'s id, so their rules match nothing: {some(unknown)}."]
