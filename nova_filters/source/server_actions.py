"""Reads the instance actions of the servers that are being deleted, or have failed."""

from fairhop.snapshot import Site
from fairhop.snapshot.read_result import read_each
from nova_filters.api.client import ApiReader
from nova_filters.sections import ACTIONS, SERVICES, Action, Server
from nova_filters.source.rounds import Rounds
from nova_filters.source.servers import read_actions


def put_actions(
    site: Site, api: ApiReader, servers: list[Server], workers: int, rounds: Rounds | None = None
) -> None:
    """Read the instance actions of `servers` into the site.

    No list shows a new event, so only a history in which nothing is under way is kept. A host that
    comes back may get a waiting message, and begin one.
    """
    kept, by_id = rounds or Rounds(), {server.id: server for server in servers}
    is_up = {service.host: service.up for service in site.records(SERVICES)}

    def read(uuid: str) -> list[Action] | None:
        server = by_id[uuid]
        return kept.actions.get(
            uuid,
            lambda: read_actions(api, uuid),
            version=(server, is_up.get(server.host or "")),
            keep_if=lambda history: history and _is_at_rest(server, history, kept),
        )

    histories = read_each({s.id: s.name for s in servers}, read, "the history", workers)
    actions = (action for history in histories.found.values() for action in history)
    site.put(ACTIONS, actions, histories.gaps)


def _is_at_rest(server: Server, history: list[Action], rounds: Rounds) -> bool:
    ends = (event.finished_at for action in history for event in action.events or ())
    return all(map(rounds.has_settled, (server.updated_at, history[0].started_at, *ends)))
