"""One reading of the topology, with what has been worked out from it."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from fairhop.policy.distance import Network

__all__ = ["Atlas", "Origin", "place_of_host"]

_CACHED_ORIGINS = 64  # Each costs one dictionary entry per place.

Origin = tuple[frozenset[str], int]  # Where to measure from, and the hops from the data to there.


def place_of_host(network: Network, names: Iterable[object]) -> str | None:
    """A host may be in the file by its service's name, its hypervisor's, or its address."""
    places = (network.find(str(name)) for name in names if name)
    return next((place for place in places if place and not network.places[place].forwards), None)


class Atlas:
    def __init__(self, network: Network, on_absent: Callable[[Collection[str]], None]) -> None:
        self.network = network
        self._on_absent = on_absent
        self._hops_from = functools.lru_cache(_CACHED_ORIGINS)(self._measure)
        self._place_of: dict[str, str] = {}

    def origin(self, name: str, *, blur: bool) -> Origin | None:
        """With `blur`, a machine stands for any other on its switch."""
        place = self.network.find(name)
        if place is None:
            return None
        if not blur or self.network.places[place].forwards:
            return frozenset([place]), 0
        switches = self.network.around(place)
        return (switches, 1) if switches else None

    def places(self, hosts: Sequence[Any]) -> list[str]:
        """Of Nova's HostStates. One that is not in the file gets an empty name."""
        known = self._place_of
        try:
            return [known[host.host] for host in hosts]
        except KeyError:
            new = {
                host.host: place_of_host(self.network, (host.host, host.nodename, host.host_ip))
                for host in hosts
                if host.host not in known
            }
        known.update((host, place or "") for host, place in new.items())
        if absent := [host for host, place in new.items() if not place]:
            self._on_absent(absent)
        return [known[host.host] for host in hosts]

    def hops(self, origin: Origin, places: Sequence[str]) -> list[int | None]:
        """None for a place that is not in the file, or has no path."""
        return list(map(self._hops_from(origin).get, places))

    def _measure(self, origin: Origin) -> dict[str, int]:
        starts, before = origin
        return {place: before + hops for place, hops in self.network.hops_from(starts).items()}
