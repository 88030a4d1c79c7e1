"""Reads one region into a Site."""

import logging
from collections.abc import Mapping
from datetime import datetime, timezone

from msgspec.structs import replace

from fairhop.conf.settings import HISTORY, SKIP_MOVES, Settings
from fairhop.errors import FairhopError
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, Node, NodeKind, Site, Workload
from fairhop.snapshot.gc_tuning import infrequent_gc
from fairhop.snapshot.read_result import ReadResult
from nova_filters import sections
from nova_filters.api.client import ApiReader, Transport
from nova_filters.sections import CloudName, FailedBoot, ResourceRequest, Server, Service
from nova_filters.source import (
    consumers,
    former_servers,
    hosts,
    placement,
    projects,
    resource_links,
)
from nova_filters.source.aggregates_and_flavors import put_aggregates, put_flavors
from nova_filters.source.cells import put_cells
from nova_filters.source.creators import put_creators
from nova_filters.source.failed_boots import read_deleted_boots, unmark_running_flavors
from nova_filters.source.glance_images import add_image_details, put_glance
from nova_filters.source.guest_inventories import put_inventories
from nova_filters.source.history import put_history
from nova_filters.source.host_ids import HostNamingReader
from nova_filters.source.images import put_images
from nova_filters.source.ports import put_bound_ports, put_neutron
from nova_filters.source.provider_traits import put_sharing_providers, put_traits
from nova_filters.source.renamed_computes import put_renamed_computes
from nova_filters.source.request_specs import RequestSpecs
from nova_filters.source.rounds import Rounds
from nova_filters.source.server_actions import put_actions
from nova_filters.source.server_groups import put_server_groups
from nova_filters.source.servers import read_servers
from nova_filters.source.shared_disk import pool_shared_disks
from nova_filters.source.sightings import put_sightings
from nova_filters.source.stored_history import StoredHistory
from nova_filters.source.suspect_servers import put_suspects
from nova_filters.source.volumes import put_cinder

LOG = logging.getLogger(__name__)

_Allocations = Mapping[str, dict[str, Amounts]]


@infrequent_gc()
def collect(
    transport: Transport,
    name: str,
    region: str,
    settings: Settings,
    now: datetime | None = None,
    past: StoredHistory | None = None,
    *,
    for_leaks: bool = False,
    from_variables: bool = False,
    is_reader: bool = False,
    rounds: Rounds | None = None,
) -> Site:
    """Read a region. With `for_leaks`, skip the sections that no leak check needs.

    `name` is the cloud's entry in clouds.yaml, unless its settings came `from_variables`.
    `rounds` has what this command's last round read, and is given what this one reads.
    """
    api = HostNamingReader(transport)
    workers, past = settings["api_concurrency"], past or StoredHistory()
    site = new_site(name, region, now, from_variables=from_variables, is_reader=is_reader)
    rounds = rounds or Rounds()
    rounds.begin(site.taken_at, is_stored=for_leaks)

    trees = placement.read_trees(api, workers, rounds)
    held = placement.allocations_by_consumer(trees.found)
    services = hosts.read_services(api)
    nodes, hypervisors, models = hosts.read_nodes(api, services, trees)
    failed: list[FailedBoot] = []
    specs = None if for_leaks or settings.get(SKIP_MOVES) else RequestSpecs()
    requests: dict[str, ResourceRequest | None] = {}
    servers = read_servers(api, failed, specs, requests)
    if servers.failed and (services.failed or trees.failed):
        raise FairhopError(f"cannot read {site.label}: {servers.gaps[-1]}")
    servers.gaps[:0] = services.gaps
    put_inventories(site, past, services.found, settings)
    if not settings.get(SKIP_MOVES):
        put_cinder(site, api)
        put_neutron(site, api, is_reader=is_reader)
        put_glance(site, api, is_reader=is_reader)
        resource_links.reread_disputed(site, api, servers, workers)
    _put_unlisted(site, api, servers, services.found, trees, held, past, settings, rounds)
    if not for_leaks:
        since = site.taken_at - settings["unmet_demand_window"]
        gone = (
            ReadResult(gaps=servers.gaps)
            if servers.gaps
            else read_deleted_boots(api, since, workers, rounds)
        )
        boots = unmark_running_flavors([*failed, *gone.found.values()], servers.found.values())
        site.put(sections.FAILED_BOOTS, boots, gone.gaps)

    tenants = projects.read_projects(api)
    owners = dict.fromkeys(server.project for server in servers.found.values())
    owners |= dict.fromkeys(resource_links.owners(site))
    if resource_links.may_name_more(site):  # Or the count of their 404s would begin again.
        owners |= dict.fromkeys(past.missing_projects)
    missing = projects.read_missing_projects(
        api, owners, tenants, past.missing_projects, site.taken_at
    )
    missing.save(site, sections.MISSING_PROJECTS)
    projects.mark_disabled_domains(api, tenants)
    tenants.save(site, TENANTS)
    nodes.save(site, NODES)
    services.save(site, sections.SERVICES)
    workloads_of(servers, trees, nodes.found, held).save(site, WORKLOADS)
    servers.save(site, sections.SERVERS)
    add_image_details(site, api, workers)
    put_renamed_computes(site, hypervisors, settings)
    put_suspects(site, api, trees, held, requests, models, past, settings)
    put_sightings(site, past, servers.found, settings)
    deleting_or_failed = [
        server
        for server in servers.found.values()
        if server.is_deleting or (server.vm_state == "error" and server.host)
    ]
    put_actions(site, api, deleting_or_failed, workers, rounds)
    # No leak depends on them, but the reaper tells shared disks by them when it records use.
    if not (for_leaks and hypervisors.gaps):
        hypervisors.save(site, sections.HYPERVISORS)
    if not for_leaks:
        put_creators(site, api, settings)
        put_aggregates(site, api)
        put_flavors(site, api)
        if specs:
            site.put(sections.HOST_MODELS, models, hypervisors.gaps)
            site.put(sections.REQUEST_SPECS, specs.records(), servers.gaps)
            _put_rules_of_moves(site, api, workers)
        pool_shared_disks(site)
        if look_back := settings.get(HISTORY):
            put_history(site, api, site.taken_at - look_back, workers)
        if specs:
            put_images(site, api, workers)
    rounds.end(trust_nova=site.is_complete(sections.SERVERS, sections.FORMER_SERVERS))
    return site


