"""Views of a Network that the writers, the drawings and the checks share."""

from fairhop.policy.distance import Network

__all__ = ["aliases_by_place", "neighbours"]


def neighbours(network: Network) -> dict[str, dict[str, int]]:
    """For each place, the cost of its link to each of its neighbours."""
    near: dict[str, dict[str, int]] = {name: {} for name in network.places}
    for start, end, cost in network.links:
        near[start][end] = near[end][start] = cost
    return near


def aliases_by_place(network: Network) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for alias, place in network.aliases.items():
        names.setdefault(place, []).append(alias)
    return names
