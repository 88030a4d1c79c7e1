"""Sorts a cloud's hosts into the pools in each of which a contained project keeps some."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from fairhop.snapshot import CPU, DISK, MEMORY, Node, NodeKind
from nova_filters.sections import Aggregate

__all__ = ["pools_of"]

_ORDINARY = {CPU, DISK, MEMORY}


def pools_of(
    nodes: Iterable[Node], aggregates: Iterable[Aggregate], patterns: Collection[str]
) -> dict[str, list[str]]:
    """The hosts that take boots, by pool.

    Hosts share a pool if a boot is unlikely to tell them apart: they have the same zone, the same
    special resources, and the same aggregates among those that match `patterns`.
    """
    member_of = defaultdict(list)
    for aggregate in aggregates:
        if any(fnmatchcase(aggregate.name, pattern) for pattern in patterns):
            for host in aggregate.hosts:
                member_of[host].append(aggregate.name)
    pools = defaultdict(list)
    for node in nodes:
        if node.kind is NodeKind.HOST and node.up and node.enabled:
            special = (node.capacity or {}).keys() - _ORDINARY
            marks = (node.zone or "no zone", *sorted(member_of[node.name]), *sorted(special))
            pools[", ".join(dict.fromkeys(marks))].append(node.name)
    return {name: sorted(hosts) for name, hosts in sorted(pools.items())}
