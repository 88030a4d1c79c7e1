"""The temporary volumes through which the reaper backs up snapshots, and some volumes.

Cinder's Ceph driver gives all backups of one volume's snapshots the same RBD image. So a second one
fails, and the removal of any failed backup of that volume destroys the data of the first.
"""

from dataclasses import replace

from fairhop.reaper.target import Step, Unknown
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import VOLUME
from nova_filters.project_resources import Volume, VolumeSnapshot
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps
from nova_filters.sections import KEEP_TAG
from nova_filters.source import resource_types as types

SOURCES = (VolumeSnapshot.noun, Volume.noun)


class TemporaryVolumes:
    """The volumes that the reaper has made from one snapshot or volume, in its own project."""

    def __init__(self, context: Context, source: str) -> None:
        self._context, self._name = context, f"fairhop-temporary-{source}"
        named = context.api.each("/volumes/detail", "volumes", raw.Volume, VOLUME, name=self._name)
        self._volumes: list[Volume] = [
            types.VOLUMES.convert(each)
            for each in named
            # A volume that is restored from the backup may get the same name.
            if each.name == self._name and source in (each.snapshot_id, each.source_volid)
        ]

    def back_up(self, source: Volume | VolumeSnapshot) -> list[Step] | Unknown:
        """Return the steps that make a volume or, once there is one, begin its backup."""
        context = self._context
        if ready := next((each for each in self._volumes if each.status == "available"), None):
            return [ResourceSteps(context.api, context.steps, source).back_up(ready)]
        if busy := _busy(self._volumes):
            return busy
        key = "source_volid" if isinstance(source, Volume) else "snapshot_id"
        body = {"volume": {"name": self._name, key: source.id}}
        name = "make a temporary volume for its backup"
        make = context.steps.request(name, "POST", VOLUME, "/volumes", body, must_exist=True)
        return [*self.delete(), make]

    def delete(self) -> list[Step]:
        """Return the steps that delete them. Cinder refuses one that is attached or in a backup."""
        return [self._delete(each) for each in self._unwanted if each.status != "deleting"]

    def delete_when_settled(self) -> list[Step] | Unknown:
        """Like `delete`, but wait until each is gone: some drivers keep its source until then."""
        return _busy(self._unwanted) or self.delete()

    @property
    def _unwanted(self) -> list[Volume]:
        return [each for each in self._volumes if KEEP_TAG not in each.marks]

    def _delete(self, volume: Volume) -> Step:
        api, steps = self._context.api, self._context.steps
        if _has_failed(volume):
            (step,) = ResourceSteps(api, steps, volume).delete()
            return replace(step, name=f"delete failed temporary volume {volume.id}")
        name = f"delete temporary volume {volume.id}"
        return steps.request(name, "DELETE", VOLUME, types.VOLUMES.path(volume.id))


def _has_failed(volume: Volume) -> bool:
    return volume.status.startswith("error")


def _busy(volumes: list[Volume]) -> Unknown | None:
    busy = next((v for v in volumes if v.status != "available" and not _has_failed(v)), None)
    return Unknown(f"its temporary volume {busy.id} is {busy.status}") if busy else None
