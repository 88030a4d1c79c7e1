"""An OpenStack cloud as a Snapshot source."""

import argparse
import os
from typing import TYPE_CHECKING

from fairhop.cli.command import open_store
from fairhop.settings import Settings
from fairhop.snapshot import Site
from fairhop.snapshot.source import Source

if TYPE_CHECKING:
    from nova_filters.api.keystone import Connection

__all__ = ["OpenStackSource"]


class OpenStackSource(Source):
    usage = "--os-cloud NAME, --openstack (for OS_* variables)"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--os-cloud", metavar="NAME", help="read this cloud of clouds.yaml")
        which.add_argument(
            "--openstack", action="store_true", help="read the cloud that the OS_* variables name"
        )
        parser.add_argument("--os-region-name", metavar="REGION", help="default: the cloud's own")

    def is_requested(self, args: argparse.Namespace) -> bool:
        return args.os_cloud is not None or args.openstack

    def collect(self, args: argparse.Namespace, settings: Settings) -> list[Site]:
        from fairhop.trust import ledger
        from nova_filters.source.collector import collect
        from nova_filters.source.recollection import recall_if_possible

        cloud = self.connect(args, settings)
        past = recall_if_possible(settings, cloud.identity)
        site = collect(cloud, cloud.name, cloud.region, settings, past=past)
        ledger.add_if_possible(site, settings, cloud.identity)
        return [site]

    def learn(self, args: argparse.Namespace, settings: Settings, site: Site) -> None:
        from fairhop.trust.ledger import Ledger
        from nova_filters.api.client import Reader
        from nova_filters.source.outcomes import read_outcomes

        cloud, store = self.connect(args, settings), open_store(settings, writable=True)
        store.adopt(site.platform, cloud.identity)
        ledger = Ledger(store, site, settings)
        ledger.add(read_outcomes(Reader(cloud), ledger, settings))
        ledger.put()

    def connect(
        self, args: argparse.Namespace, settings: Settings, *, writable: bool = False
    ) -> "Connection":
        from nova_filters.api.keystone import Connection

        name = os.environ.get("OS_CLOUD") or None if args.openstack else args.os_cloud
        return Connection(name, settings, region=args.os_region_name, writable=writable)
