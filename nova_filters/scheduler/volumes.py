"""Asks Cinder, from inside nova-scheduler, which back end holds a volume.

Modules that would bring in the OpenStack SDK are imported late, to keep the plugins light.
"""

import threading
from collections.abc import Collection
from concurrent import futures
from typing import Any

import cachetools
from nova import objects

from fairhop.errors import FairhopError
from nova_filters.scheduler import nova_db
from nova_filters.scheduler.answers import Asker
from nova_filters.scheduler.lookups import started

_CACHE_SIZE = 10_000
_CACHE_SECONDS = 300  # A volume seldom moves or changes hands.

_Record = tuple[str, str]  # A project id and a back end.
_ABSENT: _Record = ("", "")


class CinderVolumes:
    """Cached volume lookups, with the credentials of nova.conf's [cinder] group."""

    def __init__(self, lookups: Asker) -> None:
        self._lookups = lookups
        self._lock = threading.Lock()
        self._cache: cachetools.TTLCache[str, _Record] = cachetools.TTLCache(
            _CACHE_SIZE, _CACHE_SECONDS
        )

    def boot_volume(self, request: Any) -> str | None:
        """Return the id of the server's boot volume, if it has one yet."""
        return self._lookups.ask(nova_db.DATABASE, _boot_volume, request.instance_uuid)

    def backends(self, volumes: Collection[str], project: str) -> dict[str, str]:
        """Return the back end of each of `volumes` that this project owns."""
        with self._lock:
            found = {volume: owned for volume in volumes if (owned := self._cache.get(volume))}
        if new := [volume for volume in volumes if volume not in found]:
            found |= self._lookups.ask("Cinder", self._read, new)  # One time limit for all.
        return {v: backend for v, (owner, backend) in found.items() if owner == project and backend}

    def _read(self, volumes: list[str]) -> dict[str, _Record]:
        from nova.volume import cinder

        client = cinder.cinderclient(nova_db.admin_context())
        answers = {volume: started(self._read_one, client, volume) for volume in volumes}
        futures.wait(answers.values())  # Even after a failure, so that Lookups sees any that hang.
        return {volume: answer.result() for volume, answer in answers.items()}

    def _read_one(self, client: Any, volume: str) -> _Record:
        from cinderclient import exceptions as cinder_errors

        try:
            record = client.volumes.get(volume).to_dict()
        except cinder_errors.NotFound:
            found = _ABSENT
        else:
            if "os-vol-host-attr:host" not in record:
                raise FairhopError("the user in [cinder] may not see a volume's back end")
            backend = record["os-vol-host-attr:host"] or ""
            found = record.get("os-vol-tenant-attr:tenant_id", ""), backend
        if found is _ABSENT or found[1]:  # Else it is still being placed.
            with self._lock:
                self._cache[volume] = found
        return found


def _boot_volume(server: str) -> str | None:
    """Read the root volume's id. One that is made from an image has none until the build."""
    if build := nova_db.build_request(server):
        root = build.block_device_mappings.root_bdm()
    else:
        with nova_db.cell_of(server) as cell:
            root = objects.BlockDeviceMappingList.get_by_instance_uuid(cell, server).root_bdm()
    volume: str | None = root.volume_id if root and "volume_id" in root else None
    return volume
