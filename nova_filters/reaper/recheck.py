"""Rereads one server or allocation into a Site of its own, for the checks to run on again."""

from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Amounts, NodeKind, Site, Tenant
from fairhop.snapshot.read_result import ReadResult
from nova_filters import sections
from nova_filters.api import schemas
from nova_filters.checks import leak_kinds
from nova_filters.reaper.context import Context
from nova_filters.resources import neutral
from nova_filters.sections import FormerServer, Server
from nova_filters.source import consumers, former_servers, hosts, projects
from nova_filters.source.collector import to_workload
from nova_filters.source.server_actions import put_actions
from nova_filters.source.servers import read_hosted
from nova_filters.source.sightings import put_sightings
from nova_filters.source.stored_history import StoredHistory


def _holds(allocations: schemas.ConsumerAllocations) -> dict[str, Amounts]:
    return {uuid: neutral(a.resources) for uuid, a in allocations.allocations.items()}


def reread_server(context: Context, server: Server, kind: str, past: StoredHistory) -> Site:
    """Return a Site with fresh evidence about one server, for a leak of this `kind`."""
    api, audited, site = context.api, context.audited, context.new_site()
    held: ReadResult[dict[str, Amounts]] = ReadResult()
    with held.attempt("read its allocation"):
        held.found[server.id] = _holds(consumers.read_allocations(api, server.id))
    site.put(WORKLOADS, [to_workload(server, held.found.get(server.id, {}))], held.gaps)
    servers = ReadResult({server.id: server})
    host = server.host
    if kind == leak_kinds.STUCK_BUILD and not host:
        given = held.found.get(server.id, {})
        nodes = (n for n in audited.records(NODES) if n.id in given and n.kind is NodeKind.HOST)
        if host := next((node.name for node in nodes), None):
            with servers.attempt(f"list the servers on {host}, behind which it may be queued"):
                servers.found |= {each.id: each for each in read_hosted(api, host)}
    servers.save(site, sections.SERVERS)
    if kind in (leak_kinds.DELETED_PROJECT, leak_kinds.DELETED_PROJECT_DATA, leak_kinds.UNCLAIMED):
        reread_project(context, site, server.project, past)
        put_sightings(site, past, {server.id: server}, context.settings)
    # Last, because these two change fastest.
    put_actions(site, api, [server], workers=1)
    if host:
        hosts.read_services(api, host=host).save(site, sections.SERVICES)
    return site


def reread_project(context: Context, site: Site, project: str, past: StoredHistory) -> None:
    """Ask Keystone for one project again, and put it into `site` as a tenant or as missing."""
    owner: ReadResult[Tenant] = ReadResult()
    others = (tenant.id for tenant in context.audited.records(TENANTS))
    missing = projects.read_missing_projects(
        context.api, [project], owner, past.missing_projects, site.taken_at, others
    )
    projects.mark_disabled_domains(context.api, owner)
    missing.save(site, sections.MISSING_PROJECTS)
    site.put(TENANTS, owner.found.values(), missing.gaps + owner.gaps)


def reread_allocation(context: Context, consumer: str, seen: schemas.ConsumerAllocations) -> Site:
    """Return a Site with fresh evidence about one consumer's allocation."""
    api, past, site = context.api, context.past, context.new_site()
    now = site.taken_at
    cells = hosts.read_services(api).gaps
    migrations = consumers.read_migrations(api)
    traced = former_servers.look_up_server(api, consumer, past.former_servers, now)
    gone = {consumer: traced} if isinstance(traced, FormerServer) else {}
    strays = {consumer: _holds(seen)} if gone else {}
    found = consumers.read_consumers(api, strays, migrations.found, gone, past, now, workers=1)
    found.gaps += [*cells, *migrations.gaps, *hosts.read_services(api).gaps]
    found.save(site, sections.CONSUMERS)
    return site
