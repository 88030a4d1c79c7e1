"""Builds the reaper's writes to Cinder, Neutron and Glance."""

from collections.abc import Iterable
from typing import Any

from fairhop.reaper.target import Step
from nova_filters.api import resource_schemas as raw
from nova_filters.api.client import NETWORK, VOLUME, ApiReader, path
from nova_filters.project_resources import (
    Backup,
    FloatingIp,
    Port,
    Resource,
    Router,
    Stored,
    Trunk,
    Volume,
)
from nova_filters.reaper.steps import DELETE_IT, StepFactory
from nova_filters.source import resource_types as types
from nova_filters.source.resource_types import BY_NOUN

SET_STATUS, UNBIND, REBIND = "set its status", "free it", "bind it on its server's host"
DISASSOCIATE, DELETE_ATTACHMENT = "take it off its port", "delete attachment"
ACTIVATE = "activate its binding on its server's host, which takes the role `service`"
ENCRYPTED_TYPE = "encrypted_type"  # A key of a journalled backup's detail.
_DELETABLE = ("available", "error")


def backup_name(subject: str) -> str:
    """Return the name of the backup or the image that the reaper makes before a delete."""
    return f"fairhop-backup-{subject}"


class ResourceSteps:
    """Builds the steps for one resource. Each that changes a field journals its old value."""

    def __init__(self, api: ApiReader, steps: StepFactory, resource: Resource) -> None:
        self._api, self._request, self._resource = api, steps.request, resource
        self._steps = steps
        self._type = BY_NOUN[resource.noun]
        self._service, self._path = self._type.service, self._type.path(resource.id)

    @property
    def can_be_marked(self) -> bool:
        """Return False for a backup, whose metadata can only be replaced as a whole."""
        return not isinstance(self._resource, Backup)

    def mark(self, mark: str) -> Step:
        """Return the step that adds a tag, or in Cinder a key of the metadata."""
        name = f"mark it {mark}"
        if self._service == VOLUME:
            body = {"metadata": {mark: "true"}}
            return self._request(
                name, "POST", VOLUME, f"{self._path}/metadata", body, must_exist=True
            )
        return self._request(
            name, "PUT", self._service, self._path + path("tags", mark), must_exist=True
        )

    def unmark(self, mark: str) -> Step:
        """Return the step that removes a mark."""
        target = self._path + path("metadata" if self._service == VOLUME else "tags", mark)
        return self._request(f"remove its mark {mark}", "DELETE", self._service, target)

    def delete(self) -> list[Step]:
        """Return the steps that delete the resource, whatever its status."""
        resource = self._resource
        if isinstance(resource, Stored) and resource.status not in _DELETABLE:
            # Cinder still refuses a volume that is attached, migrating, or has snapshots.
            return [self._action(DELETE_IT, {"os-force_delete": {}})]
        first = self._take_apart(resource) if isinstance(resource, Router) else []
        if isinstance(resource, Trunk):  # Only OVN deletes a trunk whose parent is bound.
            bound = (
                p for p in types.PORTS.read(self._api, id=resource.port) if p.host and p.server
            )
            first = [ResourceSteps(self._api, self._steps, p).unbind(p) for p in bound]
        return [*first, self._request(DELETE_IT, "DELETE", self._service, self._path)]

    def delete_attachments(self, attachments: Iterable[str]) -> list[Step]:
        """Return the steps that delete attachments. Cinder refuses one that Nova is using."""
        return [
            self._request(
                f"{DELETE_ATTACHMENT} {each}", "DELETE", VOLUME, path("attachments", each)
            )
            for each in attachments
        ]

    def set_status(self, status: str) -> Step:
        """Return the step that resets a volume's or a snapshot's status."""
        before = self._resource.status
        body: dict[str, Any] = {"os-reset_status": {"status": status}}
        if (before, status) == ("detaching", "in-use"):
            body = {"os-roll_detaching": {}}  # This one checks the status first.
        return self._action(
            SET_STATUS, body, {"before": {"status": before}, "after": {"status": status}}
        )

    def back_up(self, volume: Volume) -> Step:
        """Return the step that begins its backup, in our own project. `volume` has its data."""
        resource = self._resource
        backup = {
            "volume_id": volume.id,
            "name": backup_name(resource.id),
            "description": f"Of a {resource.noun} of the deleted project {resource.project}",
        }
        # Cinder restores it only to a volume of this type, which the backup does not show.
        detail = {ENCRYPTED_TYPE: volume.encrypted_type} if volume.encrypted_type else None
        body = {"backup": backup}
        return self._request(
            "back it up", "POST", VOLUME, "/backups", body, detail=detail, must_exist=True
        )

    def unbind(self, port: Port) -> Step:
        """Return the step that frees a port for another server."""
        before = {"device_id": port.device, "device_owner": port.device_owner}
        after = {"device_id": "", "device_owner": "", "binding:host_id": ""}
        return self.update(UNBIND, after, before | {"binding:host_id": port.host})

    def rebind(self, port: Port, host: str) -> list[Step]:
        """Return the steps that bind a port on `host`, where it may have an inactive binding."""
        before, base = {"binding:host_id": port.host}, f"{self._path}/bindings"
        if host not in {
            each.host for each in self._api.each(base, "bindings", raw.Binding, NETWORK)
        }:
            return [self.update(REBIND, {"binding:host_id": host}, before)]
        detail = {"before": before, "after": {"binding:host_id": host}}
        return [
            self._request(ACTIVATE, "PUT", NETWORK, base + path(host, "activate"), detail=detail),
            self._request("delete its old binding", "DELETE", NETWORK, base + path(port.host)),
        ]

    def disassociate(self, address: FloatingIp) -> Step:
        """Return the step that takes a floating IP off its port."""
        before = {"port_id": address.port, "fixed_ip_address": address.fixed_address}
        return self.update(DISASSOCIATE, {"port_id": None}, before)

    def update(self, name: str, after: dict[str, Any], before: dict[str, Any]) -> Step:
        """Return the step that changes fields in Neutron."""
        body, detail = {self._type.key: after}, {"before": before, "after": after}
        return self._request(name, "PUT", NETWORK, self._path, body, detail=detail)

    def _take_apart(self, router: Router) -> list[Step]:
        """Return the steps without which Neutron refuses to delete a router."""
        steps = [self.update("remove its routes", {"routes": []}, {})] * router.has_routes
        target = f"{self._path}/remove_router_interface"
        for port in types.PORTS.read(self._api, device_id=router.id):
            if port.is_router_interface:
                name = f"remove its interface {port.id}"
                steps.append(self._request(name, "PUT", NETWORK, target, {"port_id": port.id}))
        return steps

    def _action(
        self, name: str, body: dict[str, Any], detail: dict[str, Any] | None = None
    ) -> Step:
        return self._request(name, "POST", VOLUME, f"{self._path}/action", body, detail=detail)
