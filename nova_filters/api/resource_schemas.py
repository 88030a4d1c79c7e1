"""The fields that fairhop reads from Cinder's, Neutron's and Glance's responses."""

from datetime import datetime
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field


class Stored(Struct, kw_only=True):
    """What Cinder's volumes, snapshots and backups have in common."""

    id: str
    status: str | None  # A volume loses it if no service takes the backup of its snapshot.
    size: int | None = None
    name: str | None = None
    user_id: str | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    metadata: dict[str, Any] | None = None


class _AttachedTo(Struct):
    attachment_id: str = ""
    server_id: str | None = None
    host_name: str | None = None


class Volume(Stored, kw_only=True):
    """An item of Cinder's GET /volumes/detail."""

    attachments: list[_AttachedTo] = []
    backend: str | None = field(default=None, name="os-vol-host-attr:host")
    project: str | None = field(default=None, name="os-vol-tenant-attr:tenant_id")
    snapshot_id: str | None = None
    source_volid: str | None = None
    volume_type: str | None = None
    encrypted: bool = False
    migration_status: str | None = None
    group_id: str | None = None
    consistencygroup_id: str | None = None
    volume_image_metadata: dict[str, Any] = {}


class Snapshot(Stored, kw_only=True):
    """An item of Cinder's GET /snapshots/detail."""

    volume_id: str
    project: str | None = field(default=None, name="os-extended-snapshot-attributes:project_id")
    group_snapshot_id: str | None = None


class Backup(Stored, kw_only=True):
    """An item of Cinder's GET /backups/detail."""

    project: str | None = field(default=None, name="os-backup-project-attr:project_id")
    volume_id: str | None = None
    snapshot_id: str | None = None
    has_dependent_backups: bool = False


class Attachment(Struct):
    """An item of Cinder's GET /attachments, which unlike its detail has no secrets."""

    id: str
    volume_id: str
    status: str
    instance: str | None = None


class Attachments(Struct):
    """The body of Cinder's GET /attachments."""

    attachments: list[Attachment]


class _VolumeService(Struct):
    host: str
    state: str


class VolumeServices(Struct):
    """The body of Cinder's GET /os-services."""

    services: list[_VolumeService]


class _Extension(Struct):
    alias: str


class Extensions(Struct):
    """The body of Neutron's GET /v2.0/extensions."""

    extensions: list[_Extension]


class InNeutron(Struct, kw_only=True):
    """What Neutron's resources have in common."""

    id: str
    name: str | None = None
    project_id: str | None = None
    updated_at: datetime | None = None
    tags: list[str] = []


class _FixedIp(Struct):
    subnet_id: str = ""
    ip_address: str = ""


class Port(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/ports."""

    network_id: str = ""
    device_id: str = ""
    device_owner: str = ""
    description: str | None = None
    # Only an administrator is shown it.
    host: str | UnsetType | None = field(default=UNSET, name="binding:host_id")
    vnic_type: str = field(default="normal", name="binding:vnic_type")
    fixed_ips: list[_FixedIp] = []
    trunk_details: dict[str, Any] | None = None


class Binding(Struct):
    """An item of Neutron's GET /v2.0/ports/{id}/bindings."""

    host: str


class RbacPolicy(Struct):
    """An item of Neutron's GET /v2.0/rbac-policies."""

    object_id: str


class Subnet(Struct):
    """An item of Neutron's GET /v2.0/subnets."""

    id: str
    segment_id: str | None = None


class FloatingIp(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/floatingips."""

    floating_ip_address: str
    port_id: str | None = None
    fixed_ip_address: str | None = None
    router_id: str | None = None


class Network(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/networks."""

    shared: bool = False
    external: bool = field(default=False, name="router:external")


class Router(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/routers."""

    external_gateway_info: dict[str, Any] | None = None
    routes: list[Any] = []


class SecurityGroup(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/security-groups."""

    shared: bool = False


class Trunk(InNeutron, kw_only=True):
    """An item of Neutron's GET /v2.0/trunks."""

    port_id: str


class Image(Struct):
    """An item of Glance's GET /v2/images."""

    id: str
    status: str
    created_at: datetime
    name: str | None = None
    owner: str | None = None
    size: int | None = None
    visibility: str = "private"
    protected: bool = False
    tags: list[str] = []
    # Nova sets these properties, and so can anyone else.
    image_type: str | None = None
    instance_uuid: str | None = None
    user_id: str | None = None
    block_device_mapping: str | None = None


class ImageMapping(Struct):
    """An item of an image's property block_device_mapping."""

    snapshot_id: str | None = None


class ImageMembers(Struct):
    """The body of Glance's GET /v2/images/{id}/members."""

    members: list[Any]
