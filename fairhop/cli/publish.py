"""The `fairhop publish` command."""

import argparse
import logging
from datetime import datetime, timezone
from pathlib import Path

from fairhop import facts
from fairhop.cli import command, daemon
from fairhop.cli.command import Command, Exit
from fairhop.conf.settings import EARLIER_ROUNDS, SKIP_MOVES, Settings
from fairhop.errors import UsageError
from fairhop.formats.json_text import escape_controls
from fairhop.formats.units import format_duration, parse_duration
from fairhop.publish import publish
from fairhop.report import prometheus

LOG = logging.getLogger(__name__)


class PublishCommand(Command):
    """Write the facts file, which tells the scheduler plugins about the whole cloud."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        command.add_source_arguments(parser)
        parser.add_argument(
            "-o", "--output", type=Path, metavar="FILE", help="default: facts_file, else stdout"
        )
        parser.add_argument(
            "--every",
            type=command.argument_type(parse_duration),
            metavar="DURATION",
            help="publish again at this interval, until stopped",
        )
        parser.add_argument(
            "--learn",
            action="store_true",
            help="also record the hosts' latest outcomes, as `fairhop trust` does, and the "
            "tenants' use, as `fairhop usage --record` does",
        )
        command.add_metrics_argument(parser)

    def take_action(self, args: argparse.Namespace) -> Exit:
        settings = command.read_settings(args)
        if args.output is None and settings["facts_file"]:
            args.output = Path(settings["facts_file"])
        if args.every is None:
            return _publish(args, settings)
        if args.every >= settings["facts_max_age"]:
            raise UsageError("--every must be shorter than facts_max_age, or the file goes stale")
        settings = {**settings, EARLIER_ROUNDS: {}}
        daemon.repeat(lambda: _publish(args, settings), args.every)
        return Exit.OK


def _publish(args: argparse.Namespace, settings: Settings) -> Exit:
    sites = command.collect(args, {**settings, SKIP_MOVES: True}, learn=args.learn).sites
    if len(sites) != 1:
        raise UsageError(
            f"a facts file is about one region, and this source has {len(sites)} sites"
        )
    (site,) = sites
    publication = publish(site, settings)
    content = facts.dumps(site.label, site.taken_at, publication.contents)
    command.emit(escape_controls(content), args.output, private=False)
    if args.metrics:
        metrics = prometheus.render_publication(site, publication, settings["facts_max_age"])
        command.emit(metrics, args.metrics, private=False)
    if args.learn and args.snapshot is None:
        from fairhop.history.recording import record_in_passing

        record_in_passing(command.open_store(settings, writable=True), site, settings)
    for name, reason in publication.left_out.items():
        LOG.warning("Left out %s, so its plugins are neutral: %s", name, reason)
    if (age := datetime.now(timezone.utc) - site.taken_at) > settings["facts_max_age"]:
        LOG.warning("These facts are %s old, so the plugins will ignore them", format_duration(age))
    if args.output and args.every is None:
        LOG.info("Wrote %s", args.output)
    return Exit.INCOMPLETE if publication.left_out else Exit.OK
