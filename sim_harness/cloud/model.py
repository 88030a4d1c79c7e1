"""The model cloud's state, and what Nova does to it."""

import random
import uuid
from collections.abc import Mapping
from datetime import datetime, timedelta

from sim_harness.cloud.records import (
    Action,
    Allocation,
    Event,
    Host,
    Migration,
    Project,
    Provider,
    Server,
)

__all__ = ["ModelCloud"]


class ModelCloud:
    """It has no scheduler: the caller names each server's host."""

    def __init__(self, now: datetime, seed: int = 0) -> None:
        self.now = now.replace(microsecond=0)
        self.hosts: dict[str, Host] = {}
        self.providers: dict[str, Provider] = {}
        self.projects: dict[str, Project] = {}
        self.servers: dict[str, Server] = {}
        self.allocations: dict[str, Allocation] = {}
        self.migrations: dict[str, Migration] = {}
        self.down_cells: set[str] = set()
        self._random = random.Random(seed)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def advance(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)

    def add_provider(
        self,
        name: str,
        inventories: Mapping[str, tuple[int, int, float]],
        parent: Provider | None = None,
        shared: bool = False,
    ) -> Provider:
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
        """A host with Nova's default reservations and allocation ratios."""
        inventories = {
            "VCPU": (vcpus, 0, 4.0),
            "MEMORY_MB": (memory_mb, 512, 1.0),
            "DISK_GB": (disk_gb, 0, 1.0),
        }
        self.hosts[name] = Host(name, self.add_provider(name, inventories), cell, hypervisor_type)
        return self.hosts[name]

    def add_project(self, name: str) -> Project:
        project = Project(self.new_id().replace("-", ""), name)
        self.projects[project.id] = project
        return project

    def allocate(
        self, consumer: str, project: str, provider: Provider, resources: Mapping[str, int]
    ) -> None:
        allocation = self.allocations.setdefault(consumer, Allocation(project, f"u{project}", []))
        allocation.providers.append(provider)
        provider.consumers[consumer] = dict(resources)

    def free(self, consumer: str) -> None:
        if allocation := self.allocations.pop(consumer, None):
            for provider in allocation.providers:
                del provider.consumers[consumer]

    def boot(
        self,
        name: str,
        project: Project,
        host: Host,
        vcpus: int = 1,
        memory_mb: int = 256,
        disk_gb: int = 1,
    ) -> Server:
        resources = {"VCPU": vcpus, "MEMORY_MB": memory_mb, "DISK_GB": disk_gb}
        server = Server(
            self.new_id(), name, project.id, f"u{project.id}", host, resources, self.now, self.now
        )
        self.servers[server.id] = server
        self.allocate(server.id, project.id, host.provider, resources)
        host.guests.add(server.id)
        self.record(server, "create", "compute__do_build_and_run_instance")
        return server

    def record(self, server: Server, name: str, event: str | None = None) -> Action:
        """Add an action by the owner, with one successful event if it reached the host."""
        action = Action(name, f"req-{self.new_id()}", self.now, server.user, server.project)
        if event:
            action.events.append(Event(event, self.now, self.now, "Success"))
        server.actions.insert(0, action)
        server.updated = self.now
        return action

    def migrate(self, server: Server, to: Host) -> Migration:
        """Move a server and leave it in VERIFY_RESIZE, with its old place still held."""
        assert server.host
        migration = Migration(self.new_id(), server, server.host, "finished")
        self.migrations[migration.uuid] = migration
        self.free(server.id)
        self.allocate(migration.uuid, server.project, server.host.provider, server.resources)
        self.allocate(server.id, server.project, to.provider, server.resources)
        to.guests.add(server.id)
        server.host, server.vm_state = to, "resized"
        self.record(server, "migrate", "compute_finish_resize")
        return migration

    def soft_delete(self, server: Server) -> None:
        server.vm_state = "soft-delete"
        self.record(server, "delete", "compute_soft_delete_instance")

    def lose_delete(self, server: Server) -> None:
        """The owner deletes the server, and the message to its host is lost."""
        server.task_state = "deleting"
        self.record(server, "delete")
