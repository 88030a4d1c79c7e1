"""Starts one move through Nova's API, and finds out how far it has come."""

import enum
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nova_filters.api import schemas
from nova_filters.api.client import COMPUTE, ApiReader, Transport, checked, path
from nova_filters.rebalance.plan import PlannedMove
from nova_filters.sections import FINAL_STATUSES
from nova_filters.source.consumers import read_allocations
from nova_filters.source.servers import read_server

_SUCCESSES = ("completed", "confirmed")
# Nova ends a migration's record first, and then frees the old host or records the error's cause.
_TIDIES_WITHIN = timedelta(minutes=1)


class Stage(enum.Enum):
    """How far a move has come."""

    NOT_STARTED = enum.auto()
    RUNNING = enum.auto()
    TO_CONFIRM = enum.auto()  # A cold move waits for that.
    MOVED = enum.auto()
    FAILED = enum.auto()


class Progress(NamedTuple):
    """A move's stage, and the cause if it failed."""

    stage: Stage
    cause: str = ""


class Migrations:
    """Nova's migrations. A named host always goes through the scheduler: nothing is forced."""

    def __init__(self, transport: Transport) -> None:
        self._transport, self._api = transport, ApiReader(transport)

    def earlier(self, move: PlannedMove) -> list[str]:
        """Return the ids of the server's migrations so far, by which a later one is told apart."""
        return [each.uuid for each in self._of(move) if each.uuid]

    def start(self, move: PlannedMove) -> None:
        """Ask Nova for the move."""
        live = {"os-migrateLive": {"host": move.target, "block_migration": "auto"}}
        self._act(move, {"migrate": {"host": move.target}} if move.cold else live)

    def confirm(self, move: PlannedMove) -> None:
        """Confirm a cold move, which frees its old host."""
        self._act(move, {"confirmResize": None})

    def progress(self, move: PlannedMove, earlier: Collection[str], now: datetime) -> Progress:
        """Return the stage of a move that may have been asked for. `now` is the cloud's time."""
        # The server first: Nova sets its task state before it makes the record.
        server = read_server(self._api, move.server)
        if server is None or server.is_soft_deleted:
            return Progress(Stage.FAILED, "the server was deleted")
        kind = "migration" if move.cold else "live-migration"
        ours = [m for m in self._of(move) if m.uuid not in earlier and m.migration_type == kind]
        if not ours:
            is_starting = server.task_state in ("migrating", "resize_prep")
            return Progress(Stage.RUNNING if is_starting else Stage.NOT_STARTED)
        migration = ours[-1]  # The oldest, as Nova lists the newest first.
        if (
            migration.status == "finished"
            and server.vm_state == "resized"
            and not server.task_state
        ):
            is_as_planned = server.host == move.target
            return Progress(Stage.TO_CONFIRM) if is_as_planned else self._misplaced(server.host)
        if migration.status not in FINAL_STATUSES:
            return Progress(Stage.RUNNING)
        # Again, as the move may have ended since the first read.
        if (server := read_server(self._api, move.server)) is None:
            return Progress(Stage.FAILED, "the server was deleted")
        is_recent = now - schemas.utc(migration.updated_at or now) < _TIDIES_WITHIN
        if migration.status not in _SUCCESSES:
            cause, is_open = self._error(move)
            if is_open and is_recent and not cause:
                return Progress(Stage.RUNNING)
            cause = cause or f"the migration ended as {migration.status}"
            return Progress(Stage.FAILED, f"{cause}; it is {server.status} on {server.host}")
        if migration.dest_compute != move.target:
            return self._misplaced(migration.dest_compute)
        if server.vm_state == "error":
            return Progress(Stage.FAILED, f"it is in ERROR on {server.host}")
        holds_on = is_recent and read_allocations(self._api, migration.uuid or "").allocations
        return Progress(Stage.RUNNING if holds_on else Stage.MOVED)

    def last_departure(
        self, host: str, servers: Collection[str], since: datetime
    ) -> datetime | None:
        """Return when one of these servers last left the host live, if any did since then."""
        query = {"source_compute": host, "changes-since": since.isoformat(timespec="seconds")}
        times = (
            schemas.utc(each.updated_at)
            for each in self._api.each("/os-migrations", "migrations", schemas.Migration, **query)
            if each.instance_uuid in servers and each.status == "completed" and each.updated_at
        )
        return max(times, default=None)

    @staticmethod
    def _misplaced(host: str | None) -> Progress:
        return Progress(Stage.FAILED, f"another migration took it to {host}")

    def _of(self, move: PlannedMove) -> list[schemas.Migration]:
        query = {"instance_uuid": move.server}
        return list(self._api.each("/os-migrations", "migrations", schemas.Migration, **query))

    def _error(self, move: PlannedMove) -> tuple[str | None, bool]:
        """Return the cause in the events of the server's last migration, and if one is open."""
        base = path("servers", move.server, "os-instance-actions")
        actions = self._api.get(COMPUTE, base, schemas.Actions).actions
        if action := next((a for a in actions if a.action in ("live-migration", "migrate")), None):
            detail = self._api.get(COMPUTE, base + path(action.request_id), schemas.ActionDetail)
            events = detail.action.events or ()
            errors = (each.details for each in events if each.result == "Error")
            cause = next((" ".join(text.split()).rstrip(".") for text in errors if text), None)
            return cause, any(each.finish_time is None for each in events)
        return None, False

    def _act(self, move: PlannedMove, body: dict[str, Any]) -> None:
        target = path("servers", move.server, "action")
        checked(COMPUTE, self._transport.send("POST", COMPUTE, target, {}, body))
