"""Reads one region into a Site."""

import logging
from collections.abc import Mapping
from datetime import datetime, timezone

from fairhop.errors import FairhopError
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, Site, Workload
from nova_filters.api.client import Reader, Transport
from nova_filters.sections import ACTIONS, CONSUMERS, PLATFORM, SERVERS, SERVICES, Server
from nova_filters.source import hosts, placement
from nova_filters.source.consumers import read_consumers
from nova_filters.source.projects import read_projects
from nova_filters.source.reading import Reading, read_each
from nova_filters.source.servers import is_deleting, read_actions, read_servers

__all__ = ["collect"]

LOG = logging.getLogger(__name__)


def collect(
    transport: Transport, name: str, region: str, settings: Settings, now: datetime | None = None
) -> Site:
    api, workers = Reader(transport), settings["api_concurrency"]
    site = Site(PLATFORM, name, region, now or datetime.now(timezone.utc))
    LOG.debug("Reading %s", site.label)

    trees = placement.read_trees(api, workers)
    held = placement.holdings(trees.found)
    services = hosts.read_services(api)
    nodes = hosts.read_nodes(api, services, trees)
    servers = read_servers(api)
    if servers.failed and (services.failed or trees.failed):
        raise FairhopError(f"nothing to audit in {site.label}: {servers.gaps[-1]}")
    # Later pages silently omit a down cell, so the cells are checked on both sides of the list.
    servers.gaps[:0] = services.gaps or hosts.read_services(api).gaps
    consumers = read_consumers(api, held, servers, workers)
    consumers.gaps += trees.gaps

    nodes.save(site, NODES)
    read_projects(api).save(site, TENANTS)
    _workloads(servers, trees, held).save(site, WORKLOADS)
    services.save(site, SERVICES)
    servers.save(site, SERVERS)
    consumers.save(site, CONSUMERS)

    troubled = {server.id: server.name for server in servers.found.values() if is_deleting(server)}
    histories = read_each(troubled, lambda uuid: read_actions(api, uuid), "the history", workers)
    site.put(ACTIONS, (a for history in histories.found.values() for a in history), histories.gaps)
    return site


def _workloads(
    servers: Reading[Server],
    trees: Reading[placement.Tree],
    held: Mapping[str, dict[str, Amounts]],
) -> Reading[Workload]:
    provider_of = {tree.name: uuid for uuid, tree in trees.found.items()}
    workloads: Reading[Workload] = Reading(gaps=[*servers.gaps, *trees.gaps])
    for server in servers.found.values():
        holds = held.get(server.id, {})
        if not holds and (provider := provider_of.get(server.node or "")):
            holds = {provider: {}}
        workloads.found[server.id] = Workload(
            id=server.id,
            name=server.name,
            tenant=server.project,
            state=server.status,
            created_at=server.created_at,
            holds=holds,
        )
    return workloads
