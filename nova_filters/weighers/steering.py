"""Ranks last the hosts that a filter of ours would have a request avoid, but must not drop.

A filter that dropped them would fail a request that fits, if the other hosts then filled up during
a multi-create, were claimed by another request, or did not pass a later filter.
"""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import nova.conf
from nova.scheduler import weights
from oslo_log import log as logging

from fairhop.errors import FairhopError
from nova_filters.scheduler.log_once import LogOnce
from nova_filters.weighers.base import NEUTRAL

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF

_PENALTIES_KEY = "fairhop_avoided"
_MULTIPLIER = -1e9  # Outweighs build failures and cross-cell moves, which cost 1,000,000 each.


def enable() -> None:
    """Add the weigher to `weight_classes`, which Nova reads just after it has made its filters."""
    path, listed = f"{__name__}.SteeringWeigher", CONF.filter_scheduler.weight_classes
    if path not in listed:
        CONF.set_override("weight_classes", [*listed, path], group="filter_scheduler")


def avoid(request: Any, hosts: Iterable[Any], penalty: int) -> None:
    """Rank these hosts, for this request, after every host with a smaller total penalty."""
    if not SteeringWeigher.is_loaded:
        raise FairhopError("Nova has not loaded SteeringWeigher")
    vars(request).setdefault(_PENALTIES_KEY, Counter()).update(dict.fromkeys(hosts, penalty))


class SteeringWeigher(weights.BaseHostWeigher):  # type: ignore[misc]
    """Charges each host the penalties that `avoid` gave it. It has no options."""

    minval, maxval = 0, 1  # So that Nova does not scale the penalties.
    is_loaded: ClassVar[bool] = False

    def __init__(self) -> None:
        self._log = LogOnce(LOG)
        SteeringWeigher.is_loaded = True

    def weight_multiplier(self, host_state: Any) -> float:
        """Return a multiplier that outweighs every other weigher."""
        return _MULTIPLIER

    def weigh_objects(self, weighed_obj_list: list[Any], weight_properties: Any) -> Sequence[float]:
        """Return each host's total penalty. Stay neutral if anything goes wrong."""
        try:
            if avoided := vars(weight_properties).get(_PENALTIES_KEY):
                penalties = [avoided.get(each.obj, 0) for each in weighed_obj_list]
                _fill_subset(weighed_obj_list, penalties, avoided)
                return penalties
        except Exception as error:  # noqa: BLE001 - one that escapes puts the server in ERROR
            self._log.unexpected("SteeringWeigher failed, and stays neutral", error)
        return NEUTRAL

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> int:
        """Return no penalty. Nova requires this method but calls `weigh_objects`."""
        return 0


def _fill_subset(weighed: list[Any], penalties: list[int], avoided: Counter[Any]) -> None:
    """Keep avoided hosts out of the best `host_subset_size`, among which Nova picks at random.

    It adds copies of a preferred host that have no allocation candidates. If Nova picks one, it
    passes on to the best host.
    """
    least = min(penalties)
    if least == max(penalties):
        return
    best = weighed[penalties.index(least)]
    for _ in range(CONF.filter_scheduler.host_subset_size - penalties.count(least)):
        placeholder = copy.copy(best.obj)
        placeholder.allocation_candidates = []
        avoided[placeholder] = least  # A multi-create weighs it again.
        weighed.append(weights.WeighedHost(placeholder, best.weight))
        penalties.append(least)
