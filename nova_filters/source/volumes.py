"""Reads volumes, their attachments, snapshots and backups, and their services from Cinder."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from fairhop.snapshot import Site
from fairhop.snapshot.read_result import ReadResult
from nova_filters import project_resources as held
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import VOLUME, ApiError, ApiReader, NotInCatalog
from nova_filters.api.schemas import utc
from nova_filters.project_resources import Attachment, Volume, VolumeService, service_of
from nova_filters.source import resource_types as types

_ONLY_ADMINISTRATORS = (
    "volumes were not read: Cinder lists other projects' volumes only to an administrator"
)


def put_cinder(site: Site, api: ApiReader) -> None:
    """Read what every project has in Cinder into the site."""
    try:
        # To anyone else Cinder silently lists only their own. Whatever its policy, it lists its
        # services only to a caller to whom it lists every volume.
        services = read_services(api)
    except ApiError as error:
        for key in held.OF_CINDER:
            if isinstance(error, NotInCatalog):
                site.put_not_configured(key, "the cloud has no Cinder")
            elif error.status == 403:
                site.put_not_configured(key, _ONLY_ADMINISTRATORS)
            else:
                site.put_failed(key, f"could not list volumes: {error}")
        return
    volumes: ReadResult[Volume] = ReadResult()
    hosts: dict[str, str | None] = {}
    finished: dict[str, datetime] = {}
    with volumes.attempt("list volumes"):
        for item in types.VOLUMES.each_raw(api):
            volumes.found[item.id] = types.VOLUMES.convert(item)
            hosts |= attached_hosts(item)
            if item.backend and item.created_at and item.status in ("available", "in-use"):
                service, at = service_of(item.backend), utc(item.created_at)
                finished[service] = max(at, finished.get(service, at))
    if any(volume.servers and not volume.backend for volume in volumes.found.values()):
        volumes.gaps.append("these credentials do not see the volumes' back ends")
    volumes.save(site, held.VOLUMES)
    site.put(
        held.VOLUME_SERVICES,
        (VolumeService(id=s.id, up=s.up, last_created_at=finished.get(s.id)) for s in services),
    )
    attachments: ReadResult[Attachment] = ReadResult()
    with attachments.attempt("list volume attachments"):
        attachments.found.update((each.id, each) for each in read_attachments(api, hosts))
    attachments.save(site, held.ATTACHMENTS)
    types.SNAPSHOTS.put(site, api)
    types.BACKUPS.put(site, api)


def attached_hosts(volume: raw.Volume) -> dict[str, str | None]:
    """Return the host of each of a volume's finished attachments, by the attachment's id."""
    return {each.attachment_id: each.host_name for each in volume.attachments}


def read_services(api: ApiReader, binary: str = "cinder-volume") -> Iterable[VolumeService]:
    """Return Cinder's services of one kind."""
    listing = api.get(VOLUME, "/os-services", raw.VolumeServices, binary=binary)
    return [VolumeService(id=each.host, up=each.state == "up") for each in listing.services]


def read_attachments(
    api: ApiReader, hosts: dict[str, str | None], **filters: str
) -> Iterator[Attachment]:
    """Yield every project's attachments. Cinder cuts this list off, and gives no link to more."""
    query = {"all_tenants": "1", **filters}
    while page := api.get(VOLUME, "/attachments", raw.Attachments, **query).attachments:
        if page[-1].id == query.get("marker"):
            raise ApiError(VOLUME, "gave pages that do not advance")
        for each in page:
            yield Attachment(
                id=each.id,
                volume=each.volume_id,
                server=each.instance,
                status=each.status,
                host=hosts.get(each.id),
            )
        query["marker"] = page[-1].id
