"""The `fairhop reap` and `fairhop terminate` commands."""

import argparse
import functools
import logging
import threading
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from fairhop import audit, plugins
from fairhop.cli import command, daemon
from fairhop.cli.command import Command, Exit
from fairhop.cli.signals import stop_signal
from fairhop.cli.views.reaper import outcome_blocks
from fairhop.conf.settings import EARLIER_ROUNDS, NO_NOTICES, REASON, Settings
from fairhop.errors import FairhopError, Outage, UsageError
from fairhop.formats.words import did_you_mean, printable, quoted
from fairhop.http.calls import CallError, Failover, WrongPassword
from fairhop.reaper.guards import not_enabled_reason
from fairhop.reaper.outcome import Outcome, SubjectResult, SubjectState
from fairhop.report import prometheus

if TYPE_CHECKING:
    from fairhop.reaper.run import Reaper


LOG = logging.getLogger(__name__)

_NO_LEAKS = "No leaks found"
_FOLLOW_SECONDS = 5
_LONG_PAUSE = timedelta(minutes=2)
_CONNECT_TRIES = 10  # Each waits as long as any call does for a failover.
_UNFINISHED = (SubjectState.PENDING, SubjectState.WAITING)


class ReapCommand(Command):
    """Find leaks, and with --apply remove them. Runs until stopped, unless --once or --only."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_common(parser)
        command.add_metrics_argument(parser)
        parser.add_argument(
            "--enable",
            action="append",
            default=[],
            metavar="KIND",
            help="also remove this kind of leak, besides the deletions that owners asked for: "
            + ", ".join(_kinds()),
        )
        parser.add_argument(
            "--only",
            action="append",
            default=[],
            metavar="ID",
            help="leave alone all but the leak with this id, and with --apply retry until it is "
            "gone or its next stage is far off; may be repeated",
        )
        parser.add_argument(
            "--no-backup", action="store_true", help="make no backup, although leak_backup is on"
        )
        parser.add_argument(
            "--owner",
            action="append",
            default=[],
            metavar="NAME",
            help="like --only, for every leak of this project or user, which for a deleted project "
            "is its id; may be repeated",
        )

    def take_action(self, args: argparse.Namespace) -> Exit:
        from fairhop.reaper.run import preview

        settings = _read_settings(args)
        settings["reap_kinds"] = _enabled_kinds([*settings["reap_kinds"], *args.enable])
        if args.no_backup:
            settings["leak_backup"] = False
            settings[REASON] = f"{args.reason or ''} (with --no-backup)".lstrip()
        if "" in (*args.only, *args.owner):
            raise UsageError("--only needs an id, and --owner a name")
        named = "--only" if args.only else "--owner" if args.owner else None
        if named and args.metrics:
            raise UsageError(
                f"--metrics describes the whole site, so leave out {named} or --metrics"
            )

        if args.snapshot is not None and not args.apply:
            report = audit.run(command.collect(args, settings), settings, audit.leak_checks())
            outcome = preview(report, settings, args.only, args.owner)
        elif named:
            outcome = _see_through(args, settings, lambda reaper: reaper.run(args.only, args.owner))
        elif args.once:
            outcome = connect(args, settings).run()
        else:
            return _run_as_daemon(args, {**settings, EARLIER_ROUNDS: {}})
        command.show(args, outcome, outcome_blocks(outcome, _NO_LEAKS))
        if named:
            return _status_of_named(outcome)
        _write_metrics(outcome, args)
        if outcome.any(SubjectState.ESCALATED):
            return Exit.FINDINGS
        return Exit.OK if outcome.complete else Exit.INCOMPLETE


class TerminateCommand(Command):
    """Delete servers or kill applications under the reaper's guards, retrying until they go."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="ID", help="an id, or a unique name")
        for flag, whose in (("--user", "of this user"), ("--queue", "in this queue or below it")):
            parser.add_argument(
                flag,
                action="append",
                default=[],
                metavar="NAME",
                help=f"YARN: every live application {whose}; may be repeated",
            )
        _add_common(parser)

    def take_action(self, args: argparse.Namespace) -> Exit:
        if bool(args.names) == bool(args.user or args.queue):
            raise UsageError("give either ids or names, or else --user, --queue or both")
        if "" in (*args.user, *args.queue):
            raise UsageError("--user and --queue need a name")
        outcome = _see_through(
            args,
            _read_settings(args),
            lambda reaper: reaper.terminate(args.names, users=args.user, queues=args.queue),
        )
        command.show(args, outcome, outcome_blocks(outcome, "No live application matches"))
        return _status_of_named(outcome)


def _status_of_named(outcome: Outcome) -> Exit:
    """Return the exit status of a run on subjects that the command line named."""
    if outcome.any(
        SubjectState.REPORTED,
        SubjectState.CANCELLED,
        SubjectState.WOULD_CANCEL,
        SubjectState.ESCALATED,
    ):
        return Exit.FINDINGS
    is_unfinished = any(i.state in _UNFINISHED and not i.between_stages for i in outcome.items)
    return Exit.INCOMPLETE if is_unfinished else Exit.OK


def _add_common(parser: argparse.ArgumentParser) -> None:
    command.add_source_arguments(parser)
    command.add_grace_argument(parser)
    command.add_output_arguments(parser)
    parser.add_argument(
        "--apply",
        action="store_true",
        help="delete or kill; without this, only show what would be done",
    )
    parser.add_argument("--once", action="store_true", help="make one run and exit")
    command.add_reason_argument(parser)
    parser.add_argument("--no-notices", action="store_true", help="act without telling owners")


