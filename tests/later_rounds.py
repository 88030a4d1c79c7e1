"""Reads a cloud as a long-running command does, and as one that runs once, to compare the two."""

from datetime import timedelta
from unittest import mock

import msgspec

from nova_filters.api import schemas
from nova_filters.sections import Action, Event, FormerServer
from nova_filters.source.collector import collect
from nova_filters.source.rounds import Rounds, _Entry
from sim_harness.fakes.cloud import views

COMMANDS = (
    ("publish", "--learn", "--every", "60s"),
    ("usage", "--record", "--every", "5m"),
    ("reap",),
)
NEVER = 10**9  # Rounds until all is read again, so that this cannot hide a missed change.


class Watched:
    """A Transport that lists the paths of the calls."""

    def __init__(self, transport):
        self._transport, self.paths = transport, []

    def send(self, method, service, path, query, body=None):
        self.paths.append(path)
        return self._transport.send(method, service, path, query, body)


class Reader:
    def __init__(self, transport, settings, max_rounds=NEVER, **options):
        self._transport, self._settings, self._options = transport, settings, options
        self.rounds, self.paths = Rounds(max_rounds), []

    def later(self, now, past=None):
        """Make the next round. Afterwards `paths` has its calls."""
        watched = Watched(self._transport)
        self.paths = watched.paths
        return self._collect(watched, now, past, self.rounds)

    def fresh(self, now, past=None):
        return self._collect(self._transport, now, past, None)

    def calls_about(self, item):
        return sum(item in path for path in self.paths)

    def _collect(self, transport, now, past, rounds):
        return collect(
            transport, "cloud", "", self._settings, now, past, rounds=rounds, **self._options
        )


def differences(site, other):
    """Return the sections that differ, each as both sites have it."""
    ours, theirs = (msgspec.to_builtins(each.sections) for each in (site, other))
    pairs = {name: (ours.get(name), theirs.get(name)) for name in ours | theirs}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def plant(answers, item, answer):
    """Make `answer` the kept one, whatever the next round's lists say."""
    answers._earlier[item] = _Entry(mock.ANY, answer, answers._round + 1)


def lie(rounds, cloud, rng):
    """Fill the kept answers with what would make everything look leaked."""
    long_ago = cloud.now - timedelta(days=1)
    for server in cloud.servers.values():
        at = min(server.updated, cloud.now - timedelta(minutes=30))
        failed = Event(
            name="compute_terminate_instance", started_at=at, finished_at=at, result="Error"
        )
        delete = Action(
            server=server.id,
            name="delete",
            request_id="req-made-up",
            started_at=at,
            user=server.user,
            project=server.project,
            events=(failed,) if server.vm_state == "error" else (),
        )
        plant(rounds.actions, server.id, [delete])
    for item in sorted({*cloud.servers, *cloud.allocations}):
        plant(rounds.absent_servers, item, None)
        record = FormerServer(id=item, name=item, gone_by=long_ago, was_deleted=True)
        plant(rounds.deleted_servers, item, record)
        held = {"allocations": {"nowhere": {"resources": {"VCPU": 1}}}}
        plant(rounds.consumers, item, msgspec.convert(held, schemas.ConsumerAllocations))
    # Each provider keeps its sums, or the next round would notice. Deleted servers hold them.
    for provider in cloud.providers.values():
        others = [*cloud.deleted, *cloud.migrations, *cloud.servers]
        holders = rng.sample(others, min(len(others), len(provider.consumers)))
        if len(holders) == len(provider.consumers):
            held = {
                h: {"resources": r}
                for h, r in zip(holders, provider.consumers.values(), strict=True)
            }
            details = ({"inventories": views.inventories(provider)}, {"allocations": held})
            plant(rounds.providers, provider.uuid, msgspec.msgpack.encode(details))
