"""Reads capacity and allocations from Placement, summed up to root providers."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from fairhop.snapshot import Amounts
from fairhop.snapshot.read_result import ReadResult
from nova_filters.api import schemas
from nova_filters.api.client import PLACEMENT, ApiReader
from nova_filters.resources import neutral
from nova_filters.source.provider_changes import read_all, read_details
from nova_filters.source.rounds import Rounds


@dataclass
class ProviderTree:
    """A root provider with all its children, such as a host with its GPUs and NICs."""

    name: str
    shared: bool
    complete: bool = True
    ratios: dict[str, float] = field(default_factory=dict)  # By resource class.
    capacity: Counter[str] = field(default_factory=Counter)
    unreserved: Counter[str] = field(default_factory=Counter)  # Before the allocation ratio.
    max_unit: Counter[str] = field(default_factory=Counter)
    allocations: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    providers: dict[str, int | None] = field(default_factory=dict)  # Each one's generation.

    def add(self, offered: schemas.Inventories, taken: schemas.ProviderAllocations) -> None:
        """Add the inventories and allocations of one provider in the tree."""
        for name, each in offered.inventories.items():
            capacity = max(0, each.capacity)
            self.capacity.update(neutral({name: capacity}))
            self.unreserved.update(neutral({name: max(0, each.total - each.reserved)}))
            self.max_unit.update(neutral({name: min(capacity, each.max_unit or capacity)}))
            if each.allocation_ratio:
                self.ratios[name] = each.allocation_ratio
        for consumer, held in taken.allocations.items():
            self.allocations[consumer].update(neutral(held.resources))


def read_trees(
    api: ApiReader, workers: int, rounds: Rounds | None = None, **only: str
) -> ReadResult[ProviderTree]:
    """Return every provider tree by its root's UUID.

    It costs two calls, and two for each provider that `rounds` does not have as it is now.
    """

    def providers(**query: str) -> list[schemas.Provider]:
        listing = api.get(PLACEMENT, "/resource_providers", schemas.Providers, **only, **query)
        return listing.resource_providers

    trees: ReadResult[ProviderTree] = ReadResult()
    with trees.attempt("list resource providers"):
        everything = providers()
        sharing = {provider.uuid for provider in providers(required="MISC_SHARES_VIA_AGGREGATE")}
        names = {provider.uuid: provider.name for provider in everything}
        details = read_all(api, everything, workers, rounds or Rounds())
        trees.gaps += details.gaps
        for provider in everything:
            root = provider.root_provider_uuid
            tree = trees.found.setdefault(
                root, ProviderTree(names.get(root, root), root in sharing)
            )
            tree.providers[provider.uuid] = provider.generation
            if provider.uuid not in details.found:
                tree.complete = False
                continue
            tree.add(*details.found[provider.uuid])
    return trees


def allocations_by_consumer(trees: Mapping[str, ProviderTree]) -> dict[str, dict[str, Amounts]]:
    """Return what each consumer holds on each root provider."""
    held: dict[str, dict[str, Amounts]] = defaultdict(dict)
    for root, tree in trees.items():
        for consumer, amounts in tree.allocations.items():
            held[consumer][root] = dict(amounts)
    return dict(held)


def read_room(api: ApiReader, provider: str) -> Amounts:
    """Return the most of each resource that one more consumer could take of a provider."""
    tree = ProviderTree(provider, shared=False)
    tree.add(*read_details(api, provider))
    free = tree.capacity - sum(tree.allocations.values(), Counter[str]())
    return {resource: min(amount, tree.max_unit[resource]) for resource, amount in free.items()}
