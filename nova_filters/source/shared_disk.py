"""Counts once the disk that several hosts share, such as a Ceph pool.

With `images_type = rbd`, each host reports the whole pool to Placement as its own, and no API names
the back end. So the pool is told from the hosts' figures, or from aggregate metadata.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from fairhop.snapshot import DISK, NODES, WORKLOADS, Amounts, Node, NodeKind, Site, Workload
from fairhop.words import some
from nova_filters.sections import AGGREGATES, HYPERVISORS, SERVERS

__all__ = ["METADATA_KEY", "pool_shared_disks"]

METADATA_KEY = "fairhop:disk"
_SHARED, _LOCAL = "shared", "local"
# Hosts report at different moments, and Ceph's size moves with its fullest OSD.
_SAME_SIZE, _SAME_USE = 0.01, 0.001
_REPORTED_WITHIN = timedelta(minutes=2)  # Twice the usual interval of nova-compute's report.


@dataclass(frozen=True)
class _Disk:
    """A host's disk, in GB."""

    node: Node
    size: int
    taken: int  # By the host's own report. On a local disk it includes each guest's full size.
    reported: list[int]  # The allocations of the servers that this report has seen.


def pool_shared_disks(site: Site) -> None:
    """Move such hosts' disk, and what servers hold of it, to one shared node for each pool."""
    if not site.is_complete(NODES, HYPERVISORS, WORKLOADS):
        return
    hosts = {
        node.name: node
        for node in site.records(NODES)
        if node.kind is NodeKind.HOST and DISK in (node.capacity or {})
    }
    pools = []
    for aggregate in site.records(AGGREGATES):
        if (declared := aggregate.metadata.get(METADATA_KEY, "").lower()) in (_SHARED, _LOCAL):
            members = [hosts.pop(name) for name in aggregate.hosts if name in hosts]
            pools += [members] if members and declared == _SHARED else []
    for group in _of_one_size(_disks(site, list(hosts.values()))):
        if _is_shared([disk for disk in group if disk.node.up]):
            pools.append([disk.node for disk in group])
    if pools:
        _move_to_pools(site, pools)


def _disks(site: Site, hosts: Sequence[Node]) -> Iterator[_Disk]:
    before = site.taken_at - _REPORTED_WITHIN
    settled = {
        server.id
        for server in site.records(SERVERS)
        if server.launched_at and server.launched_at <= before and not server.task_state
    }
    reported = defaultdict(list)
    for workload in (each for each in site.records(WORKLOADS) if each.id in settled):
        for node_id, amounts in workload.holds.items():
            if amounts.get(DISK):
                reported[node_id].append(amounts[DISK])
    hypervisors = {each.id: each for each in site.records(HYPERVISORS)}
    for node in hosts:
        if (its := hypervisors.get(node.id)) and its.disk_available_least is not None:
            yield _Disk(
                node, its.disk_gb, its.disk_gb - its.disk_available_least, reported[node.id]
            )


def _of_one_size(disks: Iterator[_Disk]) -> list[list[_Disk]]:
    groups: list[list[_Disk]] = []
    for disk in sorted(disks, key=lambda each: each.size):
        if not groups or disk.size > groups[-1][0].size * (1 + _SAME_SIZE):
            groups.append([])
        groups[-1].append(disk)
    return groups


def _is_shared(disks: Sequence[_Disk]) -> bool:
    """Whether all report the same use, and local disks with their servers could not."""
    sizes = [size for disk in disks for size in disk.reported]
    if len(disks) < 2 or not sizes:
        return False
    spread = max(disk.taken for disk in disks) - min(disk.taken for disk in disks)
    if spread > max(1, disks[0].size * _SAME_USE):
        return False
    most = max(sum(disk.reported) for disk in disks)
    difference = most - min((disk.node.used or {}).get(DISK, 0) for disk in disks)
    # A margin of one server: it may have been moved or deleted since the host's report.
    margin = max(min(sizes), 4 * spread)
    is_thin = most - max(disk.taken for disk in disks) > margin
    return is_thin or difference > margin


def _move_to_pools(site: Site, pools: Sequence[Sequence[Node]]) -> None:
    shared = [_pool(hosts) for hosts in pools]
    pool_of = {h.id: pool.id for pool, hosts in zip(shared, pools, strict=True) for h in hosts}

    def node_without_disk(node: Node) -> Node:
        capacity, used, max_unit = map(_without_disk, (node.capacity, node.used, node.max_unit))
        return replace(node, capacity=capacity, used=used, max_unit=max_unit)

    def moved(workload: Workload) -> Workload:
        holds = dict(workload.holds)
        for node, amounts in workload.holds.items():
            if node in pool_of and DISK in amounts:
                holds[node] = _without_disk(amounts)
                holds[pool_of[node]] = {DISK: amounts[DISK]}
        return replace(workload, holds=holds)

    nodes = [node_without_disk(n) if n.id in pool_of else n for n in site.records(NODES)]
    site.put(NODES, [*nodes, *shared])
    site.put(WORKLOADS, map(moved, site.records(WORKLOADS)))


def _pool(hosts: Sequence[Node]) -> Node:
    """What a host that is down holds is still in the pool, but its figure of the size is old."""
    live = [host for host in hosts if host.up] or hosts
    used = sum((Counter(host.used) for host in hosts), Counter[str]())
    return Node(
        id=f"disk-of-{min(host.id for host in hosts)}",
        name=f"disk shared by {some([host.name for host in hosts], limit=3)}",
        kind=NodeKind.SHARED,
        enabled=any(host.takes_work for host in hosts),
        capacity={DISK: max((host.capacity or {})[DISK] for host in live)},
        used={DISK: used[DISK]},
    )


def _without_disk(amounts: Amounts | None) -> Amounts:
    return {resource: n for resource, n in (amounts or {}).items() if resource != DISK}
