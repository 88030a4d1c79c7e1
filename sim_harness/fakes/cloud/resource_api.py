"""The REST APIs of Cinder, Neutron and Glance, served from a FakeCloud."""

from typing import Any
from urllib.parse import unquote

from nova_filters.api.client import IMAGE, NETWORK, VOLUME
from sim_harness.fakes.cloud import views
from sim_harness.fakes.cloud.resources import Item, Resources, project_of
from sim_harness.fakes.cloud.routing import Call, HttpError, page, route
from sim_harness.fakes.cloud.state import FakeCloud

_FILTERS = ("id", "name", "instance_uuid", "project_id", "volume_id")
_NEUTRON_FILTERS = ("port_id", "router_id", "network_id", "device_id")
_SOURCES = {"snapshot_id": "snapshots", "source_volid": "volumes", "backup_id": "backups"}
_EXTENSIONS = ("router", "security-group", "trunk")


def _singular(collection: str) -> str:
    return collection.replace("-", "_").removesuffix("s")


class ResourceApi:
    """The handlers, which refuse what the real services refuse."""

    cloud: FakeCloud
    max_limit: int
    project: str

    @property
    def _held(self) -> Resources:
        return self.cloud.resources

    def _item(self, collection: str, item: str) -> Item:
        if item not in self._held.items[collection]:
            raise HttpError(404, f"{_singular(collection).title()} {item} could not be found.")
        return self._held.items[collection][item]

    def _list(self, call: Call, collection: str, items: dict[str, Item] | None = None) -> Any:
        items = self._held.items[collection] if items is None else items
        if wanted := {
            key: call.query[key] for key in (*_FILTERS, *_NEUTRON_FILTERS) if key in call.query
        }:
            items = {i: each for i, each in items.items() if wanted.items() <= each.items()}
        return page(call, collection.replace("-", "_"), items, dict, self.max_limit)

    @route("GET", VOLUME, "/os-services")
    def _volume_services(self, call: Call) -> Any:
        hosts = (volume["os-vol-host-attr:host"] for volume in self.cloud.volumes.values())
        names, down = sorted({h.partition("#")[0] for h in hosts if h}), self._held.down_backends
        if call.query["binary"] == "cinder-backup":
            names = ["backup"]
        return {"services": [{"host": n, "state": "down" if n in down else "up"} for n in names]}

    @route("GET", VOLUME, "/attachments")
    def _attachments(self, call: Call) -> Any:
        return {"attachments": self._list(call, "attachments")["attachments"]}  # It has no links.

    @route("DELETE", VOLUME, "/attachments/*")
    def _delete_attachment(self, call: Call, item: str) -> None:
        attachment = self._item("attachments", item)
        server = self.cloud.servers.get(attachment["instance"])
        if (
            server
            and attachment["volume_id"] in server.volumes
            and attachment["status"] != "reserved"
        ):
            raise HttpError(409, "Detach volume from instance using the Compute API")
        self._held.detach(attachment)

    @route("GET", VOLUME, "/*/detail")
    def _stored(self, call: Call, collection: str) -> Any:
        items = self._held.items[collection]
        if "all_tenants" not in call.query:
            items = {i: each for i, each in items.items() if project_of(each) == self.project}
        return self._list(call, collection, items)

    @route("GET", VOLUME, "/*/*")
    @route("GET", NETWORK, "/v2.0/*/*")
    def _show(self, call: Call, collection: str, item: str) -> Any:
        return {_singular(collection): self._item(collection, item)}

    @route("POST", VOLUME, "/*/*/metadata")
    def _set_metadata(self, call: Call, collection: str, item: str) -> None:
        self._item(collection, item)["metadata"] |= call.body["metadata"]

    @route("DELETE", VOLUME, "/*/*/metadata/*")
    def _unset_metadata(self, call: Call, collection: str, item: str, key: str) -> None:
        if self._item(collection, item)["metadata"].pop(unquote(key), None) is None:
            raise HttpError(404, f"Metadata key {key} not found")

    @route("POST", VOLUME, "/*/*/action")
    def _act_on_stored(self, call: Call, collection: str, item: str) -> None:
        stored, (name,) = self._item(collection, item), call.body
        if name == "os-force_delete":
            self._destroy(collection, stored)
        elif name == "os-reset_status":
            self._held.set_status(stored, call.body[name]["status"])
        elif stored["status"] == "detaching":
            self._held.set_status(stored, "in-use")

    @route("DELETE", VOLUME, "/*/*")
    def _delete_stored(self, call: Call, collection: str, item: str) -> None:
        stored = self._item(collection, item)
        if stored["status"] not in ("available", "error"):
            raise HttpError(400, "Status must be available or error")
        self._destroy(collection, stored)

    def _destroy(self, collection: str, stored: Item) -> None:
        if stored.get("attachments") or self._held.having("snapshots", volume_id=stored["id"]):
            raise HttpError(400, "Volume must not be attached or have snapshots")
        if self._held.having("volumes", snapshot_id=stored["id"]):
            return  # Some drivers find a snapshot with a clone busy, and leave it available.
        self._held.set_status(stored, "deleting")
        if not self.cloud.loses_message():
            del self._held.items[collection][stored["id"]]

    @route("POST", VOLUME, "/volumes")
    def _create_from(self, call: Call) -> None:
        wanted = call.body["volume"]
        (source,) = (self._item(_SOURCES[key], wanted[key]) for key in _SOURCES.keys() & wanted)
        if source["status"] != "available":
            raise HttpError(400, "Originating status must be one of 'available' values")
        status = "creating" if self.cloud.loses_message() else "available"
        self._held.add_stored("volumes", self.project, status=status, size=source["size"], **wanted)

    @route("POST", VOLUME, "/backups")
    def _back_up(self, call: Call) -> None:
        wanted = call.body["backup"]
        if self._item("volumes", wanted["volume_id"])["status"] != "available":
            raise HttpError(400, "Volume to be backed up must be available")
        status = "error" if self.cloud.loses_message() else "available"
        self._held.add_stored("backups", self.project, status=status, **wanted)

    @route("POST", VOLUME, "/backups/*/restore")
    def _restore(self, call: Call, item: str) -> None:
        size = self._item("backups", item)["size"]
        self._held.add_stored("volumes", self.project, size=size, **call.body["restore"])

    @route("GET", NETWORK, "/v2.0/extensions")
    def _extensions(self, call: Call) -> Any:
        return {"extensions": [{"alias": alias} for alias in _EXTENSIONS]}

    @route("GET", NETWORK, "/v2.0/subnets")
    def _subnets(self, call: Call) -> Any:
        return {"subnets": [{"id": s, "segment_id": on} for s, on in self.cloud.segments.items()]}

    @route("GET", NETWORK, "/v2.0/*")
    def _in_neutron(self, call: Call, collection: str) -> Any:
        items = self._held.items[collection]
        if collection == "ports":
            connected = (server for server in self.cloud.servers.values() if server.address)
            items = items | {server.id: views.port(server) for server in connected}
        return self._list(call, collection, items)

    @route("GET", NETWORK, "/v2.0/ports/*/bindings")
    def _bindings(self, call: Call, port: str) -> Any:
        return {"bindings": [{"host": self._item("ports", port)["binding:host_id"]}]}

    @route("PUT", NETWORK, "/v2.0/*/*")
    def _update(self, call: Call, collection: str, item: str) -> None:
        fields = call.body[_singular(collection)]
        if port := fields.get("port_id"):
            self._item("ports", port)
        freed = {"router_id": None, "fixed_ip_address": None} if fields == {"port_id": None} else {}
        self._held.update(self._item(collection, item), fields | freed)

    @route("PUT", NETWORK, "/v2.0/routers/*/remove_router_interface")
    def _remove_interface(self, call: Call, router: str) -> None:
        if self._held.having("floatingips", router_id=router):
            raise HttpError(409, "The interface is required by one or more floating IPs.")
        self._held.delete_port(self._item("ports", call.body["port_id"]))

    @route("PUT", NETWORK, "/v2.0/*/*/tags/*")
    @route("PUT", IMAGE, "/v2/*/*/tags/*")
    def _add_tag(self, call: Call, collection: str, item: str, tag: str) -> None:
        tagged = self._item(collection, item)
        self._held.update(tagged, {"tags": sorted({*tagged["tags"], unquote(tag)})})

    @route("DELETE", NETWORK, "/v2.0/*/*/tags/*")
    @route("DELETE", IMAGE, "/v2/*/*/tags/*")
    def _remove_tag(self, call: Call, collection: str, item: str, tag: str) -> None:
        tagged = self._item(collection, item)
        self._held.update(tagged, {"tags": sorted(set(tagged["tags"]) - {unquote(tag)})})

    @route("DELETE", NETWORK, "/v2.0/*/*")
    def _delete_in_neutron(self, call: Call, collection: str, item: str) -> None:
        doomed, held = self._item(collection, item), self._held
        on_network = held.having("ports", network_id=item)
        users = [port for port in on_network if port["device_owner"] != "network:dhcp"]
        if users or held.having("ports", device_id=item) or doomed.get("trunk_details"):
            raise HttpError(409, f"{item} is in use.")
        if collection == "trunks" and self._item("ports", doomed["port_id"])["binding:host_id"]:
            raise HttpError(409, f"Trunk {item} is currently in use.")
        for port in [doomed] if collection == "ports" else on_network:
            held.delete_port(port)
        if collection == "trunks":
            self._item("ports", doomed["port_id"]).pop("trunk_details")
        held.items[collection].pop(item, None)

    @route("GET", IMAGE, "/v2/images")
    def _images(self, call: Call) -> Any:
        hidden, images = call.query.get("os_hidden") == "true", self._held.items["images"]
        shown = {i: each for i, each in images.items() if each.get("os_hidden", False) == hidden}
        body = self._list(call, "images", shown)
        links = body.pop("images_links", None)
        return body | ({"next": links[0]["href"]} if links else {})

    @route("GET", IMAGE, "/v2/images/*")
    def _image(self, call: Call, image: str) -> Any:
        if image in self.cloud.images:
            return {"id": image, **self.cloud.images[image]}
        return self._item("images", image)

    @route("GET", IMAGE, "/v2/images/*/members")
    def _members(self, call: Call, image: str) -> Any:
        return {"members": self._held.having("members", image_id=image)}

    @route("DELETE", IMAGE, "/v2/images/*")
    def _delete_image(self, call: Call, image: str) -> None:
        if self._item("images", image).get("protected"):
            raise HttpError(403, f"Image {image} is protected and cannot be deleted.")
        del self._held.items["images"][image]
