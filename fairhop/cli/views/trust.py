"""The text that `fairhop trust` and `fairhop replicate` print."""

from collections.abc import Iterator
from datetime import datetime

from fairhop.formats.terminal import paragraph, table
from fairhop.formats.units import format_duration
from fairhop.formats.words import count
from fairhop.policy.trust import TrustModel
from fairhop.trust import HostTrust, SiteTrust
from fairhop.trust.planning import ReplicaPlan

_MOST_ROWS = 50
_HEADERS = [
    *("Host", ">Trust", ">Recency", ">Success rate", ">Utilisation"),
    *(">Successes", ">Failures", ">Excused", "Last success"),
]


def trust_blocks(name: str, site: SiteTrust, model: TrustModel, now: datetime) -> Iterator[str]:
    """Yield the text blocks for one site: its trust, the formula, and the least trusted hosts."""
    site_trust = "unknown" if site.trust is None else f"{site.trust:.3f}"
    weights = model.weights
    yield paragraph(f"{name}: trust {site_trust}, from {count(site.outcomes, 'outcome')}.")
    yield paragraph(
        f"Trust = {weights.recency:g} x recency + {weights.success:g} x success rate + "
        f"{weights.utilisation:g} x utilisation. Outcomes fade with age, and a host with none has "
        f"{site.newcomer:.3f}. This is reliability earned from history, not attestation."
    )
    if site.hosts:
        yield table(_HEADERS, (_row(host, now) for host in site.hosts[:_MOST_ROWS]))
    if (rest := len(site.hosts) - _MOST_ROWS) > 0:
        yield f"The JSON has {count(rest, 'more host')}, all trusted at least as much."


def _row(host: HostTrust, now: datetime) -> list[str]:
    return [
        host.host,
        *(f"{part:.3f}" for part in (host.trust, host.recency, host.success_rate)),
        "unknown" if host.utilisation is None else f"{host.utilisation:.3f}",
        *(f"{n:,.1f}" for n in (host.successes, host.failures, host.excused)),
        f"{format_duration(now - host.last_success)} ago" if host.last_success else "none",
    ]


def plan_blocks(plan: ReplicaPlan) -> Iterator[str]:
    """Yield the text blocks for a plan: its chance of success, and its hosts."""
    text = shortfall(plan) or (
        f"{_planned_copies(plan)}: a chance of {_percent(plan.chance)} that one succeeds, for a "
        f"target of {_percent(plan.target)}."
    )
    if plan.expected_copies is not None:
        text += " That is a mean over the hosts that the scheduler may choose. The best are below."
    if not plan.has_room:
        text += " No host has room for a copy now, so they would wait, if any host is that large."
    if not plan.outcomes:
        text += " No history is on record, so every host has the prior; see `fairhop trust`."
    yield paragraph(text)
    rows = ([each.host, f"{each.trust:.3f}", f"{each.chance:.2%}"] for each in plan.replicas)
    yield table(["Host", ">Trust", ">Chance"], rows)


def shortfall(plan: ReplicaPlan) -> str | None:
    """Return a sentence on why the plan misses its target, or None if it reaches it."""
    if plan.reaches_target:
        return None
    most = plan.copies if plan.expected_copies is None else min(plan.max_copies, plan.candidates)
    cause = "--max-copies allows" if most == plan.max_copies else "there are hosts for"
    if plan.expected_copies is not None:
        return (
            f"A chance of {_percent(plan.target)} is not reached. Expect {_percent(plan.chance)}, "
            f"with at most the {_copies(most)} that {cause}."
        )
    return (
        f"A chance of {_percent(plan.target)} cannot be reached. The best that can be had is "
        f"{_percent(plan.chance)}, with the {_copies(most)} that {cause}."
    )


def _planned_copies(plan: ReplicaPlan) -> str:
    return _copies(plan.copies if plan.expected_copies is None else round(plan.expected_copies, 1))


def _copies(number: float) -> str:
    return "1 copy" if number == 1 else f"{number:g} copies"


def _percent(chance: float) -> str:
    """Format a probability with enough digits to tell it from 100%."""
    digits = next((n for n in range(1, 10) if 1 - chance >= 10 ** -(n + 1)), 0)
    return f"{100 * chance:.{digits}f}".rstrip("0").rstrip(".") + "%" if digits else f"{chance:.0%}"
