"""What a server asks of its host, and what keeps a server from moving at all."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from fairhop.audit import Evidence
from fairhop.snapshot import CPU, DISK, MEMORY, Amounts
from nova_filters.project_resources import VOLUMES
from nova_filters.resources import class_of
from nova_filters.sections import (
    BOUND_PORTS,
    IMAGES,
    KEEP_TAG,
    REQUEST_SPECS,
    RequestSpec,
    Server,
)
from nova_filters.source.request_specs import required_traits

_Properties = frozenset[tuple[str, str]]

BARE_METAL = "Nova cannot migrate a bare-metal server"
_TRAIT = re.compile(r"trait[\w-]*:(.+)")
_NO = ("", "0", "false", "no", "off", "shared", "none")
_NUMA = "it has a NUMA topology, and no API shows whether that fits another host"
# By the name of an extra spec hw:NAME, or of an image property hw_NAME.
_TIES = {
    "mem_encryption": "Nova cannot migrate encrypted memory live",
    "tpm_version": "it has a virtual TPM, whose secret only its owner can move",
    "pmem": "it has persistent memory of its host",
    "cpu_policy": _NUMA,
    "mem_page_size": _NUMA,
    "numa_nodes": _NUMA,
}
DEVICE_SPECS = ("pci_passthrough:alias", "accel:device_profile")
_DEVICE_CLASSES = ("CUSTOM_PCI_", "CUSTOM_PMEM_", "CUSTOM_ACCELERATOR_")
_STABLE_CAPABILITIES = ("capabilities:cpu_info", "capabilities:hypervisor_")
_UNCHANGING = ("hypervisor_type", "hypervisor_version")


@dataclass(frozen=True, eq=False)
class Request:
    """What one or more servers ask of a host. A None field is unknown."""

    spec: RequestSpec
    flavor: str
    size: Amounts
    # Where the image is one of several, these two have what any of them asks, with commas between
    # the values of a property, and the third has the traits that all of them require.
    image_properties: Mapping[str, str] | None
    image_traits: frozenset[str] | None
    certain_image_traits: frozenset[str]
    segments: frozenset[str] | None  # Those of routed networks that its ports are on.

    def hint(self, name: str) -> str | None:
        """Return a scheduler hint, or None if it is absent or unknown."""
        return (self.spec.hints or {}).get(name)

    def hardware(self, name: str) -> bool:
        """Return whether the flavor's hw:NAME or the image's hw_NAME asks for something."""
        image = self.image_properties or {}
        values = (self.spec.extra_specs.get(f"hw:{name}", ""), image.get(f"hw_{name}", ""))
        return any(value.lower() not in _NO for value in values)

    def traits(self, how: str) -> frozenset[str]:
        """Return the traits that the flavor marks as "required" or as "forbidden"."""
        specs = self.spec.extra_specs.items()
        return frozenset(m[1] for key, value in specs if value == how and (m := _TRAIT.match(key)))

    @functools.cached_property
    def needs_same_model(self) -> bool:
        """Whether it tests the host's CPU or hypervisor. A host that is alike passes that too."""
        keys = (*self.spec.extra_specs, *(self.image_properties or ()))
        tests = (*_STABLE_CAPABILITIES, *_UNCHANGING, "img_hv_requested_version")
        return any(key.startswith(tests) or key.endswith("maxphysaddr_bits") for key in keys)

    @functools.cached_property
    def tie(self) -> str | None:
        """What ties such a server to its host, if anything does."""
        specs = self.spec.extra_specs
        if any(key in specs for key in DEVICE_SPECS):
            return "it has a passthrough device"
        if why := next((why for name, why in _TIES.items() if self.hardware(name)), None):
            return why
        for resource in self.size.keys() - {CPU, DISK, MEMORY}:
            is_counted = resource.startswith("CUSTOM_") and f"resources:{resource}" in specs
            if resource == "PCPU":
                return _NUMA
            if not is_counted or resource.startswith(_DEVICE_CLASSES):
                return f"it holds a passthrough device or port of its host ({class_of(resource)})"
        if self.hint("same_host"):
            return "its hint same_host keeps it beside another server"
        unknown = [f"hint {name}" for name in ("query", "build_near_host_ip") if self.hint(name)]
        unknown += (
            f"extra spec {key}"
            for key in specs
            if key.startswith("capabilities:") and not key.startswith(_STABLE_CAPABILITIES)
        )
        return f"fairhop cannot tell which hosts meet its {unknown[0]}" if unknown else None


class Requests:
    """The servers' Requests. Servers that ask the same get the same object."""

    def __init__(self, evidence: Evidence) -> None:
        self._specs = {server: each for each in evidence[REQUEST_SPECS] for server in each.servers}
        self._images = {each.id: frozenset(each.required_traits) for each in evidence[IMAGES]}
        self._knows_volumes = evidence.is_complete(VOLUMES)
        self._of_volumes: dict[str, frozenset[_Properties]] = {}
        for volume in evidence[VOLUMES]:
            image = {frozenset(volume.image_properties.items())}
            for server in volume.servers:
                self._of_volumes[server] = self._of_volumes.get(server, frozenset()) | image
        self._no_segments = frozenset[str]() if evidence.is_complete(BOUND_PORTS) else None
        self._segments: dict[str, frozenset[str]] = defaultdict(frozenset)
        for port in evidence[BOUND_PORTS] if evidence.is_complete(BOUND_PORTS) else ():
            self._segments[port.server] |= frozenset(port.segments)
        self._made: dict[object, Request] = {}
        self._unknown = RequestSpec()

    def of(self, server: Server, size: Amounts) -> Request:
        """Return the Request of a server that holds this much."""
        spec = self._specs.get(server.id, self._unknown)
        traits = self._images.get(server.image)
        images = None
        if not server.image and self._knows_volumes:
            images = self._of_volumes.get(server.id, frozenset())
        segments = self._segments.get(server.id, self._no_segments)
        key = (id(spec), server.flavor, traits, images, segments, *size.items())
        if key not in self._made:
            image = (spec.image_properties, traits, traits or frozenset())
            image = image if images is None else _any_of(images)
            self._made[key] = Request(spec, server.flavor, size, *image, segments)
        return self._made[key]


def _any_of(
    images: Collection[_Properties],
) -> tuple[dict[str, str], frozenset[str], frozenset[str]]:
    """Return a Request's image from those of its volumes. No list says which volume is the root."""
    values = defaultdict(list)
    for key, value in sorted(frozenset[tuple[str, str]]().union(*images)):
        values[key].append(value)
    traits = [frozenset(required_traits(dict(each))) for each in images] or [frozenset()]
    properties = {key: ",".join(its) for key, its in values.items()}
    return properties, frozenset.union(*traits), frozenset.intersection(*traits)


def passthrough_port(vnic_type: str) -> str:
    """Return why a server with such a port stays. Nova would unplug the port during a move."""
    return f"it has a passthrough port ({vnic_type})"


def state_obstacle(server: Server, *, cold: bool) -> str | None:
    """Return why a server's lock, tag or state forbids a move. `cold` lets a stopped one move."""
    if server.locked:
        return "it is locked"
    if KEEP_TAG in server.tags:
        return f"it has the tag {KEEP_TAG}"
    if server.task_state:
        return f"a task is in progress ({server.task_state})"
    if server.vm_state == "stopped":
        return None if cold else "it is stopped, and moves only with --cold"
    if server.vm_state not in ("active", "paused"):
        return f"its status is {server.status}"
    return None
