"""The state of a fake cloud, and the operations and faults that change it."""

import random
import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from fairhop.snapshot import CPU, MEMORY
from nova_filters.sections import Guest, GuestInventory
from sim_harness.fakes.cloud.records import (
    Action,
    Allocation,
    Event,
    Host,
    Migration,
    Project,
    Provider,
    Server,
    ServerGroup,
)
from sim_harness.fakes.cloud.resources import Resources

Caller = tuple[str, str]  # A user and their project.


class FakeCloud:
    """One region's hosts, servers and allocations. It has no scheduler: callers name the hosts."""

    def __init__(self, now: datetime, seed: int = 0) -> None:
        self.now = now.replace(microsecond=0)
        self.hosts: dict[str, Host] = {}
        self.providers: dict[str, Provider] = {}
        self.projects: dict[str, Project] = {}
        self.users: dict[str, str] = {}  # Names by id.
        self.emails: dict[str, str] = {}  # By the user's id.
        self.servers: dict[str, Server] = {}
        self.allocations: dict[str, Allocation] = {}
        self.migrations: dict[str, Migration] = {}
        self.groups: dict[str, ServerGroup] = {}
        self.images: dict[str, dict[str, str]] = {}  # Their properties in Glance, by id.
        self.segments: dict[str, str] = {}  # Of the routed subnets, by subnet.
        self.down_cells: set[str] = set()
        self.disabled_domains: set[str] = set()
        self.last_action: Action | None = None
        # These are kept as the APIs' own JSON.
        self.aggregates: list[dict[str, Any]] = []
        self.flavors: dict[str, dict[str, Any]] = {}
        self.resources = Resources(self)
        self.volumes = self.resources.items["volumes"]
        self.deleted: dict[str, Server] = {}  # Until they are archived.
        self.reaches_placement = True  # If false, Nova leaves allocations behind.
        self.releases_resources = True  # If false, it leaves attachments and ports behind.
        self.loses_message: Callable[[], bool] = lambda: False
        self._all_servers: dict[str, Server] = {}  # Archived ones too.
        self._abandoned: list[Event] = []  # Events that never finish.
        self._random = random.Random(seed)

    def new_id(self) -> str:
        """Return a UUID that depends only on the seed."""
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def advance(self, seconds: float) -> None:
        """Move the cloud's clock forward."""
        self.now += timedelta(seconds=seconds)

    def add_provider(
        self,
        name: str,
        inventories: Mapping[str, tuple[int, int, float]],
        parent: Provider | None = None,
        shared: bool = False,
    ) -> Provider:
        """Add a resource provider. An inventory is (total, reserved, allocation ratio)."""
        own = self.new_id()
        provider = Provider(own, name, parent.root if parent else own, dict(inventories), shared)
        self.providers[own] = provider
        return provider

    def add_host(
        self,
        name: str,
        vcpus: int = 16,
        memory_mb: int = 16384,
        disk_gb: int = 500,
        cell: str = "cell1",
        hypervisor_type: str = "QEMU",
    ) -> Host:
        """Add a compute host with Nova's default reservations and allocation ratios."""
        inventories = {
            "VCPU": (vcpus, 0, 4.0),
            "MEMORY_MB": (memory_mb, 512, 1.0),
            "DISK_GB": (disk_gb, 0, 1.0),
        }
        self.hosts[name] = Host(name, self.add_provider(name, inventories), cell, hypervisor_type)
        return self.hosts[name]

    def add_project(self, name: str) -> Project:
        """Add an enabled project in the default domain."""
        project = Project(self.new_id().replace("-", ""), name)
        self.projects[project.id] = project
        return project

    def name_user(self, project: Project, name: str) -> None:
        """Have Keystone know, by this name, the user who creates the project's servers."""
        self.users[project.user] = name

    def add_aggregate(self, name: str, hosts: Iterable[str], /, **metadata: str) -> None:
        """Add a host aggregate."""
        self.aggregates.append({"name": name, "hosts": list(hosts), "metadata": metadata})

    def add_group(
        self, name: str, policy: str, members: Iterable[Server], max_per_host: int | None = None
    ) -> ServerGroup:
        """Add a server group."""
        group = ServerGroup(self.new_id(), name, policy, list(members), max_per_host)
        self.groups[group.id] = group
        return group

    def groups_of(self, server: Server) -> list[ServerGroup]:
        """Return the server's group, in a list that is empty if it has none."""
        return [g for g in self.groups.values() if any(each is server for each in g.members)]

    def add_flavor(
        self, name: str, vcpus: int, memory_mb: int, specs: Mapping[str, str] | None = None
    ) -> None:
        """Add a flavor whose id is its name."""
        size = {"vcpus": vcpus, "ram": memory_mb, "disk": 1}
        self.flavors[name] = {"id": name, "name": name, **size, "extra_specs": dict(specs or {})}

    def add_volume(self, backend: str, server: Server | None = None, size_gb: int = 10) -> str:
        """Add a volume, attached to `server` if one is given, and return its id."""
        fields = {"size": size_gb, "os-vol-host-attr:host": backend}
        volume = self.resources.add_stored("volumes", server.project if server else None, **fields)
        if server:
            server.volumes[volume["id"]] = False
            self.resources.attach(volume, server)
        return str(volume["id"])

    def allocate(
        self, consumer: str, project: str, provider: Provider, resources: Mapping[str, int]
    ) -> None:
        """Give a consumer an allocation on `provider`, beside any that it has on others."""
        allocation = self.allocations.setdefault(consumer, Allocation(project, f"u{project}", []))
        allocation.generation += bool(allocation.providers)
        allocation.providers.append(provider)
        provider.consumers[consumer] = dict(resources)
        for each in allocation.providers:
            each.writes += 1

    def free(self, consumer: str, *, by_put: bool = False) -> None:
        """Remove all of a consumer's allocations. Unlike a PUT, a DELETE raises no generation."""
        if allocation := self.allocations.pop(consumer, None):
            for provider in allocation.providers:
                del provider.consumers[consumer]
                provider.writes += by_put

    def boot(
        self,
        name: str,
        project: Project,
        host: Host,
        vcpus: int = 1,
        memory_mb: int = 256,
        disk_gb: int = 1,
    ) -> Server:
        """Create an ACTIVE server on `host`, with its allocation and its guest."""
        resources = {"VCPU": vcpus, "MEMORY_MB": memory_mb, "DISK_GB": disk_gb}
        server = Server(
            self.new_id(), name, project.id, project.user, host, resources, self.now, self.now
        )
        server.reservation = f"r-{server.id[:8]}"
        self.servers[server.id] = self._all_servers[server.id] = server
        self.allocate(server.id, project.id, host.provider, resources)
        host.guests.add(server.id)
        self.record(server, "create", "compute__do_build_and_run_instance")
        return server

    def record(
        self, server: Server, name: str, event: str | None = None, by: Caller | None = None
    ) -> Action:
        """Add an action, by default the owner's, with one successful `event` if given."""
        user, project = by or (server.user, server.project)
        action = Action(name, f"req-{self.new_id()}", self.now, user, project)
        if event:
            action.events.append(self._event(server, event, "Success"))
        server.actions.insert(0, action)
        self.last_action = action
        server.updated = self.now
        return action

    def migrate(self, server: Server, to: Host) -> Migration:
        """Migrate a server and leave it in VERIFY_RESIZE, still allocated on the source host."""
        assert server.host
        migration = Migration(self.new_id(), server, server.host, "finished", self.now, to)
        self.migrations[migration.uuid] = migration
        self.free(server.id)
        self.allocate(migration.uuid, server.project, server.host.provider, server.resources)
        self.allocate(server.id, server.project, to.provider, server.resources)
        to.guests.add(server.id)
        server.host, server.vm_state = to, "resized"
        self.resources.follow(server)
        self.record(server, "migrate", "compute_finish_resize")
        return migration

    def confirm(self, migration: Migration) -> None:
        """Confirm a migration, which frees the source host."""
        migration.status, migration.updated = "confirmed", self.now
        migration.server.vm_state = "active"
        migration.source.guests.discard(migration.server.id)
        self._free_if_possible(migration.uuid, by_put=True)

    def evacuate(self, server: Server, to: Host) -> None:
        """Rebuild a server on another host. Its guest and allocation also stay on the old one."""
        assert server.host
        move = Migration(self.new_id(), server, server.host, "done", self.now, to, "evacuation")
        self.migrations[move.uuid] = move
        self.allocate(server.id, server.project, to.provider, server.resources)
        to.guests.add(server.id)
        server.host, server.vm_state = to, "stopped" if server.vm_state == "stopped" else "active"
        self.resources.follow(server)
        self.record(server, "evacuate", "compute_rebuild_instance", by=("boss", "admin"))

    def lose_build(self, server: Server) -> None:
        """Put a new server back in BUILD, as if the build message had never reached its host."""
        assert server.host
        server.host.guests.discard(server.id)
        server.host, server.vm_state, server.task_state = None, "building", "scheduling"
        server.actions[0].events.clear()

    def fail_boot(
        self, name: str, project: Project, vcpus: int = 1, memory_mb: int = 256, reason: str = ""
    ) -> Server:
        """Create a server in ERROR, for which the scheduler found no valid host."""
        server = self.boot(name, project, next(iter(self.hosts.values())), vcpus, memory_mb)
        self.lose_build(server)
        self.free(server.id)
        server.vm_state, server.task_state = "error", None
        server.fault = f"No valid host was found. {reason}"
        scheduling = "conductor_schedule_and_build_instances"
        server.actions[0].events.append(
            Event(scheduling, self.now, self.now, "Error", server.fault)
        )
        return server

    def delete(self, server: Server, by: Caller | None = None, *, lost: bool = False) -> None:
        """Delete a server, by default as its owner. With `lost`, its host never gets the call."""
        host, was_deleting = server.host, server.task_state == "deleting"
        server.updated, server.queued_for_delete = self.now, True
        if host is None or not host.up:  # A local delete: nothing tells the hypervisor.
            self.record(server, "delete", by=by)
            self._mark_deleted(server)
        elif not was_deleting:
            server.task_state = "deleting"
            action = self.record(server, "delete", by=by)
            if not lost and not self.loses_message():
                action.events.append(self._event(server, "compute_terminate_instance"))
                self._destroy(server, host)

    def soft_delete(self, server: Server) -> None:
        """Soft-delete a server, as Nova does when `reclaim_instance_interval` is set."""
        server.vm_state, server.queued_for_delete = "soft-delete", True
        self.record(server, "delete", "compute_soft_delete_instance")

    def fail_soft_delete(self, server: Server) -> None:
        """Record a soft delete whose power-off failed. The server keeps running."""
        self.record(server, "delete", "compute_soft_delete_instance").events[0].result = "Error"

    def set_error(self, server: Server) -> None:
        """Put a server in ERROR with no action and no fault, as a host's restart can."""
        server.vm_state, server.updated = "error", self.now

    def crash_during_delete(self, server: Server) -> None:
        """Crash nova-compute during a delete, which it then fails to finish on its restart."""
        self.delete(server, lost=True)
        self._abandoned.append(self._event(server, "compute_terminate_instance"))
        server.actions[0].events.append(self._abandoned[-1])
        self.advance(600)
        self.set_error(server)

    def restore(self, server: Server) -> None:
        """Restore a soft-deleted server."""
        server.vm_state, server.queued_for_delete = "active", False
        self.record(server, "restore", "compute_restore_instance")

    def stop_host(self, host: Host) -> None:
        """Mark a host's compute service as down."""
        if host.up:
            host.up, host.last_seen = False, self.now - timedelta(minutes=1)

    def repair_host(self, host: Host) -> None:
        """Restart a host's compute service.

        It finishes interrupted deletes, and destroys the guests of evacuated servers and of deleted
        servers that are not yet archived.
        """
        host.up, host.destroy_result = True, "success"
        for server in [s for s in self.servers.values() if s.host is host]:
            if any(not event.finished for action in server.actions for event in action.events):
                self._destroy(server, host)
        host.guests -= self.deleted.keys()
        for move in self.migrations.values():
            if (move.type, move.status) == ("evacuation", "done") and move.source is host:
                move.status, move.updated = "completed", self.now
                host.guests.discard(move.server.id)
                if host.provider.consumers.pop(move.server.id, None):
                    self.allocations[move.server.id].providers.remove(host.provider)
                    self.allocations[move.server.id].generation += 1
                    for provider in self.allocations[move.server.id].providers:
                        provider.writes += 1  # The PUT names only the providers that are left.

    def inventory(self, host: Host) -> GuestInventory:
        """Return the guests that `fairhop guests` would list on a host."""
        servers = (self._all_servers[server_id] for server_id in sorted(host.guests))
        guests = tuple(
            Guest(
                id=server.id,
                name=server.name,
                running=server.vm_state != "stopped",
                project=server.project,
                size={CPU: server.resources["VCPU"], MEMORY: server.resources["MEMORY_MB"]},
            )
            for server in servers
        )
        return GuestInventory(host=host.name, taken_at=self.now, guests=guests)

    def archive(self) -> None:
        """Drop the records of deleted servers, as `nova-manage db archive_deleted_rows` does."""
        self.deleted.clear()

    def _destroy(self, server: Server, host: Host) -> None:
        if host.destroy_result == "hang":
            return
        result = "Success" if host.destroy_result == "success" else "Error"
        for event in (e for action in server.actions for e in action.events if not e.finished):
            if event not in self._abandoned:
                event.finished, event.result = self.now, result
        if result == "Error":
            server.vm_state, server.task_state, server.updated = "error", None, self.now
        else:
            host.guests.discard(server.id)
            self._mark_deleted(server)

    def _mark_deleted(self, server: Server) -> None:
        server.vm_state, server.task_state, server.deleted = "deleted", None, self.now
        self.deleted[server.id] = self.servers.pop(server.id)
        for migration in [m for m in self.migrations.values() if m.server is server]:
            del self.migrations[migration.uuid]
            if migration.type != "evacuation":
                migration.source.guests.discard(server.id)
            self._free_if_possible(migration.uuid)
        self._free_if_possible(server.id)
        if self.releases_resources:
            self.resources.release(server)

    def _event(self, server: Server, name: str, result: str | None = None) -> Event:
        event = Event(name, self.now, self.now if result else None, result)
        if server.host and name.startswith("compute_"):
            event.host = server.host.name
        return event

    def _free_if_possible(self, consumer: str, *, by_put: bool = False) -> None:
        if self.reaches_placement:
            self.free(consumer, by_put=by_put)
