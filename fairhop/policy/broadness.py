"""How much of a cluster one tenant can touch."""

import math
from collections.abc import Mapping

__all__ = ["broadness", "fewest_nodes"]


def broadness(reached: int, live: int) -> float:
    """The share of the live nodes that a tenant runs on."""
    return reached / live if live else 0.0


def fewest_nodes(held: Mapping[str, float], node: Mapping[str, float]) -> int:
    """A lower bound on how many nodes of size `node` it takes to hold `held`."""
    return max((math.ceil(held[r] / node[r]) for r in held if node.get(r)), default=0)
