"""`fairhop audit`."""

import argparse
import logging

from fairhop import audit, plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.report import prometheus
from fairhop.report.summary import headline

__all__ = ["AuditCommand"]

LOG = logging.getLogger(__name__)


class AuditCommand(Command):
    """Check a cloud, a cluster or a snapshot, and report. Changes nothing."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        command.add_source_arguments(parser)
        command.add_grace_argument(parser)
        command.add_output_arguments(parser, plugins.load("renderers"))
        command.add_metrics_argument(parser)
        command.add_fail_on_argument(parser)

    def take_action(self, parsed_args: argparse.Namespace) -> Exit:
        settings = command.read_settings(parsed_args)
        report = audit.run(command.collect(parsed_args, settings), settings)
        renderers = plugins.load("renderers")
        render = renderers[command.chosen_format(parsed_args, renderers)]
        command.emit(render(report), parsed_args.output)
        if parsed_args.metrics:
            command.emit(prometheus.render(report), parsed_args.metrics)
        if parsed_args.output:
            LOG.info("%s Wrote %s", headline(report), parsed_args.output)
        if command.fails(report.findings, parsed_args):
            return Exit.FINDINGS
        return Exit.OK if report.complete else Exit.INCOMPLETE
