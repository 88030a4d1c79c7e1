"""Works out what a server asks of Placement, and whether an allocation is of that size."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

from fairhop.snapshot import CPU, DISK, MEMORY, Amounts
from nova_filters.resources import flavor_size, local_disk_gb
from nova_filters.sections import ResourceRequest

if TYPE_CHECKING:  # The checks of a saved snapshot need no schemas.
    from nova_filters.api import schemas

PCPU = "PCPU"
CPUS = (CPU, PCPU)
# Extra specs for which Nova asks Placement for more than the flavor's own figures.
_DEVICE_SPECS = ("pci_passthrough:alias", "accel:device_profile", "hw:pmem")
_TRUE = ("1", "t", "true", "on", "y", "yes")


def resource_request(raw: "schemas.Server") -> ResourceRequest | None:
    """Return what a server asks for, or None if policy hides its flavor's extra specs."""
    flavor = raw.flavor
    if flavor.shown_specs is None:
        return None
    has_image, image = not isinstance(raw.image, str), getattr(raw.image, "properties", None)
    return _request(
        (flavor.vcpus, flavor.ram, flavor.disk, flavor.ephemeral, int(flavor.swap or 0)),
        tuple(flavor.shown_specs.items()),
        has_image,
        bool(raw.volumes),
        None if image is None else image.get("hw_cpu_policy") or "shared",
        None if image is None else image.get("hw_mem_encryption"),
    )


@functools.lru_cache(maxsize=4096)  # A cloud has many servers, and few flavors.
def _request(
    figures: tuple[int, int, int, int, int],
    extra_specs: tuple[tuple[str, str], ...],
    has_image: bool,
    has_volumes: bool,
    image_cpu_policy: str | None,
    image_encryption: str | None,
) -> ResourceRequest:
    (vcpus, memory_mb, root_gb, ephemeral_gb, swap_mb), specs = figures, dict(extra_specs)
    with_root, without_root = (
        flavor_size(vcpus, memory_mb, local_disk_gb(root, ephemeral_gb, swap_mb), specs)
        for root in (root_gb, 0)
    )
    # A server that names an image may still boot from a volume. One that names none does, but
    # before Rocky Nova allocated its root disk all the same.
    size, other = (with_root, without_root) if has_image else (without_root, with_root)
    encryption = (specs.get("hw:mem_encryption"), image_encryption)
    return ResourceRequest(
        size=size,
        other_disk_gb=other.get(DISK, 0) if has_volumes or not has_image else None,
        cpu_policy=cpu_policy(specs, image_cpu_policy),
        isolates_emulator=isolates_emulator(specs),
        has_devices=any(map(specs.get, _DEVICE_SPECS))
        or any(str(each).lower() in _TRUE for each in encryption),
    )


def cpu_policy(specs: Mapping[str, str], of_image: str | None) -> str | None:
    """Return the CPU policy of a flavor and an image, as a ResourceRequest has it."""
    names_cpus = any(k.startswith("resources") and k.endswith((":VCPU", ":PCPU")) for k in specs)
    return "explicit" if names_cpus else specs.get("hw:cpu_policy", of_image)


def isolates_emulator(specs: Mapping[str, str]) -> bool:
    """Return whether a flavor with dedicated CPUs takes one more, for the emulator's threads."""
    return specs.get("hw:emulator_threads_policy") == "isolate"


def cpus(amounts: Amounts) -> int:
    """Return the number of shared and dedicated CPUs together."""
    return amounts.get(CPU, 0) + amounts.get(PCPU, 0)


def has_right_cpus(request: ResourceRequest, held: Amounts) -> bool:
    """Return whether `held` has as many CPUs as the request.

    Their class is not judged: an image can pin a server, and on a host with `vcpu_pin_set` a
    pinned server holds VCPU.
    """
    spare = cpus(held) - cpus(request.size)
    return spare == 0 or (spare == 1 and request.isolates_emulator and PCPU in held)


def wrong_resources(request: ResourceRequest, held: Amounts) -> list[str]:
    """Return the resources of which `held` has the wrong amount. CPU stands for both classes.

    What only ports, devices or an image ask for is not judged.
    """
    size, wrong = request.size, []
    if held == size:
        return []
    if not has_right_cpus(request, held):
        wrong.append(CPU)
    if held.get(MEMORY, 0) != size.get(MEMORY, 0):
        wrong.append(MEMORY)
    if held.get(DISK, 0) not in (size.get(DISK, 0), request.other_disk_gb):
        wrong.append(DISK)
    # A device may add to a class that the flavor names too.
    named = () if request.has_devices else sorted(size.keys() - {*CPUS, MEMORY, DISK})
    return wrong + [resource for resource in named if held.get(resource) != size[resource]]
