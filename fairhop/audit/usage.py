"""Measures a site's capacity, and how much of it each tenant holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec

from fairhop.audit import harm
from fairhop.audit.check import Evidence
from fairhop.formats.units import add_amounts
from fairhop.policy.broadness import Packing, broadness
from fairhop.policy.drf import dominant_share
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, Node, NodeKind

SECTIONS = (NODES, WORKLOADS, TENANTS)


class TenantUsage(msgspec.Struct, frozen=True, kw_only=True):
    """What one tenant holds on one site.

    A ratio is None unless both its terms were read in full. The counts are of what was read.
    """

    id: str
    name: str
    site: str = ""
    workloads: int
    holds: Amounts
    bare_metal_nodes: int
    nodes: int | None
    fewest_nodes: int | None = None  # The fewest hosts that its holdings would fit on.
    broadness: float | None
    dominant_resource: str | None
    dominant_share: float | None


@dataclass(frozen=True)
class Usage:
    """A site's capacity and use, in total and by tenant."""

    live_hosts: list[Node]
    capacity: Amounts
    used: Amounts
    has_totals: bool  # Whether every part of `capacity` and `used` was read.
    tenants: list[TenantUsage]
    reach: dict[str, set[str]]  # The ids of each tenant's nodes.
    counted: dict[str, Amounts]  # The holdings that count in each tenant's share.


@dataclass
class _Tally:
    workloads: int = 0
    holds: Amounts = field(default_factory=dict)
    counted: Amounts = field(default_factory=dict)  # Left empty where all that it holds counts.
    nodes: set[str] = field(default_factory=set)


def measure(evidence: Evidence) -> Usage:
    """Return a site's usage, which is computed once for all checks.

    Hosts and shared pools are added up. Bare metal is leased whole, so it is counted apart.

    A node that takes no work adds no capacity. A server on such a node still counts in its
    tenant's share, because it will need another host. A container does not, because it just ends.
    """
    return evidence.narrowed(*SECTIONS).derive(_measure)


def _measure(evidence: Evidence) -> Usage:
    nodes, is_lasting = evidence[NODES], harm.reader_for(evidence.platform) is None
    pooled = {n.id: n for n in nodes if n.kind in (NodeKind.HOST, NodeKind.SHARED)}
    live = {n.id: n for n in nodes if n.kind is NodeKind.HOST and n.up}
    bare_metal = {n.id for n in nodes if n.kind is NodeKind.BARE_METAL}
    capacity: Counter[str] = Counter()
    used: Counter[str] = Counter()
    has_totals = evidence.is_complete(NODES)
    for node in pooled.values():
        if node.takes_work:
            capacity.update(node.capacity)
            used.update(node.used)
            has_totals &= node.capacity is not None and node.used is not None

    names = {tenant.id: tenant.name for tenant in evidence[TENANTS]}
    tallies = defaultdict(_Tally, {tenant: _Tally() for tenant in names})
    for workload in evidence[WORKLOADS]:
        tally = tallies[workload.tenant]
        tally.workloads += 1
        for node_id, amounts in workload.holds.items():
            tally.nodes.add(node_id)
            if node_id in pooled:
                add_amounts(tally.holds, amounts)
                if not is_lasting and pooled[node_id].takes_work:
                    add_amounts(tally.counted, amounts)

    known = evidence.is_complete(NODES, WORKLOADS)
    packing = Packing([node.capacity or {} for node in live.values()])
    counted = {t: dict(each.holds) if is_lasting else each.counted for t, each in tallies.items()}
    tenants = []
    for tenant, tally in tallies.items():
        reached = len(tally.nodes & live.keys())
        resource, share = dominant_share(counted[tenant], capacity)
        # With every host disabled there is no capacity to take a share of.
        has_share = known and (
            resource is not None or not tally.holds or bool(capacity and not counted[tenant])
        )
        tenants.append(
            TenantUsage(
                id=tenant,
                name=names.get(tenant, tenant),
                workloads=tally.workloads,
                holds=tally.holds,
                bare_metal_nodes=len(tally.nodes & bare_metal),
                nodes=reached if known else None,
                fewest_nodes=max(packing.fewest(tally.holds), min(reached, 1)) if known else None,
                broadness=broadness(reached, len(live)) if known else None,
                dominant_resource=resource if has_share else None,
                dominant_share=share if has_share else None,
            )
        )
    tenants.sort(key=lambda t: (-(t.dominant_share or 0), -t.workloads, t.name))
    reach = {tenant: tally.nodes for tenant, tally in tallies.items()}
    hosts = list(live.values())
    return Usage(hosts, dict(capacity), dict(used), has_totals, tenants, reach, counted)
