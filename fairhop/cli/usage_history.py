"""The `fairhop usage` command."""

import argparse
import logging
import re
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING

from fairhop.cli import command, daemon
from fairhop.cli.command import Command, Exit
from fairhop.conf.settings import EARLIER_ROUNDS, SKIP_MOVES, Settings, store_location
from fairhop.errors import FairhopError, UsageError
from fairhop.formats.units import parse_duration
from fairhop.formats.words import printable_lines, quoted
from fairhop.report import json
from fairhop.snapshot.gc_tuning import infrequent_gc
from fairhop.snapshot.source import Source

if TYPE_CHECKING:
    from fairhop.history.reader import History

LOG = logging.getLogger(__name__)

_FORMATS = ("text", "csv", "json", "html")
_DEFAULT_SINCE = timedelta(days=30)
_FEWEST_POINTS = 24  # In a plot.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=timezone.utc) for year in (1970, 9000))
_HOW_TO_START = (
    "To start a history, keep `fairhop usage --record --every 5m` running with --os-cloud NAME or "
    "--yarn URL, and the same store"
)


class UsageCommand(Command):
    """Report what each tenant and queue held over time, or with --record take a sample of that."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add, time = parser.add_argument, command.argument_type(_parse_time)
        add(
            "--since",
            type=time,
            metavar="TIME",
            help="a time ago such as 7d, or a date such as 2026-03-01 or 2026-03-01T08:00, in UTC "
            "unless it has an offset (default: 30 days before --until)",
        )
        add("--until", type=time, metavar="TIME", help="end just before this time (default: now)")
        for flag, what in (("--tenant", "project or user"), ("--queue", "leaf queue")):
            text = f"list only this {what}; may be repeated"
            add(flag, action="append", default=[], metavar="NAME", help=text)
        command.add_output_arguments(parser, _FORMATS)
        add("--record", action="store_true", help="read the source, and store a sample of it")
        add(
            "--every",
            type=command.argument_type(parse_duration),
            metavar="DURATION",
            help="with --record, take a sample at this interval, until stopped",
        )
        command.add_source_arguments(parser)

    def take_action(self, args: argparse.Namespace) -> Exit:
        settings, sources = command.read_settings(args), command.requested_sources(args)
        if not args.record:
            if args.every is not None:
                raise UsageError("--every needs --record")
            if sources:
                raise UsageError("a report reads only the store: name no source, or add --record")
            return _report(args, settings)
        for flag in ("since", "until", "tenant", "queue", "format", "output"):
            if getattr(args, flag) not in (None, []):
                raise UsageError(f"--record makes no report, so leave out --{flag}")
        if not sources or args.snapshot is not None:
            raise UsageError("--record needs a live source, such as --os-cloud NAME or --yarn URL")
        if args.every is None:
            return _record_all(args, settings, sources)
        if args.every >= settings["usage_max_gap"]:
            raise UsageError("--every must be shorter than usage_max_gap, or gaps are recorded")
        settings = {**settings, EARLIER_ROUNDS: {}}
        daemon.repeat(lambda: _record_all(args, settings, sources), args.every, from_start=True)
        return Exit.OK


def _parse_time(text: str) -> datetime | timedelta:
    """Read a date, a date and time, or a time ago."""
    written = text.strip()
    try:
        if not re.match(r"\d{4}-", written):
            # A bare number would be seconds, which nobody means by 2026 or 30.
            return parse_duration("" if written.isdigit() else written)
        found = datetime.fromisoformat(re.sub("[Zz]$", "+00:00", written))
    except ValueError:
        raise ValueError(
            f"{quoted(text)} is neither a time ago such as 30d, nor a date such as 2026-03-01"
        ) from None
    found = found if found.tzinfo else found.replace(tzinfo=timezone.utc)
    if not _EARLIEST <= found < _LATEST:
        raise ValueError(f"{quoted(text)} is before {_EARLIEST.year}, or far in the future")
    return found.astimezone(timezone.utc)


def _record_all(args: argparse.Namespace, settings: Settings, sources: list[Source]) -> Exit:
    """Record each source. One that fails does not keep the others from being recorded."""
    statuses, errors = [], []
    for source in sources:
        try:
            statuses.append(_record(args, settings, source))
        except UsageError:
            raise
        except FairhopError as error:
            errors.append(error)
    for failure in errors if statuses else errors[:-1]:
        LOG.error("%s", failure)
    if not statuses:
        raise errors[-1]
    return Exit.INCOMPLETE if errors else max(statuses)


def _record(args: argparse.Namespace, settings: Settings, source: Source) -> Exit:
    from fairhop.history import recording
    from fairhop.history.samples import Unread
    from fairhop.history.writer import Result

    began = datetime.now(timezone.utc)
    source.adopt(args, settings)
    (site,) = source.collect(args, {**settings, SKIP_MOVES: True, "fair_share_half_life": None})
    store = command.open_store(settings, writable=True)
    sample, result = recording.record(store, site, settings)
    if datetime.now(timezone.utc) - began > settings["usage_max_gap"]:
        LOG.warning("Reading %s takes longer than usage_max_gap, so gaps are recorded", site.label)
    if isinstance(sample, Unread):
        LOG.warning("%s was not read in full, so this is a gap: %s", site.label, sample.reason)
        return Exit.INCOMPLETE
    if sample.starved is None:
        LOG.warning("Who is starved on %s is not known; `fairhop audit` says why", site.label)
    if args.every is None and result is Result.NOT_DUE:
        LOG.info("%s has a later sample of %s already", store.database.name, site.label)
    elif args.every is None:
        LOG.info("Recorded a sample of %s in %s", site.label, store.database.name)
    return Exit.OK


@infrequent_gc()
def _report(args: argparse.Namespace, settings: Settings) -> Exit:
    from fairhop.cli.views import usage_history
    from fairhop.history.summary import summarise

    now = datetime.now(timezone.utc).replace(microsecond=0)
    until = _resolved(args.until, now) if args.until is not None else now
    since = _resolved(_DEFAULT_SINCE, until) if args.since is None else _resolved(args.since, now)
    if since >= min(until, now):
        raise UsageError("--since must be in the past, and before --until")
    location = store_location(settings, existing=True)
    command.guard_inputs(args.output, store=location)
    histories = _read(settings, since, until if until < now else None, now) if location else []
    summary = summarise(histories, since, until, {"tenant": args.tenant, "queue": args.queue})
    match command.chosen_format(args, _FORMATS):
        case "json":
            content = json.render(summary)
        case "csv":
            content = usage_history.csv(summary)
        case "html":
            from fairhop.cli.views import usage_page

            content = usage_page.render(summary, histories)
        case _:
            content = printable_lines("\n\n".join(usage_history.blocks(summary))) + "\n"
    command.emit(content, args.output)
    if any(history.periods for history in histories):
        return Exit.OK
    if histories:
        LOG.warning(
            "Nothing is recorded in this time. A sample counts once the next is taken, and --until "
            "is the first moment that is left out"
        )
    else:
        LOG.warning("No use has been recorded. %s", _HOW_TO_START)
    return Exit.INCOMPLETE


def _resolved(time: datetime | timedelta, now: datetime) -> datetime:
    return max(now - time, _EARLIEST) if isinstance(time, timedelta) else time


def _read(
    settings: Settings, since: datetime, until: datetime | None, now: datetime
) -> list["History"]:
    """Read each site. Without `until`, end at its latest sample unless the next is overdue."""
    from fairhop.history import reader, steps
    from fairhop.store.database import NoStore

    try:
        store = command.open_store(settings, writable=False)
    except NoStore as error:
        raise FairhopError(f"{error}. {_HOW_TO_START}") from error
    found = []
    for platform, progress in reader.sites(store).items():
        latest = reader.moment(progress.latest or 0)
        is_current = progress.is_open and abs(now - latest) <= settings["usage_max_gap"]
        end = until or (latest if is_current and latest > since else now)
        length = end - max(since, reader.moment(progress.began or 0))
        step = steps.longest_step(length.total_seconds() / _FEWEST_POINTS)
        found.append(reader.read(store, platform, since, end, step))
    return [history for history in found if history]
