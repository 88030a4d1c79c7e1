"""Which rack each of a cloud's hosts is in."""

import contextlib
from collections.abc import Mapping

from fairhop import topology
from fairhop.audit import Evidence, racks
from fairhop.errors import FairhopError
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, NodeKind
from nova_filters.atlas import places_of_nodes
from nova_filters.cloud_topology import rack_of_hosts, switch_of
from nova_filters.sections import AGGREGATES, HYPERVISORS, PLATFORM

__all__ = ["RacksCheck"]


class RacksCheck(racks.RacksCheck):
    """By the topology file if there is one, else by the aggregates."""

    platform = PLATFORM
    may_use = (TENANTS, AGGREGATES, HYPERVISORS)

    def racks(self, evidence: Evidence, settings: Settings) -> Mapping[str, str]:
        hosts = [node for node in evidence[NODES] if node.kind is NodeKind.HOST]
        # A picture is not worth an audit. `fairhop doctor` tells what is wrong with the file.
        with contextlib.suppress(FairhopError):
            if not settings["topology_file"]:
                named = rack_of_hosts(evidence[AGGREGATES])
                return {host.id: named[host.name] for host in hosts if host.name in named}
            network = topology.read(settings["topology_file"]).network
            places = places_of_nodes(network, hosts, evidence[HYPERVISORS])
            return {node: rack for node, at in places.items() if (rack := switch_of(network, at))}
        return {}
