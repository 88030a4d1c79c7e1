"""Reads each provider's inventories and allocations, unless Placement shows them to be unchanged.

A provider's generation rises with each change to its inventories, and with each write of an
allocation on it. It stays when an allocation is deleted, as Nova does with a server's, or is
rewritten without that provider. So under one generation allocations can only have gone, and if
their sums are the same too, none has. The summaries of allocation candidates give those sums.
"""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec

from fairhop.snapshot.read_result import ReadResult, read_each
from nova_filters.api import schemas
from nova_filters.api.client import PLACEMENT, ApiError, ApiReader, path
from nova_filters.source.rounds import Rounds

LOG = logging.getLogger(__name__)

Details = tuple[schemas.Inventories, schemas.ProviderAllocations]
_Summary = Mapping[str, schemas.ResourceSummary]  # By resource class.
_DECODER = msgspec.msgpack.Decoder(Details)  # As bytes they take far less memory.
_ROUNDS_AFTER_FAILURE = 10  # The call is costly, and one that times out delays its round.


def read_details(
    api: ApiReader, uuid: str, taken: schemas.ProviderAllocations | None = None
) -> Details:
    """Return one provider's inventories, and its allocations unless they have just been read."""
    base = path("resource_providers", uuid)
    offered = api.find(PLACEMENT, f"{base}/inventories", schemas.Inventories, subject=uuid)
    taken = taken or _read_allocations(api, uuid)
    if offered is None or taken is None:
        listed = api.get(PLACEMENT, "/resource_providers", schemas.Providers, uuid=uuid)
        if any(provider.uuid == uuid for provider in listed.resource_providers):
            raise ApiError(PLACEMENT, "lists the provider, but answered 404 for it")
        # Deleted since it was listed, which only an unused provider can be.
        return schemas.Inventories({}), schemas.ProviderAllocations({})
    return offered, taken


def read_all(
    api: ApiReader, providers: Sequence[schemas.Provider], workers: int, rounds: Rounds
) -> ReadResult[Details]:
    """Return the details of providers that have just been listed, by UUID."""
    generations = {each.uuid: each.generation for each in providers}

    def kept(writes_ago: int) -> dict[str, Details]:
        return {
            uuid: _DECODER.decode(answer)
            for uuid, now in generations.items()
            if now is not None and (answer := rounds.providers.peek(uuid, now - writes_ago))
        }

    unwritten, written_once = kept(0), kept(1)
    summaries = _read_summaries(api, unwritten | written_once, rounds)

    def read(uuid: str) -> Details:
        summary, renewed = summaries.get(uuid), None
        if known := unwritten.get(uuid):
            renewed = _renewed(api, uuid, known, summary)
        elif summary and (before := written_once.get(uuid)):
            renewed = _after_one_write(api, uuid, before, summary, generations[uuid])
        details = renewed or read_details(api, uuid)
        # Under the list's generation, which is never later than these answers.
        rounds.providers.get(
            uuid,
            lambda: msgspec.msgpack.encode(details),
            version=generations[uuid],
            reuse=details is known,
        )
        return details

    return read_each({p.uuid: p.name for p in providers}, read, "the resources", workers)


def _renewed(api: ApiReader, uuid: str, known: Details, summary: _Summary | None) -> Details | None:
    """Bring a provider of unchanged generation up to date, or return None to read it in full."""
    offered, taken = known
    if summary is None:
        if not taken.allocations:  # It has none to lose. With room, it should have a summary.
            return None if _with_room(known) else known
    elif not _has_capacity_of(offered, summary):
        return None  # It was deleted and made again, and has reached the same generation.
    elif Counter({name: each.used for name, each in summary.items()}) == _used(taken):
        return known
    current = _read_allocations(api, uuid)
    if current and current.allocations.keys() <= taken.allocations.keys():
        return offered, current
    return None


def _after_one_write(
    api: ApiReader, uuid: str, before: Details, summary: _Summary, generation: int | None
) -> Details:
    """Read a provider whose generation has risen by one.

    If it has a new consumer, that was the write, so its inventories are as they were.
    """
    offered, taken = before
    current = _read_allocations(api, uuid)
    if (
        current
        and current.resource_provider_generation == generation
        and current.allocations.keys() - taken.allocations.keys()
        and _has_capacity_of(offered, summary)
    ):
        return offered, current
    return read_details(api, uuid, current)


def _read_summaries(
    api: ApiReader, providers: Mapping[str, Details], rounds: Rounds
) -> dict[str, _Summary]:
    """Return the summaries of as many of these providers as a few calls give.

    A call covers the whole tree of each provider that has some of one resource class free.
    """
    if rounds.rounds_without_summaries:
        rounds.rounds_without_summaries -= 1
        return {}
    summaries: dict[str, _Summary] = {}
    left = {uuid: _with_room(details) for uuid, details in providers.items()}
    while best := Counter(name for names in left.values() for name in names).most_common(1):
        ((name, covered),) = best
        if covered == 1:  # Asking about that provider is cheaper.
            break
        try:
            answer = api.get(
                PLACEMENT, "/allocation_candidates", schemas.Summaries, resources=f"{name}:1"
            )
        except ApiError as error:
            LOG.warning("Reading every provider, as none is known to be unchanged: %s", error)
            rounds.rounds_without_summaries = _ROUNDS_AFTER_FAILURE
            break
        summaries |= {uuid: each.resources for uuid, each in answer.provider_summaries.items()}
        left = {u: [n for n in its if n != name] for u, its in left.items() if u not in summaries}
    return summaries


def _read_allocations(api: ApiReader, uuid: str) -> schemas.ProviderAllocations | None:
    target = path("resource_providers", uuid, "allocations")
    return api.find(PLACEMENT, target, schemas.ProviderAllocations, subject=uuid)


def _capacity(offered: schemas.Inventories) -> dict[str, int]:
    return {name: each.capacity for name, each in offered.inventories.items()}


def _has_capacity_of(offered: schemas.Inventories, summary: _Summary) -> bool:
    return {name: each.capacity for name, each in summary.items()} == _capacity(offered)


def _used(taken: schemas.ProviderAllocations) -> Counter[str]:
    used: Counter[str] = Counter()
    for held in taken.allocations.values():
        for name, amount in held.resources.items():
            used[name] += amount
    return used


def _with_room(details: Details) -> list[str]:
    used = _used(details[1])
    return [name for name, most in _capacity(details[0]).items() if used[name] < most]