def new_site(
    name: str, region: str, now: datetime | None, *, from_variables: bool, is_reader: bool
) -> Site:
    """Return a site that has only its name."""
    site = Site(sections.PLATFORM, name, region, now or datetime.now(timezone.utc))
    LOG.debug("Reading %s", site.label)
    named = CloudName(name=None if from_variables else name, is_reader=is_reader)
    site.put(sections.CLOUD_NAME, [named])
    return site


def to_workload(server: Server, holds: dict[str, Amounts]) -> Workload:
    """Return a server as a platform-neutral Workload."""
    return Workload(
        id=server.id,
        name=server.name,
        tenant=server.project,
        state=server.status,
        created_at=server.created_at,
        holds=holds,
    )


def _put_rules_of_moves(site: Site, api: ApiReader, workers: int) -> None:
    put_cells(site, api)
    put_traits(site, api, workers)
    put_server_groups(site, api)
    put_bound_ports(site, api)
    put_sharing_providers(site, api)


def _put_unlisted(
    site: Site,
    api: ApiReader,
    servers: ReadResult[Server],
    services: Mapping[str, Service],
    trees: ReadResult[placement.ProviderTree],
    held: _Allocations,
    past: StoredHistory,
    settings: Settings,
    rounds: Rounds,
) -> None:
    """Read into the site what is known of the servers that others name, and Nova did not list."""
    # Later pages, and lookups by id, silently miss a down cell. So the cells are checked before
    # the list, after it, and after the lookups.
    servers.gaps = servers.gaps or hosts.read_services(api).gaps
    if servers.gaps:  # Every server that was missed would pass for a leak.
        site.put_failed(sections.FORMER_SERVERS, *dict.fromkeys(servers.gaps))
        site.put_failed(sections.CONSUMERS, *dict.fromkeys(servers.gaps))
        return
    now, workers = site.taken_at, settings["api_concurrency"]
    unlisted = [uuid for uuid in held if uuid not in servers.found]
    migrations = consumers.read_migrations(api) if unlisted else ReadResult()
    inventories = {each.host: each for each in site.records(sections.INVENTORIES)}
    ids = [uuid for uuid in unlisted if uuid not in migrations.found]
    ids += [guest.id for inventory in inventories.values() for guest in inventory.guests]
    ids += sorted(resource_links.unlisted_servers(site, servers, settings))
    gone = former_servers.look_up_servers(
        api, ids, servers, past.former_servers, now, workers, rounds
    )
    leftovers = {u: held[u] for u in unlisted if u in gone.found or u in migrations.found}
    moved = (servers.found.get(each.instance_uuid) for each in migrations.found.values())
    moving = {server.id for server in moved if server and consumers.is_moving(server)}
    read = consumers.allocations_reader(api, trees.found, held, rounds)
    found = consumers.read_consumers(
        api, leftovers, migrations.found, gone.found, past, now, workers, moving, read
    )
    found.gaps += [*trees.gaps, *migrations.gaps, *gone.gaps]
    former_servers.add_local_deletes(
        api, gone, servers.found.values(), services, inventories, past.former_servers, now
    )
    if (leftovers or gone.found) and (cells := hosts.read_services(api).gaps):
        servers.gaps += cells
        gone, found = ReadResult(gaps=cells), ReadResult(gaps=cells)
    gone.save(site, sections.FORMER_SERVERS)
    found.save(site, sections.CONSUMERS)


def workloads_of(
    servers: ReadResult[Server],
    trees: ReadResult[placement.ProviderTree],
    nodes: Mapping[str, Node],
    held: _Allocations,
) -> ReadResult[Workload]:
    """Return the workloads, and note in `servers` what each holds on a host other than its own.

    An evacuation doubles a server's allocation, and only the old host's restart takes its half.
    """
    provider_of = {tree.name: uuid for uuid, tree in trees.found.items()}
    workloads: ReadResult[Workload] = ReadResult(gaps=[*servers.gaps, *trees.gaps])
    for server in servers.found.values():
        holds = held.get(server.id, {})
        own = provider_of.get(server.node or "")
        if not holds and own:
            holds = {own: {}}
        elif len(holds) > 1 and own in holds:
            left = {n: a for n, a in holds.items() if n != own and nodes[n].kind is NodeKind.HOST}
            holds = {node: amounts for node, amounts in holds.items() if node not in left}
            servers.found[server.id] = replace(server, left_behind=left)
        workloads.found[server.id] = to_workload(server, holds)
    return workloads
