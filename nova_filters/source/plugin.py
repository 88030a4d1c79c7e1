"""Registers OpenStack as a Snapshot source."""

import argparse
import itertools
import os
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING

from fairhop.cli.command import open_store
from fairhop.conf.settings import WHY, Settings
from fairhop.errors import FairhopError, UsageError
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, SectionKey, Site
from fairhop.snapshot.source import Arguments, Source
from nova_filters import project_resources, sections
from nova_filters.source.cloud_arguments import cloud_arguments

if TYPE_CHECKING:
    from nova_filters.api.connection import Connection


_Region = tuple[str | None, str | None]  # A cloud and a region. None is the default.


class OpenStackSource(Source):
    """The source for clouds in clouds.yaml or in the OS_* variables."""

    usage = "--os-cloud NAME, --openstack (for OS_* variables)"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group()
        which.add_argument(
            "--os-cloud", action="append", metavar="NAME", help="read this cloud of clouds.yaml"
        )
        which.add_argument(
            "--openstack", action="store_true", help="read the cloud that the OS_* variables name"
        )
        parser.add_argument(
            "--os-region-name",
            action="append",
            metavar="REGION",
            help="read this region (default: the one in the cloud's settings)",
        )

    def is_requested(self, args: argparse.Namespace) -> bool:
        return args.os_cloud is not None or args.openstack

    def collect(self, args: argparse.Namespace, settings: Settings) -> list[Site]:
        """Read each region. One that fails becomes a failed site, unless all of them fail."""
        sites, errors = [], []
        for target in _requested_regions(args):
            try:
                sites.append(_read(_connect(target, settings), settings))
            except FairhopError as error:
                errors.append(error)
                sites.append(_failed_site(target, str(error)))
        if len(errors) == len(sites):
            raise errors[0]
        return sites

    def arguments_for(self, site: Site) -> Arguments | None:
        return cloud_arguments(site) if site.platform == sections.PLATFORM else None

    def learn(self, args: argparse.Namespace, settings: Settings, site: Site) -> None:
        from fairhop.trust.host_history import HostHistory
        from nova_filters.source.build_outcomes import read_outcomes
        from nova_filters.source.host_ids import HostNamingReader

        cloud, store = self.connect(args, settings), open_store(settings, writable=True)
        store.adopt(site.platform, cloud.identity)
        host_history = HostHistory(store, site, settings)
        host_history.add(read_outcomes(HostNamingReader(cloud), site, host_history, settings))
        host_history.copy_to_site()

    def adopt(self, args: argparse.Namespace, settings: Settings) -> None:
        identity = self.connect(args, settings).identity
        open_store(settings, writable=True).adopt(sections.PLATFORM, identity)

    def connect(
        self, args: argparse.Namespace, settings: Settings, *, writable: bool = False
    ) -> "Connection":
        """Connect to the one region that the command line names."""
        target, *others = _requested_regions(args)
        if others:
            raise UsageError("a store serves one region, so name one cloud and one region")
        return _connect(target, settings, writable=writable)


def _requested_regions(args: argparse.Namespace) -> list[_Region]:
    clouds = [os.environ.get("OS_CLOUD") or None] if args.openstack else args.os_cloud
    return list(dict.fromkeys(itertools.product(clouds, args.os_region_name or [None])))


def _connect(target: _Region, settings: Settings, *, writable: bool = False) -> "Connection":
    from nova_filters.api.connection import Connection

    return Connection(target[0], settings, region=target[1], writable=writable)


def _read(cloud: "Connection", settings: Settings) -> Site:
    from fairhop import stored_sections
    from nova_filters.source.collector import collect
    from nova_filters.source.rounds import rounds_of
    from nova_filters.source.samples import add_from_prometheus
    from nova_filters.source.stored_history import load_if_possible
    from nova_filters.source.why_collector import collect_for_why

    # Ages are differences from the cloud's own times, so the snapshot is dated by its clock.
    now = (cloud.clock_skew or timedelta()) + datetime.now(timezone.utc)
    named = {"from_variables": cloud.from_variables, "is_reader": cloud.is_reader}
    if settings.get(WHY):
        site = collect_for_why(cloud, cloud.name, cloud.region, settings, now, **named)
    else:
        past = load_if_possible(settings, cloud.identity)
        rounds = rounds_of(settings, cloud.identity, cloud.user)
        site = collect(cloud, cloud.name, cloud.region, settings, now, past, rounds=rounds, **named)
    stored_sections.add_if_possible(site, settings, cloud.identity)
    add_from_prometheus(site, settings)
    return site


def _failed_site(target: _Region, why: str) -> Site:
    cloud, region = target
    site = Site(sections.PLATFORM, cloud or "openstack", region or "", datetime.now(timezone.utc))
    for key in (
        NODES,
        TENANTS,
        WORKLOADS,
        *vars(sections).values(),
        *vars(project_resources).values(),
    ):
        if isinstance(key, SectionKey):
            site.put_failed(key, why)
    site.put(sections.CLOUD_NAME, [sections.CloudName(name=cloud)])
    return site
