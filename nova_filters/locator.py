"""Finds a request's data in the topology, and measures the hops from there to hosts."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairhop import topology
from fairhop.policy.distance import Network
from fairhop.words import quoted, some
from nova_filters.log_once import LogOnce
from nova_filters.watched_file import WatchedFile

__all__ = ["EXTRA_SPEC", "HINT", "Atlas", "Locator"]

HINT = "data_location"
EXTRA_SPEC = "fairhop:data_location"

_CACHED_ORIGINS = 64  # Each costs one dictionary entry per place.
_LONGEST_NAME = 255


class Atlas:
    """One reading of the topology, with what has been worked out from it."""

    def __init__(self, network: Network, log: LogOnce) -> None:
        self._network = network
        self._log = log
        self._hops_from = functools.lru_cache(_CACHED_ORIGINS)(network.hops_from)
        self._place_of: dict[str, str] = {}

    def origins(self, name: str, *, blur: bool) -> frozenset[str]:
        """Where to measure from for data at `name`; empty if the topology has no such place."""
        place = self._network.find(name) if len(name) <= _LONGEST_NAME else None
        if place is None:
            return frozenset()
        return self._network.around(place) if blur else frozenset([place])

    def hops(self, origins: frozenset[str], hosts: Sequence[str]) -> list[int | None]:
        """Hops to each host; None for one that is not in the file, or has no path."""
        place_of = self._place_of
        if new := {host: self._network.find(host) or "" for host in hosts if host not in place_of}:
            place_of.update(new)
            if absent := [host for host, place in new.items() if not place]:
                self._log.warning(
                    "Not in the topology file, so ranked after the hosts that are: %s", some(absent)
                )
        distance = self._hops_from(origins).get
        return [distance(place_of[host]) for host in hosts]


class Locator:
    """Answers None, and logs why, whenever it cannot tell."""

    def __init__(self, log: LogOnce) -> None:
        self._log = log
        self._file = WatchedFile(lambda path: Atlas(topology.load(path), log))

    def atlas(self, topology_file: str | None) -> Atlas | None:
        if not topology_file:
            self._log.warning("[fairhop] topology_file is not set; data locations are ignored")
            return None
        atlas, problem = self._file.current(Path(topology_file))
        if problem:
            outcome = "the last good topology stays in use" if atlas else "ignoring data locations"
            self._log.warning("Bad topology file: %s; %s", problem, outcome)
        return atlas

    def hops(
        self, request: Any, hosts: Sequence[str], topology_file: str | None, exact_hints: bool
    ) -> tuple[str, list[int | None]] | None:
        """The data's place, as the RequestSpec names it, and the hops from there to each host."""
        claims = _claims(request)
        atlas = self.atlas(topology_file) if claims else None
        if atlas is None:
            return None
        for source, name in claims:
            if origins := atlas.origins(name, blur=source == HINT and not exact_hints):
                return name.strip(), atlas.hops(origins, hosts)
            instead = "; the flavor's applies" if source == HINT and len(claims) > 1 else ""
            message = "Ignoring %s=%s: not a place in the topology%s"
            self._log.warning(message, source, quoted(name), instead)
        return None


def _claims(request: Any) -> list[tuple[str, str]]:
    """What the request says about its data: the hint first, as it is the more specific."""
    claims = []
    # Reading a field that is not set would load it from the database, or raise.
    if "scheduler_hints" in request and (values := (request.scheduler_hints or {}).get(HINT)):
        claims.append((HINT, str(values[0])))
    has_specs = "flavor" in request and "extra_specs" in request.flavor
    if has_specs and EXTRA_SPEC in request.flavor.extra_specs:
        claims.append((EXTRA_SPEC, request.flavor.extra_specs[EXTRA_SPEC]))
    return claims
