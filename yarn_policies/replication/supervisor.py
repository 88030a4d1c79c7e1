"""Submits copies, takes the first success, and starts a new round when all have failed.

Each step reads where things stand from the ResourceManager, so it may be cut off anywhere.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from fairhop.errors import FairhopError
from fairhop.formats.words import printable
from fairhop.http.calls import CallError
from fairhop.trust.planning import ReplicationGoal
from yarn_policies.replication.application import Application
from yarn_policies.replication.recorder import CopyRecorder
from yarn_policies.replication.run import Copy, Run, State
from yarn_policies.rest.resource_manager import ResourceManager
from yarn_policies.rest.responses import app_outcome

LOG = logging.getLogger(__name__)


@dataclass
class Supervisor:
    """Drives one run, a step at a time."""

    manager: ResourceManager
    recorder: CopyRecorder
    run: Run
    application: Application
    goal: ReplicationGoal
    chances: Mapping[str, float]
    rounds: int

    def step(self) -> bool:
        """Update the copies, submit any that are needed, and return whether the run goes on.

        After a CallError, which may be temporary, the step can be taken again.
        """
        run, limit = self.run, self.goal.max_copies
        for copy in run.live:
            self._refresh(copy)
        if run.winner:
            return False
        if misplaced_copy := run.misplaced(len(self.chances), limit):
            self._mark(misplaced_copy, State.MOVED, "another copy has its host")
        self.recorder.renew(run)
        if self.recorder.release_unwanted(run):
            return True  # Until they are gone, they count against the limit.
        if not (run.live or self._needs_another() or self._begin_next_round()):
            return False
        for copy in run.live:
            if copy.state is State.INTENDED:
                self._submit(copy)
        while self._needs_another():
            run.copies.append(Copy(id=self._new_id(), round=run.round))
            self._submit(run.copies[-1])
        return True

    def dismiss(self, why: str) -> None:
        """Mark every live copy as no longer wanted."""
        for copy in self.run.live:
            self._mark(copy, State.DISMISSED, why)

    def _begin_next_round(self) -> bool:
        run = self.run
        if run.rejection is not None:
            raise FairhopError(f"cannot submit: {run.rejection}")
        if run.round >= self.rounds:
            return False
        run.round += 1
        LOG.info("Every copy failed. Round %d of %d begins.", run.round, self.rounds)
        return True

    def _needs_another(self) -> bool:
        return self.run.needs_another(self.chances, self.goal.target, self.goal.max_copies)

    def _refresh(self, copy: Copy) -> None:
        seen = self.manager.find(f"/apps/{copy.id}", app_outcome.outcome)
        if seen is None:
            self.manager.info()  # Raises while it is recovering, when it knows no application.
            if copy.state is State.LIVE and not self.manager.find(f"/apps/{copy.id}", bool):
                self._mark(copy, State.FAILED, "the ResourceManager no longer knows it")
            return
        if seen.host and not copy.host:
            LOG.info("%s", printable(f"{copy.id} is on {seen.host}"))
        copy.state, copy.host = State.LIVE, seen.host or copy.host
        if seen.has_ended:
            copy.rejected = seen.was_rejected
            self._mark(copy, State.FAILED if seen.fault else State.SUCCEEDED, seen.why)

    def _new_id(self) -> str:
        try:
            return self.manager.new_application()
        except CallError as error:
            raise _submission_error(error) from error

    def _submit(self, copy: Copy) -> None:
        self.recorder.record_intent(self.run, copy)
        copies = self.run.copies
        try:
            self.manager.submit(
                self.application.copy(copy.id, copies.index(copy) + 1, copies[0].id)
            )
        except CallError as error:
            raise _submission_error(error) from error
        copy.state = State.LIVE
        self.recorder.renew(self.run)
        self.recorder.save(self.run)
        LOG.info("Submitted %s", copy.id)

    def _mark(self, copy: Copy, state: State, why: str) -> None:
        copy.state, copy.why = state, why
        LOG.info("%s", printable(f"{copy.id} {state.value}: {why}"))


def _submission_error(error: CallError) -> FairhopError:
    """Return a CallError to retry if there was no answer, and otherwise a final error."""
    if error.status is None:
        return CallError(str(error))
    return FairhopError(f"cannot submit: {error}")
