"""Sets what Nova recorded beside what the users knew, to find the orphans and any harm done."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Server(NamedTuple):
    """A server in Nova's database. Its times are whole seconds."""

    id: str
    created: float
    deleted: float  # Infinite while it is there.
    reaped: float  # When someone other than its owner first stopped or deleted it, or infinite.


def unwanted_since(server: Server, wanted_until: Mapping[str, float]) -> float:
    """Return when its owner let it go, or its creation if no user ever heard of it."""
    return wanted_until.get(server.id, server.created)


def mean_orphans(
    servers: Sequence[Server], wanted_until: Mapping[str, float], start: float, end: float
) -> float:
    """Return the mean number of servers that were there and unwanted, from `start` to `end`."""
    spans = (min(s.deleted, end) - max(unwanted_since(s, wanted_until), start) for s in servers)
    return sum(max(span, 0) for span in spans) / (end - start)


def harmed(servers: Sequence[Server], wanted_until: Mapping[str, float]) -> list[str]:
    """Return the servers that the reaper stopped or deleted while their owners wanted them."""
    return [s.id for s in servers if s.id in wanted_until and s.reaped < wanted_until[s.id]]
