"""The Snapshot sections that only OpenStack has."""

from msgspec import Struct

from fairhop.snapshot import Amounts, SectionKey
from fairhop.snapshot.model import Timestamp

PLATFORM = "openstack"
REFUSAL_MARK = "Refused by fairhop:"  # In the fault of a boot that one of our filters refused.
# The server tags that the reaper reads and writes.
KEEP_TAG = "fairhop:keep"
CLAIMED_TAG = "fairhop:claimed"
UNCLAIMED_TAG = "fairhop:unclaimed"
CLAIMING_TAGS = frozenset((CLAIMED_TAG, KEEP_TAG))
# Of a migration.
FINAL_STATUSES = ("confirmed", "reverted", "completed", "done", "cancelled", "error", "failed")


class CloudName(Struct, frozen=True, kw_only=True):
    """How the cloud was named: by its entry in clouds.yaml, or with None by OS_* variables."""

    name: str | None
    is_reader: bool = False  # Its user has the role fairhop-reader, and so can change nothing.


class User(Struct, frozen=True, kw_only=True):
    """A Keystone user."""

    id: str
    name: str


class Service(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A nova-compute service. In a down cell its state is unknown."""

    host: str
    id: str | None = None
    enabled: bool | None = None
    up: bool | None = None
    zone: str | None = None
    last_seen: Timestamp | None = None


class Hypervisor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A compute node as Nova's weighers see it, which differs from what Placement counts.

    It has the id of its Node.
    """

    id: str
    name: str
    host: str | None = None  # The host of its compute service.
    address: str | None = None
    version: int = 0
    vcpus: int = 0
    vcpus_used: int = 0
    cpu_ratio: float = 1
    memory_mb: int = 0
    free_memory_mb: int = 0
    disk_gb: int = 0
    free_disk_gb: int = 0
    disk_available_least: int | None = None
    memory_ratio: float | None = None  # These two are None if they are unknown.
    disk_ratio: float | None = None
    servers: int = 0
    tasks: int = 0


class Aggregate(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A host aggregate."""

    name: str
    hosts: tuple[str, ...] = ()
    metadata: dict[str, str] = {}


class Flavor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A flavor, with its extra specs."""

    id: str
    name: str
    vcpus: int
    memory_mb: int
    root_gb: int
    ephemeral_gb: int = 0
    swap_mb: int = 0
    extra_specs: dict[str, str] = {}


class Server(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A server as Nova knows it. Its allocations are in the Workload of the same id."""

    id: str
    name: str
    project: str
    user: str
    status: str
    vm_state: str | None = None
    task_state: str | None = None
    host: str | None = None
    node: str | None = None
    created_at: Timestamp
    updated_at: Timestamp | None = None
    locked: bool = False
    tags: tuple[str, ...] = ()
    launched_at: Timestamp | None = None
    reservation: str | None = None
    flavor: str = ""
    image: str = ""
    volumes: tuple[str, ...] = ()
    doomed_volumes: tuple[str, ...] = ()  # The volumes with delete_on_termination.
    managed_by: str | None = None  # The service, such as Heat, that its name or metadata shows.
    hostname: str | None = None
    addresses: tuple[str, ...] = ()  # Its fixed IP addresses.
    left_behind: dict[str, Amounts] = {}  # What it still holds on other hosts, by node id.

    @property
    def is_deleting(self) -> bool:
        """Return whether the task state says that a delete is under way."""
        return self.task_state in ("deleting", "soft-deleting")

    @property
    def awaits_host(self) -> bool:
        """Return whether the server is in BUILD, and no host has begun to build it."""
        return (self.vm_state, self.task_state, self.host) == ("building", "scheduling", None)

    @property
    def is_idle(self) -> bool:
        """Return whether the server has no task, and is in a state that it keeps for long."""
        lasting = ("active", "paused", "stopped", "suspended", "shelved", "shelved_offloaded")
        return self.vm_state in lasting and not self.task_state

    @property
    def can_be_tagged(self) -> bool:
        """Return whether Nova lets the server's tags be changed in its state."""
        return self.vm_state in ("active", "paused", "stopped", "suspended")

    @property
    def is_soft_deleted(self) -> bool:
        """Return whether the server is deleted, but can still be restored."""
        return self.vm_state == "soft-delete"


class FailedBoot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server, perhaps deleted since, for which the scheduler found no host."""

    id: str
    name: str
    project: str
    at: Timestamp
    size: Amounts
    refused: bool = False  # By one of our filters.
    flavor: str = ""
    special: bool = False  # Its flavor asks for a kind of host that may not exist.
    fault: str = ""


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A step of an instance action."""

    name: str
    started_at: Timestamp
    finished_at: Timestamp | None = None
    result: str | None = None


class Action(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An instance action. `events` is None if they were not read, or if policy hides them."""

    server: str
    name: str
    request_id: str
    started_at: Timestamp
    user: str | None = None
    project: str | None = None
    events: tuple[Event, ...] | None = None

    @property
    def is_reset(self) -> bool:
        """Return whether this is a reset of the state. Older releases of Nova record none."""
        return self.name == "resetState"


class Consumer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A Placement consumer that is no live server: a migration, another service's, or a leak."""

    id: str
    holds: dict[str, Amounts]
    project: str | None = None
    user: str | None = None
    migration_of: str | None = None  # The server, if this is a migration.
    migration_status: str | None = None
    type: str = "unknown"  # Nova gives none.
    # The proof that it has ended, and when. Without proof it may be anyone's.
    ended: str | None = None
    ended_at: Timestamp | None = None

    @property
    def may_be_novas(self) -> bool:
        """Return False if its type shows that another service made it."""
        return self.type in ("unknown", "INSTANCE", "MIGRATION")


class FormerServer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server that Nova no longer has, although its guest or its allocation may remain."""

    id: str
    name: str
    gone_by: Timestamp  # When it was deleted, or else when it was first found to have no record.
    was_deleted: bool  # Nova has shown it as deleted, now or earlier.
    project: str | None = None
    user: str | None = None
    host: str | None = None
    size: Amounts = {}
    local: bool = False  # Deleted while its host was down, so the guest was not destroyed.
    host_back_at: Timestamp | None = None
    archived: bool = False  # nova-compute will never learn that it was deleted.


class MissingProject(Struct, frozen=True, kw_only=True):
    """A project for which Keystone has answered 404 in `times` consecutive runs."""

    id: str
    since: Timestamp
    times: int


class Guest(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A libvirt domain that Nova made."""

    id: str
    name: str
    running: bool
    project: str | None = None
    size: Amounts = {}


class GuestInventory(Struct, frozen=True, kw_only=True):
    """The guests that one hypervisor had at one time, from `fairhop guests`."""

    host: str
    taken_at: Timestamp
    guests: tuple[Guest, ...]
    uri: str | None = None  # The libvirt URI through which they were read.


class ResourceRequest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a server's flavor and image ask of Placement."""

    size: Amounts
    other_disk_gb: int | None = None  # Also right: with or without a root disk that is a volume.
    # "shared", "dedicated", "mixed", or "explicit" if the flavor names the resource classes. None
    # if the flavor leaves it to an image whose properties are unknown.
    cpu_policy: str | None = None
    isolates_emulator: bool = False  # With dedicated CPUs, it takes one more.
    has_devices: bool = False  # It, or one of its ports, asks for more than `size`.


class Holding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server's allocation on one resource provider."""

    provider: str
    resources: Amounts
    is_nested: bool = False
    other_host: str | None = None  # The provider's host, unless it is shared or the server's own.


class Move(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A migration, a resize or an evacuation."""

    type: str
    status: str
    at: Timestamp  # Its last change.
    source: str | None = None
    source_node: str | None = None
    target: str | None = None

    @property
    def succeeded(self) -> bool:
        """Return whether the move took the server to its target for good."""
        return self.status in ("confirmed", "completed", "done")


class GuestCopy(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server's guest in one host's inventory."""

    host: str
    guest: Guest
    seen_at: Timestamp
    uri: str | None = None


class SuspectServer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server whose allocation or guest seemed not to match its record, as it was read again."""

    server: Server
    request: ResourceRequest | None = None
    provider: str | None = None  # The root provider of its node, if Placement has that.
    room: Amounts = {}  # What is free there, of each resource that it offers.
    is_bare_metal: bool = False
    holdings: tuple[Holding, ...] = ()
    moves: tuple[Move, ...] = ()  # Newest first.
    copies: tuple[GuestCopy, ...] = ()  # In inventories of any age.
    # Of the hosts that any of these name, those with a valid inventory from after its last change.
    inventoried: tuple[str, ...] = ()
    uri: str | None = None  # The libvirt URI in its own host's inventory.

    @property
    def changed_at(self) -> Timestamp:
        """Return when its record, or one of its moves, last changed."""
        own = self.server.updated_at or self.server.created_at
        return max([own, *(move.at for move in self.moves)])


class RenamedCompute(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A compute whose servers are recorded under a name that it may no longer have."""

    old: str
    new: str
    host: str  # The host that its servers' records give. It is `old`, unless only the node changed.
    sign: str  # Why the two names seem to be one machine's.
    confirmed: bool


class Sighting(Struct, frozen=True, kw_only=True, gc=False):
    """A record that a server's own project has shown it, acted on it, or only listed it."""

    server: str
    listed_only: bool


class ApiHost(Struct, frozen=True, kw_only=True):
    """A nova-api host, and the period for which it has recorded sightings without a break."""

    host: str
    since: Timestamp
    through: Timestamp


class Cell(Struct, frozen=True, kw_only=True):
    """The hosts of one cell."""

    hosts: tuple[str, ...]


class HostModel(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The nodes that have the same kind of hypervisor and the same CPU."""

    nodes: tuple[str, ...] = ()
    hypervisor_type: str = ""
    arch: str = ""
    vendor: str = ""
    model: str = ""
    features: tuple[str, ...] = ()


class TraitSet(Struct, frozen=True, kw_only=True):
    """The nodes whose root providers have the same traits."""

    nodes: tuple[str, ...]
    traits: tuple[str, ...]


class SharedDisk(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The hosts that draw on a shared node's disk, by node id."""

    node: str
    hosts: tuple[str, ...]
    free_gb: dict[str, int] = {}  # Where each host reports the disk as its own: Placement's figure.


class ServerGroup(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server group that has members."""

    id: str
    name: str
    policy: str
    members: tuple[str, ...]
    max_per_host: int = 1


class RequestSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What some servers ask of their hosts besides room. A None field is unknown."""

    servers: tuple[str, ...] = ()
    extra_specs: dict[str, str] = {}  # As they were at the boot or the last resize.
    image_properties: dict[str, str] | None = None
    hints: dict[str, str] | None = None  # Only those that bear on a move.
    zone: str | None = None  # Empty if they may be in any.


class Image(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A Glance image."""

    id: str
    required_traits: tuple[str, ...] = ()


class BoundPort(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A server's port that only some hosts can bind."""

    server: str
    device: str | None = None  # Its vnic_type, if it is a device such as an SR-IOV function.
    segments: tuple[str, ...] = ()  # Those of routed networks on which it has an address.


_AS_ADMINISTRATOR = (
    "Read the live cloud with an administrator's credentials, or with the role of etc/policy."
)
_RECORD_CLAIMS = (
    "Add fairhop's middleware to nova-api's pipeline on every API host, name those hosts in "
    "`api_hosts`, and give the middleware and fairhop the same `store`."
)

CLOUD_NAME = SectionKey("openstack.cloud_name", CloudName)
CREATORS = SectionKey("openstack.creators", User)  # Only some, of servers that look leaked.
SERVICES = SectionKey("openstack.services", Service)
HYPERVISORS = SectionKey("openstack.hypervisors", Hypervisor)
AGGREGATES = SectionKey(
    "openstack.aggregates",
    Aggregate,
    remedy="Audit the live cloud with credentials that may list aggregates: an administrator's, "
    "or the role of etc/policy.",
)
FLAVORS = SectionKey("openstack.flavors", Flavor)
SERVERS = SectionKey("openstack.servers", Server)
ACTIONS = SectionKey("openstack.actions", Action)  # Only of servers that are deleting or in ERROR.
FAILED_BOOTS = SectionKey("openstack.failed_boots", FailedBoot)
CONSUMERS = SectionKey("openstack.consumers", Consumer)
FORMER_SERVERS = SectionKey("openstack.former_servers", FormerServer)
MISSING_PROJECTS = SectionKey("openstack.missing_projects", MissingProject)
INVENTORIES = SectionKey(
    "openstack.inventories",
    GuestInventory,
    remedy="Run `fairhop guests` on every compute host from a timer, with the `store` that the "
    "audit reads. Where a host cannot reach the store, import its JSON output instead.",
)
SUSPECT_SERVERS = SectionKey(
    "openstack.suspect_servers",
    SuspectServer,
    absent="the snapshot does not compare servers with their allocations and guests",
)
RENAMED_COMPUTES = SectionKey(
    "openstack.renamed_computes",
    RenamedCompute,
    absent="the snapshot does not compare servers with their allocations and guests",
)
SIGHTINGS = SectionKey("openstack.sightings", Sighting, remedy=_RECORD_CLAIMS)
API_HOSTS = SectionKey("openstack.api_hosts", ApiHost, remedy=_RECORD_CLAIMS)
CELLS = SectionKey("openstack.cells", Cell, absent="the snapshot has no cells")
HOST_MODELS = SectionKey(
    "openstack.host_models", HostModel, absent="the snapshot has no CPU models"
)
TRAITS = SectionKey(
    "openstack.traits", TraitSet, absent="the snapshot has no traits", remedy=_AS_ADMINISTRATOR
)
SHARED_DISKS = SectionKey(
    "openstack.shared_disks",
    SharedDisk,
    absent="the snapshot does not say which hosts share a disk",
    remedy=_AS_ADMINISTRATOR,
)
SERVER_GROUPS = SectionKey(
    "openstack.server_groups",
    ServerGroup,
    absent="the snapshot has no server groups",
    remedy=_AS_ADMINISTRATOR,
)
REQUEST_SPECS = SectionKey(
    "openstack.request_specs",
    RequestSpec,
    absent="the snapshot has no scheduler hints or image properties",
)
IMAGES = SectionKey("openstack.images", Image)  # Only if the hosts' traits differ.
BOUND_PORTS = SectionKey(
    "openstack.bound_ports",
    BoundPort,
    absent="the snapshot has no ports",
    remedy="Read the live cloud with an administrator's credentials.",
)
