"""Keeps a long-running command's answers about single items from one round to the next.

Lists are never kept. Each round reads them in full, and they tell which kept answers still hold.
Only `collect` is given these answers, so no recheck before a write can see one.
"""

import itertools
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar

from fairhop.conf.settings import EARLIER_ROUNDS, Settings
from nova_filters.api import schemas
from nova_filters.sections import Action, FormerServer, Server

_T = TypeVar("_T")
# Nova writes an action's events apart from its server, whose time of change is in whole seconds.
_SETTLES_IN = timedelta(minutes=10)


class _Entry(NamedTuple):
    version: object
    answer: Any
    due: int  # The round in which it is read again, whatever its version.


class Answers(Generic[_T]):
    """The answers to one kind of call, by id. One that a round does not use or renew is dropped.

    A `version` is whatever this round has read that changes when the answer does.
    """

    def __init__(self, max_rounds: int) -> None:
        self._max_rounds, self._round = max_rounds, 0
        self._earlier: dict[str, _Entry] = {}
        self._kept: dict[str, _Entry] = {}
        self._turns = itertools.count()

    def get(
        self,
        item: str,
        read: Callable[[], _T],
        *,
        version: object = None,
        reuse: bool = True,
        keep_if: Callable[[_T], object] = lambda answer: True,
    ) -> _T:
        """Return the last round's answer if it still holds, or else call `read`."""
        answer: _T = self._earlier[item].answer if reuse and self._holds(item, version) else read()
        if keep_if(answer):
            self._kept[item] = _Entry(version, answer, self._due(item))
        return answer

    def peek(self, item: str, version: object = None) -> _T | None:
        """Return the last round's answer if it still holds, without keeping it."""
        return self._earlier[item].answer if self._holds(item, version) else None

    def all(self) -> list[_T]:
        """Return all of the last round's answers."""
        return [entry.answer for entry in self._earlier.values()]

    def forget(self, item: str) -> None:
        """Drop one answer."""
        self._earlier.pop(item, None)

    def clear(self) -> None:
        """Drop every answer."""
        self._earlier, self._kept = {}, {}

    def end_round(self) -> None:
        """Make this round's answers those of the last round."""
        self._earlier, self._kept, self._round = self._kept, {}, self._round + 1

    def _holds(self, item: str, version: object) -> bool:
        entry = self._earlier.get(item)
        return entry is not None and entry.version == version and self._round < entry.due

    def _due(self, item: str) -> int:
        if item not in self._earlier:  # In turns, so that each round reads an equal part again.
            return self._round + self._max_rounds - next(self._turns) % self._max_rounds
        due = self._earlier[item].due
        return due if self._round < due else self._round + self._max_rounds


class Rounds:
    """The kept answers of one region. Each is read again within `max_rounds` rounds."""

    def __init__(self, max_rounds: int = 1) -> None:
        self.providers = Answers[bytes](max_rounds)
        self.consumers = Answers[schemas.ConsumerAllocations](max_rounds)
        self.actions = Answers[list[Action] | None](max_rounds)
        self.creations = Answers[schemas.InstanceAction | None](max_rounds)
        self.absent_servers = Answers[Server | None](max_rounds)
        self.deleted_servers = Answers[FormerServer | None](max_rounds)
        # Whether the round's former servers go into the store, where they count as proof.
        self.is_stored = False
        self.rounds_without_summaries = 0
        self._now: datetime | None = None  # Set while a round is under way.

    def begin(self, now: datetime, *, is_stored: bool) -> None:
        """Begin a round. After one that raised an error, nothing is kept."""
        for answers in self._all if self._now else ():
            answers.clear()
        self._now, self.is_stored = now, is_stored

    def end(self, *, trust_nova: bool) -> None:
        """End a round. Without `trust_nova`, its answers may have come from a down cell."""
        for answers in () if trust_nova else self._of_nova:
            answers.clear()
        for answers in self._all:
            answers.end_round()
        self._now = None

    def forget(self, item: str) -> None:
        """Have the next round read a server or a consumer again."""
        for answers in self._all:
            answers.forget(item)

    def has_settled(self, changed_at: datetime | None) -> bool:
        """Return whether a change is so old that Nova has written all that belongs to it."""
        return bool(self._now and changed_at and changed_at <= self._now - _SETTLES_IN)

    @property
    def _of_nova(self) -> list[Answers[Any]]:
        return [self.actions, self.creations, self.absent_servers, self.deleted_servers]

    @property
    def _all(self) -> list[Answers[Any]]:
        return [self.providers, self.consumers, *self._of_nova]


def rounds_of(settings: Settings, identity: str, user: str) -> Rounds:
    """Return what this command has kept of a region. One that runs only once has nothing."""
    if (kept := settings.get(EARLIER_ROUNDS)) is None:
        return Rounds()
    rounds: Rounds = kept.setdefault((identity, user), Rounds(settings["reread_rounds"]))
    return rounds
