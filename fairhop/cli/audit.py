"""The `fairhop audit` command."""

import argparse
import logging
from pathlib import Path

from fairhop import audit, plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.conf.settings import READ_SPARK
from fairhop.errors import UsageError
from fairhop.report import summary, text
from fairhop.snapshot.gc_tuning import infrequent_gc, until_exit

LOG = logging.getLogger(__name__)


class AuditCommand(Command):
    """Check a cloud, a cluster or a snapshot, and report. Changes nothing."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        command.add_source_arguments(parser)
        command.add_grace_argument(parser)
        command.add_output_arguments(parser, plugins.load("renderers"))
        command.add_metrics_argument(parser)
        command.add_fail_on_argument(parser)
        add = parser.add_argument
        add(
            "--accepted",
            type=Path,
            metavar="FILE",
            help="mute the findings that this file lists (default: accepted_file)",
        )
        add("--baseline", type=Path, metavar="FILE", help="compare with this earlier JSON report")
        add(
            "--only-new",
            action="store_true",
            help="show as text, and exit 3 for, only what is new or worse since --baseline",
        )

    @infrequent_gc()
    def take_action(self, args: argparse.Namespace) -> Exit:
        from fairhop.audit import accepted, baseline

        renderers = plugins.load("renderers")
        format = command.chosen_format(args, renderers)
        render = text.render_new if args.only_new and format == "text" else renderers[format]
        if args.only_new and not args.baseline:
            raise UsageError("--only-new needs --baseline")
        settings = command.read_settings(args)
        file = args.accepted or settings["accepted_file"]
        command.guard_inputs(args.output, acceptances=file)
        command.guard_inputs(args.metrics, acceptances=file, baseline=args.baseline)
        if format != "json":  # JSON is the next baseline.
            command.guard_inputs(args.output, baseline=args.baseline)
        # Load the files first, since reading the cloud may take minutes.
        acceptances = accepted.load(Path(file), plugins.load("checks")) if file else []
        earlier = baseline.load(args.baseline) if args.baseline else None
        snapshot = command.collect(args, {**settings, READ_SPARK: True})
        with until_exit(snapshot):
            report = audit.run(snapshot, settings)
            if earlier:
                report = baseline.compare(report, earlier, snapshot)
            report = accepted.mute(report, acceptances)
            command.emit(render(report), args.output, private=format != "prometheus")
            _write_the_rest(report, args, format)
        counted = (f for f in report.findings if not (args.only_new and f.change == "known"))
        if command.fails(counted, args):
            return Exit.FINDINGS
        return Exit.OK if report.complete else Exit.INCOMPLETE


def _write_the_rest(report: audit.Report, args: argparse.Namespace, format: str) -> None:
    """Write what goes beside the report: the new findings, the metrics and the headline."""
    to_file = args.output not in (None, Path("-"))
    if args.only_new and to_file and format != "text":
        command.emit(text.render_new(report), None)  # The file has the known findings too.
    if args.metrics:
        command.emit(plugins.load("renderers")["prometheus"](report), args.metrics, private=False)
    if to_file:
        LOG.info("%s Wrote %s", summary.headline(report), args.output)
