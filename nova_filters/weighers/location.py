"""Weigh hosts by their distance from the server's data.

By default the nearest hosts win and Nova's resource weighers decide among them. Lower
`[fairhop] location_weight_multiplier` to trade distance against load, or make it negative to
prefer distant hosts.
"""

from typing import Any

import nova.conf
from oslo_log import log as logging

from fairhop.formats.words import quoted, some
from fairhop.policy.distance import extra_hops
from nova_filters.analysis.node_names import names_of
from nova_filters.scheduler.answers import Answers
from nova_filters.scheduler.locator import Locator, Volumes
from nova_filters.scheduler.lookups import Lookups
from nova_filters.scheduler.volumes import CinderVolumes
from nova_filters.weighers.base import PenaltyWeigher

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF


class LocationWeigher(PenaltyWeigher):
    """Charges a host for each hop that it is further from the data than the nearest candidate."""

    option = "location_weight_multiplier"

    def __init__(self, volumes: Volumes | None = None) -> None:
        super().__init__()
        lookups = Lookups(lambda: CONF.fairhop.lookup_timeout.total_seconds())
        self._locator = Locator(self._log, volumes or CinderVolumes(lookups))
        with self._startup_check():
            self._locator.hop_cache(CONF.fairhop.topology_file)

    def answer_from(self, answers: Answers) -> None:
        super().answer_from(answers)
        self._locator.volumes = answers

    def _penalties(self, hosts: list[Any], request: Any) -> list[float] | None:
        options = CONF.fairhop
        located = self._locator.locate(request, hosts, options)
        if located is None:
            return None
        hops = located.hops
        penalties = extra_hops(hops, _group_members_per_host(hosts, request))
        if not options.location_shadow_mode:
            return penalties
        names = names_of(hosts)
        LOG.info(
            "Shadow mode: for data at %s, would prefer %s, at %s hops (of %d candidates)",
            quoted(located.data),
            some([name for name, penalty in zip(names, penalties, strict=True) if not penalty]),
            hops[penalties.index(0)],
            len(names),
            instance_uuid=request.instance_uuid if "instance_uuid" in request else None,
        )
        return None


def _group_members_per_host(hosts: list[Any], request: Any) -> list[int]:
    """Count on each host the members of the server's soft anti-affinity group, if it has one."""
    group = request.instance_group if "instance_group" in request else None
    if not group or group.policy != "soft-anti-affinity":
        return []
    members = set(group.members)
    # Only the keys: the values are stubs that query the database when read.
    return [len(members.intersection(host.instances)) for host in hosts]
