"""Finds a request's data in the topology, and measures the hops from there to hosts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import networkx  # noqa: F401 - or the first search would import it, and stall other requests

from fairhop import topology
from fairhop.errors import FairhopError
from fairhop.formats.words import some
from fairhop.policy import data_location
from fairhop.policy.data_location import DataMap
from nova_filters.analysis.hop_cache import HopCache, Origin
from nova_filters.scheduler.candidates import Candidates, candidates_of
from nova_filters.scheduler.log_once import LogOnce
from nova_filters.scheduler.once import once
from nova_filters.scheduler.origins import OriginFinder
from nova_filters.scheduler.request_spec import (
    DATA_LOCATION_HINT,
    DATA_LOCATION_SPEC,
    boots_from_volume,
    extra_spec,
    hint,
)
from nova_filters.scheduler.watched_file import WatchedFile

_BOOT_VOLUME = "the boot volume"


class Volumes(Protocol):
    """The volume lookups that a Locator needs. Each raises FairhopError if it fails."""

    def boot_volume(self, request: Any) -> str | None:
        """Return the id of the server's boot volume, if it has one yet."""

    def backends(self, volumes: Collection[str], project: str) -> Mapping[str, str]:
        """Return the back end of each of `volumes` that this project owns."""


@dataclass(frozen=True)
class DataDistances:
    """Where a request's data is, and how far each candidate host is from it."""

    data: str  # As the request named it.
    hops: Sequence[float | None]  # For each host.


class Locator:
    """Resolves a request's data location. `options` is always the group [fairhop]."""

    def __init__(self, log: LogOnce, volumes: Volumes) -> None:
        self._log, self.volumes = log, volumes
        self._file = WatchedFile(lambda path: HopCache(topology.load(path), self._warn_of_absent))
        self._finder = OriginFinder(log)

    def hop_cache(self, topology_file: str | None) -> HopCache | None:
        """Return the last good topology, or None. A problem with the file is logged."""
        if not topology_file:
            self._log.warning("[fairhop] topology_file is not set; data locations are ignored")
            return None
        hop_cache, problem = self._file.current(Path(topology_file))
        if problem:
            outcome = (
                "the last good topology stays in use" if hop_cache else "ignoring data locations"
            )
            self._log.warning("Bad topology file: %s; %s", problem, outcome)
        return hop_cache

    def may_locate(self, request: Any, options: Any) -> bool:
        """Return whether the request names any data or boots from a volume, without a lookup."""
        is_named = hint(request, DATA_LOCATION_HINT) or extra_spec(request, DATA_LOCATION_SPEC)
        return bool(is_named or (options.volume_places and boots_from_volume(request)))

    def locate(
        self, request: Any, hosts: Sequence[Any], options: Any, *, flavor_first: bool = False
    ) -> DataDistances | None:
        """Return each host's hops from the data, or None if the data's place is unknown.

        The hint is tried before the extra spec, unless `flavor_first`. What is unusable is logged.
        """

        def backends_of(volumes: Collection[str]) -> Mapping[str, str]:
            name, project = f"backends of {sorted(volumes)}", request.project_id
            return once(request, name, lambda: self.volumes.backends(volumes, project))

        rules = self._finder.rules(options)
        for source, text in self._requested_locations(request, rules, flavor_first):
            if (hop_cache := self.hop_cache(options.topology_file)) is None:
                return None
            if origins := self._finder.find(source, text, hop_cache, options, backends_of):
                shown = data_location.without_credentials(text).strip()
                return DataDistances(
                    shown, _hops(hop_cache, origins, candidates_of(request, hosts))
                )
        return None

    def _requested_locations(
        self, request: Any, rules: DataMap, flavor_first: bool
    ) -> Iterator[tuple[str, str]]:
        """Yield each source of a data location with its text, the most specific first.

        The boot volume costs a lookup, which is made only if the caller gets that far.
        """
        requested = [
            (DATA_LOCATION_HINT, hint(request, DATA_LOCATION_HINT)),
            (DATA_LOCATION_SPEC, extra_spec(request, DATA_LOCATION_SPEC)),
        ]
        for source, text in reversed(requested) if flavor_first else requested:
            if text is not None:
                yield source, text
        if rules.has_backends and boots_from_volume(request):
            try:
                # The servers of a multi-create cannot share a volume, so none of them has one yet.
                if volume := once(
                    request, "boot_volume", lambda: self.volumes.boot_volume(request)
                ):
                    yield _BOOT_VOLUME, volume
            except FairhopError as error:
                self._log.warning("Ignoring %s: %s", _BOOT_VOLUME, str(error))

    def _warn_of_absent(self, hosts: Collection[str]) -> None:
        message = "Not in the topology file, so ranked after the hosts that are: %s"
        self._log.warning(message, some(hosts))


def _hops(
    hop_cache: HopCache, origins: list[tuple[float, Origin]], candidates: Candidates
) -> Sequence[float | None]:
    def measure() -> Sequence[float | None]:
        positions = hop_cache.positions(candidates.hosts, candidates.names)
        each = [(weight, hop_cache.hops_at(origin, positions)) for weight, origin in origins]
        return data_location.mean_hops(each)

    return once(candidates, f"hops from {origins}", measure)
