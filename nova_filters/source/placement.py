"""Capacity and allocations from Placement, rolled up to root providers."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from fairhop.snapshot import Amounts
from fairhop.snapshot.reading import Reading, read_each
from nova_filters.api import shapes
from nova_filters.api.client import PLACEMENT, ApiError, Reader, path
from nova_filters.resources import neutral

__all__ = ["Tree", "holdings", "read_trees"]


@dataclass
class Tree:
    """A root provider with all its children, such as a host with its GPUs and NICs."""

    name: str
    shared: bool
    complete: bool = True
    cpu_ratio: float = 1
    capacity: Counter[str] = field(default_factory=Counter)
    allocations: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


def read_trees(api: Reader, workers: int) -> Reading[Tree]:
    """Two calls for the cloud, and two for each provider."""

    def providers(**query: str) -> list[shapes.Provider]:
        listing = api.get(PLACEMENT, "/resource_providers", shapes.Providers, **query)
        return listing.resource_providers

    trees: Reading[Tree] = Reading()
    with trees.attempt("list resource providers"):
        everything = providers()
        sharing = {provider.uuid for provider in providers(required="MISC_SHARES_VIA_AGGREGATE")}
        names = {provider.uuid: provider.name for provider in everything}
        details = read_each(names, lambda uuid: _read_one(api, uuid), "the resources", workers)
        trees.gaps += details.gaps
        for provider in everything:
            root = provider.root_provider_uuid
            tree = trees.found.setdefault(root, Tree(names.get(root, root), root in sharing))
            if provider.uuid not in details.found:
                tree.complete = False
                continue
            capacity, allocations, cpu_ratio = details.found[provider.uuid]
            tree.cpu_ratio = cpu_ratio or tree.cpu_ratio
            tree.capacity.update(capacity)
            for consumer, amounts in allocations.items():
                tree.allocations[consumer].update(amounts)
    return trees


def holdings(trees: Mapping[str, Tree]) -> dict[str, dict[str, Amounts]]:
    """What each consumer holds on each root provider."""
    held: dict[str, dict[str, Amounts]] = defaultdict(dict)
    for root, tree in trees.items():
        for consumer, amounts in tree.allocations.items():
            held[consumer][root] = dict(amounts)
    return dict(held)


def _read_one(api: Reader, uuid: str) -> tuple[Amounts, dict[str, Amounts], float | None]:
    """Its capacity, its allocations, and the allocation ratio of its vCPUs."""
    base = path("resource_providers", uuid)
    offered = api.find(PLACEMENT, f"{base}/inventories", shapes.Inventories, subject=uuid)
    taken = api.find(PLACEMENT, f"{base}/allocations", shapes.ProviderAllocations, subject=uuid)
    if offered is None or taken is None:
        listed = api.get(PLACEMENT, "/resource_providers", shapes.Providers, uuid=uuid)
        if any(provider.uuid == uuid for provider in listed.resource_providers):
            raise ApiError(PLACEMENT, "lists the provider, but answered 404 for it")
        return {}, {}, None  # Deleted since it was listed, which only an unused provider can be.
    capacity = {
        name: max(0, int((inventory.total - inventory.reserved) * inventory.allocation_ratio))
        for name, inventory in offered.inventories.items()
    }
    allocations = {who: neutral(held.resources) for who, held in taken.allocations.items()}
    cpu = offered.inventories.get("VCPU")
    return neutral(capacity), allocations, cpu.allocation_ratio if cpu else None
