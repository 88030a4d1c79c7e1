"""One run of the reaper: audit, open cases for new leaks, advance all cases, and confirm."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone

from msgspec.structs import replace

from fairhop.audit import Finding, Report, Subject
from fairhop.conf.settings import EARLIER_ROUNDS, REASON, Settings
from fairhop.errors import FairhopError
from fairhop.reaper import guards, undo
from fairhop.reaper.guards import Decision, GuardResult
from fairhop.reaper.outcome import Outcome, SubjectResult, SubjectState
from fairhop.reaper.target import REQUESTED, Target
from fairhop.reaper.terminator import ActionBudget, Terminator
from fairhop.reaper.undo import UndoResult
from fairhop.store import Case, ConcurrentUpdate, JournalEntry, Store
from fairhop.store.cases import current_actor

LOG = logging.getLogger(__name__)


class ReaperBusy(FairhopError):
    """Another reaper is in the middle of a run."""


@dataclass(frozen=True)
class Clock:
    """The reaper's source of time, which tests replace."""

    now: Callable[[], datetime] = lambda: datetime.now(timezone.utc)
    sleep: Callable[[float], object] = time.sleep


@dataclass(frozen=True)
class _Selection:
    """The subjects of a run, by their ids or their owners. With neither, it is all of them."""

    ids: Collection[str]
    owners: Collection[str]

    def has(self, subject: str, owner: str | None) -> bool:
        return subject in self.ids or owner in self.owners or not (self.ids or self.owners)


