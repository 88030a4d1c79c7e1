"""The network graph, and the distance in hops from each host to the data.

After "Data Location Aware Scheduling for Virtual Hadoop Cluster Deployment on Private Cloud
Computing Environment" by Thaha, Amin, Kannan and Ahmad.
"""

import contextlib
import enum
import functools
import ipaddress
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

MAX_HOPS = 255  # No IP packet travels further.


class Kind(enum.Enum):
    """The kind of a place in the network."""

    REGION = "region"
    RACK = "rack"
    ROUTER = "router"
    HOST = "host"
    STORAGE = "storage node"

    @property
    def forwards(self) -> bool:
        """Whether paths may pass through such a place. They never pass through a machine."""
        return self not in (Kind.HOST, Kind.STORAGE)


class Network:
    """Named places and the links between them. It is immutable, so threads can share it.

    A link counts as one hop, or as many as its third item says. `aliases` maps further names and
    addresses to their places.
    """

    def __init__(
        self,
        places: Mapping[str, Kind],
        links: Iterable[tuple[str, str] | tuple[str, str, int]],
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.places, self.aliases = dict(places), dict(aliases or {})
        self._machines = {name for name, kind in places.items() if not kind.forwards}
        self._costs: dict[str, dict[str, int]] = {name: {} for name in places}
        for start, end, *given in links:
            cost = given[0] if given else 1
            for here, there in ((start, end), (end, start)):
                known = self._costs.setdefault(here, {})
                known[there] = min(cost, known.get(there, cost))
        names = self.aliases | {name: name for name in places}
        self._by_key = {_key(name): place for name, place in names.items()}
        self._by_short_name: dict[str, list[str]] = {}
        for name, place in names.items():
            if place in self._machines:
                self._by_short_name.setdefault(_short(name), []).append(name)

    @functools.cached_property
    def _graph(self) -> Any:
        import networkx as nx  # It is slow to import, and finding a host's rack needs no paths.

        graph = nx.Graph()
        graph.add_nodes_from(self._costs)
        for start, costs in self._costs.items():
            graph.add_edges_from((start, end, {"cost": cost}) for end, cost in costs.items())
        return graph

    @property
    def links(self) -> list[tuple[str, str, int]]:
        """Each link as (start, end, cost)."""
        return list(self._graph.edges(data="cost"))

    def find(self, name: str) -> str | None:
        """Return the place that `name` means, in any case and with or without a domain."""
        key = _key(name)
        if key in self._by_key:
            return self._by_key[key]
        names = self._by_short_name.get(_short(key), [])
        # c1.east.example and c1.west.example are two machines.
        if len(matches := self.machines_named(key)) == 1 and not all(
            "." in n for n in (key, *names)
        ):
            return matches[0]
        return None

    def machines_named(self, name: str) -> list[str]:
        """Return the machines that have this name in any domain."""
        names = self._by_short_name.get(_short(name), [])
        return list(dict.fromkeys(self._by_key[_key(each)] for each in names))

    def switches_at(self, place: str) -> frozenset[str]:
        """Return the switches that a machine is linked to. For a switch, return that switch."""
        if place not in self._machines:
            return frozenset([place])
        return frozenset(self._costs[place].keys() - self._machines)

    def hops_from(self, origins: Collection[str]) -> dict[str, int]:
        """Return the hops from the nearest origin to each place that has a path from one."""
        import networkx as nx

        def length(start: str, _end: str, link: Mapping[str, int]) -> int | None:
            return link["cost"] if start in origins or start not in self._machines else None

        return dict(nx.multi_source_dijkstra_path_length(self._graph, origins, weight=length))


def _key(name: str) -> str:
    """Return the canonical form of a name or an address."""
    name = name.strip().lower().removesuffix(".")
    if ":" in name:
        with contextlib.suppress(ValueError):
            return str(ipaddress.IPv6Address(name.strip("[]")))
    return name


def _short(name: str) -> str:
    label = name.lower().partition(".")[0]
    return name if label.isdigit() else label  # An address has no short form.


def extra_hops(hops: Sequence[float | None], crowding: Sequence[int] = ()) -> list[float]:
    """Return how many hops further from the data each candidate is than the nearest one.

    A candidate at an unknown distance (None) comes just after all the known ones.

    `crowding` counts, for each candidate, the servers there that the new server should avoid. Only
    the least crowded candidates then compete on distance, and the rest tie with the furthest of
    those, so being near never makes up for being crowded.
    """
    if crowding:
        least = min(crowding)
        uncrowded = extra_hops([h for h, n in zip(hops, crowding, strict=True) if n == least])
        furthest, each = max(uncrowded), iter(uncrowded)
        return [next(each) if n == least else furthest for n in crowding]
    known = {h for h in set(hops) if h is not None}
    if not known:
        return [0] * len(hops)
    nearest = min(known)
    extra: dict[float | None, float] = {h: min(h - nearest, MAX_HOPS - 1) for h in known}
    extra[None] = max(extra.values()) + 1
    return list(map(extra.__getitem__, hops))
