"""The records of a fake cloud. Callers may change their fields to set up a case."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass
class Provider:
    """A Placement resource provider, with each consumer's allocation on it."""

    uuid: str
    name: str
    root: str
    inventories: dict[str, tuple[int, int, float]]  # total, reserved, allocation ratio
    shared: bool = False
    consumers: dict[str, dict[str, int]] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)
    aggregates: set[str] = field(default_factory=set)
    writes: int = 0  # Those that raise its generation.
    _shown: object = field(default=None, repr=False, compare=False)

    def generation(self) -> int:
        """Return its generation. That also rises if a caller has changed the fields that count."""
        state = (dict(self.inventories), set(self.traits), set(self.aggregates))
        self.writes, self._shown = self.writes + (state != self._shown), state
        return self.writes

    def used(self, resource: str) -> int:
        """Return the sum of its allocations of a resource class."""
        return sum(amounts.get(resource, 0) for amounts in self.consumers.values())

    def free(self, resource: str) -> float:
        """Return what is left of a resource class, with its reservation and ratio."""
        total, reserved, ratio = self.inventories.get(resource, (0, 0, 1))
        return (total - reserved) * ratio - self.used(resource)


@dataclass
class Host:
    """A compute host: its service, its hypervisor and its root provider."""

    name: str
    provider: Provider
    cell: str
    hypervisor_type: str
    enabled: bool = True
    up: bool = True
    last_seen: datetime | None = None  # While it is down: the last change to its service.
    destroy_result: Literal["success", "hang", "error"] = "success"
    guests: set[str] = field(default_factory=set)
    disk_available_least: int | None = None
    zone: str = "nova"
    version: int = 0
    cpu_features: tuple[str, ...] = ()


@dataclass
class Project:
    """A Keystone project."""

    id: str
    name: str
    enabled: bool = True
    parent: str = "default"  # The parent project's id, or else the domain's.
    domain: str = "default"

    @property
    def user(self) -> str:
        """The id of the user who creates its servers."""
        return f"u{self.id}"


@dataclass(eq=False)
class Event:
    """One event of an instance action."""

    name: str
    started: datetime
    finished: datetime | None
    result: str | None
    details: str | None = None
    host: str = "controller"  # Where it ran. Nova records that for a conductor's events too.


@dataclass
class Action:
    """An instance action, as `os-instance-actions` lists it."""

    name: str
    request_id: str
    started: datetime
    user: str
    project: str
    events: list[Event] = field(default_factory=list)


@dataclass
class Server:
    """A Nova server."""

    id: str
    name: str
    project: str
    user: str
    host: Host | None
    resources: dict[str, int]
    created: datetime
    updated: datetime
    vm_state: str = "active"
    task_state: str | None = None
    locked: bool = False
    tags: list[str] = field(default_factory=list)
    reservation: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    volumes: dict[str, bool] = field(default_factory=dict)  # Id: delete_on_termination.
    deleted: datetime | None = None
    queued_for_delete: bool = False
    extra_specs: dict[str, str] = field(default_factory=dict)
    address: str | None = None
    fault: str | None = None
    flavor: str = ""
    actions: list[Action] = field(default_factory=list)
    image: str = ""  # Empty if it boots from a volume.
    image_properties: dict[str, str] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    pinned_zone: str | None = None
    vnic_type: str = "normal"  # Of its port, which it has if it has an address.
    subnet: str = "private"
    flavor_disks: dict[str, int] = field(default_factory=dict)  # Its disk, ephemeral and swap.


@dataclass
class ServerGroup:
    """A Nova server group."""

    id: str
    name: str
    policy: str
    members: list[Server]
    max_per_host: int | None = None


@dataclass
class Allocation:
    """A Placement consumer. The amounts are in each provider's `consumers`."""

    project: str
    user: str
    providers: list[Provider]
    generation: int = 1
    type: str = "unknown"


@dataclass
class Migration:
    """A Nova migration record."""

    uuid: str
    server: Server
    source: Host
    status: str
    updated: datetime
    target: Host | None = None
    type: str = "migration"
