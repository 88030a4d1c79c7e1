"""Migrations that are asked for through the API. They take time, and the scheduler may refuse."""

from datetime import timedelta
from typing import Any

from sim_harness.fakes.cloud.records import Event, Host, Migration, Server
from sim_harness.fakes.cloud.state import FakeCloud

_LIVE = "live-migration"
_OPERATOR = ("operator", "admin")


class Mover:
    """Starts a cloud's migrations, and ends each once the cloud's clock has passed its end.

    Of Nova's rules it knows the cell, the service's state, room and anti-affinity.
    """

    def __init__(self, cloud: FakeCloud) -> None:
        self.duration = timedelta(seconds=10)
        # After a live migration the scheduler counts a server on its old host for this long.
        self.scheduler_lag = timedelta(seconds=120)
        self.failing_targets: set[str] = set()  # A move to one of these hosts is rolled back.
        self.running: list[Migration] = []
        self._cloud = cloud

    def act(self, server: Server, action: str, body: Any) -> str | None:
        """Take a server action. Return the message of a 409 if the server's state forbids it."""
        states = {"os-migrateLive": ("active", "paused"), "migrate": ("active", "stopped")}
        if server.task_state or server.vm_state not in states.get(action, ("resized",)):
            state = server.task_state or server.vm_state
            return f"Cannot '{action}' instance {server.id} while it is in {state}"
        if action == "confirmResize":
            self._confirm(server)
        else:
            kind = _LIVE if action == "os-migrateLive" else "migration"
            self._start(server, self._cloud.hosts[body["host"]], kind)
        return None

    def catch_up(self) -> None:
        """End the migrations whose time has come."""
        for each in [m for m in self.running if m.updated + self.duration <= self._cloud.now]:
            self.running.remove(each)
            self._end(each)

    def _start(self, server: Server, target: Host, kind: str) -> None:
        cloud, source = self._cloud, server.host
        assert source
        migration = Migration(cloud.new_id(), server, source, "running", cloud.now, target, kind)
        cloud.migrations[migration.uuid] = migration
        action = cloud.record(server, kind if kind == _LIVE else "migrate", by=_OPERATOR)
        held = source.provider.consumers[server.id]
        if not self._accepts(server, target, held):
            migration.status, migration.target = "error", None
            cause = "No valid host was found. There are not enough hosts available."
            action.events.append(Event("conductor_migrate", cloud.now, cloud.now, "Error", cause))
            return
        self._hand_over(server.id, migration.uuid, source)
        cloud.allocate(server.id, server.project, target.provider, held)
        server.task_state = "migrating" if kind == _LIVE else "resize_migrating"
        self.running.append(migration)

    def _accepts(self, server: Server, target: Host, held: dict[str, int]) -> bool:
        assert server.host
        since = self._cloud.now - self.scheduler_lag
        counted = target.guests | {
            each.server.id
            for each in self._cloud.migrations.values()
            if each.source is target and each.status == "completed" and each.updated > since
        }
        return (
            target is not server.host
            and (target.cell, target.enabled, target.up) == (server.host.cell, True, True)
            and all(amount <= target.provider.free(name) for name, amount in held.items() if amount)
            and all(
                server.id in counted
                or sum(each.id in counted for each in group.members) < (group.max_per_host or 1)
                for group in self._cloud.groups_of(server)
                if group.policy == "anti-affinity"
            )
        )

    def _end(self, migration: Migration) -> None:
        cloud, server, target = self._cloud, migration.server, migration.target
        assert target
        if server.deleted:
            return
        migration.updated, server.task_state = cloud.now, None
        if target.name in self.failing_targets:
            migration.status = "error"
            del target.provider.consumers[server.id]
            cloud.allocations[server.id].providers.remove(target.provider)
            self._hand_over(migration.uuid, server.id, migration.source)
            return
        server.host = target
        target.guests.add(server.id)
        if migration.type == _LIVE:
            migration.status = "completed"
            migration.source.guests.discard(server.id)
            cloud.free(migration.uuid, by_put=True)
        else:
            migration.status, server.vm_state = "finished", "resized"

    def _confirm(self, server: Server) -> None:
        migrations = self._cloud.migrations.values()
        self._cloud.confirm(
            next(m for m in migrations if m.server is server and m.status == "finished")
        )
        server.vm_state = "stopped"  # Only stopped servers are moved cold here.

    def _hand_over(self, giver: str, taker: str, host: Host) -> None:
        """Give one consumer's allocation on a host to another."""
        allocation = self._cloud.allocations[giver]
        allocation.providers.remove(host.provider)
        held = host.provider.consumers.pop(giver)
        if not allocation.providers:
            del self._cloud.allocations[giver]
        self._cloud.allocate(taker, allocation.project, host.provider, held)
