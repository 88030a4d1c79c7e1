"""The fields that fairhop reads from OpenStack's responses. Other fields are never kept."""

from datetime import datetime, timezone
from typing import Any, Literal, overload

from msgspec import UNSET, Struct, UnsetType, field


@overload
def utc(moment: datetime) -> datetime: ...
@overload
def utc(moment: None) -> None: ...
def utc(moment: datetime | None) -> datetime | None:
    """Mark a naive time as UTC. Nova leaves the zone off most of its times."""
    return moment.replace(tzinfo=timezone.utc) if moment and not moment.tzinfo else moment


class _Service(Struct):
    host: str
    status: str  # UNKNOWN in a down cell, and then nothing else is given.
    id: str | None = None
    state: str | None = None
    zone: str | None = None
    updated_at: datetime | None = None


class Services(Struct):
    """The body of Nova's GET /os-services."""

    services: list[_Service]


class _NumberedService(Struct):
    id: int
    host: str
    binary: str


class NumberedServices(Struct):
    """The body of Nova's GET /os-services before 2.53, whose ids are those of the cells' tables."""

    services: list[_NumberedService]


class _CpuInfo(Struct):
    arch: str | None = None
    vendor: str | list[str] | None = None
    model: str | list[str] | None = None  # VMware lists those of a cluster.
    features: list[str] = []


class _HypervisorService(Struct):
    host: str


class Hypervisor(Struct):
    """An item of Nova's GET /os-hypervisors/detail."""

    id: str
    hypervisor_type: str
    service: _HypervisorService
    hypervisor_hostname: str = ""
    hypervisor_version: int = 0
    host_ip: str | None = None
    vcpus: int = 0
    vcpus_used: int = 0
    memory_mb: int = 0
    free_ram_mb: int | None = None
    local_gb: int = 0
    free_disk_gb: int | None = None
    disk_available_least: int | None = None
    running_vms: int | None = None
    current_workload: int | None = None
    cpu_info: _CpuInfo | None = None


class Hypervisors(Struct):
    """The body of Nova's GET /os-hypervisors/detail."""

    hypervisors: list[Hypervisor]


class _Aggregate(Struct):
    name: str
    hosts: list[str] = []
    metadata: dict[str, str] = {}


class Aggregates(Struct):
    """The body of Nova's GET /os-aggregates."""

    aggregates: list[_Aggregate]


class Flavor(Struct):
    """An item of Nova's GET /flavors/detail."""

    id: str
    name: str
    vcpus: int
    ram: int
    disk: int
    ephemeral: int = field(default=0, name="OS-FLV-EXT-DATA:ephemeral")
    swap: int | Literal[""] = 0
    extra_specs: dict[str, str] = {}


class _Address(Struct):
    addr: str
    type: str = field(default="fixed", name="OS-EXT-IPS:type")


class _Volume(Struct):
    id: str
    delete_on_termination: bool = False


class _Flavor(Struct):
    original_name: str = ""
    vcpus: int = 0
    ram: int = 0
    disk: int = 0
    ephemeral: int = 0
    swap: int | Literal[""] = 0
    shown_specs: dict[str, str] | None = field(default=None, name="extra_specs")  # By policy.

    @property
    def extra_specs(self) -> dict[str, str]:
        return self.shown_specs or {}


class Fault(Struct):
    """The reason why a server is in ERROR."""

    message: str = ""
    created: datetime | None = None


class _Image(Struct):
    id: str = ""
    properties: dict[str, str | None] | None = None  # From 2.98 on.


class Server(Struct):
    """A server's record. In a down cell, it has only the fields that have no default here."""

    id: str
    status: str
    tenant_id: str
    created: datetime
    name: str | None = None
    user_id: str = ""
    updated: datetime | None = None
    locked: bool = False
    tags: list[str] = []
    flavor: _Flavor = field(default_factory=_Flavor)
    image: _Image | str = ""  # Empty for a server that boots from a volume.
    metadata: dict[str, Any] = {}
    fault: Fault | None = None
    addresses: dict[str, list[_Address]] = {}
    hostname: str | None = field(default=None, name="OS-EXT-SRV-ATTR:hostname")
    launched: datetime | None = field(default=None, name="OS-SRV-USG:launched_at")
    terminated: datetime | None = field(default=None, name="OS-SRV-USG:terminated_at")
    reservation: str | None = field(default=None, name="OS-EXT-SRV-ATTR:reservation_id")
    vm_state: str | None = field(default=None, name="OS-EXT-STS:vm_state")
    task_state: str | None = field(default=None, name="OS-EXT-STS:task_state")
    host: str | None = field(default=None, name="OS-EXT-SRV-ATTR:host")
    zone: str | None = field(default=None, name="OS-EXT-AZ:availability_zone")
    host_id: str = field(default="", name="hostId")
    node: str | None = field(default=None, name="OS-EXT-SRV-ATTR:hypervisor_hostname")
    volumes: list[_Volume] = field(
        default_factory=list, name="os-extended-volumes:volumes_attached"
    )
    # These two come with 2.96 and 2.100.
    pinned_availability_zone: str | UnsetType | None = UNSET
    scheduler_hints: dict[str, Any] | UnsetType | None = UNSET

    @property
    def created_at(self) -> datetime:
        """Return the creation time, with a time zone."""
        return utc(self.created)


