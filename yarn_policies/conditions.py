"""What an application is stuck in, and since when. One reading of YARN seldom tells the latter."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from fairhop.snapshot import MEMORY
from yarn_policies.sections import Application, Condition, Spell

__all__ = ["ENDED", "LIVE", "carry_on", "condition_of", "since"]

LIVE = ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING")
ENDED = ("FINISHED", "FAILED", "KILLED")

_INNER = {"KILLING": Condition.KILLING, "FINAL_SAVING": Condition.SAVING}
_KILLS = (Condition.KILL_SENT, Condition.KILLING)
# How far memory-seconds may stray from the master's own: a share, and seconds for a slow reading.
_SLACK, _SLACK_SECONDS = 0.02, 30


def condition_of(application: Application, spell: Spell | None = None) -> Condition | None:
    if spell and spell.condition in _KILLS:
        return spell.condition
    if application.inner_state in _INNER:
        return _INNER[application.inner_state]
    if application.is_hidden:
        return None
    if application.state != "RUNNING":
        return Condition.WAITING
    if application.containers == (0 if application.unmanaged else 1):
        return Condition.STARVED if any((application.pending or {}).values()) else Condition.IDLE
    return None


def since(application: Application, spell: Spell | None, now: datetime) -> datetime | None:
    """The earliest time from which it is known to have been in its present condition."""
    condition, started = condition_of(application, spell), application.started_at
    if condition is Condition.WAITING:
        # A later master may have been asked for a moment ago.
        first = application.attempt == 1 and application.containers == 1
        if first or not application.memory_seconds:
            return started
    alone = condition in (Condition.IDLE, Condition.STARVED)
    if alone and started and _held_no_more(application, started, 0, now):
        return started
    if spell is None or spell.condition is not condition:
        return None
    if alone and not _held_no_more(application, spell.since, spell.memory_seconds or 0, now):
        return None  # It worked between two looks.
    return spell.since


def carry_on(
    spells: Mapping[str, Spell], applications: Iterable[Application], now: datetime
) -> dict[str, Spell]:
    """The spells to remember, once these applications have been seen."""
    kept = {}
    for application in applications:
        spell = spells.get(application.id)
        if (condition := condition_of(application, spell)) is None:
            continue
        if not (spell and spell.condition is condition and since(application, spell, now)):
            spell = Spell(
                application=application.id,
                condition=condition,
                since=now,
                memory_seconds=application.memory_seconds,
            )
        kept[application.id] = spell
    return kept


def _held_no_more(application: Application, then: datetime, before: int, now: datetime) -> bool:
    """Whether its memory-seconds have grown by just what it holds now."""
    memory, seconds = (application.holds or {}).get(MEMORY, 0), (now - then).total_seconds()
    grown = (application.memory_seconds or 0) - before
    return abs(grown - memory * seconds) <= memory * (_SLACK * seconds + _SLACK_SECONDS)
