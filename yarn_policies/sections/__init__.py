"""YARN's sections of the Snapshot. In the core sections, a YARN tenant is a user."""

import enum

import msgspec

from fairhop.formats.units import sum_amounts
from fairhop.snapshot import Amounts, SectionKey
from fairhop.snapshot.model import Timestamp
from yarn_policies.queues import DEFAULT_PARTITION, Queue

PLATFORM = "yarn"
GPU = "yarn.io/gpu"
KEEP_TAG = "fairhop:keep"
REPLICA_TAG = "fairhop-replica"  # On each copy that `fairhop replicate` submits.
RUN_TAG_PREFIX = "fairhop-run:"  # Then the id of the run's first copy.


class _Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The base of the records. A field that is None is unknown."""


class Cluster(_Record, frozen=True, kw_only=True):
    """A cluster's name, scheduler and Hadoop version."""

    name: str
    scheduler: str | None  # capacity, fair or fifo.
    version: str | None = None  # From a folder, perhaps only `2.x`.
    # Why the version may be wrong.
    version_caveat: str | None = msgspec.field(default=None, name="version_doubt")


class SourceOptions(_Record, frozen=True, kw_only=True):
    """How a cluster was read, so that a remedy's commands can reach it. Paths are absolute."""

    urls: tuple[str, ...] = ()  # Of the ResourceManagers, without a query or a password.
    user: str | None = None
    ca_file: str | None = None
    hadoop_conf: str | None = None
    allocation_file: str | None = None  # The Fair Scheduler's, if it was read.


class NodeSize(_Record, frozen=True, kw_only=True):
    """A number of nodes that have the same capacity."""

    nodes: int
    capacity: Amounts  # Of each node.


class Partition(_Record, frozen=True, kw_only=True):
    """The nodes of one label on which containers can start."""

    name: str
    sizes: tuple[NodeSize, ...]
    exclusive: bool = True  # If not, requests for the default partition may use idle resources.

    @property
    def nodes(self) -> int:
        return sum(size.nodes for size in self.sizes)

    @property
    def capacity(self) -> Amounts:
        return sum_amounts(
            {name: size.nodes * amount for name, amount in size.capacity.items()}
            for size in self.sizes
        )


class NodeManagerInfo(_Record, frozen=True, kw_only=True):
    """What the ResourceManager knows of a NodeManager, beside its Node."""

    id: str
    state: str
    partition: str = DEFAULT_PARTITION
    version: str | None = None
    vcores: int = 0  # Here even if CPU is not scheduled, and so is no part of the Node's capacity.
    containers: int = 0
    containers_seen: int = 0  # In the applications' lists. Differs if the node changed meanwhile.
    vcores_used: float | None = None  # By its containers together. None if it does not measure.
    cpu_busy: float | None = None  # The share of the whole host's CPU in use, from Hadoop 3.3.
    opportunistic: int = 0  # Containers, running or queued. The API does not say whose.
    # The node's own health report and its time. Both are None while the node is RUNNING.
    health_report: str | None = None
    reported_at: Timestamp | None = None


class PendingResourceRequest(_Record, frozen=True, kw_only=True):
    """Containers that an application has asked for, and not been given."""

    partition: str = DEFAULT_PARTITION
    size: Amounts  # Of each, or of all if their number is unknown.
    count: int | None = None
    only_on: tuple[str, ...] = ()  # Under strict locality, the hosts and racks that will do.


class Application(_Record, frozen=True, kw_only=True):
    """A live application, from the ResourceManager's application report."""

    id: str
    name: str
    user: str
    queue: str
    state: str
    inner_state: str | None = None  # Only this shows KILLING and FINAL_SAVING.
    type: str = ""
    tags: tuple[str, ...] = ()
    diagnostics: str = ""
    unmanaged: bool = False
    attempt: int = 1
    attempt_has_ended: bool = False  # The attempt seems to be over, but the state is RUNNING.
    # The id of the ApplicationMaster's container.
    am_container: str | None = msgspec.field(default=None, name="master")
    started_at: Timestamp | None = None  # None if we may not view it. Then all below is unknown.
    recovered_at: Timestamp | None = None  # When a later ResourceManager took it over, if one did.
    containers: int | None = None
    holds: Amounts | None = None
    am_holds: Amounts = {}  # The part that is its ApplicationMaster, if that was seen.
    am_node: str | None = None  # The node on which that was seen.
    reserved: Amounts = {}  # Kept for it on nodes that do not have the room yet.
    pending: Amounts | None = None
    requests: tuple[PendingResourceRequest, ...] = ()  # What makes up `pending`.
    memory_seconds: int | None = None
    has_lifetime: bool | None = None  # Whether the ResourceManager will kill it at a set time.
    am_has_port: bool | None = None  # Whether its ApplicationMaster has registered an RPC port.

    @property
    def is_hidden(self) -> bool:
        """True if the ACLs do not let us view the application."""
        return self.started_at is None


