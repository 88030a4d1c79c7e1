"""The checks for servers that run far from their data."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from fairhop.audit import Check, Evidence, Finding, NotChecked, Step
from fairhop.conf.settings import Settings
from fairhop.errors import Undecided
from nova_filters.checks.owners import OWNER_SECTIONS
from nova_filters.project_resources import VOLUMES
from nova_filters.rebalance.needs import NEEDS_COMPLETE, SECTIONS
from nova_filters.scheduler.request_spec import DATA_LOCATION_HINT, DATA_LOCATION_SPEC
from nova_filters.sections import PLATFORM, REQUEST_SPECS


class _DistanceCheck(Check):
    platform = PLATFORM
    may_use = (*SECTIONS, *OWNER_SECTIONS)
    finds_leaks = False
    of_volumes: ClassVar[bool]

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding | NotChecked]:
        if not settings["topology_file"]:
            raise Undecided(
                "topology_file is not set",
                "Set `topology_file` to the file that the scheduler reads.",
            )
        if self.of_volumes and not settings["volume_places"]:
            raise Undecided(
                "volume_places is not set", "Set `volume_places` as the scheduler has it."
            )
        from nova_filters.checks import nearer_hosts  # The planner is slow to import.

        yield from nearer_hosts.results(evidence, settings, of_volumes=self.of_volumes)

    def group_step(
        self, findings: Sequence[Finding], evidence: Evidence, settings: Settings
    ) -> Step:
        from nova_filters.checks import nearer_hosts

        return nearer_hosts.plan_all(evidence.commands(settings))


class FarFromVolumesCheck(_DistanceCheck):
    """Finds a running server that would be at least `far_hops` nearer its volumes on another host.

    It needs `topology_file`, `volume_places` and an administrator's view of Cinder, and weighs
    volumes by size. The move must be one that `fairhop rebalance` would accept, and no suggested
    move relies on another. It is info. A server whose hint or flavor names a place is judged by
    that instead. One with a volume on a back end that has no place is not checked.
    """

    needs_complete = (*NEEDS_COMPLETE, VOLUMES)
    of_volumes = True


class FarFromDataCheck(_DistanceCheck):
    """Finds a running server that would be at least `far_hops` nearer the place that it names.

    The place is in its `data_location` hint, or else in its flavor's `fairhop:data_location`. The
    check runs if a server has either, and needs `topology_file`. Nova shows hints from release 31
    on. The move must be one that `fairhop rebalance` would accept. It is info.
    """

    needs_complete = (*NEEDS_COMPLETE, REQUEST_SPECS)
    of_volumes = False

    def is_wanted(self, evidence: Evidence, settings: Settings) -> bool:
        return any(
            DATA_LOCATION_HINT in (each.hints or ()) or DATA_LOCATION_SPEC in each.extra_specs
            for each in evidence[REQUEST_SPECS]
        )
