"""Reads recent boots that found no host: the only sign of unmet demand that a cloud gives."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from fairhop.snapshot.read_result import ReadResult, read_each
from nova_filters.api import schemas
from nova_filters.api.client import COMPUTE, ApiReader, path
from nova_filters.resources import flavor_size, local_disk_gb
from nova_filters.sections import REFUSAL_MARK, FailedBoot, Server
from nova_filters.source.asked_server import NO_HOST
from nova_filters.source.rounds import Rounds

# Extra specs by which a boot can find no host however much room there is.
_SPECIAL_SPECS = re.compile(
    r"trait[\w-]*:|aggregate_instance_extra_specs:|capabilities:|pci_passthrough:|accel:"
    r"|hw:(numa_|mem_page_size|mem_encryption|pmem|tpm_)|[^:]*$"
)
_MAX_DELETED = 100  # The latest are enough to show unmet demand.


def is_special(extra_specs: Iterable[str]) -> bool:
    """Return whether a flavor asks for a kind of host that may not exist."""
    return any(map(_SPECIAL_SPECS.match, extra_specs))


def failed_boot(raw: schemas.Server, fault: schemas.Fault | None) -> FailedBoot | None:
    """Return the server as a FailedBoot if its fault says that it found no host."""
    if not fault or raw.host or raw.launched or not fault.message.startswith(NO_HOST):
        return None
    flavor, from_volume = raw.flavor, isinstance(raw.image, str)
    disk_gb = local_disk_gb(
        0 if from_volume else flavor.disk, flavor.ephemeral, int(flavor.swap or 0)
    )
    return FailedBoot(
        id=raw.id,
        name=raw.name or raw.id,
        project=raw.tenant_id,
        at=schemas.utc(fault.created or raw.created),
        size=flavor_size(flavor.vcpus, flavor.ram, disk_gb, flavor.extra_specs),
        refused=REFUSAL_MARK in fault.message,
        flavor=flavor.original_name,
        special=is_special(flavor.extra_specs),
        fault=fault.message,
    )


def unmark_running_flavors(
    boots: Iterable[FailedBoot], servers: Iterable[Server]
) -> Iterator[FailedBoot]:
    """Clear `special` on each boot whose flavor some server runs: a host of that kind exists."""
    running = {server.flavor for server in servers if server.host and server.flavor}
    return (replace(boot, special=False) if boot.flavor in running else boot for boot in boots)


def read_deleted_boots(
    api: ApiReader, since: datetime, workers: int, rounds: Rounds
) -> ReadResult[FailedBoot]:
    """Return the failed boots whose servers have been deleted since, as most tools do.

    A deleted server loses its fault, but keeps its instance actions.
    """
    query = {"all_tenants": "1", "deleted": "true", "changes-since": f"{since:%Y-%m-%dT%H:%M:%SZ}"}
    listing: ReadResult[FailedBoot] = ReadResult()
    with listing.attempt("list the servers that were deleted lately"):
        unplaced = [
            raw
            for raw in api.each("/servers/detail", "servers", schemas.Server, **query)
            if raw.status == "DELETED" and not (raw.host or raw.launched)
        ]
    if listing.gaps:
        return listing
    unplaced.sort(key=lambda raw: raw.created_at)
    latest = {(raw.tenant_id, raw.name): raw for raw in unplaced}
    recent = [raw for raw in latest.values() if raw.created_at >= since]
    recent.sort(key=lambda raw: raw.created_at)
    servers = {raw.id: raw for raw in recent[-_MAX_DELETED:]}

    def read(uuid: str) -> FailedBoot | None:
        changed_at = schemas.utc(servers[uuid].updated)
        creation = rounds.creations.get(
            uuid,
            lambda: read_creation(api, uuid),
            version=changed_at,
            keep_if=lambda found: found and rounds.has_settled(changed_at),
        )
        return failed_boot(servers[uuid], _fault_in(creation))

    names = {uuid: raw.name or uuid for uuid, raw in servers.items()}
    return read_each(names, read, "the history", workers)


def read_creation(api: ApiReader, server: str) -> schemas.InstanceAction | None:
    """Return the server's create action with its events, the latest first."""
    base = path("servers", server, "os-instance-actions")
    listing = api.find(COMPUTE, base, schemas.Actions, subject=server)
    create = next((a for a in listing.actions if a.action == "create"), None) if listing else None
    if create is None:
        return None
    detail = api.find(COMPUTE, base + path(create.request_id), schemas.ActionDetail, subject=server)
    return detail.action if detail else None


def _fault_in(creation: schemas.InstanceAction | None) -> schemas.Fault | None:
    failed = (event for event in creation.events or () if event.details) if creation else ()
    return next((schemas.Fault(event.details or "", event.start_time) for event in failed), None)
