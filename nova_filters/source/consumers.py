"""Explains the allocations that belong to no listed server."""

from collections.abc import Mapping

from fairhop.snapshot import Amounts
from nova_filters.api import shapes
from nova_filters.api.client import PLACEMENT, Reader, path
from nova_filters.sections import Consumer, Server
from nova_filters.source.reading import Reading, read_each
from nova_filters.source.servers import read_server

__all__ = ["read_consumers"]


def read_consumers(
    api: Reader, held: Mapping[str, dict[str, Amounts]], servers: Reading[Server], workers: int
) -> Reading[Consumer]:
    """Also adds to `servers` those that turn out to be servers, such as soft-deleted ones."""
    if servers.gaps:  # Every unlisted server would pass for a stray.
        return Reading(gaps=list(servers.gaps))
    strays = {uuid: uuid for uuid in held if uuid not in servers.found}
    migrations = _read_migrations(api) if strays else Reading()
    unlisted = {uuid: uuid for uuid in strays if uuid not in migrations.found}
    late = read_each(unlisted, lambda uuid: read_server(api, uuid), "the server record", workers)
    servers.found.update(late.found)
    servers.gaps += late.gaps

    def describe(uuid: str) -> Consumer | None:
        now = api.get(PLACEMENT, path("allocations", uuid), shapes.ConsumerAllocations)
        if not now.allocations:
            return None  # Freed while we were reading.
        migration = migrations.found.get(uuid)
        return Consumer(
            id=uuid,
            holds=held[uuid],
            project=now.project_id,
            migration_of=migration.instance_uuid if migration else None,
            migration_status=migration.status if migration else None,
        )

    others = {uuid: uuid for uuid in strays if uuid not in late.found}
    consumers = read_each(others, describe, "the allocation", workers)
    consumers.gaps += [*migrations.gaps, *late.gaps]
    return consumers


def _read_migrations(api: Reader) -> Reading[shapes.Migration]:
    migrations: Reading[shapes.Migration] = Reading()
    with migrations.attempt("list migrations"):
        for migration in api.each("/os-migrations", "migrations", shapes.Migration):
            migrations.found[migration.uuid or ""] = migration
    return migrations
