"""Converts Placement's resource classes and Nova's flavors into the Snapshot's amounts."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from fairhop.formats.units import sum_amounts
from fairhop.snapshot import CPU, DISK, MEMORY, Amounts

_NEUTRAL_NAMES = {"VCPU": CPU, "MEMORY_MB": MEMORY, "DISK_GB": DISK}
_CLASSES = {name: resource_class for resource_class, name in _NEUTRAL_NAMES.items()}
_SPEC = re.compile(r"resources[\w-]*:([A-Z0-9_]+)")


def neutral(resources: Mapping[str, int]) -> Amounts:
    """Return amounts by resource class under the Snapshot's platform-neutral names."""
    return {_NEUTRAL_NAMES.get(name, name): amount for name, amount in resources.items()}


def class_of(resource: str) -> str:
    """Return Placement's resource class for a resource of the Snapshot."""
    return _CLASSES.get(resource, resource)


def local_disk_gb(root_gb: int, ephemeral_gb: int, swap_mb: int) -> int:
    """Return the DISK_GB that a flavor's root, ephemeral and swap disks take together."""
    return root_gb + ephemeral_gb + math.ceil(swap_mb / 1024)


def flavor_size(vcpus: int, memory_mb: int, disk_gb: int, specs: Mapping[str, str]) -> Amounts:
    """Return what a flavor asks of Placement. Its image, ports and PCI aliases may ask for more."""
    cpu = "PCPU" if specs.get("hw:cpu_policy") == "dedicated" else "VCPU"
    size, grouped = {cpu: vcpus, "MEMORY_MB": memory_mb, "DISK_GB": disk_gb}, Counter[str]()
    for key, value in specs.items():
        if (match := _SPEC.fullmatch(key)) and re.fullmatch(r"\s*[0-9]{1,12}\s*", value):
            resource = match[1]
            size.pop(cpu if resource in ("PCPU", "VCPU") else resource, None)
            grouped[resource] += int(value)
    return neutral(Counter(size) + grouped)


def total(amounts: Iterable[Mapping[str, int]]) -> Amounts:
    """Return the sum of `amounts` by resource, without the resources that add up to nothing."""
    return {resource: amount for resource, amount in sum_amounts(amounts).items() if amount > 0}
