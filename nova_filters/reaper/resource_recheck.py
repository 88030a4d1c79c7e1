"""Rereads one volume, port or image, and what bears on it, into a Site of its own."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from fairhop.snapshot import SectionKey, Site
from fairhop.snapshot.read_result import ReadResult
from nova_filters import project_resources as held
from nova_filters import sections
from nova_filters.api.client import COMPUTE, ApiError, ApiReader
from nova_filters.project_resources import Resource
from nova_filters.reaper.context import Context
from nova_filters.reaper.recheck import reread_project
from nova_filters.sections import Consumer, FormerServer, Server
from nova_filters.source import hosts, ports, stored_history, volumes
from nova_filters.source import resource_types as types
from nova_filters.source.consumers import read_allocations
from nova_filters.source.former_servers import look_up_server
from nova_filters.source.glance_images import add_image_details
from nova_filters.source.servers import read_made_from

_Found = Iterator[tuple[SectionKey[Any], list[Any]]]
_KEYS = (*held.OF_CINDER, *held.OF_NEUTRON, held.GLANCE_IMAGES)


def reread(context: Context, resource: Resource, *, with_project: bool) -> Site:
    """Return a Site in which the checks can judge `resource`, and nothing else.

    Raise ApiError if anything cannot be read.
    """
    site, records = context.new_site(), {key: dict[str, Any]() for key in _KEYS}
    records[types.BY_NOUN[resource.noun].section][resource.id] = resource
    for key, found in _neighbours(context, resource):
        records[key] = {each.id: each for each in found} | records[key]
    for key, by_id in records.items():
        site.put(key, by_id.values())
    site.sections[sections.INVENTORIES.name] = context.audited.section(sections.INVENTORIES)
    site.put(sections.MISSING_PROJECTS, [])
    if with_project and resource.project:
        reread_project(
            context,
            site,
            resource.project,
            stored_history.with_projects(context.store, context.past),
        )
    _put_servers(context, site, resource)
    add_image_details(site, context.api, workers=1)
    if isinstance(resource, held.VolumeSnapshot):  # Glance cannot be asked which images need it.
        site.sections[held.GLANCE_IMAGES.name] = context.audited.section(held.GLANCE_IMAGES)
    elif isinstance(resource, held.Network | held.SecurityGroup | held.Router):
        ports.mark_shared(site, context.api)
    return site


def _neighbours(context: Context, resource: Resource) -> _Found:
    api = context.api
    match resource:
        case held.Volume():
            yield from _of_volume(context, resource.id)
            yield held.SNAPSHOTS, types.SNAPSHOTS.read(api, volume_id=resource.id)
        case held.VolumeSnapshot():
            yield from _of_volume(context, resource.volume)
        case held.Backup(status="error"):
            yield held.BACKUPS, types.BACKUPS.read(api, volume_id=resource.volume)
        case held.Port():
            audited = context.audited  # If it found none, Neutron may have no such list.
            if audited.records(held.FLOATING_IPS) or not audited.is_complete(held.FLOATING_IPS):
                yield held.FLOATING_IPS, types.FLOATING_IPS.read(api, port_id=resource.id)
        case held.FloatingIp() | held.Trunk() if resource.port:
            yield held.PORTS, types.PORTS.read(api, id=resource.port)
        case held.Network():
            yield held.PORTS, types.PORTS.read(api, network_id=resource.id)
        case held.SecurityGroup():
            yield held.PORTS, types.PORTS.read(api, project_id=resource.project or "")
        case held.Router():
            yield from _of_router(api, resource.id)


def _of_volume(context: Context, volume: str) -> _Found:
    api = context.api
    item = types.VOLUMES.find_raw(api, volume)
    yield held.VOLUMES, [types.VOLUMES.convert(item)] if item else []
    hosts_of = volumes.attached_hosts(item) if item else {}
    yield held.ATTACHMENTS, [*volumes.read_attachments(api, hosts_of, volume_id=volume)]
    finished = {s.id: s.last_created_at for s in context.audited.records(held.VOLUME_SERVICES)}
    services = volumes.read_services(api)
    yield held.VOLUME_SERVICES, [replace(s, last_created_at=finished.get(s.id)) for s in services]


def _of_router(api: ApiReader, router: str) -> _Found:
    yield held.FLOATING_IPS, types.FLOATING_IPS.read(api, router_id=router)
    for port in types.PORTS.read(api, device_id=router):
        if port.is_router_interface:
            yield held.NETWORKS, types.NETWORKS.read(api, id=port.network)
            yield held.PORTS, types.PORTS.read(api, network_id=port.network)


def _put_servers(context: Context, site: Site, resource: Resource) -> None:
    """Read the servers that the resource names or is named by, between two looks at the cells."""
    api, audited = context.api, context.audited
    if not audited.is_complete(sections.SERVERS, sections.FORMER_SERVERS):
        raise ApiError(COMPUTE, "did not give all its servers to this run's audit")
    gaps = hosts.read_services(api).gaps
    servers: ReadResult[Server] = ReadResult()
    former, consumers = [], []
    local = {each.id for each in audited.records(sections.FORMER_SERVERS) if each.local}
    for each in sorted(filter(held.is_id, _named_servers(context, site, resource))):
        found = look_up_server(api, each, context.past.former_servers, site.taken_at)
        if isinstance(found, FormerServer):
            former.append(replace(found, local=each in local))
            if not found.was_deleted and read_allocations(api, each).allocations:
                consumers.append(Consumer(id=each, holds={}))
        else:
            servers.found[each] = found
    if isinstance(resource, held.GlanceImage):
        servers.found |= {each.id: each for each in read_made_from(api, resource.id)}
    services = hosts.read_services(api)
    services.save(site, sections.SERVICES)
    site.put(sections.SERVERS, servers.found.values(), [*gaps, *services.gaps])
    site.put(sections.FORMER_SERVERS, former)
    site.put(sections.CONSUMERS, consumers)


def _named_servers(context: Context, site: Site, resource: Resource) -> set[str]:
    named: set[str | None] = set()
    if isinstance(resource, held.Volume):
        named |= {each.server for each in site.records(held.ATTACHMENTS)}
        named |= {
            s.id for s in context.audited.records(sections.SERVERS) if resource.id in s.volumes
        }
    elif isinstance(resource, held.Port | held.FloatingIp | held.Trunk):
        named |= {port.server for port in site.records(held.PORTS)}
    elif isinstance(resource, held.GlanceImage):
        named.add(resource.server)
    return {each for each in named if each}
