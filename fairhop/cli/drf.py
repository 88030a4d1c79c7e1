"""The `fairhop drf` command."""

import argparse
from pathlib import Path

from fairhop.cli import command, drf_file
from fairhop.cli.command import Command, Exit
from fairhop.cli.views.drf import blocks, figures
from fairhop.errors import FairhopError
from fairhop.policy import drf

_MAX_STEPS = 3_000_000  # Some tens of seconds.


class DrfCommand(Command):
    """Work out what each tenant would get under Dominant Resource Fairness."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "file",
            type=Path,
            metavar="FILE",
            help="capacity and tenants in YAML or JSON; - is stdin",
        )
        parser.add_argument("--fluid", action="store_true", help="allow fractions of a task")
        command.add_output_arguments(parser)

    def take_action(self, args: argparse.Namespace) -> Exit:
        command.guard_inputs(args.output, file=args.file)
        given = drf_file.read(args.file)
        try:
            if args.fluid:
                allocation = drf.fluid(given.capacity, given.members)
            else:
                allocation = drf.whole(given.capacity, given.members, max_steps=_MAX_STEPS)
        except drf.InvalidValue as error:
            raise given.locate(error) from error
        except drf.TooManySteps as error:
            raise FairhopError(f"{given.file}: {error}; use --fluid") from error
        result = figures(given, allocation, args.fluid)
        command.show(args, result, blocks(given, allocation), private=False)
        return Exit.OK
