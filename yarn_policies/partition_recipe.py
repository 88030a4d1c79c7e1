"""A quarantine without the jar: a node partition that is all that one Capacity queue can use."""

__all__ = ["recipe", "remedy"]

_PREFIX = "yarn.scheduler.capacity."


def recipe(queue: str, label: str = "quarantine") -> dict[str, str]:
    """The capacity-scheduler.xml properties that keep the leaf `queue`, a full path, to `label`."""
    steps = queue.split(".")
    # A queue's share of a partition is a share of its parent's, all the way up to the root.
    settings = {
        f"{'.'.join(steps[:depth])}.accessible-node-labels.{label}.capacity": "100"
        for depth in range(1, len(steps) + 1)
    }
    settings |= {
        f"{queue}.accessible-node-labels": label,
        f"{queue}.default-node-label-expression": label,
        # Any queue may ask for the nodes that have no label, so only a zero maximum keeps it off.
        f"{queue}.capacity": "0",
        f"{queue}.maximum-capacity": "0",
    }
    return {_PREFIX + name: value for name, value in settings.items()}


def remedy(queue: str) -> str:
    settings = ", ".join(f"{n.removeprefix(_PREFIX)}={v}" for n, v in recipe(queue).items())
    return (
        "Without the jar, under the Capacity scheduler: give a few nodes the exclusive label "
        f"`quarantine`, and set, each after `{_PREFIX}`, {settings}. Give the queue's capacity to "
        "its siblings, keep every other label exclusive, and close the other queues to the user."
    )
