"""Servers and their histories, from Nova."""

from collections.abc import Iterable

from fairhop.words import count
from nova_filters.api import shapes
from nova_filters.api.client import COMPUTE, ApiError, Reader, path
from nova_filters.api.shapes import utc
from nova_filters.sections import Action, Event, Server
from nova_filters.source.reading import Reading

__all__ = ["is_deleting", "read_actions", "read_server", "read_servers"]

_DELETIONS = ("delete",)


def is_deleting(server: Server) -> bool:
    return server.task_state in ("deleting", "soft-deleting")


def read_servers(api: Reader) -> Reading[Server]:
    servers: Reading[Server] = Reading()

    def add(listing: Iterable[shapes.Server]) -> None:
        for each in listing:
            servers.found[each.id] = _server(each)

    with servers.attempt("list servers"):
        try:
            add(api.each("/servers/detail", "servers", shapes.Server, all_tenants="1"))
        except ApiError as error:
            if error.status != 403:
                raise
            servers.gaps.append(f"these credentials see only their own project's servers: {error}")
            add(api.each("/servers/detail", "servers", shapes.Server))
    if stubs := sum(server.vm_state is None for server in servers.found.values()):
        servers.gaps.append(f"Nova could not give the state of {count(stubs, 'server')}")
    return servers


def read_server(api: Reader, server_id: str) -> Server | None:
    """Look one up by id, which also finds a soft-deleted server. None if Nova has none."""
    detail = api.find(COMPUTE, path("servers", server_id), shapes.ServerDetail)
    if detail and detail.server.vm_state is None:
        raise ApiError(COMPUTE, "could not reach the server's cell")
    return _server(detail.server) if detail else None


def read_actions(api: Reader, server_id: str) -> list[Action] | None:
    """The server's history, newest first, with the events of its latest deletion."""
    base = path("servers", server_id, "os-instance-actions")
    listing = api.find(COMPUTE, base, shapes.Actions)
    if listing is None:
        return None
    actions = listing.actions
    for index, action in enumerate(actions):
        if action.action in _DELETIONS:
            actions[index] = api.get(
                COMPUTE, base + path(action.request_id), shapes.ActionDetail
            ).action
            break
    return [_action(server_id, action) for action in actions]


def _server(raw: shapes.Server) -> Server:
    return Server(
        id=raw.id,
        name=raw.name or raw.id,
        project=raw.tenant_id,
        user=raw.user_id,
        status=raw.status,
        vm_state=raw.vm_state,
        task_state=raw.task_state,
        host=raw.host,
        node=raw.node,
        created_at=utc(raw.created),
        updated_at=utc(raw.updated),
        locked=raw.locked,
        tags=tuple(raw.tags),
    )


def _action(server_id: str, raw: shapes.InstanceAction) -> Action:
    events = [
        Event(
            name=event.event,
            started_at=utc(event.start_time),
            finished_at=utc(event.finish_time),
            result=event.result,
        )
        for event in raw.events or ()
    ]
    return Action(
        server=server_id,
        name=raw.action,
        request_id=raw.request_id,
        started_at=utc(raw.start_time),
        user=raw.user_id,
        project=raw.project_id,
        events=None if raw.events is None else tuple(events),
    )
