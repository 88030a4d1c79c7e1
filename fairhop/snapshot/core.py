"""The sections that every platform fills."""

import enum
from typing import Annotated

import msgspec

from fairhop.snapshot.model import SectionKey, Timestamp

# Any other resource keeps its platform's name, such as VGPU.
CPU = "cpu"
MEMORY = "memory_mb"
DISK = "disk_gb"

Amounts = dict[str, Annotated[int, msgspec.Meta(ge=0)]]


class NodeKind(str, enum.Enum):
    """The kind of resource provider that a node is."""

    HOST = "host"
    SHARED = "shared"  # A pool, such as shared disk, that many hosts draw on.
    BARE_METAL = "bare_metal"
    OTHER = "other"  # Offers resources, but is not known to be any of the above.


class Node(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A host or other provider on which workloads hold resources. A None field is unknown."""

    id: str
    name: str
    kind: NodeKind
    enabled: bool | None = None
    up: bool | None = None
    zone: str | None = None
    rack: str | None = None
    capacity: Amounts | None = None
    used: Amounts | None = None
    max_unit: Amounts = {}  # The most that one workload may take, where that is below the capacity.

    @property
    def takes_work(self) -> bool:
        """Whether the node is enabled and not down. Only then is its capacity usable."""
        return bool(self.enabled) and self.up is not False

    def has_room(self, resource: str, amount: int) -> bool:
        """Return whether one more workload could take this amount of the resource."""
        free = (self.capacity or {}).get(resource, 0) - (self.used or {}).get(resource, 0)
        return amount <= min(free, self.max_unit.get(resource, free))


class Tenant(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An OpenStack project or a YARN user."""

    id: str
    name: str
    enabled: bool = True
    parent: str | None = None
    domain: str | None = None


class Workload(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A server or an application."""

    id: str
    name: str
    tenant: str
    state: str  # In the platform's own words.
    created_at: Timestamp | None = None
    # By node id. Every node that the workload runs on is listed, even with no resources held.
    holds: dict[str, Amounts] = {}


NODES = SectionKey("nodes", Node)
TENANTS = SectionKey("tenants", Tenant)
WORKLOADS = SectionKey("workloads", Workload)
