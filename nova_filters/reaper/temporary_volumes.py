"""The temporary volumes through which the reaper backs up snapshots.

Cinder can back up a snapshot itself, but its Ceph driver gives all such backups of one volume the
same RBD image. The second one fails, and deleting it destroys the data of the first.
"""

from fairhop.reaper.target import Step, Unknown
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import VOLUME
from nova_filters.project_resources import Volume, VolumeSnapshot
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps
from nova_filters.sections import KEEP_TAG
from nova_filters.source import resource_types as types

_SETTLED = ("available", "error")


class TemporaryVolumes:
    """The volumes that the reaper has made from one snapshot, which its own project has."""

    def __init__(self, context: Context, snapshot: str) -> None:
        self._context, self._name = context, f"fairhop-temporary-{snapshot}"
        listing = context.api.each(
            "/volumes/detail", "volumes", raw.Volume, VOLUME, name=self._name
        )
        # A volume that is restored from the backup may get the same name.
        ours = (each for each in listing if (each.name, each.snapshot_id) == (self._name, snapshot))
        self._volumes: list[Volume] = [types.VOLUMES.convert(each) for each in ours]

    def back_up(self, snapshot: VolumeSnapshot) -> list[Step] | Unknown:
        """Return the steps that make a volume or, once there is one, begin its backup."""
        context = self._context
        if ready := next((each for each in self._volumes if each.status == "available"), None):
            return [ResourceSteps(context.api, context.steps, snapshot).back_up(ready.id)]
        if busy := _busy(self._volumes):
            return busy
        body = {"volume": {"name": self._name, "snapshot_id": snapshot.id}}
        name = "make a temporary volume from it"
        make = context.steps.request(name, "POST", VOLUME, "/volumes", body, must_exist=True)
        return [*self.delete(), make]

    def delete(self) -> list[Step]:
        """Return the steps that delete them. Cinder refuses one that is attached or in a backup."""
        request = self._context.steps.request
        return [
            request(
                f"delete temporary volume {each.id}", "DELETE", VOLUME, types.VOLUMES.path(each.id)
            )
            for each in self._unwanted
            if each.status != "deleting"
        ]

    def delete_when_settled(self) -> list[Step] | Unknown:
        """Like `delete`, but wait until each is gone: some drivers keep its snapshot until then."""
        return _busy(self._unwanted) or self.delete()

    @property
    def _unwanted(self) -> list[Volume]:
        return [each for each in self._volumes if KEEP_TAG not in each.marks]


def _busy(volumes: list[Volume]) -> Unknown | None:
    busy = next((each for each in volumes if each.status not in _SETTLED), None)
    return Unknown(f"its temporary volume {busy.id} is {busy.status}") if busy else None
