"""Reads the allocations that belong to no live server, and what became of their consumers."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime

from msgspec.structs import replace

from fairhop.snapshot import Amounts
from fairhop.snapshot.read_result import ReadResult, read_each
from nova_filters.api import schemas
from nova_filters.api.client import PLACEMENT, ApiReader, path
from nova_filters.sections import FINAL_STATUSES, Consumer, FormerServer, Server
from nova_filters.source.former_servers import look_up_server
from nova_filters.source.placement import ProviderTree
from nova_filters.source.rounds import Rounds
from nova_filters.source.servers import read_server
from nova_filters.source.stored_history import StoredHistory


def read_allocations(api: ApiReader, consumer: str) -> schemas.ConsumerAllocations:
    """Return one consumer's allocations from Placement."""
    return api.get(PLACEMENT, path("allocations", consumer), schemas.ConsumerAllocations)


def allocations_reader(
    api: ApiReader,
    trees: Mapping[str, ProviderTree],
    held: Mapping[str, dict[str, Amounts]],
    rounds: Rounds,
) -> Callable[[str], schemas.ConsumerAllocations]:
    """Return a function that reads a consumer of `held`, unless its providers are unchanged."""

    def read(consumer: str) -> schemas.ConsumerAllocations:
        holds = held[consumer]
        return rounds.consumers.get(
            consumer,
            lambda: read_allocations(api, consumer),
            version=(holds, [trees[root].providers for root in holds]),
            keep_if=lambda answer: answer.allocations,
        )

    return read


def read_migrations_of(api: ApiReader, server: str) -> list[schemas.Migration]:
    """Return one server's migrations, resizes and evacuations, newest first."""
    listing = api.each("/os-migrations", "migrations", schemas.Migration, instance_uuid=server)
    return [each for each in listing if each.instance_uuid == server]


def read_migrations(api: ApiReader) -> ReadResult[schemas.Migration]:
    """Return every migration, by UUID."""
    migrations: ReadResult[schemas.Migration] = ReadResult()
    with migrations.attempt("list migrations"):
        for migration in api.each("/os-migrations", "migrations", schemas.Migration):
            migrations.found[migration.uuid or ""] = migration
    return migrations


def read_consumers(
    api: ApiReader,
    allocations: Mapping[str, dict[str, Amounts]],
    migrations: Mapping[str, schemas.Migration],
    former: Mapping[str, FormerServer],
    past: StoredHistory,
    now: datetime,
    workers: int,
    moving: Collection[str] = (),
    read: Callable[[str], schemas.ConsumerAllocations] | None = None,
) -> ReadResult[Consumer]:
    """Describe each consumer in `allocations`, none of which is a live server.

    The unfinished migrations of the servers that are known to be `moving` need no closer look.
    """

    def describe(uuid: str) -> Consumer | None:
        current = read(uuid) if read else read_allocations(api, uuid)
        if not current.allocations:
            return None  # Freed while we were reading.
        migration = migrations.get(uuid)
        consumer = Consumer(
            id=uuid,
            holds=allocations[uuid],
            project=current.project_id,
            user=current.user_id,
            type=current.consumer_type,
            migration_of=migration.instance_uuid if migration else past.migrations.get(uuid),
            migration_status=migration.status if migration else None,
        )
        if uuid in former and former[uuid].was_deleted:
            ended = f"server {former[uuid].name} was deleted"
            return replace(consumer, ended=ended, ended_at=former[uuid].gone_by)
        if consumer.migration_of and (migration is None or migration.status in FINAL_STATUSES):
            return _with_migration_end(api, consumer, migration, past, now)
        if migration and migration.instance_uuid not in moving:
            return _with_abandonment(api, consumer, migration, current)
        return consumer

    return read_each({uuid: uuid for uuid in allocations}, describe, "the allocation", workers)


def _with_migration_end(
    api: ApiReader,
    consumer: Consumer,
    migration: schemas.Migration | None,
    past: StoredHistory,
    now: datetime,
) -> Consumer:
    """Return a migration's consumer, marked as ended if its allocation is no longer needed."""
    assert consumer.migration_of
    server = look_up_server(api, consumer.migration_of, past.former_servers, now)
    if isinstance(server, FormerServer):
        if not server.was_deleted:
            return consumer
        ended = f"it belongs to a migration of server {server.name}, which was deleted"
        return replace(consumer, ended=ended, ended_at=server.gone_by)
    if migration and migration.updated_at and _has_own_allocation(api, server):
        ended = f"it belongs to a migration of server {server.name} that ended ({migration.status})"
        return replace(consumer, ended=ended, ended_at=schemas.utc(migration.updated_at))
    return consumer


def _with_abandonment(
    api: ApiReader,
    consumer: Consumer,
    migration: schemas.Migration,
    held: schemas.ConsumerAllocations,
) -> Consumer:
    """Return an unfinished migration's consumer, marked as ended if it only doubles its server's.

    When a move hangs and the server's state is reset, Nova never finishes the migration.
    """
    server = read_server(api, migration.instance_uuid)
    if not (server and server.updated_at and _has_own_allocation(api, server)):
        return consumer
    if not held.allocations.keys() <= read_allocations(api, server.id).allocations.keys():
        return consumer
    ended = f"it belongs to a migration of server {server.name} that was abandoned"
    changes = (server.updated_at, schemas.utc(migration.updated_at))
    return replace(consumer, ended=ended, ended_at=max(filter(None, changes)))


def is_moving(server: Server) -> bool:
    """Return whether a server may yet need what one of its migrations holds."""
    return bool(server.task_state) or server.vm_state in ("resized", "error")


def _has_own_allocation(api: ApiReader, server: Server) -> bool:
    """Return whether an idle server has an allocation on the node where it runs.

    After a failed move, the migration's allocation may be all that covers the running guest.
    """
    if is_moving(server):
        return False
    providers = read_allocations(api, server.id).allocations
    own = api.get(PLACEMENT, "/resource_providers", schemas.Providers, name=server.node or "-")
    return any(provider.uuid in providers for provider in own.resource_providers)
