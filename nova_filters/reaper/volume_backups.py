"""The backups that the reaper makes of volumes and snapshots before it deletes them."""

import functools

from fairhop.reaper.target import Step, Unknown
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import VOLUME
from nova_filters.project_resources import Backup, Resource, Volume, VolumeSnapshot
from nova_filters.reaper import staging
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps, backup_name
from nova_filters.reaper.temporary_volumes import TemporaryVolumes
from nova_filters.source import resource_types as types
from nova_filters.source.volumes import read_services


def of(context: Context, resource: Resource) -> staging.Backups | None:
    """Return how to back up a resource, or None if it is neither a volume nor a snapshot."""
    if not isinstance(resource, Volume | VolumeSnapshot):
        return None
    return staging.Backups(
        functools.partial(read_backups, context, resource.id),
        functools.partial(_make, context, resource),
        functools.partial(_obstacle, context, resource),
        functools.partial(_discard, context),
    )


def read_backups(context: Context, subject: str) -> list[Backup]:
    """Return the backups that the reaper made of a volume or a snapshot, which its project has."""
    name = backup_name(subject)
    listing = context.api.each("/backups/detail", "backups", raw.Backup, VOLUME, name=name)
    return [types.BACKUPS.convert(each) for each in listing if each.name == name]


def _make(context: Context, resource: Volume | VolumeSnapshot) -> list[Step] | Unknown:
    if isinstance(resource, VolumeSnapshot) or any(
        each.is_of_snapshot for each in types.BACKUPS.read(context.api, volume_id=resource.id)
    ):
        return TemporaryVolumes(context, resource.id).back_up(resource)
    return [_steps(context, resource).back_up(resource)]


def _discard(context: Context, failed: Resource) -> list[Step]:
    assert isinstance(failed, Backup)
    others = types.BACKUPS.read(context.api, volume_id=failed.volume)
    return [] if any(map(failed.endangers, others)) else _steps(context, failed).delete()


def _obstacle(context: Context, resource: Resource) -> str | None:
    if resource.status != "available":
        return f"it is {resource.status}, so can have no backup"
    is_served = any(service.up for service in read_services(context.api, "cinder-backup"))
    return None if is_served else "no cinder-backup is up to make its backup"


def _steps(context: Context, resource: Resource) -> ResourceSteps:
    return ResourceSteps(context.api, context.steps, resource)
