"""The Snapshot sections of what projects hold in Cinder, Neutron and Glance."""

import re
from datetime import datetime
from typing import Any, ClassVar

from msgspec import Struct

from fairhop.conf.settings import Settings
from fairhop.snapshot import Amounts, SectionKey
from fairhop.snapshot.model import Timestamp

# Like KEEP_TAG, it is a tag, or in Cinder a key of the metadata.
MARKED_TAG = "fairhop:to-be-deleted"
NO_STATUS = "without a status"
_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_NOT_NOVAS = ("compute:kuryr", "compute:probe", "compute:zun")
_LOAD_BALANCERS = ("octavia-", "ovn-lb-")  # Their ports may have no owner, or Nova's.
_ROUTER_INTERFACES = (
    "network:router_interface",
    "network:router_interface_distributed",
    "network:ha_router_replicated_interface",
)
# Glance's store and the image cache, Manila's generic driver, and Octavia.
_SERVICE_VOLUME = re.compile(rf"(image|manila-share|manila-snapshot|amphora)-{_ID.pattern}")


def is_id(text: str | None) -> bool:
    """Return whether a text has the form of Nova's and Keystone's ids. The others take any."""
    return bool(text and _ID.fullmatch(text))


class Resource(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Something other than a server that a project holds."""

    noun: ClassVar[str]

    id: str
    name: str = ""
    project: str | None = None
    user: str | None = None
    status: str = ""
    updated_at: Timestamp | None = None
    marks: tuple[str, ...] = ()  # Which it has of KEEP_TAG and MARKED_TAG.

    @property
    def holds(self) -> Amounts:
        """Return what it takes of a resource that can run out."""
        return {}

    @property
    def is_managed(self) -> bool:
        """Return whether a service made it for its own use, and so answers for it."""
        return False

    @property
    def is_busy(self) -> bool:
        """Return whether it is in an operation that may rightly take any time."""
        return False


class Stored(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A volume, a snapshot or a backup."""

    size_gb: int

    @property
    def holds(self) -> Amounts:
        return {"volume_gb": self.size_gb}

    @property
    def is_managed(self) -> bool:
        return bool(_SERVICE_VOLUME.fullmatch(self.name))

    @property
    def is_busy(self) -> bool:
        settled = ("available", "in-use", "reserved", "creating", "deleting")
        return not self.status.startswith((*settled, "attaching", "detaching", "error"))


class Volume(Stored, frozen=True, kw_only=True, omit_defaults=True):
    """A Cinder volume, and the servers that it is attached to."""

    noun = "volume"

    backend: str | None  # host@backend#pool.
    servers: tuple[str, ...] = ()
    image_properties: dict[str, str] = {}  # Of the image that it was made from.
    is_migrating: bool = False  # It is either end of a migration or a retype.
    encrypted_type: str | None = None  # The name of its volume type, if that is encrypted.
    group: str | None = None

    @property
    def is_busy(self) -> bool:
        return self.is_migrating or super().is_busy


class VolumeSnapshot(Stored, frozen=True, kw_only=True, omit_defaults=True):
    """A snapshot of a volume."""

    noun = "snapshot"

    volume: str
    group: str | None = None


class Backup(Stored, frozen=True, kw_only=True, omit_defaults=True):
    """A backup of a volume."""

    noun = "backup"

    volume: str = ""
    is_of_snapshot: bool = False
    has_dependents: bool = False  # Incremental backups build on it.

    def endangers(self, other: "Backup") -> bool:
        """Return whether deleting this backup could destroy the data of another.

        When a backup has no RBD image of its own, as a failed one may not, Cinder's Ceph driver
        deletes the image that holds the backup of that volume's snapshot.
        """
        has_shared_image = other.is_of_snapshot and other.status != "error"
        return self.status == "error" and has_shared_image and other.volume == self.volume

    @property
    def holds(self) -> Amounts:
        return {"backup_gb": self.size_gb}

    @property
    def is_busy(self) -> bool:
        return self.status in ("creating", "restoring")


class Attachment(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Cinder's record that a volume is attached or reserved."""

    id: str
    volume: str
    server: str | None = None  # None for an attachment to a host.
    status: str
    host: str | None = None  # Cinder shows it only once it is attached.


class VolumeService(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A cinder-volume service, by its host@backend."""

    id: str
    up: bool
    last_created_at: Timestamp | None = None  # Of the newest volume that it has finished.


class Port(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Neutron port. Its name is its own, and often empty."""

    noun = "port"

    network: str = ""
    device: str = ""
    device_owner: str = ""
    host: str = ""
    vnic_type: str = "normal"
    address: str = ""  # Its first.
    subnets: tuple[str, ...] = ()
    is_described: bool = False  # It has a description, or tags other than ours.
    is_trunk_parent: bool = False

    @property
    def holds(self) -> Amounts:
        return {"ports": 1}

    @property
    def is_managed(self) -> bool:
        # Nova makes a port with a device_id, and sets the owner only as it binds it.
        owner = self.device_owner
        is_novas = not owner or (owner.startswith("compute:") and owner not in _NOT_NOVAS)
        return not is_novas or self.is_trunk_parent or self.name.startswith(_LOAD_BALANCERS)

    @property
    def server(self) -> str | None:
        """Return the id of the server that it is given to, if any."""
        return self.device if self.device_owner.partition(":")[0] in ("", "compute") else None

    @property
    def is_router_interface(self) -> bool:
        """Return whether it joins a subnet to a router."""
        return self.device_owner in _ROUTER_INTERFACES

    @property
    def is_neutrons(self) -> bool:
        """Return whether Neutron made it for a router, DHCP, metadata or a floating IP."""
        return self.device_owner.startswith("network:")


class FloatingIp(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A floating IP. Its name is its address."""

    noun = "floating IP"

    port: str | None = None
    fixed_address: str | None = None
    router: str | None = None

    @property
    def holds(self) -> Amounts:
        return {"floating_ips": 1}


class Network(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Neutron network, with its subnets."""

    noun = "network"

    is_shared: bool = False  # With any other project, or external.


class Router(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Neutron router."""

    noun = "router"

    has_gateway: bool = False
    has_routes: bool = False

    @property
    def holds(self) -> Amounts:
        return {"ports": 1} if self.has_gateway else {}


class SecurityGroup(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Neutron security group."""

    noun = "security group"

    is_shared: bool = False


class Trunk(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Neutron trunk."""

    noun = "trunk"

    port: str


class GlanceImage(Resource, frozen=True, kw_only=True, omit_defaults=True):
    """A Glance image. Its `updated_at` is the time of its creation, which no mark changes."""

    noun = "image"

    size_gb: int = 0
    visibility: str = "private"
    is_protected: bool = False
    server: str | None = None  # The server of which Nova made it.
    snapshots: tuple[str, ...] = ()  # The volume snapshots that it boots from.
    # These two are read only where they matter, and are None if they are not known.
    made_by: str | None = None  # The instance action, such as shelve.
    has_members: bool | None = None

    @property
    def holds(self) -> Amounts:
        return {"image_gb": self.size_gb}

    @property
    def is_busy(self) -> bool:
        return self.status in ("uploading", "importing")

    @property
    def has_shelve_name(self) -> bool:
        """Return whether it is named as Nova names the image of a shelved server."""
        return bool(self.server) and self.name.endswith("-shelved")


def has_settled(resource: Resource, now: datetime, settings: Settings) -> bool:
    """Return whether a resource has not changed for `mismatch_after`, but for the reaper's mark."""
    changed = resource.updated_at
    return (
        MARKED_TAG in resource.marks or not changed or now - changed >= settings["mismatch_after"]
    )


def service_of(backend: str) -> str:
    """Return the host@backend of the service that has a volume's host@backend#pool."""
    return backend.partition("#")[0]


def _key(name: str, record: Any) -> SectionKey[Any]:
    return SectionKey(
        f"openstack.{name}",
        record,
        absent=f"the snapshot has no {name.replace('_', ' ')}",
        remedy="If the cloud has this service, audit it live with an administrator's credentials.",
    )


VOLUMES: SectionKey[Volume] = _key("volumes", Volume)
ATTACHMENTS: SectionKey[Attachment] = _key("volume_attachments", Attachment)
SNAPSHOTS: SectionKey[VolumeSnapshot] = _key("volume_snapshots", VolumeSnapshot)
BACKUPS: SectionKey[Backup] = _key("volume_backups", Backup)
VOLUME_SERVICES: SectionKey[VolumeService] = _key("volume_services", VolumeService)
PORTS: SectionKey[Port] = _key("ports", Port)
FLOATING_IPS: SectionKey[FloatingIp] = _key("floating_ips", FloatingIp)
NETWORKS: SectionKey[Network] = _key("networks", Network)
ROUTERS: SectionKey[Router] = _key("routers", Router)
SECURITY_GROUPS: SectionKey[SecurityGroup] = _key("security_groups", SecurityGroup)
TRUNKS: SectionKey[Trunk] = _key("trunks", Trunk)
GLANCE_IMAGES: SectionKey[GlanceImage] = _key("glance_images", GlanceImage)

OF_CINDER: tuple[SectionKey[Any], ...] = (VOLUMES, ATTACHMENTS, SNAPSHOTS, BACKUPS, VOLUME_SERVICES)
OF_NEUTRON: tuple[SectionKey[Any], ...] = (
    *(PORTS, FLOATING_IPS, TRUNKS),
    *(ROUTERS, NETWORKS, SECURITY_GROUPS),
)
