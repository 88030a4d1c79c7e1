"""Finds the servers and projects that volumes, ports and images name, and rereads the doubtful."""

from collections import Counter
from collections.abc import Iterator

from fairhop.conf.settings import Settings
from fairhop.snapshot import Site
from fairhop.snapshot.read_result import ReadResult, read_each
from nova_filters.api.client import ApiReader
from nova_filters.project_resources import (
    ATTACHMENTS,
    GLANCE_IMAGES,
    OF_CINDER,
    OF_NEUTRON,
    PORTS,
    VOLUMES,
    Resource,
    has_settled,
    is_id,
)
from nova_filters.sections import CLOUD_NAME, Server
from nova_filters.source.resource_types import BY_NOUN
from nova_filters.source.servers import read_server


def unlisted_servers(site: Site, servers: ReadResult[Server], settings: Settings) -> set[str]:
    """Return the servers that settled resources name, and that Nova did not list."""
    listed = servers.found
    volumes = {volume.id: volume for volume in site.records(VOLUMES)}
    named: list[tuple[str | None, Resource | None]] = [
        *(
            (a.server, volumes.get(a.volume))
            for a in site.records(ATTACHMENTS)
            if a.server not in listed
        ),
        *((p.server, p) for p in site.records(PORTS) if p.device not in listed),
        *(
            (image.server, image)
            for image in site.records(GLANCE_IMAGES)
            if image.has_shelve_name or image.status in ("queued", "saving")
        ),
    ]
    return {
        server
        for server, resource in named
        if server and resource and is_id(server) and server not in listed
        if has_settled(resource, site.taken_at, settings)
    }


def owners(site: Site) -> Iterator[str]:
    """Yield each project that holds a resource. Operators also put names there, which are not."""
    held = (each for kind in BY_NOUN.values() for each in site.records(kind.section))
    projects = {each.project for each in held if each.project and not each.is_managed}
    yield from filter(is_id, sorted(projects))


def may_name_more(site: Site) -> bool:
    """Return whether resources that were not read may name other servers and projects."""
    is_reader = any(each.is_reader for each in site.records(CLOUD_NAME))
    return is_reader or bool(site.gaps_in(*OF_CINDER, *OF_NEUTRON, GLANCE_IMAGES))


def reread_disputed(site: Site, api: ApiReader, servers: ReadResult[Server], workers: int) -> None:
    """Read again each idle server on which Cinder or Neutron disagrees with Nova's list.

    On a large cloud the lists are minutes apart. Nova's also omits volumes if a cell is slow.
    """
    idle = {i: s for i, s in servers.found.items() if s.is_idle}
    bound = ((idle[p.device], p.host) for p in site.records(PORTS) if p.host and p.device in idle)
    disputed = {server.id for server, host in bound if host not in (server.host, server.node)}
    if site.is_complete(ATTACHMENTS):
        pairs = Counter((a.server, a.volume) for a in site.records(ATTACHMENTS) if a.server in idle)
        pairs.subtract((s.id, volume) for s in idle.values() for volume in s.volumes)
        disputed |= {server for (server, _), balance in pairs.items() if balance and server}
    names = {each: idle[each].name for each in disputed}
    fresh = read_each(names, lambda each: [read_server(api, each)], "the record", workers)
    servers.gaps += fresh.gaps
    for each, (server,) in fresh.found.items():
        if server:
            servers.found[each] = server
        else:  # Deleted meanwhile. Whatever it leaves is looked up by id.
            del servers.found[each]