def _read_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {**command.read_settings(args), REASON: args.reason, NO_NOTICES: args.no_notices}


def connect(args: argparse.Namespace, settings: Settings) -> "Reaper":
    """Return a Reaper for the one live site that the command line names."""
    from fairhop.reaper.run import Reaper

    if args.snapshot is not None:
        raise UsageError(
            "a saved snapshot shows the past, so nothing is deleted or killed from one"
        )
    targets = [plugin() for plugin in plugins.load("targets").values()]
    targets = [target for target in targets if target.is_requested(args)]
    if len(targets) != 1:
        raise UsageError("name one live source, such as --os-cloud NAME or --yarn URL")
    store = command.open_store(settings, writable=True)
    target = targets[0].connect(args, settings, store, writable=args.apply)
    return Reaper(target, store, settings, apply=args.apply)


def _kinds() -> list[str]:
    return sorted({kind for target in plugins.load("targets").values() for kind in target.kinds})


def _enabled_kinds(given: list[str]) -> list[str]:
    kinds = [kind.strip() for kind in ",".join(given).split(",") if kind.strip()]
    for kind in kinds:
        if kind not in _kinds():
            hint = did_you_mean(kind, _kinds()) or f" (there are {', '.join(_kinds())})"
            raise UsageError(f"no kind of leak is called {quoted(kind)}{hint}")
    return kinds


def _write_metrics(outcome: Outcome, args: argparse.Namespace) -> None:
    if args.metrics:
        command.emit(prometheus.render_reaper_run(outcome), args.metrics, private=False)


def _run_as_daemon(args: argparse.Namespace, settings: Settings) -> Exit:
    """Reap until stopped, and print each run that differs from the last.

    It waits out an outage. Only wrong settings or credentials, or a closed stdout, stop it.
    """
    shown: object = None

    @functools.cache
    def connected() -> "Reaper":
        try:
            return connect(args, settings)
        except WrongPassword as error:
            raise daemon.CannotStart(str(error)) from error
        except (UsageError, Outage, CallError):  # After a power cut, services may be late.
            raise
        except FairhopError as error:
            raise daemon.CannotStart(str(error)) from error

    def run() -> None:
        nonlocal shown
        outcome = connected().run()
        summary = ({(i.subject, i.state, i.reason) for i in outcome.items}, outcome.gaps)
        if summary != shown:
            stamp = f"{outcome.taken_at.astimezone():{daemon.TIME}}\n"  # JSON has the time in it.
            command.show(args, outcome, outcome_blocks(outcome, _NO_LEAKS, stamp))
        shown = summary
        _write_metrics(outcome, args)

    daemon.repeat(run, settings["reap_interval"])
    return Exit.OK


def _see_through(
    args: argparse.Namespace, settings: Settings, open_cases: Callable[["Reaper"], Outcome]
) -> Outcome:
    """Connect and open the cases. With --apply and without --once, follow them to their end."""
    import tenacity

    waits = args.apply and not args.once

    def log_wait(state: tenacity.RetryCallState) -> None:
        if state.outcome and state.attempt_number == 1:
            LOG.info("Waiting, as %s", printable(str(state.outcome.exception())))

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(Failover),
        stop=tenacity.stop_after_attempt(_CONNECT_TRIES if waits else 1),
        wait=tenacity.wait_fixed(1),
        before_sleep=log_wait,
        reraise=True,
    )
    def begin() -> tuple["Reaper", Outcome]:
        reaper = connect(args, settings)
        return reaper, open_cases(reaper)

    reaper, outcome = begin()
    return _finish(reaper, outcome, open_cases) if waits else outcome


def _finish(
    reaper: "Reaper", outcome: Outcome, open_cases: Callable[["Reaper"], Outcome]
) -> Outcome:
    """Follow the open cases. Begin again while that lets waiting subjects go in their turn."""
    ended: list[SubjectResult] = []
    with stop_signal() as stopping:
        while True:
            outcome = _wait_until_gone(reaper, outcome, stopping)
            newly = [item for item in outcome.items if item.state is SubjectState.ENDED]
            blocked = (
                i for i in outcome.items if i.state is SubjectState.WAITING and not i.next_at
            )
            if stopping.is_set() or not (newly and any(blocked)):
                return replace(outcome, items=[*ended, *outcome.items])
            ended += newly
            earlier, outcome = {item.subject for item in outcome.items}, open_cases(reaper)
            # An id or an owner whose leaks have just ended is not one that has none.
            outcome.items = [
                item
                for item in outcome.items
                if item.finding or item.kind or item.subject in earlier
            ]


def _is_worth_waiting_for(item: SubjectResult) -> bool:
    """Return whether the subject has an open case that this process can soon take further."""
    if not item.next_at or item.state not in _UNFINISHED:
        return False
    if item.between_stages:
        return item.next_at - datetime.now(timezone.utc) <= _LONG_PAUSE
    return item.reason != not_enabled_reason(item.kind or "")


def _wait_until_gone(reaper: "Reaper", outcome: Outcome, stopping: threading.Event) -> Outcome:
    logged: set[str] = set()
    while unfinished := list(filter(_is_worth_waiting_for, outcome.items)):
        for line in {f"{i.subject.name}: {i.reason}" for i in unfinished} - logged:
            LOG.info("%s", printable(f"Waiting for {line}"))
            logged.add(line)
        if stopping.wait(_FOLLOW_SECONDS):
            LOG.info("Stopped. `fairhop reap --apply` on the same store resumes the work.")
            break
        try:
            outcome = reaper.follow(outcome)
        except FairhopError as error:
            LOG.warning("%s", printable(str(error)))
    return outcome
