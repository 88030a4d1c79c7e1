"""Reads a cloud as a long-running command does, and as one that runs once, to compare the two."""

import msgspec

from nova_filters.source.collector import collect
from nova_filters.source.rounds import Rounds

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
