"""Nova's, Placement's and Keystone's REST calls over the model."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec

from nova_filters.api.client import COMPUTE, IDENTITY, PLACEMENT, Answer
from sim_harness.cloud import views
from sim_harness.cloud.model import ModelCloud
from sim_harness.cloud.records import Host, Provider, Server

__all__ = ["ModelApi", "error_answer"]

_T = TypeVar("_T")
_Handler = TypeVar("_Handler", bound=Callable[..., Any])
_ROUTES: list[tuple[str, str, re.Pattern[str], Callable[..., Any]]] = []


@dataclass(frozen=True)
class _Call:
    query: Mapping[str, str]
    body: Any


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def error_answer(service: str, status: int, message: str) -> Answer:
    """An error in the wrapping that `service` gives it."""
    body: Any = {"errors": [{"status": status, "detail": message}]}
    if service != PLACEMENT:
        nova_key = {403: "forbidden", 404: "itemNotFound", 409: "conflictingRequest"}
        key = "error" if service == IDENTITY else nova_key.get(status, "computeFault")
        body = {key: {"code": status, "message": message}}
    return Answer(status, msgspec.json.encode(body))


def _route(method: str, service: str, pattern: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _ROUTES.append((method, service, re.compile(pattern.replace("*", "([^/]+)")), handler))
        return handler

    return register


class ModelApi:
    """A Transport, with an administrator's view of `cloud`."""

    def __init__(self, cloud: ModelCloud, max_limit: int = 1000) -> None:
        self.cloud = cloud
        self.max_limit = max_limit

    def send(
        self, method: str, service: str, path: str, query: Mapping[str, str], body: Any = None
    ) -> Answer:
        for verb, owner, pattern, handler in _ROUTES:
            if (verb, owner) == (method, service) and (match := pattern.fullmatch(path)):
                try:
                    result = handler(self, _Call(query, body), *match.groups())
                except _Refusal as refusal:
                    return error_answer(service, refusal.status, str(refusal))
                return Answer(200, msgspec.json.encode(result))
        raise NotImplementedError(f"the model has no {method} {service} {path}")

    def _reachable(self, host: Host | None) -> bool:
        return host is None or host.cell not in self.cloud.down_cells

    def _page(
        self, call: _Call, key: str, items: Mapping[str, _T], view: Callable[[_T], Any]
    ) -> dict[str, Any]:
        ids: Sequence[str] = list(items)
        if marker := call.query.get("marker"):
            if marker not in items:
                raise _Refusal(400, f"marker [{marker}] not found")
            ids = ids[ids.index(marker) + 1 :]
        page: dict[str, Any] = {key: [view(items[each]) for each in ids[: self.max_limit]]}
        if len(ids) >= self.max_limit:
            query = urlencode({**call.query, "marker": ids[self.max_limit - 1]})
            page[f"{key}_links"] = [{"rel": "next", "href": f"http://nova.invalid/?{query}"}]
        return page

    def _server(self, server_id: str) -> Server:
        if server_id not in self.cloud.servers:
            raise _Refusal(404, f"Instance {server_id} could not be found.")
        return self.cloud.servers[server_id]

    def _server_in_reach(self, server_id: str) -> Server:
        server = self._server(server_id)
        if not self._reachable(server.host):
            raise _Refusal(500, "Unexpected API Error.")
        return server

    def _provider(self, uuid: str) -> Provider:
        if uuid not in self.cloud.providers:
            raise _Refusal(404, f"No resource provider with uuid {uuid} found")
        return self.cloud.providers[uuid]

    @_route("GET", COMPUTE, "/os-services")
    def _services(self, call: _Call) -> Any:
        hosts = self.cloud.hosts.values()
        return {"services": [views.service(host, self._reachable(host)) for host in hosts]}

    @_route("GET", COMPUTE, "/os-hypervisors/detail")
    def _hypervisors(self, call: _Call) -> Any:
        if self.cloud.down_cells:
            raise _Refusal(500, "Unexpected API Error.")
        hosts = {host.provider.uuid: host for host in self.cloud.hosts.values()}
        return self._page(call, "hypervisors", hosts, views.hypervisor)

    @_route("GET", COMPUTE, "/servers/detail")
    def _servers(self, call: _Call) -> Any:
        listed = [s for s in self.cloud.servers.values() if s.vm_state != "soft-delete"]
        seen = {server.id: server for server in listed if self._reachable(server.host)}
        page = self._page(call, "servers", seen, views.server)
        if call.query.keys() <= {"all_tenants"}:  # Any filter or marker hides the down cells.
            page["servers"][:0] = [views.server(s, False) for s in listed if s.id not in seen]
        return page

    @_route("GET", COMPUTE, "/servers/*")
    def _show_server(self, call: _Call, server_id: str) -> Any:
        server = self._server(server_id)
        return {"server": views.server(server, self._reachable(server.host))}

    @_route("GET", COMPUTE, "/servers/*/os-instance-actions")
    def _actions(self, call: _Call, server_id: str) -> Any:
        actions = self._server_in_reach(server_id).actions
        return {"instanceActions": [views.action(action) for action in actions]}

    @_route("GET", COMPUTE, "/servers/*/os-instance-actions/*")
    def _action(self, call: _Call, server_id: str, request_id: str) -> Any:
        for action in self._server_in_reach(server_id).actions:
            if action.request_id == request_id:
                return {"instanceAction": views.action(action, with_events=True)}
        raise _Refusal(404, f"Action {request_id} not found")

    @_route("GET", COMPUTE, "/os-migrations")
    def _migrations(self, call: _Call) -> Any:
        seen = {m.uuid: m for m in self.cloud.migrations.values() if self._reachable(m.source)}
        return self._page(call, "migrations", seen, views.migration)

    @_route("GET", PLACEMENT, "/resource_providers")
    def _providers(self, call: _Call) -> Any:
        return {
            "resource_providers": [
                {"uuid": each.uuid, "name": each.name, "root_provider_uuid": each.root}
                for each in self.cloud.providers.values()
                if each.shared or call.query.get("required") != "MISC_SHARES_VIA_AGGREGATE"
            ]
        }

    @_route("GET", PLACEMENT, "/resource_providers/*/inventories")
    def _inventories(self, call: _Call, uuid: str) -> Any:
        return {"inventories": views.inventories(self._provider(uuid))}

    @_route("GET", PLACEMENT, "/resource_providers/*/allocations")
    def _provider_allocations(self, call: _Call, uuid: str) -> Any:
        consumers = self._provider(uuid).consumers
        return {"allocations": {who: {"resources": held} for who, held in consumers.items()}}

    @_route("GET", PLACEMENT, "/allocations/*")
    def _consumer_allocations(self, call: _Call, consumer: str) -> Any:
        allocation = self.cloud.allocations.get(consumer)
        if allocation is None:
            return {"allocations": {}}
        held = {p.uuid: {"resources": p.consumers[consumer]} for p in allocation.providers}
        return {
            "allocations": held,
            "project_id": allocation.project,
            "user_id": allocation.user,
            "consumer_generation": allocation.generation,
        }

    @_route("GET", IDENTITY, "/projects")
    def _projects(self, call: _Call) -> Any:
        return {"projects": [views.project(each) for each in self.cloud.projects.values()]}
