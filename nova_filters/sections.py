"""The Snapshot sections that only OpenStack has."""

from msgspec import Struct

from fairhop.snapshot import Amounts, SectionKey
from fairhop.snapshot.model import Moment

__all__ = [
    "ACTIONS",
    "CONSUMERS",
    "PLATFORM",
    "SERVERS",
    "SERVICES",
    "Action",
    "Consumer",
    "Event",
    "Server",
    "Service",
]

PLATFORM = "openstack"


class Service(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A nova-compute service. In a down cell its state is unknown."""

    host: str
    enabled: bool | None = None
    up: bool | None = None
    zone: str | None = None


class Server(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What Nova knows of a server. Its holdings are in the workload of the same id."""

    id: str
    name: str
    project: str
    user: str
    status: str
    vm_state: str | None = None
    task_state: str | None = None
    host: str | None = None
    node: str | None = None
    created_at: Moment
    updated_at: Moment | None = None
    locked: bool = False
    tags: tuple[str, ...] = ()


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    started_at: Moment
    finished_at: Moment | None = None
    result: str | None = None


class Action(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something that was asked of a server. Only deletions have their events read."""

    server: str
    name: str
    request_id: str
    started_at: Moment
    user: str | None = None
    project: str | None = None
    events: tuple[Event, ...] | None = None


class Consumer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Holds an allocation but is no server: a migration, another service's, or a leak."""

    id: str
    holds: dict[str, Amounts]
    project: str | None = None
    migration_of: str | None = None  # The server, if this is a migration.
    migration_status: str | None = None


SERVICES = SectionKey("openstack.services", Service)
SERVERS = SectionKey("openstack.servers", Server)
ACTIONS = SectionKey("openstack.actions", Action)  # Only of servers that are being deleted.
CONSUMERS = SectionKey("openstack.consumers", Consumer)