class Reaper:
    """Finds and removes the leaks of one site. Without `apply`, it only reports."""

    def __init__(
        self,
        target: Target,
        store: Store,
        settings: Settings,
        *,
        apply: bool = False,
        clock: Clock | None = None,
    ) -> None:
        self._target, self._store, self._settings, self._apply = target, store, settings, apply
        self._clock = clock or Clock()
        self.actor = f"{current_actor()} as {target.user}"
        self._terminator = Terminator(target, store.cases, settings, self.actor, self._clock.now)
        store.check_owner(target.platform, target.identity)

    def run(self, only: Collection[str] = (), owners: Collection[str] = ()) -> Outcome:
        """Audit the site, open a case for each leak that the guards pass, and advance all cases.

        With `only` or `owners`, leave alone all but the subjects with those ids or owners.
        """
        with self._audited() as (report, budget, save):
            save()
            wanted = _Selection(only, owners)
            cases = {s: c for s, c in self._open_cases().items() if wanted.has(s, c.tenant)}
            items, undone, at_cap = {}, self._undone(only), {}
            for finding, result in _prioritise(report.findings, self._settings, wanted):
                assert finding.leak
                if finding.subject.id in cases:
                    continue
                if finding.subject.id in undone:
                    result = guards.after_undo(finding.leak, result)
                if result.decision is Decision.ACT and finding.leak.kind:
                    cases[finding.subject.id] = self._new_case(finding.subject, finding.leak.kind)
                    if EARLIER_ROUNDS in self._settings:  # A later round rechecks it in its turn.
                        capped = GuardResult(Decision.WAIT, guards.CAP_REACHED)
                        at_cap[finding.subject.id] = _not_acted_on(finding, capped)
                else:
                    items[finding.subject.id] = _not_acted_on(finding, result)
            items |= self._advance(cases.values(), budget, at_cap)
        idle = _idle_owners(report, set(owners) - {case.tenant for case in cases.values()})
        return _outcome(report, [*items.values(), *idle], self._apply, self._settings, only)

    def terminate(
        self, names: Sequence[str], *, users: Collection[str] = (), queues: Collection[str] = ()
    ) -> Outcome:
        """Delete or kill these workloads and no others. If a name is unclear, do nothing."""
        with self._audited() as (report, budget, save):
            selected = self._target.select(users, queues) if users or queues else []
            subjects = list(dict.fromkeys([*map(self._target.resolve, names), *selected]))
            budget.remaining = len(subjects)  # The caps are on what the reaper picks by itself.
            save()
            known = self._open_cases()
            cases = [self._as_requested(known.get(subject.id), subject) for subject in subjects]
            self._terminator.enable(case.kind for case in cases)
            items = self._advance(cases, budget)
        outcome = _outcome(report, items.values(), self._apply, self._settings)
        return replace(outcome, cap=len(subjects))

    def follow(self, outcome: Outcome) -> Outcome:
        """Advance the cases of `outcome` that are still open, without a new audit."""
        items = {item.subject.id: item for item in outcome.items}
        with self._locked(outcome.cap) as budget:
            still_open = self._open_cases()
            for subject, item in items.items():
                if item.next_at and subject not in still_open:  # Another reaper closed it.
                    last = self._store.cases.journal(subject=subject, limit=1)[0]
                    items[subject] = replace(
                        item, state=SubjectState(last.event), reason=last.message, next_at=None
                    )
            items |= self._advance((c for s, c in still_open.items() if s in items), budget)
        return replace(outcome, items=list(items.values()))

    def resume(self, subjects: Collection[str]) -> list[SubjectResult]:
        """Advance the open cases of these subjects, regardless of the caps."""
        with self._locked(len(subjects)) as budget:
            cases = [case for subject, case in self._open_cases().items() if subject in subjects]
            return list(self._advance(cases, budget).values())

    def undo(self, entries: Sequence[JournalEntry]) -> UndoResult:
        """Reverse what can be reversed of one subject's journal."""
        with self._locked(1):
            return undo.reverse(
                self._target,
                self._store,
                entries,
                apply=self._apply,
                actor=self.actor,
                now=self._clock.now(),
                reason=self._settings.get(REASON),
            )

    @contextlib.contextmanager
    def _audited(self) -> Iterator[tuple[Report, ActionBudget, Callable[[], None]]]:
        """Audit the site and take the lock.

        Yield the report, the budget, and a function that stores what the audit saw. Call that
        function only once nothing can refuse the run.
        """
        target, settings = self._target, self._settings
        # Checked before and after: a clock corrected meanwhile has still misdated the audit.
        before = target.clock_skew()
        report = target.survey()
        if self._apply:
            guards.check_clock(before, settings)

        def save() -> None:
            skews = (before, target.clock_skew())
            problems = filter(None, (guards.clock_problem(skew, settings) for skew in skews))
            if problem := next(problems, None):
                LOG.warning("Ages may be wrong, and nothing was recorded: %s", problem)
            else:
                self._store.adopt(target.platform, target.identity)
                target.remember()

        with self._locked(_action_cap(report, settings)) as budget:
            yield report, budget, save

    @contextlib.contextmanager
    def _locked(self, cap: int) -> Iterator[ActionBudget]:
        if not self._apply:
            yield ActionBudget(apply=False, remaining=cap)
            return
        guards.check_clock(self._target.clock_skew(), self._settings)
        with self._store.database.lock(f"reap {self._target.scope}") as is_held:
            if not is_held():
                raise ReaperBusy("another reaper is running on this store; nothing was done")
            yield ActionBudget(apply=True, remaining=cap, holds_lock=is_held)

    def _advance(
        self,
        cases: Iterable[Case],
        budget: ActionBudget,
        at_cap: Mapping[str, SubjectResult] | None = None,
    ) -> dict[str, SubjectResult]:
        """Advance the cases. Once the cap is reached, those in `at_cap` get that result unread."""
        items, touched = {}, set()
        for case in cases:
            before = budget.remaining
            if before <= 0 and at_cap and case.subject.id in at_cap:
                items[case.subject.id] = at_cap[case.subject.id]
                continue
            try:
                items[case.subject.id] = self._terminator.advance(case, budget)
            except ConcurrentUpdate as error:
                raise ReaperBusy(f"{error}; this run stops") from error
            if budget.apply and budget.remaining < before:
                touched.add(case.subject.id)
        for subject, item in self._confirm(touched, budget).items():
            is_ended = item.state is SubjectState.ENDED
            items[subject] = item if is_ended else replace(items[subject], reason=item.reason)
        return items

    def _confirm(self, subjects: set[str], budget: ActionBudget) -> dict[str, SubjectResult]:
        """Wait briefly for these subjects to go, so that the same run can report them gone."""
        seen: dict[str, SubjectResult] = {}
        wait = self._settings["reap_confirm_wait"]
        deadline = self._clock.now() + wait
        for _ in range(math.ceil(wait.total_seconds())):  # Bounded, should the clock be set back.
            cases = [c for s, c in self._open_cases().items() if s in subjects and c.attempts]
            if not cases or self._clock.now() >= deadline:
                break
            self._clock.sleep(1)
            for case in cases:
                if item := self._terminator.confirm(case, budget):
                    seen[case.subject.id] = item
        return seen

    def _undone(self, named: Collection[str]) -> set[str]:
        """Return the subjects whose removal was undone, except those `named` again."""
        records = self._store.records(self._target.scope)
        undone = records.get(undo.UNDONE)
        if self._apply and (again := undone.keys() & named):
            records.put(undo.UNDONE, {}, again)
        return undone.keys() - named

    def _open_cases(self) -> dict[str, Case]:
        return {case.subject.id: case for case in self._store.cases.open_cases(self._target.scope)}

    def _new_case(self, subject: Subject, kind: str) -> Case:
        now = self._clock.now()
        return Case(
            scope=self._target.scope,
            subject=subject,
            kind=kind,
            why=f"Opened as {kind}.",
            reason=self._settings.get(REASON) or "",
            stage_since=now,
            next_at=now,
        )

    def _as_requested(self, case: Case | None, subject: Subject) -> Case:
        """Return the case for an operator's request to delete `subject`.

        A case that is already deleting continues as it is. One between stages skips its wait.
        """
        if case is None:
            return self._new_case(subject, REQUESTED)
        if case.attempts and not case.cancelling:
            return case
        now = self._clock.now()
        case = replace(case, kind=REQUESTED, notified=(), notify_at=None)
        return replace(case, cancelling=None, stage_since=now, next_at=now)


