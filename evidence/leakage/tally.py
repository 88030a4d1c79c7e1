"""Sets what Nova recorded beside what the users knew, to find the orphans and any harm done."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Server(NamedTuple):
    """A server in Nova's database. Its times are whole seconds."""

    id: str
    created: float
    deleted: float  # Infinite while it is there.
    acted_on: float  # The first stop or delete that Nova recorded of another project, or infinite.


def unwanted_since(server: Server, wanted_until: Mapping[str, float]) -> float:
    """Return when its owner let it go, or its creation if no user ever heard of it."""
    return wanted_until.get(server.id, server.created)


def mean_orphans(
    servers: Sequence[Server], wanted_until: Mapping[str, float], start: float, end: float
) -> float:
    """Return the mean number of servers that were there and unwanted, from `start` to `end`."""
    spans = (min(s.deleted, end) - max(unwanted_since(s, wanted_until), start) for s in servers)
    return sum(max(span, 0) for span in spans) / (end - start)


def reaped_at(server: Server, wanted_until: Mapping[str, float]) -> float:
    """Return when the reaper first stopped or deleted it, or infinity.

    Nova records no action for the delete of a server that has no host. That was the reaper's if
    the server went before its owner asked.
    """
    went_unasked = server.deleted + 1 <= wanted_until.get(server.id, math.inf)
    return min(server.acted_on, server.deleted if went_unasked else math.inf)


def harmed(servers: Sequence[Server], wanted_until: Mapping[str, float]) -> list[str]:
    """Return the servers that the reaper stopped or deleted while their owners wanted them."""
    return [s.id for s in servers if reaped_at(s, wanted_until) < wanted_until.get(s.id, 0)]
