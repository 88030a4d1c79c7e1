"""Scores Cinder's back ends by their hops from where a request wants its volume."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import networkx  # noqa: F401 - or the first search would import it, and stall other requests

from fairhop import topology
from fairhop.errors import FairhopError
from fairhop.formats.words import quoted, some
from fairhop.policy import data_location
from fairhop.policy.distance import Network, extra_hops
from nova_filters.analysis.hop_cache import HopCache, Origin, place_of_machine
from nova_filters.cinder_scheduler.request import SERVER_HINT, requested_locations
from nova_filters.cinder_scheduler.servers import UnknownServer
from nova_filters.conf.options import MAX_MULTIPLIER
from nova_filters.scheduler.log_once import LogOnce
from nova_filters.scheduler.origins import OriginFinder
from nova_filters.scheduler.watched_file import WatchedFile

LOG = logging.getLogger(__name__)


class BackendScorer:
    """Scores back ends, and needs no Cinder to do it. `options` is always the group [fairhop].

    Both lookups take a project last, and answer only for what it owns. `host_names` returns the
    names of a server's machine, and `backends` the back end of each of some volumes.
    """

    def __init__(
        self,
        log: LogOnce,
        host_names: Callable[[str, str], Sequence[str]],
        backends: Callable[[Collection[str], str], Mapping[str, str]],
    ) -> None:
        self._log, self._host_names, self._backends = log, host_names, backends
        self._finder = OriginFinder(log)
        self._file = WatchedFile(lambda path: HopCache(topology.load(path)))

    def points(
        self, backends: Sequence[Any], properties: Mapping[str, Any], options: Any
    ) -> list[float] | None:
        """Return each BackendState's points, or None to stay neutral. Raise FairhopError if unsure.

        Points are never negative: the stochastic weight handler takes them as lottery tickets.
        """
        requested = requested_locations(properties)
        if not requested or len(backends) < 2 or not (multiplier := _multiplier(options)):
            return None
        hop_cache = self._hop_cache(options.topology_file)
        places = self._places(backends, hop_cache.network, options)
        if len(set(places)) == 1:  # No lookup could tell them apart.
            return None
        origins = self._origins(requested, properties["context"].project_id, hop_cache, options)
        if not origins:
            return None
        each = [(weight, hop_cache.hops(origin, places)) for weight, origin in origins]
        costs = [multiplier * hops for hops in extra_hops(data_location.mean_hops(each))]
        if options.location_shadow_mode:
            _log_preference(backends, costs)
            return None
        most = max(costs)
        return [most - cost for cost in costs]

    def _hop_cache(self, topology_file: str | None) -> HopCache:
        if not topology_file:
            raise FairhopError("[fairhop] topology_file is not set")
        hop_cache, problem = self._file.current(Path(topology_file))
        if hop_cache is None or problem:
            raise FairhopError(f"bad topology file: {problem}")
        return hop_cache

    def _places(self, backends: Sequence[Any], network: Network, options: Any) -> list[str]:
        """Return each back end's place. Raise if one has none, since it may be the nearest."""
        rules, places, unplaced = self._finder.rules(options), [], []
        for backend in backends:
            # The host first: it is all that Nova's weigher sees of a clustered back end.
            names = filter(None, (backend.host, backend.cluster_name))
            named = next(filter(None, map(rules.place_of_backend, names)), None)
            if named and (place := network.find(named)):
                places.append(place)
            else:
                unplaced.append(backend.backend_id)
        if unplaced:
            raise FairhopError(f"volume_places gives no place in the topology to {some(unplaced)}")
        return places

    def _origins(
        self, requested: list[tuple[str, str]], project: str, hop_cache: HopCache, options: Any
    ) -> list[tuple[float, Origin]]:
        """Return the weighted origins of the first requested location that can be found."""
        for source, text in requested:
            if source == SERVER_HINT:
                origins = self._server_origin(text, project, hop_cache.network)
            else:
                origins = self._finder.find(
                    source, text, hop_cache, options, lambda ids: self._backends(ids, project)
                )
            if origins:
                return origins
        return []

    def _server_origin(
        self, server: str, project: str, network: Network
    ) -> list[tuple[float, Origin]]:
        try:
            names = self._host_names(server, project)
            if not (place := place_of_machine(network, names)):
                raise FairhopError(f"the host {quoted(names[0])} is not in the topology")
        except UnknownServer as error:
            self._log.warning("Ignoring %s=%s: %s", SERVER_HINT, quoted(server), str(error))
            return []
        except FairhopError as error:
            # Without the server's id, so that an outage is logged once and not once a volume.
            self._log.warning("Ignoring %s: %s", SERVER_HINT, str(error))
            return []
        return [(1, (frozenset([place]), 0))]


def _multiplier(options: Any) -> float:
    multiplier: float = options.location_weight_multiplier
    if not abs(multiplier) <= MAX_MULTIPLIER:  # NaN too, which would poison every score.
        raise FairhopError(f"location_weight_multiplier={multiplier} is not a usable number")
    return multiplier


def _log_preference(backends: Sequence[Any], costs: list[float]) -> None:
    least = min(costs)
    best = [each.backend_id for each, cost in zip(backends, costs, strict=True) if cost == least]
    LOG.info("Shadow mode: would prefer %s (of %d candidates)", some(best), len(backends))
