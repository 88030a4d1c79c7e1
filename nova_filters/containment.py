"""A cloud's pools, for `fairhop contain` and the audit."""

import re
from collections.abc import Iterator

from fairhop.audit import Evidence
from fairhop.containment.pools import PoolReader, Pools
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, NodeKind
from nova_filters.pools import pools_of
from nova_filters.sections import AGGREGATES

__all__ = ["PLACEMENT_LIMIT", "CloudPools", "placement_limit_fault"]

PLACEMENT_LIMIT = 1000  # The default of [scheduler] max_placement_results. No API tells the value.


class CloudPools(PoolReader):
    needs_complete = (NODES, AGGREGATES)
    sections = (*needs_complete, TENANTS, WORKLOADS)
    tenant_noun, workload_noun = "project", "server"
    id_form = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

    def pools(self, evidence: Evidence, settings: Settings) -> Pools:
        nodes = evidence[NODES]
        return Pools(
            pools_of(nodes, evidence[AGGREGATES], settings["containment_aggregates"]),
            {node.id: node.name for node in nodes if node.kind is NodeKind.HOST},
        )

    def warnings(self, evidence: Evidence, pools: Pools, digest: str | None) -> Iterator[str]:
        if fault := placement_limit_fault(sum(map(len, pools.members.values()))):
            yield " ".join(fault)


def placement_limit_fault(hosts: int) -> tuple[str, str] | None:
    """With its remedy."""
    if hosts <= PLACEMENT_LIMIT:
        return None
    return (
        f"{hosts:,} hosts take boots, and by default Placement offers the scheduler only "
        f"{PLACEMENT_LIMIT:,} candidates. A contained project's hosts may have room and be none "
        "of those, so that its boot finds no host.",
        f"Unless it is done, set `[scheduler] max_placement_results` in nova.conf to {hosts} or "
        "more; higher where a host has several resource providers.",
    )
