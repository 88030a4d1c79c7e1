"""Sentences that the text and HTML reports share."""

from collections import Counter

from fairhop.audit import Report, Severity, SiteSummary, TenantUsage
from fairhop.units import format_amounts
from fairhop.words import count

__all__ = ["active_tenants", "describe_site", "evidence_text", "headline", "holdings", "unchecked"]

_KINDS = {"bare_metal": "bare-metal node", "shared": "shared pool"}


def headline(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [f"{counts[s]:,} {s.value}" for s in reversed(Severity) if counts[s]]
    found = f"{count(len(report.findings), 'finding')}: {', '.join(parts)}." if parts else ""
    if report.complete:
        return found or "No findings."
    return f"{found or 'No findings in what could be read.'} The audit is incomplete."


def describe_site(site: SiteSummary) -> str:
    parts = [f"read {site.taken_at:%Y-%m-%d %H:%M %Z}"]
    if site.nodes is not None:
        parts.append(f"{site.live_hosts:,} of {count(site.nodes.get('host', 0), 'host')} live")
        parts += [count(site.nodes[k], noun) for k, noun in _KINDS.items() if k in site.nodes]
    if site.workloads is not None:
        parts.append(
            count(site.workloads, "server" if site.platform == "openstack" else "workload")
        )
    return ", ".join(parts)


def active_tenants(report: Report) -> list[TenantUsage]:
    """Idle tenants are in the JSON only."""
    return [tenant for tenant in report.tenants if tenant.workloads]


def holdings(tenant: TenantUsage) -> str:
    parts = [format_amounts(tenant.holds)] if tenant.holds else []
    if tenant.bare_metal_nodes:
        parts.append(count(tenant.bare_metal_nodes, "bare-metal node"))
    if tenant.nodes is None:
        return f"at least {', '.join(parts)}" if parts else "unknown"
    return ", ".join(parts) or "nothing"


def evidence_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {evidence_text(part)}" for key, part in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(evidence_text, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        "unknown" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    )


def unchecked(report: Report) -> dict[str, list[str]]:
    """The checks that each reason held back, so that a reason is told once."""
    checks: dict[str, list[str]] = {}
    for entry in report.not_checked:
        reason = f"{entry.site}: {entry.reason}" if len(report.sites) > 1 else entry.reason
        checks.setdefault(reason, []).append(entry.check + " (partly)" * entry.partly)
    told = "; ".join(checks)
    for site in report.sites:
        checks.update({gap: [] for gap in site.gaps if gap not in told})
    return checks
