"""Where each type of a project's resource is in the APIs, and how it becomes a record."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from fairhop.snapshot import SectionKey, Site
from fairhop.snapshot.read_result import ReadResult
from nova_filters import project_resources as held
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import FIELDS, IMAGE, NETWORK, VOLUME, ApiError, ApiReader, path
from nova_filters.api.schemas import utc
from nova_filters.project_resources import MARKED_TAG, NO_STATUS, Resource
from nova_filters.sections import KEEP_TAG
from nova_filters.source.request_specs import scheduling_properties

_R = TypeVar("_R", bound=Resource, covariant=True)
_MARKS = (KEEP_TAG, MARKED_TAG)
NEUTRON_PAGE = "2000"  # Unasked, Neutron gives everything in one answer.
_GLANCE_PAGE = "1000"  # Unasked, Glance gives 25.


@dataclass(frozen=True)
class ResourceType(Generic[_R]):
    """One collection of a service. `key` is the name of one item in a body."""

    section: SectionKey[Any]
    service: str
    collection: str
    key: str
    schema: Any
    convert: Callable[[Any], _R]
    extension: str | None = None  # Neutron's alias, if a cloud may lack it.

    def path(self, *segments: str) -> str:
        """Return the path of one item, or of something below it."""
        return self.collection + path(*segments)

    def each_raw(self, api: ApiReader, **filters: str) -> Iterator[Any]:
        """Yield every project's items, as the service gives them."""
        listing, queries = self.collection, [filters]
        if self.service == VOLUME:
            listing, queries = f"{listing}/detail", [{"all_tenants": "1", **filters}]
        elif self.service == NETWORK:
            fields = ",".join(self.schema.__struct_encode_fields__)
            queries = [{FIELDS: fields, "limit": NEUTRON_PAGE, **filters}]
        elif self.service == IMAGE:
            query = {"visibility": "all", "limit": _GLANCE_PAGE, **filters}
            queries = [query, {**query, "os_hidden": "true"}]
        for query in queries:
            yield from api.each(listing, f"{self.key}s", self.schema, self.service, **query)

    def read(self, api: ApiReader, **filters: str) -> list[_R]:
        """Return every project's items."""
        return [self.convert(each) for each in self.each_raw(api, **filters)]

    def put(self, site: Site, api: ApiReader) -> None:
        """Read every project's items into the site."""
        found: ReadResult[_R] = ReadResult()
        with found.attempt(f"list {self.section.record.noun}s"):
            found.found.update((each.id, self.convert(each)) for each in self.each_raw(api))
        found.save(site, self.section)

    def find_raw(self, api: ApiReader, item: str) -> Any:
        """Return one item as the service gives it, or None if the service's list lacks it too."""
        schema = self.schema if self.service == IMAGE else dict[str, self.schema]  # type: ignore[name-defined]
        if found := api.find(self.service, self.path(item), schema, subject=item):
            return found if self.service == IMAGE else found[self.key]
        if any(each.id == item for each in self.each_raw(api, id=item)):
            raise ApiError(self.service, f"lists {item}, but answered 404 for it")
        return None

    def find(self, api: ApiReader, item: str) -> _R | None:
        """Return one item, or None if it is gone."""
        found = self.find_raw(api, item)
        return None if found is None else self.convert(found)


