"""Finds servers that Nova no longer has, but that may have left a guest or an allocation."""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from fairhop.snapshot.read_result import ReadResult, read_each
from nova_filters.api.client import ApiError, ApiReader
from nova_filters.sections import FormerServer, GuestInventory, Server, Service
from nova_filters.source.rounds import Rounds
from nova_filters.source.servers import read_absent, read_actions, read_deleted, read_server

# Twice the default of running_deleted_instance_poll_interval, by which nova-compute reaps.
_REAPED_AFTER = timedelta(hours=1)
_LOCAL_DELETE_TAKES = timedelta(minutes=1)  # From the server's end to the action that records it.


def look_up_server(
    api: ApiReader,
    server_id: str,
    stored: Mapping[str, FormerServer],
    now: datetime,
    rounds: Rounds | None = None,
) -> Server | FormerServer:
    """Look for an id among the live servers, then the deleted ones, then the stored ones."""
    rounds, earlier = rounds or Rounds(), stored.get(server_id)
    proof = earlier if earlier and earlier.was_deleted else None
    # The store's records are grounds for writes and start grace times, so none is a kept answer.
    reuse = bool(proof) or not rounds.is_stored
    server = rounds.absent_servers.get(
        server_id, lambda: read_server(api, server_id), reuse=reuse, keep_if=lambda s: s is None
    )
    if found := server or proof:
        return found
    record = rounds.deleted_servers.get(
        server_id, lambda: read_absent(api, server_id), reuse=reuse, keep_if=lambda _: reuse
    )
    unrecorded = FormerServer(id=server_id, name=server_id, gone_by=now, was_deleted=False)
    return record or earlier or unrecorded


def look_up_servers(
    api: ApiReader,
    ids: Iterable[str],
    servers: ReadResult[Server],
    stored: Mapping[str, FormerServer],
    now: datetime,
    workers: int,
    rounds: Rounds | None = None,
) -> ReadResult[FormerServer]:
    """Return the former servers among `ids`.

    An id that is live after all, as a soft-deleted server's is, is added to `servers` instead.
    """
    unlisted = {each: each for each in ids if each not in servers.found}
    if rounds and _may_have_archived(api, rounds):
        rounds.deleted_servers.clear()
    traced = read_each(
        unlisted, lambda i: look_up_server(api, i, stored, now, rounds), "the record", workers
    )
    servers.found.update({i: s for i, s in traced.found.items() if isinstance(s, Server)})
    servers.gaps += traced.gaps
    former = {i: s for i, s in traced.found.items() if isinstance(s, FormerServer)}
    return ReadResult(former, traced.gaps)


def _may_have_archived(api: ApiReader, rounds: Rounds) -> bool:
    """Return whether the earliest of the kept records is gone, as it is after `--before` too."""
    records = filter(None, rounds.deleted_servers.all())
    if (first := min(records, key=lambda each: each.gone_by, default=None)) is None:
        return False
    with contextlib.suppress(ApiError):
        return first not in read_deleted(api, uuid=first.id)
    return True


def add_local_deletes(
    api: ApiReader,
    former: ReadResult[FormerServer],
    servers: Collection[Server],
    services: Mapping[str, Service],
    inventories: Mapping[str, GuestInventory],
    stored: Mapping[str, FormerServer],
    now: datetime,
) -> None:
    """Add the servers deleted while their host was down, until their guest is known to be gone."""
    local = {each.id: each for each in stored.values() if each.local}
    for service in (service for service in services.values() if service.up is False):
        with former.attempt(f"list the servers deleted from {service.host}"):
            local.update(_deleted_while_down(api, service, servers, local))
    for each in local.values():
        inventory = inventories.get(each.host or "")
        if inventory and inventory.taken_at > each.gone_by:
            if any(guest.id == each.id for guest in inventory.guests):
                former.found[each.id] = each
            elif each.id in former.found:  # Its allocation is left, but not its guest.
                former.found[each.id] = replace(each, local=False)
        elif each.host not in services:  # Its service was deleted, so nothing will ever reap it.
            former.found[each.id] = each
        elif each.host:
            with former.attempt(f"look for the deleted server {each.id}"):
                if updated := _update_local_delete(api, each, services[each.host], now):
                    former.found[each.id] = updated


def _deleted_while_down(
    api: ApiReader, host: Service, servers: Iterable[Server], known: Collection[str]
) -> dict[str, FormerServer]:
    """Return the host's latest deleted servers, back to the last sign that it was up."""
    launches = [s.launched_at for s in servers if s.host == host.host and s.launched_at]

    def was_local(each: FormerServer) -> bool:
        if each.id in known or (host.last_seen and each.gone_by > host.last_seen):
            return True
        # The API gives no heartbeat, only the service's last change, such as its being disabled.
        return all(at <= each.gone_by for at in launches) and _never_reached_host(api, each)

    deleted = [each for each in read_deleted(api, host=host.host) if each.host == host.host]
    deleted.sort(key=lambda each: each.gone_by, reverse=True)
    return {each.id: replace(each, local=True) for each in itertools.takewhile(was_local, deleted)}


def _never_reached_host(api: ApiReader, server: FormerServer) -> bool:
    """Return whether the server's last delete was local: it has no event, and took effect at once.

    A lost delete has no event either, but its server goes later, when nova-compute restarts.
    """
    deletes = (action for action in read_actions(api, server.id) or () if action.name == "delete")
    last = next(deletes, None)
    return bool(
        last and last.events == () and abs(server.gone_by - last.started_at) <= _LOCAL_DELETE_TAKES
    )


def _update_local_delete(
    api: ApiReader, each: FormerServer, host: Service, now: datetime
) -> FormerServer | None:
    """Return a local delete's new state, or None once nova-compute has had time to reap it."""
    if each.archived:
        return each
    if not host.up:
        return replace(each, host_back_at=None)
    if not any(record.id == each.id for record in read_deleted(api, uuid=each.id)):
        return replace(each, archived=True)
    back_at = each.host_back_at or now
    return replace(each, host_back_at=back_at) if now - back_at < _REAPED_AFTER else None
