"""Finds hosts in a topology, and caches the hop counts to them."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from fairhop.policy.distance import Network
from fairhop.snapshot import Node, NodeKind
from nova_filters.analysis.node_names import IRONIC, is_machine
from nova_filters.sections import Hypervisor

_CACHED_ORIGINS = 64  # Each costs one list item per place.
_UNLISTED = -1  # Each list of hops ends with None.

Origin = tuple[frozenset[str], int]  # Where to measure from, and the hops from the data to there.


def places_of_nodes(
    network: Network, nodes: Iterable[Node], hypervisors: Iterable[Hypervisor]
) -> dict[str, str | None]:
    """Return the place of each host and bare-metal node by id, or None if the file lacks it."""
    known, places = {each.id: each for each in hypervisors}, {}
    for node in filter(is_machine, nodes):
        other = known.get(node.id) if node.kind is NodeKind.HOST else None
        names = (node.name, other.name, other.address) if other else (node.name,)
        places[node.id] = place_of_machine(network, names)
    return places


def place_of_machine(network: Network, names: Iterable[object]) -> str | None:
    """Return the first of `names` that is a machine in the topology.

    A host may be listed by its service's name, its hypervisor's name or its address.

    A bare-metal node has only its own name, as the other two are those of its service.
    """
    places = (network.find(str(name)) for name in names if name)
    return next((place for place in places if place and not network.places[place].forwards), None)


def _other_names(host: Any) -> tuple[object, ...]:
    return () if host.hypervisor_type == IRONIC else (host.nodename, host.host_ip)


class HopCache:
    """One version of the topology file, with the places and hop counts computed from it."""

    def __init__(
        self, network: Network, on_absent: Callable[[Collection[str]], None] = lambda hosts: None
    ) -> None:
        self.network = network
        self._on_absent = on_absent
        self._hops_from = functools.lru_cache(_CACHED_ORIGINS)(self._compute_hops)
        self._of_place = {place: position for position, place in enumerate(network.places)}
        self._of_host: dict[str, int] = {}

    def origin(self, name: str, *, use_switch: bool) -> Origin | None:
        """Return where to measure from for data at `name`, or None if there is no such place.

        With `use_switch`, a machine is replaced by its switch, so that its whole rack is equally
        near.
        """
        place = self.network.find(name)
        if place is None:
            return None
        if not use_switch or self.network.places[place].forwards:
            return frozenset([place]), 0
        switches = self.network.switches_at(place)
        return (switches, 1) if switches else None

    def positions(self, hosts: Sequence[Any], names: Sequence[str]) -> list[int]:
        """Return where each HostState is among the places, for `hops_at`."""
        known = self._of_host
        try:
            return list(map(known.__getitem__, names))
        except KeyError:
            new = {
                name: place_of_machine(self.network, (name, *_other_names(host)))
                for name, host in zip(names, hosts, strict=True)
                if name not in known
            }
        known.update((name, self._of_place.get(p or "", _UNLISTED)) for name, p in new.items())
        if absent := [name for name, place in new.items() if not place]:
            self._on_absent(absent)
        return list(map(known.__getitem__, names))

    def hops(self, origin: Origin, places: Sequence[str]) -> list[int | None]:
        """Return the hops to each place, or None for one that is unlisted or has no path."""
        return self.hops_at(origin, [self._of_place.get(place, _UNLISTED) for place in places])

    def hops_at(self, origin: Origin, positions: Sequence[int]) -> list[int | None]:
        """Return what `hops` does, for hosts by their `positions`."""
        hops = self._hops_from(origin)
        return [hops[position] for position in positions]

    def _compute_hops(self, origin: Origin) -> list[int | None]:
        starts, before = origin
        found = self.network.hops_from(starts)
        return [*(before + found[p] if p in found else None for p in self._of_place), None]
