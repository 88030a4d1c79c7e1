"""A cloud's pools, for `fairhop contain` and the audit."""

import re

from fairhop.audit import Evidence
from fairhop.containment.pools import PoolReader, Pools
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, WORKLOADS
from nova_filters.node_names import is_machine
from nova_filters.pools import pools_of, services_of
from nova_filters.sections import AGGREGATES, HYPERVISORS

__all__ = ["CloudPools"]


class CloudPools(PoolReader):
    needs_complete = (NODES, AGGREGATES)
    sections = (*needs_complete, HYPERVISORS, TENANTS, WORKLOADS)
    tenant_noun, workload_noun = "project", "server"
    id_form = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

    def pools(self, evidence: Evidence, settings: Settings) -> Pools:
        nodes = evidence[NODES]
        services = services_of(nodes, evidence[HYPERVISORS])
        return Pools(
            pools_of(nodes, evidence[AGGREGATES], settings["containment_aggregates"], services),
            {node.id: node.name for node in nodes if is_machine(node)},
        )
