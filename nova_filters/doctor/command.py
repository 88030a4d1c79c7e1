"""`fairhop doctor`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from fairhop import plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.errors import FairhopError, UsageError
from fairhop.report import json, summary
from fairhop.report.terminal import paragraph

if TYPE_CHECKING:
    from nova_filters.doctor.examinations import Diagnosis
    from nova_filters.doctor.installation import Installation

__all__ = ["DoctorCommand"]

_FORMATS = ("text", "json")
_NOVA_FILES = (Path("/etc/nova/nova.conf"), Path("/etc/nova/nova.conf.d"))


class DoctorCommand(Command):
    """Look for the usual mistakes in an installation. Changes nothing."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--nova-conf",
            type=Path,
            action="append",
            default=[],
            metavar="PATH",
            help="a file or folder of nova-scheduler's; repeat it in the scheduler's order "
            f"(default: {' and '.join(map(str, _NOVA_FILES))}, if they exist)",
        )
        command.add_source_arguments(parser)
        command.add_output_arguments(parser, _FORMATS)
        command.add_fail_on_argument(parser)

    def take_action(self, parsed_args: argparse.Namespace) -> Exit:
        from nova_filters.doctor.examinations import examine

        installation = _installation(parsed_args)
        diagnosis = examine(installation)
        render = json.render if command.chosen_format(parsed_args, _FORMATS) == "json" else _text
        command.emit(render(diagnosis), parsed_args.output)
        if command.fails(diagnosis.findings, parsed_args):
            return Exit.FINDINGS
        unread = installation.failure or any(site.gaps for site in installation.sites or ())
        # Else `fairhop doctor && restart` would go ahead where Nova is not there to try it.
        untried = installation.conf and any(
            each.check == "doctor.start" for each in diagnosis.not_checked
        )
        return Exit.INCOMPLETE if unread or untried else Exit.OK


def _installation(args: argparse.Namespace) -> "Installation":
    from nova_filters.doctor import scheduler
    from nova_filters.doctor.installation import Installation

    values = command.read_settings(args)
    paths = args.nova_conf or [path for path in _NOVA_FILES if path.exists()]
    for path in paths:
        command.guard_inputs(args.output, configuration=path)
    conf = scheduler.read(paths) if paths else None
    if not any(source().is_requested(args) for source in plugins.load("sources").values()):
        return Installation(conf, None)
    try:
        return Installation(conf, command.collect(args, values).sites)
    except UsageError:
        raise
    except FairhopError as error:
        return Installation(conf, None, str(error))


def _text(diagnosis: "Diagnosis") -> str:
    blocks = [summary.brief_text(finding) for finding in diagnosis.findings]
    blocks.append("\n".join(paragraph(f"OK  {line}", hang=4) for line in diagnosis.passed.values()))
    for reason, checks in summary.by_reason(diagnosis.not_checked, ()).items():
        blocks.append(summary.unchecked_text(reason, checks))
    return "\n\n".join(filter(None, blocks)) + "\n"
