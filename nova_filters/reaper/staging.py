"""The stages by which data and addresses are deleted: mark, wait, back up if asked, delete."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from fairhop.audit import Leak
from fairhop.reaper.target import NoLeak, Notice, Plan, Step, Unknown
from fairhop.store import Case
from nova_filters.checks.leak_kinds import DELETED_PROJECT_DATA, DELETED_PROJECT_NETWORK
from nova_filters.project_resources import MARKED_TAG, Resource
from nova_filters.reaper.context import Context
from nova_filters.reaper.stages import ASK_OPERATOR, DELETE, TOO_LATE
from nova_filters.sections import KEEP_TAG

MARK, DETACH, BACKUP = "mark", "detach", "backup"
_UNMARKED = f"someone removed its mark {MARKED_TAG}"
_KEEP = f"To keep it, give it the tag {KEEP_TAG}."
PROOF_LAPSED = Unknown("it is only suspected for now", is_lasting=True)
_FINISHED = ("available", "active")


@dataclass(frozen=True)
class Marks:
    """A subject's marks, and the steps that change them. Some subjects can have none."""

    present: Sequence[str]
    can_change: bool
    add: Callable[[str], Step]
    remove: Callable[[str], Step]

    def undo(self) -> list[Step]:
        """Return the step that takes the reaper's mark off, if it is on."""
        return [self.remove(MARKED_TAG)] * (self.can_change and MARKED_TAG in self.present)


@dataclass(frozen=True)
class Backups:
    """A subject's backups in the reaper's project, and the steps that make and discard one."""

    read: Callable[[], Sequence[Resource]]
    make: Callable[[], Sequence[Step] | Unknown]  # The next steps towards one.
    obstacle: Callable[[], str | None]  # Why none can be made now.
    discard: Callable[[Resource], Sequence[Step]]


def cancellation(context: Context, case: Case, marks: Marks) -> NoLeak | None:
    """Return the observation for a case that is being cancelled, or whose mark was taken off.

    Taking it off counts as a wish to keep the subject, so that no run begins again.
    """
    is_unmarked = (
        marks.can_change and MARKED_TAG not in marks.present and _was_marked(context, case)
    )
    if not (reason := case.cancelling or _UNMARKED * is_unmarked):
        return None
    keeps = reason == _UNMARKED and marks.can_change and KEEP_TAG not in marks.present
    return NoLeak(reason, [marks.add(KEEP_TAG)] * keeps + marks.undo())


def has_lapsed(case: Case, leak: Leak) -> bool:
    """Return whether an open case's leak is only suspected again, and nothing protects it.

    An outage makes the proof begin again, which must not cancel a week's wait.
    """
    return bool(case.revision) and not (leak.confirmed or leak.protections)


def is_marking(case: Case) -> bool:
    """Return whether the case's first stage is still to be done."""
    return not case.stage_done if case.stage == MARK else case.stage not in (DETACH, BACKUP, DELETE)


def plan(
    context: Context,
    case: Case,
    marks: Marks,
    delete: Sequence[Step],
    *,
    after: Sequence[str] = (),
    backups: Backups | None = None,
) -> Plan | Unknown:
    """Return the case's next stage. Only the mark does not wait for what it goes `after`."""
    if is_marking(case):
        wait = context.settings["leak_delete_after"]
        is_ownerless = case.kind in (DELETED_PROJECT_DATA, DELETED_PROJECT_NETWORK)
        notice = Notice("deleted", ASK_OPERATOR if is_ownerless else _KEEP, wait, required=True)
        return Plan(MARK, [marks.add(MARKED_TAG)] * marks.can_change, wait, notice=notice)
    if backups and context.settings["leak_backup"] and case.stage != DELETE:
        opened = _opened_at(context, case) - context.settings["max_clock_skew"]
        ours = [each for each in backups.read() if each.updated_at and each.updated_at >= opened]
        failed = [each for each in ours if each.status in ("error", "killed")]
        if not any(each.status in _FINISHED for each in ours):
            if len(ours) > len(failed):
                return Unknown("its backup is being made")
            if not after and (obstacle := backups.obstacle()):
                return Unknown(f"{obstacle}; --no-backup deletes it without one", is_lasting=True)
            if isinstance(make := backups.make(), Unknown):
                return make
            discards = [
                replace(step, name=f"delete failed {each.noun} {each.id}")
                for each in failed
                for step in backups.discard(each)
            ]
            return Plan(BACKUP, [*discards, *make], after=after)
    return Plan(DELETE, delete, notice=Notice("deleted", TOO_LATE, required=True), after=after)


def _was_marked(context: Context, case: Case) -> bool:
    """Return whether the case has put its mark on, which it cannot in some of a server's states."""
    if is_marking(case):
        return False
    since = _opened_at(context, case)
    entries = context.store.cases.journal(subject=case.subject.id, since=since)
    return any(
        each.event == "sent" and each.message.endswith(f" it {MARKED_TAG}") for each in entries
    )


def _opened_at(context: Context, case: Case) -> datetime:
    entries = context.store.cases.journal(subject=case.subject.id)
    return next(each.at for each in reversed(entries) if each.event == "opened")
