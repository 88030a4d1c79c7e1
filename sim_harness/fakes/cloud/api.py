"""The REST APIs of Nova, Placement and Keystone, served from a FakeCloud with the others."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec

from nova_filters.api.client import (
    COMPUTE,
    IDENTITY,
    MICROVERSION,
    PLACEMENT,
    Response,
)
from sim_harness.fakes.cloud import views
from sim_harness.fakes.cloud.moves import Mover
from sim_harness.fakes.cloud.records import Action, Host, Provider, Server
from sim_harness.fakes.cloud.resource_api import ResourceApi
from sim_harness.fakes.cloud.routing import ROUTES, Call, HttpError, error_answer, page, route
from sim_harness.fakes.cloud.state import FakeCloud

_T = TypeVar("_T")


def _matches(server: Server, query: Mapping[str, str], since: datetime | None) -> bool:
    host = server.host.name if server.host else None
    return (
        query.get("host", host) == host
        and query.get("reservation_id", server.reservation) == server.reservation
        and query.get("image", server.image) == server.image
        and (since is None or server.updated >= since)
    )


class FakeApi(ResourceApi):
    """A Transport that answers from `cloud` as it would to an administrator."""

    name, region, identity, user = "model", "RegionOne", "model/RegionOne", "operator"
    project = "admin"
    from_variables = is_reader = False

    def __init__(self, cloud: FakeCloud, max_limit: int = 1000) -> None:
        self.cloud = cloud
        self.max_limit = max_limit
        self.clock_skew: timedelta | None = timedelta()
        self.shows_hints = True  # As Nova does from release 31 on.
        self.mover = Mover(cloud)

    def send(
        self, method: str, service: str, path: str, query: Mapping[str, str], body: Any = None
    ) -> Response:
        """Answer one API call. Raise NotImplementedError if the fake lacks its route."""
        self.cloud.last_action = None
        self.mover.catch_up()
        for verb, owner, pattern, handler in ROUTES:
            if (verb, owner) == (method, service) and (match := pattern.fullmatch(path)):
                try:
                    result = handler(self, Call(query, body), *match.groups())
                except HttpError as error:
                    return error_answer(service, error.status, str(error))
                if result:
                    return Response(200, msgspec.json.encode(result))
                action = self.cloud.last_action  # An action has the id of its request.
                return Response(204, b"", action.request_id if action else "req-with-no-action")
        raise NotImplementedError(f"the fake cloud has no {method} {service} {path}")

    def _reachable(self, host: Host | None) -> bool:
        return host is None or host.cell not in self.cloud.down_cells

    def _page(
        self, call: Call, key: str, items: Mapping[str, _T], view: Callable[[_T], Any]
    ) -> dict[str, Any]:
        return page(call, key, items, view, self.max_limit)

    def _server(self, server_id: str) -> Server:
        server = self.cloud.servers.get(server_id)
        # In a down cell, Nova answers 404 for a server that is deleting or soft-deleted.
        if server is None or (server.queued_for_delete and not self._reachable(server.host)):
            raise HttpError(404, f"Instance {server_id} could not be found.")
        return server

    def _reachable_server(self, server_id: str) -> Server:
        server = self._server(server_id)
        if not self._reachable(server.host):
            raise HttpError(500, "Unexpected API Error.")
        return server

    def _actions_of(self, server_id: str) -> list[Action]:
        """Return a server's actions, which outlive it until its record is archived."""
        return (self.cloud.deleted.get(server_id) or self._reachable_server(server_id)).actions

    def _provider(self, uuid: str) -> Provider:
        if uuid not in self.cloud.providers:
            raise HttpError(404, f"No resource provider with uuid {uuid} found")
        return self.cloud.providers[uuid]

    @route("GET", COMPUTE, "/os-services")
    def _services(self, call: Call) -> Any:
        if call.query.get(MICROVERSION) == "2.52":
            return {"services": views.numbered_services(self.cloud.hosts.values())}
        hosts = [h for h in self.cloud.hosts.values() if call.query.get("host", h.name) == h.name]
        return {"services": [views.service(h, self._reachable(h), self.cloud.now) for h in hosts]}

    @route("GET", COMPUTE, "/os-hypervisors/detail")
    def _hypervisors(self, call: Call) -> Any:
        if self.cloud.down_cells:
            raise HttpError(500, "Unexpected API Error.")
        hosts = {host.provider.uuid: host for host in self.cloud.hosts.values()}
        return self._page(call, "hypervisors", hosts, views.hypervisor)

    @route("GET", COMPUTE, "/os-aggregates")
    def _aggregates(self, call: Call) -> Any:
        return {"aggregates": self.cloud.aggregates}

    @route("GET", COMPUTE, "/flavors/detail")
    def _flavors(self, call: Call) -> Any:
        return self._page(call, "flavors", self.cloud.flavors, dict)

    @route("GET", COMPUTE, "/servers/detail")
    def _servers(self, call: Call) -> Any:
        live, deleted = self.cloud.servers, self.cloud.deleted
        if uuid := call.query.get("uuid"):  # Or each lookup would go through a large cloud.
            live, deleted = ({uuid: each[uuid]} if uuid in each else {} for each in (live, deleted))
        soft = {s.id: s for s in live.values() if s.vm_state == "soft-delete"}
        seen = {i: s for i, s in live.items() if i not in soft} if soft else live
        if "deleted" in call.query or call.query.get("status") == "DELETED":
            seen = deleted | soft
        elif "changes-since" in call.query:
            seen = live | deleted
        if call.query.keys() - {"all_tenants", "marker", MICROVERSION}:
            text = call.query.get("changes-since")
            since = datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z") if text else None
            seen = {i: s for i, s in seen.items() if _matches(s, call.query, since)}
        hidden = []
        if self.cloud.down_cells:
            hidden = [s for s in seen.values() if not self._reachable(s.host)]
            seen = {i: s for i, s in seen.items() if self._reachable(s.host)}
        version = call.query.get(MICROVERSION, "")
        if version in ("2.96", "2.100") and not self.shows_hints:
            raise HttpError(406, f"Version {version} is not supported by the API.")
        view = views.server_with_hints if version == "2.100" else views.server
        body = self._page(call, "servers", seen, view)
        # Any filter or marker hides the down cells.
        if call.query.keys() <= {"all_tenants", MICROVERSION}:
            body["servers"][:0] = [
                views.server(s, False) for s in hidden if not s.queued_for_delete
            ]
        return body

    @route("GET", COMPUTE, "/servers/*")
    def _show_server(self, call: Call, server_id: str) -> Any:
        server = self._server(server_id)
        groups = [group.id for group in self.cloud.groups_of(server)]
        return {
            "server": views.server(server, self._reachable(server.host)) | {"server_groups": groups}
        }

    @route("GET", COMPUTE, "/os-server-groups")
    def _groups(self, call: Call) -> Any:
        groups = list(self.cloud.groups.values())[int(call.query.get("offset", 0)) :][
            : self.max_limit
        ]
        return {"server_groups": [views.server_group(group) for group in groups]}

    @route("GET", COMPUTE, "/os-server-groups/*")
    def _group(self, call: Call, group_id: str) -> Any:
        if group_id not in self.cloud.groups:
            raise HttpError(404, f"Instance group {group_id} could not be found.")
        return {"server_group": views.server_group(self.cloud.groups[group_id])}

    @route("GET", COMPUTE, "/servers/*/os-instance-actions")
    def _actions(self, call: Call, server_id: str) -> Any:
        actions = self._actions_of(server_id)
        return {"instanceActions": [views.action(action) for action in actions]}

    @route("GET", COMPUTE, "/servers/*/os-instance-actions/*")
    def _action(self, call: Call, server_id: str, request_id: str) -> Any:
        for action in self._actions_of(server_id):
            if action.request_id == request_id:
                return {"instanceAction": views.action(action, with_events=True)}
        raise HttpError(404, f"Action {request_id} not found")

    @route("DELETE", COMPUTE, "/servers/*")
    def _delete(self, call: Call, server_id: str) -> None:
        self.cloud.delete(self._reachable_server(server_id), by=(self.user, "admin"))

    @route("POST", COMPUTE, "/servers/*/action")
    def _act(self, call: Call, server_id: str) -> None:
        server = self._reachable_server(server_id)
        (name,) = call.body
        if name == "os-resetState":
            server.vm_state, server.task_state = call.body[name]["state"], None
            self.cloud.record(server, "resetState", by=(self.user, "admin"))
            return
        if name in ("os-migrateLive", "migrate", "confirmResize"):
            if conflict := self.mover.act(server, name, call.body[name]):
                raise HttpError(409, conflict)
            return
        if name == "createImage":
            self.cloud.resources.add_image(self.project, server, **call.body[name])
            return
        if name == "restore":
            self.cloud.restore(server)
            return
        if name == "reboot":
            self.cloud.record(server, name, "compute_reboot_instance", by=(self.user, "admin"))
            return
        before, after = {"os-stop": ("active", "stopped"), "os-start": ("stopped", "active")}[name]
        if server.vm_state != before or server.task_state:
            raise HttpError(409, f"Cannot '{name}' instance while it is in {server.vm_state}")
        verb, event = name.removeprefix("os-"), None
        if self.cloud.loses_message():
            server.task_state = "powering-on" if verb == "start" else "powering-off"
        else:
            server.vm_state, event = after, f"compute_{verb}_instance"
        self.cloud.record(server, verb, event, by=(self.user, "admin"))

    @route("PUT", COMPUTE, "/servers/*/os-volume_attachments/*")
    def _update_attachment(self, call: Call, server_id: str, volume: str) -> None:
        flag = call.body["volumeAttachment"]["delete_on_termination"]
        self._reachable_server(server_id).volumes[volume] = flag

    @route("PUT", COMPUTE, "/servers/*/tags/*")
    def _tag(self, call: Call, server_id: str, tag: str) -> None:
        server = self._taggable_server(server_id)
        server.tags = sorted({*server.tags, unquote(tag)})

    @route("DELETE", COMPUTE, "/servers/*/tags/*")
    def _untag(self, call: Call, server_id: str, tag: str) -> None:
        server = self._taggable_server(server_id)
        server.tags = sorted(set(server.tags) - {unquote(tag)})

    def _taggable_server(self, server_id: str) -> Server:
        server = self._reachable_server(server_id)
        if server.vm_state not in ("active", "paused", "stopped", "suspended"):
            raise HttpError(409, f"Cannot 'update tag' instance while it is in {server.vm_state}")
        return server

    @route("GET", COMPUTE, "/os-migrations")
    def _migrations(self, call: Call) -> Any:
        seen = {
            each.uuid: each
            for each in reversed(self.cloud.migrations.values())
            if self._reachable(each.source)
            if call.query.get("instance_uuid", each.server.id) == each.server.id
            if call.query.get("source_compute", each.source.name) == each.source.name
            if each.updated.isoformat() >= call.query.get("changes-since", "")
        }
        return self._page(call, "migrations", seen, views.migration)

    @route("GET", PLACEMENT, "/resource_providers")
    def _providers(self, call: Call) -> Any:
        aggregates = call.query.get("member_of")  # As "in:A,B".
        tree = self.cloud.providers.get(call.query.get("in_tree", ""))
        return {
            "resource_providers": [
                views.provider(each)
                for each in self.cloud.providers.values()
                if each.shared or call.query.get("required") != "MISC_SHARES_VIA_AGGREGATE"
                if call.query.get("name", each.name) == each.name
                if call.query.get("uuid", each.uuid) == each.uuid
                if "in_tree" not in call.query or each.root == (tree and tree.root)
                if not aggregates or each.aggregates.intersection(aggregates[3:].split(","))
            ]
        }

    @route("GET", PLACEMENT, "/allocation_candidates")
    def _candidates(self, call: Call) -> Any:
        resource, _, amount = call.query["resources"].partition(":")
        providers = self.cloud.providers.values()
        able = {p.root for p in providers if p.free(resource) >= int(amount)}
        summaries = {p.uuid: views.provider_summary(p) for p in providers if p.root in able}
        return {"provider_summaries": summaries}

    @route("GET", PLACEMENT, "/resource_providers/*/traits")
    def _traits(self, call: Call, uuid: str) -> Any:
        return {"traits": sorted(self._provider(uuid).traits)}

    @route("GET", PLACEMENT, "/resource_providers/*/aggregates")
    def _provider_aggregates(self, call: Call, uuid: str) -> Any:
        return {"aggregates": sorted(self._provider(uuid).aggregates)}

    @route("GET", PLACEMENT, "/resource_providers/*/inventories")
    def _inventories(self, call: Call, uuid: str) -> Any:
        return {"inventories": views.inventories(self._provider(uuid))}

    @route("GET", PLACEMENT, "/resource_providers/*/allocations")
    def _provider_allocations(self, call: Call, uuid: str) -> Any:
        provider = self._provider(uuid)
        held = {who: {"resources": its} for who, its in provider.consumers.items()}
        return {"allocations": held, "resource_provider_generation": provider.generation()}

    @route("GET", PLACEMENT, "/usages")
    def _usages(self, call: Call) -> Any:
        used: Counter[str] = Counter()
        for consumer, allocation in self.cloud.allocations.items():
            if allocation.project == call.query["project_id"]:
                for provider in allocation.providers:
                    used.update(provider.consumers[consumer])
        return {"usages": {"unknown": used} if used else {}}

    @route("GET", PLACEMENT, "/allocations/*")
    def _consumer_allocations(self, call: Call, consumer: str) -> Any:
        allocation = self.cloud.allocations.get(consumer)
        if allocation is None:
            return {"allocations": {}}
        held = {p.uuid: {"resources": p.consumers[consumer]} for p in allocation.providers}
        return {
            "allocations": held,
            "project_id": allocation.project,
            "user_id": allocation.user,
            "consumer_generation": allocation.generation,
            "consumer_type": allocation.type,
        }

    @route("PUT", PLACEMENT, "/allocations/*")
    def _write_allocations(self, call: Call, consumer: str) -> None:
        allocation = self.cloud.allocations.get(consumer)
        if call.body["consumer_generation"] != (allocation.generation if allocation else None):
            raise HttpError(409, "consumer generation conflict")
        wanted = {uuid: each["resources"] for uuid, each in call.body["allocations"].items()}
        for uuid, resources in wanted.items():
            self._check_room(uuid, consumer, resources)
        self.cloud.free(consumer, by_put=not wanted)
        for uuid, resources in wanted.items():
            self.cloud.allocate(consumer, "", self.cloud.providers[uuid], resources)
        if written := self.cloud.allocations.get(consumer):
            written.project, written.user = call.body["project_id"], call.body["user_id"]
            written.generation = allocation.generation + 1 if allocation else 1
            written.type = call.body.get("consumer_type", (allocation or written).type)

    def _check_room(self, uuid: str, consumer: str, resources: Mapping[str, int]) -> None:
        """Refuse what does not fit, unless the consumer holds as much there already."""
        provider = self.cloud.providers.get(uuid)
        if provider is None or not resources or min(resources.values()) < 1:
            raise HttpError(400, f"Allocation for resource provider {uuid} is not valid.")
        for name, amount in resources.items():
            more = amount - provider.consumers.get(consumer, {}).get(name, 0)
            if more > 0 and more > provider.free(name):
                raise HttpError(409, f"Unable to allocate inventory: {name} on {uuid}.")

    @route("GET", IDENTITY, "/users/*")
    def _user(self, call: Call, user_id: str) -> Any:
        if user_id not in self.cloud.users:
            raise HttpError(404, f"Could not find user: {user_id}.")
        email = {"email": self.cloud.emails[user_id]} if user_id in self.cloud.emails else {}
        return {"user": {"id": user_id, "name": self.cloud.users[user_id], **email}}

    @route("GET", IDENTITY, "/role_assignments")
    def _role_assignments(self, call: Call) -> Any:
        project = self.cloud.projects[call.query["scope.project.id"]]
        return {"role_assignments": [{"user": {"id": project.user}}]}

    @route("GET", IDENTITY, "/projects/*")
    def _project(self, call: Call, project_id: str) -> Any:
        if project_id not in self.cloud.projects:
            raise HttpError(404, f"Could not find project: {project_id}.")
        return {"project": views.project(self.cloud.projects[project_id])}

    @route("GET", IDENTITY, "/projects")
    def _projects(self, call: Call) -> Any:
        if call.query.get("is_domain"):  # fairhop asks only for the disabled ones.
            domains = sorted(self.cloud.disabled_domains)
            return {"projects": [{"id": d, "name": d, "enabled": False} for d in domains]}
        return {"projects": [views.project(each) for each in self.cloud.projects.values()]}
