"""Weigh hosts by their distance from the server's data.

By default the nearest hosts win and Nova's resource weighers decide among them. Lower
`[fairhop] location_weight_multiplier` to trade distance against load, or make it negative to
prefer distant hosts.
"""

import math
from collections.abc import Sequence
from typing import Any

import nova.conf
from nova.scheduler import weights
from oslo_config import cfg
from oslo_log import log as logging

from fairhop.policy.distance import MAX_HOPS, detours
from fairhop.words import quoted, some
from nova_filters.locator import Locator, Volumes
from nova_filters.log_once import LogOnce
from nova_filters.lookups import Lookups
from nova_filters.option_names import warn_of_unknown_options
from nova_filters.options import SCHEDULER_OPTIONS
from nova_filters.volumes import CinderVolumes

__all__ = ["LocationWeigher"]

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF
CONF.register_opts(SCHEDULER_OPTIONS, group="fairhop")
CONF.register_mutate_hook(warn_of_unknown_options)

# A power of two: Nova divides by it exactly, and formats each quotient even when it logs nothing.
_SCALE = MAX_HOPS + 1
_MULTIPLIER = "location_weight_multiplier"
_LARGEST_MULTIPLIER = 1e12  # Past any sane value, and short of overflowing a score.


class LocationWeigher(weights.BaseHostWeigher):  # type: ignore[misc]
    """Charges a host for each hop that it is further from the data than the nearest candidate."""

    # With Nova's per-request bounds, a hop's worth would depend on the furthest candidate.
    minval = 0
    maxval = _SCALE

    def __init__(self, volumes: Volumes | None = None) -> None:
        self._log = LogOnce(LOG)
        lookups = Lookups(lambda: CONF.fairhop.lookup_timeout.total_seconds())
        self._locator = Locator(self._log, volumes or CinderVolumes(lookups))
        self._multiplier = 0.0
        self._overrides: dict[int, tuple[float, Any]] = {}
        try:  # Show what is wrong at start-up, not at the first boot.
            warn_of_unknown_options(CONF)
            self._locator.atlas(CONF.fairhop.topology_file)
        except Exception as error:  # noqa: BLE001
            self._log.unexpected("Could not check fairhop's configuration", error)

    def weigh_objects(
        self, weighed_obj_list: Sequence[Any], weight_properties: Any
    ) -> Sequence[float]:
        self._overrides = {}
        try:
            penalties = self._detours([each.obj for each in weighed_obj_list], weight_properties)
        except cfg.Error as error:
            self._log.warning("LocationWeigher stays neutral: %s", str(error))
            penalties = None
        except Exception as error:  # noqa: BLE001 - one that escapes puts the server in ERROR
            self._log.unexpected("LocationWeigher failed, and stays neutral", error)
            penalties = None
        return penalties or [0] * len(weighed_obj_list)

    def weight_multiplier(self, host_state: Any) -> float:
        """The price of one hop, negated, and scaled to undo Nova's division by `maxval`."""
        known, least = self._overrides, math.inf
        try:
            for aggregate in host_state.aggregates:
                entry = known.get(id(aggregate)) or self._read_override(aggregate)
                # The smallest wins, as it does for Nova's own weighers.
                if entry[0] < least:
                    least = entry[0]
        except Exception as error:  # noqa: BLE001
            self._log.unexpected("Could not read a host's aggregates", error)
        return -_SCALE * (self._multiplier if least == math.inf else least)

    def _read_override(self, aggregate: Any) -> tuple[float, Any]:
        """Once a request, as a field of Nova's objects is slow. Holding it keeps its id unique."""
        text = aggregate.metadata.get(_MULTIPLIER)
        entry = (math.inf if text is None else self._number(text), aggregate)
        self._overrides[id(aggregate)] = entry
        return entry

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> int:
        """Alone, a host is the nearest. Nova requires this method but calls `weigh_objects`."""
        return 0

    def _detours(self, hosts: list[Any], request: Any) -> list[float] | None:
        options = CONF.fairhop
        # Read once a request, not once a host: oslo.config is slow.
        self._multiplier = self._number(options.location_weight_multiplier)
        located = self._locator.locate(request, hosts, options)
        if located is None:
            return None
        hops = located.hops
        penalties = detours(hops, _crowding(hosts, request))
        if not options.location_shadow_mode:
            return penalties
        names = [host.host for host in hosts]
        LOG.info(
            "Shadow mode: for data at %s, would prefer %s, at %s hops (of %d candidates)",
            quoted(located.data),
            some([name for name, penalty in zip(names, penalties, strict=True) if not penalty]),
            hops[penalties.index(0)],
            len(names),
            instance_uuid=request.instance_uuid if "instance_uuid" in request else None,
        )
        return None

    def _number(self, multiplier: str | float) -> float:
        try:
            number = float(multiplier)
        except ValueError:
            number = math.nan
        if abs(number) <= _LARGEST_MULTIPLIER:  # NaN fails this too; it would poison every score.
            return number
        self._log.warning("Ignoring %s=%s: not a usable number", _MULTIPLIER, multiplier)
        return self._multiplier


def _crowding(hosts: list[Any], request: Any) -> list[int]:
    """Members of the server's soft anti-affinity group on each host, if it is in one."""
    group = request.instance_group if "instance_group" in request else None
    if not group or group.policy != "soft-anti-affinity":
        return []
    members = set(group.members)
    # Only the keys: the values are stubs that query the database when read.
    return [len(members.intersection(host.instances)) for host in hosts]