def _marks(names: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(mark for mark in _MARKS if mark in names) if names else ()


def _stored(item: raw.Volume | raw.Snapshot | raw.Backup) -> dict[str, Any]:
    return {
        "id": item.id,
        "name": item.name or "",
        "project": item.project,
        "user": item.user_id,
        "status": item.status or NO_STATUS,
        "size_gb": item.size or 0,
        "updated_at": utc(item.updated_at or item.created_at),
        "marks": _marks(item.metadata),
    }


def _volume(item: raw.Volume) -> held.Volume:
    return held.Volume(
        **_stored(item),
        backend=item.backend,
        servers=tuple(each.server_id for each in item.attachments if each.server_id),
        image_properties=scheduling_properties(item.volume_image_metadata),
        is_migrating=item.migration_status not in (None, "success", "error", "deleted"),
        encrypted_type=item.volume_type if item.encrypted else None,
        group=item.group_id or item.consistencygroup_id,
    )


def _snapshot(item: raw.Snapshot) -> held.VolumeSnapshot:
    return held.VolumeSnapshot(**_stored(item), volume=item.volume_id, group=item.group_snapshot_id)


def _backup(item: raw.Backup) -> held.Backup:
    return held.Backup(
        **_stored(item),
        volume=item.volume_id or "",
        is_of_snapshot=bool(item.snapshot_id),
        has_dependents=item.has_dependent_backups,
    )


def _in_neutron(item: raw.InNeutron, name: str | None = None) -> dict[str, Any]:
    return {
        "id": item.id,
        "name": name or item.name or "",
        "project": item.project_id or None,
        "updated_at": utc(item.updated_at),
        "marks": _marks(item.tags),
    }


def _port(item: raw.Port) -> held.Port:
    return held.Port(
        **_in_neutron(item),
        network=item.network_id,
        device=item.device_id,
        device_owner=item.device_owner,
        host=item.host or "",
        vnic_type=item.vnic_type,
        address=item.fixed_ips[0].ip_address if item.fixed_ips else "",
        subnets=tuple(each.subnet_id for each in item.fixed_ips),
        is_described=bool(item.description) or any(tag not in _MARKS for tag in item.tags),
        is_trunk_parent=bool(item.trunk_details),
    )


def _floating_ip(item: raw.FloatingIp) -> held.FloatingIp:
    return held.FloatingIp(
        **_in_neutron(item, item.floating_ip_address),
        port=item.port_id,
        fixed_address=item.fixed_ip_address,
        router=item.router_id,
    )


def _network(item: raw.Network) -> held.Network:
    return held.Network(**_in_neutron(item), is_shared=item.shared or item.external)


def _router(item: raw.Router) -> held.Router:
    return held.Router(
        **_in_neutron(item),
        has_gateway=bool(item.external_gateway_info),
        has_routes=bool(item.routes),
    )


def _security_group(item: raw.SecurityGroup) -> held.SecurityGroup:
    return held.SecurityGroup(**_in_neutron(item), is_shared=item.shared)


def _trunk(item: raw.Trunk) -> held.Trunk:
    return held.Trunk(**_in_neutron(item), port=item.port_id)


def _image(item: raw.Image) -> held.GlanceImage:
    mappings = []
    with contextlib.suppress(msgspec.DecodeError):  # Its owner may have set any text.
        mappings = msgspec.json.decode(
            item.block_device_mapping or "[]", type=list[raw.ImageMapping]
        )
    is_novas = item.image_type in ("snapshot", "backup") and held.is_id(item.instance_uuid)
    return held.GlanceImage(
        id=item.id,
        name=item.name or "",
        project=item.owner,
        user=item.user_id if is_novas else None,
        status=item.status,
        updated_at=utc(item.created_at),
        marks=_marks(item.tags),
        size_gb=math.ceil((item.size or 0) / 2**30),
        visibility=item.visibility,
        is_protected=item.protected,
        server=item.instance_uuid if is_novas else None,
        snapshots=tuple(each.snapshot_id for each in mappings if each.snapshot_id),
    )


VOLUMES = ResourceType(held.VOLUMES, VOLUME, "/volumes", "volume", raw.Volume, _volume)
SNAPSHOTS = ResourceType(held.SNAPSHOTS, VOLUME, "/snapshots", "snapshot", raw.Snapshot, _snapshot)
BACKUPS = ResourceType(held.BACKUPS, VOLUME, "/backups", "backup", raw.Backup, _backup)
PORTS = ResourceType(held.PORTS, NETWORK, "/v2.0/ports", "port", raw.Port, _port)
FLOATING_IPS = ResourceType(
    held.FLOATING_IPS,
    NETWORK,
    "/v2.0/floatingips",
    "floatingip",
    raw.FloatingIp,
    _floating_ip,
    "router",
)
NETWORKS = ResourceType(held.NETWORKS, NETWORK, "/v2.0/networks", "network", raw.Network, _network)
ROUTERS = ResourceType(
    held.ROUTERS, NETWORK, "/v2.0/routers", "router", raw.Router, _router, "router"
)
SECURITY_GROUPS = ResourceType(
    held.SECURITY_GROUPS,
    NETWORK,
    "/v2.0/security-groups",
    "security_group",
    raw.SecurityGroup,
    _security_group,
    "security-group",
)
TRUNKS = ResourceType(held.TRUNKS, NETWORK, "/v2.0/trunks", "trunk", raw.Trunk, _trunk, "trunk")
IMAGES = ResourceType(held.GLANCE_IMAGES, IMAGE, "/v2/images", "image", raw.Image, _image)

_ALL: tuple[ResourceType[Resource], ...] = (
    *(VOLUMES, SNAPSHOTS, BACKUPS, IMAGES),
    *(PORTS, FLOATING_IPS, TRUNKS, ROUTERS, NETWORKS, SECURITY_GROUPS),
)
BY_NOUN: Mapping[str, ResourceType[Resource]] = {each.section.record.noun: each for each in _ALL}
