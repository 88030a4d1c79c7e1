"""Keep a server within a number of hops of its data.

It does nothing until a limit is set: by the extra spec `fairhop:max_hops`, else by `[fairhop]
max_hops`. A `max_hops` hint can tighten that, and never loosen it.
"""

from typing import Any

import nova.conf

from fairhop.formats.words import count
from nova_filters.filters.base import Decision, PolicyFilter
from nova_filters.scheduler import locator
from nova_filters.scheduler.answers import Answers
from nova_filters.scheduler.hop_limit import hop_limit
from nova_filters.scheduler.request_spec import MAX_HOPS_HINT, MAX_HOPS_SPEC, extra_spec, hint
from nova_filters.scheduler.volumes import CinderVolumes

CONF = nova.conf.CONF


class MaxHopsFilter(PolicyFilter):
    """Passes the hosts that are within the hop limit, and those whose distance is unknown."""

    def __init__(self, volumes: locator.Volumes | None = None) -> None:
        super().__init__()
        self._locator = locator.Locator(self._log, volumes or CinderVolumes(self._lookups))

    def answer_from(self, answers: Answers) -> None:
        super().answer_from(answers)
        self._locator.volumes = answers

    def may_narrow(self, request: Any) -> bool:
        limit, _ = self._limit(request)
        return limit is not None and self._locator.may_locate(request, CONF.fairhop)

    def decide(self, hosts: list[Any], request: Any) -> Decision | None:
        limit, flavor_has_one = self._limit(request)
        if limit is None:
            return None
        # A hint must not move the point that a flavor's limit is measured from.
        located = self._locator.locate(request, hosts, CONF.fairhop, flavor_first=flavor_has_one)
        if located is None or all((hops or 0) <= limit for hops in set(located.hops)):
            return None
        near = [h for h, hops in zip(hosts, located.hops, strict=True) if (hops or 0) <= limit]
        reason = f"no host with room is within {count(limit, 'hop')} of the data."
        return Decision(near, reason, enforced=True)

    def _limit(self, request: Any) -> tuple[int | None, bool]:
        given = (extra_spec(request, MAX_HOPS_SPEC), hint(request, MAX_HOPS_HINT))
        return hop_limit(*given, CONF.fairhop.max_hops, self._log.warning)