class ServerDetail(Struct):
    """The body of Nova's GET /servers/{id}."""

    server: Server


class _GroupMember(Struct):
    server_groups: list[str] = []


class ServerGroupsOfServer(Struct):
    """The server groups in Nova's GET /servers/{id}."""

    server: _GroupMember


class _GroupRules(Struct):
    max_server_per_host: int = 1


class ServerGroup(Struct):
    """An item of Nova's GET /os-server-groups."""

    policy: str
    id: str = ""
    name: str = ""
    members: list[str] = []
    rules: _GroupRules = field(default_factory=_GroupRules)


class ServerGroups(Struct):
    """The body of Nova's GET /os-server-groups."""

    server_groups: list[ServerGroup]


class ServerGroupDetail(Struct):
    """The body of Nova's GET /os-server-groups/{id}."""

    server_group: ServerGroup


class _Event(Struct):
    event: str
    start_time: datetime
    finish_time: datetime | None = None
    result: str | None = None
    details: str | None = None  # Why it failed.
    host: str | None = None  # Policy may hide it.


class InstanceAction(Struct):
    """An action on a server. Only its detail view has events."""

    action: str
    request_id: str
    start_time: datetime
    user_id: str | None = None
    project_id: str | None = None
    events: list[_Event] | None = None  # Policy may hide them.


class Actions(Struct, rename={"actions": "instanceActions"}):
    """The body of Nova's GET /servers/{id}/os-instance-actions."""

    actions: list[InstanceAction]


class ActionDetail(Struct, rename={"action": "instanceAction"}):
    """The body of Nova's GET /servers/{id}/os-instance-actions/{request_id}."""

    action: InstanceAction


class Migration(Struct):
    """An item of Nova's GET /os-migrations."""

    instance_uuid: str
    status: str
    updated_at: datetime | None = None
    uuid: str | None = None  # Records from before Pike have none.
    created_at: datetime | None = None
    source_compute: str | None = None
    dest_compute: str | None = None
    migration_type: str | None = None
    source_node: str | None = None
    dest_node: str | None = None


class PortRequest(Struct):
    """What an item of Neutron's GET /v2.0/ports asks of Placement, such as bandwidth."""

    resource_request: dict[str, Any] | None = None


class Provider(Struct):
    """An item of Placement's GET /resource_providers."""

    uuid: str
    name: str
    root_provider_uuid: str
    generation: int | None = None


class Providers(Struct):
    """The body of Placement's GET /resource_providers."""

    resource_providers: list[Provider]


class Traits(Struct):
    """The body of Placement's GET /resource_providers/{uuid}/traits."""

    traits: list[str]


class AllocationCandidates(Struct):
    """The body of Placement's GET /allocation_candidates."""

    provider_summaries: dict[str, Traits]


class ResourceSummary(Struct):
    """A provider's capacity of one resource class, and the sum of its allocations."""

    capacity: int
    used: int


class _ProviderSummary(Struct):
    resources: dict[str, ResourceSummary]


class Summaries(Struct):
    """The amounts in Placement's GET /allocation_candidates."""

    provider_summaries: dict[str, _ProviderSummary]


class ProviderAggregates(Struct):
    """The body of Placement's GET /resource_providers/{uuid}/aggregates."""

    aggregates: list[str]


class _Inventory(Struct):
    total: int
    reserved: int
    allocation_ratio: float
    max_unit: int | None = None

    @property
    def capacity(self) -> int:
        return int((self.total - self.reserved) * self.allocation_ratio)


class Inventories(Struct):
    """The body of Placement's GET /resource_providers/{uuid}/inventories."""

    inventories: dict[str, _Inventory]


class _Allocation(Struct):
    resources: dict[str, int]


class ProviderAllocations(Struct):
    """The body of Placement's GET /resource_providers/{uuid}/allocations."""

    allocations: dict[str, _Allocation]  # By consumer.
    resource_provider_generation: int | None = None


class ConsumerAllocations(Struct):
    """The body of Placement's GET /allocations/{consumer}."""

    allocations: dict[str, _Allocation]  # By provider.
    project_id: str | None = None
    user_id: str | None = None
    consumer_generation: int | None = None
    consumer_type: str = "unknown"


class Project(Struct):
    """An item of Keystone's GET /projects."""

    id: str
    name: str
    enabled: bool = True
    parent_id: str | None = None
    domain_id: str | None = None
    email: Any = None  # Keystone keeps any property that an operator sets.


class ProjectDetail(Struct):
    """The body of Keystone's GET /projects/{id}."""

    project: Project


class _User(Struct):
    name: str
    enabled: bool = True
    email: Any = None


class UserDetail(Struct):
    """The body of Keystone's GET /users/{id}."""

    user: _User


class _Named(Struct):
    id: str


class _RoleAssignment(Struct):
    user: _Named | None = None


class RoleAssignments(Struct):
    """The body of Keystone's GET /role_assignments."""

    role_assignments: list[_RoleAssignment]


class _ProjectLinks(Struct):
    next: str | None = None


class Projects(Struct):
    """The body of Keystone's GET /projects."""

    projects: list[Project]
    truncated: bool = False
    links: _ProjectLinks = field(default_factory=_ProjectLinks)
