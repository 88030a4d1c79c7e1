"""How a cluster's partitions are shared among queues and users, for the fairness policy."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from fairhop.audit import Evidence, Subject
from fairhop.audit.fairness import Advice, Member, Sharing, View
from fairhop.policy.drf import dominant_share
from fairhop.policy.fairness import Branch, Party, Pool, Request, assess
from fairhop.policy.room import Machine
from fairhop.settings import Settings
from fairhop.snapshot import CPU, MEMORY, NODES, WORKLOADS, Amounts
from yarn_policies import advice, sections
from yarn_policies.checks.base import cluster_subject, manager_properties
from yarn_policies.limits import Limits
from yarn_policies.queues import DEFAULT_PARTITION, Queue
from yarn_policies.scheduling import smallest_container
from yarn_policies.sections import Partition

__all__ = ["ClusterSharing"]

_NO_WEIGHT = 1e-6  # Of a queue with no guarantee, which gets only what nobody else wants.
_MEMORY_ONLY = (
    "the scheduler is not known to count CPU, so shares are of memory alone: its memory-only "
    "calculator gives every container one vcore, which makes its CPU figures meaningless"
)


@dataclass
class _Activity:
    """Of one user in one queue and partition."""

    holds: Counter[str] = field(default_factory=Counter)
    requests: list[Request] = field(default_factory=list)


class ClusterSharing(Sharing):
    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self._evidence, self._cluster = evidence, evidence[sections.CLUSTER][0]
        self._queues = {queue.path: queue for queue in evidence[sections.QUEUES]}
        self._by_short_name = {
            q.path.rpartition(".")[2]: q.path for q in self._queues.values() if q.leaf
        }
        # The parents among whose children some weight is unknown.
        self._unweighted = {q.parent for q in self._queues.values() if q.weight is None}
        manager = manager_properties(evidence)
        self._container = smallest_container(self._cluster.scheduler, manager)
        partitions = evidence[sections.PARTITIONS]
        self._limits = Limits(self._cluster, self._queues.values(), partitions, self._container)
        self._partition_of = {w.id: self._pool(w.partition) for w in evidence[sections.WORKERS]}
        self._counts_cpu = any(CPU in (node.capacity or ()) for node in evidence[NODES])
        activity = self._activity()
        views = [self._view(p, activity[p.name], settings) for p in partitions if p.nodes]
        super().__init__(views, [] if self._counts_cpu or not views else [_MEMORY_ONLY])

    def advise(self, view: View, name: str) -> Advice:
        queue = self._queues.get(view.members[name].queue or "")
        return advice.for_party(self._cluster.scheduler, queue, view, name)

    def _pool(self, label: str) -> str:
        return label if self._cluster.scheduler == "capacity" else DEFAULT_PARTITION

    def _path(self, queue: str) -> str:
        """Before 3.4 an application gives only the last part, and under FIFO whatever it likes."""
        if self._cluster.scheduler == "fifo":
            return "root.default"
        if queue in self._queues and self._queues[queue].leaf:
            return queue
        return self._by_short_name.get(queue) or f"root.{queue.removeprefix('root.')}"

    def _activity(self) -> dict[str, dict[tuple[str, str], _Activity]]:
        found: dict[str, dict[tuple[str, str], _Activity]] = defaultdict(
            lambda: defaultdict(_Activity)
        )
        holds = {workload.id: workload.holds for workload in self._evidence[WORKLOADS]}
        for application in self._evidence[sections.APPLICATIONS]:
            key = (self._path(application.queue), application.user)
            for node, amounts in holds.get(application.id, {}).items():
                if node in self._partition_of:
                    found[self._partition_of[node]][key].holds.update(amounts)
            for wish in application.requests:
                size, count = wish.size, wish.count
                if count is None:  # Only the total is known, so take it in small containers.
                    count = max(size.get(MEMORY, 0) // self._container[MEMORY], 1)
                    count = min([count, *(n for r, n in size.items() if n and r != MEMORY)])
                    size = {resource: amount // count for resource, amount in size.items()}
                found[self._pool(wish.partition)][key].requests.append(
                    Request(self._counted(size), count)
                )
        return found

    def _counted(self, amounts: Mapping[str, int]) -> Amounts:
        return {r: amount for r, amount in amounts.items() if self._counts_cpu or r != CPU}

    def _view(
        self,
        partition: Partition,
        activity: Mapping[tuple[str, str], _Activity],
        settings: Settings,
    ) -> View:
        hosts = [
            Machine.using(node.capacity or {}, node.used or {})
            for node in self._evidence[NODES]
            if node.enabled and self._partition_of.get(node.id) == partition.name
        ]
        root: dict[str, Party | Branch] = {}
        inside, members = {"root": root}, {}

        def members_of(path: str) -> dict[str, Party | Branch]:
            if path not in inside:
                inside[path] = {}
                members_of(path.rpartition(".")[0] or "root")[path] = self._branch(
                    path, inside[path], partition
                )
            return inside[path]

        for (path, user), each in activity.items():
            name, queue = f"{path} {user}", self._queues.get(path)
            members[name] = Member(Subject("user", user, user), path)
            members_of(path)[name] = Party(
                owner=user,
                holds=self._counted(each.holds),
                requests=each.requests,
                weight=max(queue.user_weights.get(user, 1), _NO_WEIGHT) if queue else 1,
                maximum=self._limits.user_maximum(queue, partition.name, user) if queue else {},
            )
        free = sum((Counter(host.free) for host in hosts), Counter[str]())
        pool = Pool(self._counted(partition.capacity), dict(free), hosts, root)
        whole = cluster_subject(self._evidence)
        return View(
            subject=Subject("partition", partition.name, partition.name)
            if partition.name
            else whole,
            name=partition.name,
            assessment=assess(pool, settings["fair_share_contention"]),
            members=members,
            hosts=hosts,
            smallest=self._container,
        )

    def _branch(
        self, path: str, members: Mapping[str, Party | Branch], partition: Partition
    ) -> Branch:
        queue = self._queues.get(path)
        room = queue.rooms.get(partition.name) if queue else None
        if queue is None or room is None:
            return Branch(members, _NO_WEIGHT)
        maximum = self._counted(room.maximum) if partition.exclusive else {}
        return Branch(members, max(self._weight(queue, partition), _NO_WEIGHT), maximum)

    def _weight(self, queue: Queue, partition: Partition) -> float:
        """Fair's API gives no weights, but its steady shares are in proportion to them."""
        if self._cluster.scheduler == "fair" and queue.parent not in self._unweighted:
            return queue.weight or 0
        guaranteed = self._counted(queue.rooms[partition.name].guaranteed)
        return dominant_share(guaranteed, partition.capacity)[1]
