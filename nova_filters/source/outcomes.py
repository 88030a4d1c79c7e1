"""How builds and migrations fared on each host, since the last time that they were read.

Nova records a failed build's event as a success, and clears the server's host. But a build that
fails is tried on another host, so all of its events but the last are failures.
"""

from collections.abc import Collection
from datetime import datetime

from fairhop.policy.trust import Fault, Trial
from fairhop.settings import Settings
from fairhop.snapshot.reading import Reading, read_each
from fairhop.trust.ledger import Ledger
from nova_filters.api import shapes
from nova_filters.api.client import COMPUTE, ApiError, Reader
from nova_filters.source import hosts
from nova_filters.source.failed_boots import read_creation

__all__ = ["read_outcomes"]

_BUILD_EVENT = "compute__do_build_and_run_instance"
# It would have been tried elsewhere. Nova aborts instead for a bad image, flavor, port or volume.
_OUT_OF_HOSTS = "Exceeded maximum number of retries"
_ARRIVED = ("completed", "confirmed", "done", "finished", "reverted")
_FAILED = ("error", "failed")


def read_outcomes(api: Reader, ledger: Ledger, settings: Settings) -> Reading[Trial]:
    """Two calls for each new server, and a list each of changed servers and migrations."""
    changes = {"changes-since": f"{ledger.since:%Y-%m-%dT%H:%M:%SZ}"}
    # A list of servers with a filter leaves out a down cell without a word.
    read: Reading[Trial] = Reading(gaps=hosts.read_services(api).gaps)
    with read.attempt("list the servers that have changed"):
        changed = api.each("/servers/detail", "servers", shapes.Server, all_tenants="1", **changes)
        read.update(_builds(api, _unread(list(changed), ledger, settings), settings))
    with read.attempt("list the migrations"):
        for migration in api.each("/os-migrations", "migrations", shapes.Migration, **changes):
            if trial := _migration(migration):
                read.found[f"migration {migration.uuid}"] = trial
    return read


def _unread(
    changed: Collection[shapes.Server], ledger: Ledger, settings: Settings
) -> dict[str, shapes.Server]:
    """One that is still being built will change again."""
    known = ledger.works()
    new = (s for s in changed if s.id not in known and _created(s) >= ledger.oldest)
    settled = sorted((s for s in new if s.status not in ("BUILD", "UNKNOWN")), key=_created)
    return {server.id: server for server in settled[-settings["trust_reads"] :]}


def _created(server: shapes.Server) -> datetime:
    return shapes.utc(server.created)


def _builds(api: Reader, servers: dict[str, shapes.Server], settings: Settings) -> Reading[Trial]:
    names = {uuid: server.name or uuid for uuid, server in servers.items()}
    each = read_each(
        names, lambda uuid: _build(api, servers[uuid]), "the build", settings["api_concurrency"]
    )
    trials = {f"build {u} {n}": t for u, its in each.found.items() for n, t in enumerate(its)}
    return Reading(trials, each.gaps)


def _build(api: Reader, server: shapes.Server) -> list[Trial]:
    if (creation := read_creation(api, server.id)) is None:
        return []
    events = [event for event in reversed(creation.events or ()) if event.event == _BUILD_EVENT]
    if creation.events is None or not all(event.host for event in events):
        raise ApiError(COMPUTE, "hides the hosts of events; use an administrator")
    last: Fault | None = Fault.USER  # Also if it was deleted, and its fault with it.
    if server.launched:
        last = None
    elif server.fault and server.fault.message.startswith(_OUT_OF_HOSTS):
        last = Fault.UNKNOWN
    image = "volume" if isinstance(server.image, str) else server.image.id
    return [
        Trial(
            host=event.host or "",
            at=shapes.utc(event.start_time).timestamp(),
            work=server.id,
            fault=last if event is events[-1] else Fault.UNKNOWN,
            tenant=server.tenant_id,
            like=f"{image} {server.flavor.original_name}",
            what="build",
        )
        for event in events
    ]


def _migration(raw: shapes.Migration) -> Trial | None:
    """Either end may be at fault. It is the target, if the same move succeeds to another."""
    moment = raw.updated_at or raw.created_at
    if not (raw.uuid and raw.dest_compute and moment and raw.status in (*_ARRIVED, *_FAILED)):
        return None
    return Trial(
        host=raw.dest_compute,
        at=shapes.utc(moment).timestamp(),
        work=f"{raw.instance_uuid} from {raw.source_compute}",
        fault=Fault.UNKNOWN if raw.status in _FAILED else None,
        what="migration",
    )