class ApplicationUsage(_Record, frozen=True, kw_only=True):
    """A NodeManager's own measure of the containers of one application."""

    node: str
    application: str
    containers: int
    allocated: Amounts
    vcores_used: float


class JarStatus(_Record, frozen=True, kw_only=True):
    """The status that fairhop's containment jar reports. The section is empty without the jar."""

    file: str = ""
    digest: str = ""  # Of the file whose rules are in force, if any are.
    problem: str = ""
    withheld: int = 0
    errors: int = 0
    node_names_have_ports: bool = False


class ContainerInfo(_Record, frozen=True, kw_only=True):
    """A running container. Containers are many, so they are kept only if containment is set up."""

    id: str
    application: str
    node: str
    started_at: Timestamp | None = None


class Origin(str, enum.Enum):
    """Where a Configuration was read."""

    RESOURCE_MANAGER = "ResourceManager"
    NODE_MANAGERS = "NodeManagers"
    FOLDER = "folder"


class Configuration(_Record, frozen=True, kw_only=True):
    """The Hadoop properties that the checks read. Others are left out, as they may hold secrets."""

    origin: Origin
    nodes: tuple[str, ...] = ()  # The ids of the NodeManagers that it stands for, if known.
    values: dict[str, str] = {}
    unknown: dict[str, str] = {}  # By property, why its value cannot be determined.
    # Why these may not be the values in force.
    caveat: str | None = msgspec.field(default=None, name="doubt")


class Difference(_Record, frozen=True, kw_only=True):
    """A setting that differs between a configuration folder and the ResourceManager.

    A value that could be a secret is None.
    """

    setting: str  # A property, or a queue's path and the name of one of its settings.
    folder: str | None = None
    running: str | None = None


class Condition(str, enum.Enum):
    """A situation in which an application can be stuck."""

    KILL_SENT = "kill sent"  # By our own reaper.
    KILLING = "killing"  # Outlasts that state, since a failover can bring the application back.
    SAVING = "saving"  # In FINAL_SAVING.
    WAITING = "waiting"  # For its ApplicationMaster.
    STARVED = "starved"  # It holds only its ApplicationMaster, and asks for more.
    IDLE = "idle"  # It holds only its ApplicationMaster, and asks for nothing.


class ConditionSince(_Record, frozen=True, kw_only=True):
    """A stored record of since when the reaper has seen an application in a condition."""

    application: str
    condition: Condition
    since: Timestamp
    memory_seconds: int | None = None  # At that time, as the present ResourceManager counts.


_READ_LIVE = "Audit the running cluster: give --yarn the ResourceManager's address."
_READ_SETTINGS = "Give --yarn the ResourceManager's address, or --hadoop-conf its folder."

SOURCE = SectionKey("yarn.source", SourceOptions)
CLUSTER = SectionKey("yarn.cluster", Cluster, remedy=_READ_SETTINGS)
PARTITIONS = SectionKey(
    "yarn.partitions",
    Partition,
    remedy="Read the nodes with --yarn. A folder alone must set their memory and vcores, and "
    "list them unless --node-count gives their number.",
)
NODE_MANAGERS = SectionKey("yarn.workers", NodeManagerInfo, remedy=_READ_LIVE)
QUEUES = SectionKey(
    "yarn.queues",
    Queue,
    remedy="Read the queues with --yarn, or give --hadoop-conf a folder with the scheduler's file.",
)
APPLICATIONS = SectionKey("yarn.applications", Application, remedy=_READ_LIVE)
APPLICATION_USAGE = SectionKey("yarn.meters", ApplicationUsage)
RM_SETTINGS = SectionKey("yarn.manager_settings", Configuration, remedy=_READ_SETTINGS)
NODE_SETTINGS = SectionKey("yarn.node_settings", Configuration, remedy=_READ_SETTINGS)
DIFFERENCES = SectionKey("yarn.differences", Difference)
JAR = SectionKey(
    "yarn.containment",
    JarStatus,
    remedy="Audit the running cluster with --yarn, as a user who may read its /jmx.",
)
CONTAINERS = SectionKey("yarn.containers", ContainerInfo)
CONDITIONS = SectionKey("yarn.spells", ConditionSince)
OF_CLUSTER = (
    CLUSTER,
    PARTITIONS,
    NODE_MANAGERS,
    QUEUES,
    APPLICATIONS,
    APPLICATION_USAGE,
    RM_SETTINGS,
    NODE_SETTINGS,
    JAR,
)
