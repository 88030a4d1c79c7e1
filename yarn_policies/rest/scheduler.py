"""Reads /scheduler, whose shape is each scheduler's own."""

from collections.abc import Iterator, Mapping
from typing import Any

from fairhop.snapshot import Amounts
from yarn_policies.conf import submitters
from yarn_policies.queues import DEFAULT_PARTITION, Acl, Queue, Room
from yarn_policies.rest.dialect import amounts, items, kind

__all__ = ["queues"]

_Partitions = Mapping[str, Amounts]


def queues(body: Any, partitions: _Partitions) -> tuple[str, list[Queue]]:
    """The scheduler's name, and its queues, parents first."""
    found = body["scheduler"]["schedulerInfo"]
    whole = partitions.get(DEFAULT_PARTITION, {})
    if "rootQueue" in found:
        return "fair", list(_fair(found["rootQueue"], whole))
    if kind(found) == "fifoScheduler" or "qstate" in found:
        return "fifo", [Queue.of_fifo(whole)]
    return "capacity", list(_capacity(found, None, partitions))


def _fair(found: Any, ceiling: Amounts) -> Iterator[Queue]:
    """A queue's own maximum takes no account of its parent's."""
    own = amounts(found["maxResources"])
    maximum = {name: min(amount, own.get(name, 0)) for name, amount in ceiling.items()}
    children = items(found.get("childQueues"), "queue")
    room = Room(guaranteed=amounts(found["steadyFairResources"]), maximum=maximum)
    yield Queue(
        path=str(found["queueName"]),
        leaf=kind(found) == "fairSchedulerLeafQueueInfo",
        rooms={DEFAULT_PARTITION: room},
        policy=str(found["schedulingPolicy"]).lower(),
    )
    for child in children:
        yield from _fair(child, maximum)


def _capacity(found: Any, parent: Queue | None, partitions: _Partitions) -> Iterator[Queue]:
    name, leaf = str(found["queueName"]), kind(found) == "capacitySchedulerLeafQueueInfo"
    weight = float(found.get("weight", -1))
    queue = Queue(
        path=f"{parent.path}.{name}" if parent else name,
        leaf=leaf,
        running=found.get("state", "RUNNING") == "RUNNING",
        rooms=_rooms(found, partitions),
        policy=str(found["orderingPolicyInfo"]).lower()
        if leaf and "orderingPolicyInfo" in found
        else None,
        weight=weight if weight >= 0 else None,
        user_limit_factor=float(found["userLimitFactor"]) if leaf else None,
        user_weights={
            str(user["username"]): float(user["userWeight"])
            for user in items(found.get("users"), "user")
            if float(user.get("userWeight", 1)) != 1
        },
        submitters=_submitters(found, parent),
    )
    yield queue
    for child in items(found.get("queues"), "queue"):
        yield from _capacity(child, queue, partitions)


def _rooms(found: Any, partitions: _Partitions) -> dict[str, Room]:
    by_partition = items(found.get("capacities"), "queueCapacitiesByPartition") or [found]
    listed = {str(each.get("partitionName", DEFAULT_PARTITION)): each for each in by_partition}
    labels = set(map(str, items(found.get("nodeLabels", "*"))))
    # A label that it may use, and has no share of, leaves it free to take what is idle.
    unshared = {"absoluteCapacity": 0, "absoluteMaxCapacity": 100}
    return {
        name: _room(listed.get(name, unshared), whole)
        for name, whole in partitions.items()
        if name == DEFAULT_PARTITION or labels & {name, "*"}
    }


def _room(found: Any, whole: Amounts) -> Room:
    def part(effective: str, percentage: str) -> Amounts:
        if effective in found:
            return amounts(found[effective])
        share = float(found.get(percentage, 100)) / 100
        return {name: int(amount * share + 1e-6) for name, amount in whole.items()}

    return Room(
        guaranteed=part("effectiveMinResource", "absoluteCapacity"),
        maximum=part("effectiveMaxResource", "absoluteMaxCapacity"),
    )


def _submitters(found: Any, parent: Queue | None) -> Acl | None:
    """Hadoop 2 does not tell them."""
    if "queueAcls" not in found or (parent and parent.submitters is None):
        return None
    lists = {
        each["accessType"]: str(each.get("accessControlList", " "))
        for each in items(found["queueAcls"], "queueAcl")
    }
    inherited = parent.submitters if parent else None
    return submitters(inherited, lists.get("SUBMIT_APP"), lists.get("ADMINISTER_QUEUE"))
