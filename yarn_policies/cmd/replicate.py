"""The `fairhop replicate` command, which on YARN can also run its plan."""

import argparse
import logging
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fairhop.cli import command, replicate
from fairhop.cli.command import Command, Exit
from fairhop.cli.signals import stop_signal
from fairhop.cli.views.trust import shortfall
from fairhop.conf.settings import Settings
from fairhop.errors import UsageError
from fairhop.formats.terminal import paragraph, table
from fairhop.formats.words import count, printable, some
from fairhop.http.calls import CallError
from fairhop.trust import planning
from yarn_policies.sections import PLATFORM
from yarn_policies.source.plugin import YarnSource

if TYPE_CHECKING:
    from yarn_policies.replication.application import Application
    from yarn_policies.replication.run import Run
    from yarn_policies.replication.supervisor import Supervisor


LOG = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_KILL_WAIT_SECONDS = 60  # After this, remaining copies are left to the reaper and their lease.
_LONGEST_NAME = 200
_CONTROL = re.compile("[\\x00-\\x1f\\x7f\\ud800-\\udfff]")
_SHORTEST_LEASE = 10


class ReplicateCommand(Command):
    """Plan the fewest copies of a job that reach a chance of success. On YARN, also run them."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        replicate.add_plan_arguments(parser)
        group = parser.add_argument_group("running the copies, on YARN")
        what = group.add_mutually_exclusive_group()
        what.add_argument(
            "--command", metavar="TEXT", help="the bash script to run; exit status 0 is success"
        )
        what.add_argument(
            "--application",
            type=Path,
            metavar="FILE",
            help="the application to run, as JSON for the ResourceManager's submission API",
        )
        group.add_argument(
            "--queue", metavar="NAME", help="default: the queue in FILE, else YARN's default"
        )
        group.add_argument("--name", help="the name of the run and of its copies")
        group.add_argument(
            "--rounds",
            type=command.argument_type(replicate.at_least_one),
            default=3,
            metavar="N",
            help="give up after this many rounds in which every copy failed (default: 3)",
        )
        group.add_argument(
            "--apply", action="store_true", help="submit the copies, which must be idempotent"
        )

    def take_action(self, args: argparse.Namespace) -> Exit:
        settings = command.read_settings(args)
        command.guard_inputs(args.output, application=args.application)
        application = _application(args)
        if not args.apply:
            size = application.size if application else replicate.copy_size(args)
            planned = replicate.plan(args, settings, size, no_choice_on=PLATFORM)
            status = replicate.show_plan(args, planned)
            if application:
                LOG.info("Nothing was submitted; add --apply.")
            return status
        if application is None or args.yarn is None:
            raise UsageError("--apply needs --yarn, and --command or --application")
        if settings["yarn_replica_lease"].total_seconds() < _SHORTEST_LEASE:
            raise UsageError(f"yarn_replica_lease must be at least {_SHORTEST_LEASE}s")
        return _run(args, settings, application)


def _application(args: argparse.Namespace) -> "Application | None":
    from yarn_policies.replication.application import Application

    if args.command is None and args.application is None:
        return None
    if args.application is None and not args.command.strip():
        raise UsageError("--command is empty")
    if args.application:
        given = Application.read(args.application)
    else:
        given = Application.of_command(args.command)
    application = given.with_overrides(replicate.copy_size(args), args.queue, args.name)
    if len(application.name) > _LONGEST_NAME or _CONTROL.search(application.name):
        raise UsageError(f"a name has up to {_LONGEST_NAME} characters, and no control codes")
    return application


def _run(args: argparse.Namespace, settings: Settings, application: "Application") -> Exit:
    from fairhop.reaper.run import Clock
    from yarn_policies.replication import heartbeat
    from yarn_policies.replication.recorder import CopyRecorder
    from yarn_policies.replication.supervisor import Supervisor

    store = command.open_store(settings, writable=True)
    planned = replicate.plan(args, settings, application.size, no_choice_on=PLATFORM)
    if warning := shortfall(planned.plan):
        LOG.warning("%s", warning)
    manager = YarnSource().connect(args, settings, writable=True, may_submit=True)
    if args.application is None:
        application = application.with_heartbeat(heartbeat.classpath(manager))
    recorder = CopyRecorder(manager, store, settings, Clock())
    chances = planning.chances(planned.site, planned.goal)
    with (
        recorder.open_run(application.name, application.digest) as run,
        stop_signal() as stopping,
    ):
        if run.copies:
            LOG.info("Carrying on with an unfinished run, in round %d", run.round)
        supervisor = Supervisor(
            manager, recorder, run, application, planned.goal, chances, args.rounds
        )
        try:
            _supervise(supervisor, stopping)
        finally:
            left = _kill_remaining(supervisor)
            if run.rejection is not None and not run.winner:
                recorder.forget(run)  # Or the next try would stop at this same rejection.
        blocks = _run_blocks(run, left, stopping.is_set())
        replicate.show(args, planned, blocks, run=_run_json(run, left))
        recorder.forget(run)  # Last, or a crash would lose the result and run the job again.
        if run.winner or stopping.is_set():
            return Exit.OK if run.winner and not left else Exit.INCOMPLETE
        return Exit.FINDINGS


def _supervise(supervisor: "Supervisor", stopping: threading.Event) -> None:
    """Step the run until it is over or stopped, waiting out failed calls."""
    last_error = ""
    while not stopping.is_set():
        try:
            if not supervisor.step():
                return
        except CallError as error:
            if str(error) != last_error:
                LOG.warning("Trying again: %s", printable(last_error := str(error)))
        stopping.wait(_POLL_SECONDS)


def _kill_remaining(supervisor: "Supervisor") -> list[str]:
    """Kill every remaining copy, and return the ids of those not yet seen to be gone."""
    run = supervisor.run
    supervisor.dismiss("another copy succeeded" if run.winner else "the run is over")
    deadline = time.monotonic() + _KILL_WAIT_SECONDS
    while (left := supervisor.recorder.release_unwanted(run)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return left


def _run_json(run: "Run", left: list[str]) -> dict[str, object]:
    return {
        "name": run.name,
        "winner": run.winner and run.winner.id,
        "rounds": run.round,
        "copies": run.copies,
        "left": left,
    }


def _run_blocks(run: "Run", left: list[str], stopped: bool) -> Iterator[str]:
    if winner := run.winner:
        yield paragraph(f"{run.name} succeeded in round {winner.round}, as {winner.id}.")
    elif stopped:
        yield paragraph(f"{run.name} was stopped in round {run.round}.")
    else:
        yield paragraph(
            f"{run.name} did not succeed, in {count(run.round, 'round')}. "
            "`yarn logs -applicationId COPY` shows a copy's output."
        )
    rows = ([c.id, c.round, c.host or "none", c.state.value, c.why] for c in run.copies)
    yield table(["Copy", ">Round", "Host", "State", "Why"], rows)
    yield paragraph(
        f"Not yet seen to be gone: {some(left)}. `fairhop reap --apply` on this store carries on."
        if left
        else "No copy is left."
    )
