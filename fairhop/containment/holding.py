"""What one workload holds on one host, as containment judges it."""

from typing import NamedTuple

from fairhop.snapshot import Workload


class NodeHolding(NamedTuple):
    """The part of a workload that is on one host."""

    workload: Workload
    node_id: str
    node: str
    position: int | None  # The host's index in a mask. None if the host is in no pool.