def preview(
    report: Report, settings: Settings, only: Collection[str] = (), owners: Collection[str] = ()
) -> Outcome:
    """Return what a run would do, from a report alone, as for a saved snapshot."""
    items, remaining = [], _action_cap(report, settings)
    for finding, result in _prioritise(report.findings, settings, _Selection(only, owners)):
        item = _not_acted_on(finding, result)
        if result.decision is Decision.ACT:
            remaining -= 1
            capped = replace(item, reason=guards.CAP_REACHED)
            item = replace(item, state=SubjectState.WOULD_ACT) if remaining >= 0 else capped
        items.append(item)
    return _outcome(report, [*items, *_idle_owners(report, owners)], False, settings, only)


def _prioritise(
    findings: Iterable[Finding], settings: Settings, selection: _Selection
) -> list[tuple[Finding, GuardResult]]:
    """Pick each subject's most actionable finding.

    The order is by decision, then deletions that owners asked for, then the oldest leaks first.
    """
    order, enabled = list(Decision), settings["reap_kinds"]
    wanted = (f for f in findings if f.leak and selection.has(f.subject.id, f.leak.owner))
    evaluated = sorted(
        ((f, guards.evaluate(f.leak, enabled), f.leak) for f in wanted if f.leak),
        key=lambda j: (order.index(j[1].decision), not j[2].owner_asked, -(j[2].age_seconds or 0)),
    )
    best: dict[str, tuple[Finding, GuardResult]] = {}
    for finding, result, _ in evaluated:
        best.setdefault(finding.subject.id, (finding, result))
    return list(best.values())


def _not_acted_on(finding: Finding, result: GuardResult) -> SubjectResult:
    assert finding.leak
    return SubjectResult(
        subject=finding.subject,
        kind=finding.leak.kind,
        state=SubjectState.REPORTED if result.decision is Decision.REFUSE else SubjectState.WAITING,
        reason=result.reason,
        finding=finding,
    )


def _action_cap(report: Report, settings: Settings) -> int:
    return guards.action_cap(sum(site.workloads or 0 for site in report.sites), settings)


def _idle_owners(report: Report, owners: Collection[str]) -> list[SubjectResult]:
    """Return a result for each of these owners that has no leak."""
    leaking = {finding.leak.owner for finding in report.findings if finding.leak}
    return [_no_leak("owner", name, report) for name in sorted(owners) if name not in leaking]


def _no_leak(what: str, name: str, report: Report) -> SubjectResult:
    """Return the result for an id or an owner that was asked for, and has no leak or open case."""
    subject = Subject(what, name, name)
    if report.complete:
        reason = f"no leak has this {what}, so it is healthy, gone or mistyped"
        return SubjectResult(subject=subject, kind=None, state=SubjectState.REPORTED, reason=reason)
    reason = f"no leak has this {what} in what could be read"
    return SubjectResult(subject=subject, kind=None, state=SubjectState.WAITING, reason=reason)


def _outcome(
    report: Report,
    results: Iterable[SubjectResult],
    applied: bool,
    settings: Settings,
    only: Collection[str] = (),
) -> Outcome:
    items = list(results)
    found = {item.subject.id for item in items}
    items += (_no_leak("id", name, report) for name in dict.fromkeys(only) if name not in found)
    return Outcome(
        site=", ".join(site.name for site in report.sites),
        taken_at=min(site.taken_at for site in report.sites),
        applied=applied,
        complete=report.complete,
        cap=_action_cap(report, settings),
        items=sorted(items, key=lambda item: list(SubjectState).index(item.state)),
        not_checked=report.not_checked,
        gaps=[gap for site in report.sites for gap in site.gaps],
    )
