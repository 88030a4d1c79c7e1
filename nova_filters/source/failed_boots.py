"""Recent boots that found no host: the only sign of unmet demand that a cloud gives."""

from collections.abc import Collection
from datetime import datetime

from fairhop.snapshot.reading import Reading
from nova_filters.api import shapes
from nova_filters.api.client import Reader
from nova_filters.resources import flavor_size
from nova_filters.sections import REFUSAL_MARK, FailedBoot

__all__ = ["add_deleted", "failed_boot"]

_NO_HOST = ("No valid host was found", "NoValidHost")


def failed_boot(raw: shapes.Server) -> FailedBoot | None:
    fault = raw.fault
    if not fault or raw.host or raw.launched or not fault.message.startswith(_NO_HOST):
        return None
    flavor, from_volume = raw.flavor, isinstance(raw.image, str)
    disk = (
        (0 if from_volume else flavor.disk) + flavor.ephemeral + -(-int(flavor.swap or 0) // 1024)
    )
    return FailedBoot(
        id=raw.id,
        name=raw.name or raw.id,
        project=raw.tenant_id,
        at=shapes.utc(fault.created or raw.created),
        size=flavor_size(flavor.vcpus, flavor.ram, disk, flavor.extra_specs),
        refused=REFUSAL_MARK in fault.message,
    )


def add_deleted(
    api: Reader, listed: Collection[FailedBoot], gaps: list[str], since: datetime
) -> Reading[FailedBoot]:
    """Most tools delete a server that failed, and then try again."""
    boots = Reading({boot.id: boot for boot in listed}, list(gaps))
    if not gaps:
        query = {
            "all_tenants": "1",
            "deleted": "true",
            "changes-since": f"{since:%Y-%m-%dT%H:%M:%SZ}",
        }
        with boots.attempt("list the servers that were deleted lately"):
            for raw in api.each("/servers/detail", "servers", shapes.Server, **query):
                if boot := failed_boot(raw):
                    boots.found[boot.id] = boot
    return boots
