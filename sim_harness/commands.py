"""`fairhop sim ...` and `fairhop demo`."""

import argparse
import logging
from pathlib import Path

import msgspec

from fairhop import files, plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.errors import FairhopError
from fairhop.report import json
from fairhop.report.terminal import table
from fairhop.words import printable
from sim_harness import plots, runner
from sim_harness.render import RENDERERS

__all__ = ["DemoCommand", "ListCommand", "RunCommand"]

LOG = logging.getLogger(__name__)

_LIST_FORMATS = ("text", "json")


class ListCommand(Command):
    """List the experiments."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        command.add_output_arguments(parser, _LIST_FORMATS)

    def take_action(self, parsed_args: argparse.Namespace) -> Exit:
        entries = [
            {
                "name": name,
                "title": experiment.title,
                "paper": experiment.paper,
                "missing": experiment.missing(),
                "parameters": msgspec.to_builtins(experiment.parameters()),
                **runner.inputs(experiment),
            }
            for name, experiment in plugins.load("experiments").items()
        ]
        if command.chosen_format(parsed_args, _LIST_FORMATS) == "json":
            text = json.render({"experiments": entries})
        else:
            rows = ([e["name"], e["title"], e["missing"] or "ready"] for e in entries)
            text = table(["Name", "What it shows", "Status"], rows) + "\n"
        command.emit(text, parsed_args.output)
        return Exit.OK


class RunCommand(Command):
    """Run an experiment, and hold its results against the paper's claims."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="see `fairhop sim list`")
        parser.add_argument("--quick", action="store_true", help="a small run, for a first look")
        parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            type=command.argument_type(_assignment),
            metavar="KEY=VALUE",
            help="change a parameter; `fairhop sim list -f json` shows them",
        )
        parser.add_argument(
            "--trace",
            type=Path,
            metavar="PATH",
            help="a recorded load, if the experiment takes one",
        )
        parser.add_argument(
            "--snapshot",
            type=Path,
            metavar="FILE",
            help="your own cloud, from `fairhop snapshot`, if the experiment takes one",
        )
        parser.add_argument(
            "--topology", type=Path, metavar="FILE", help="the network of the snapshot's cloud"
        )
        parser.add_argument("--plots", type=Path, metavar="DIR", help="write the plots here as PNG")
        command.add_output_arguments(parser, RENDERERS)

    def take_action(self, parsed_args: argparse.Namespace) -> Exit:
        args = parsed_args
        if args.plots and not plots.available():
            raise FairhopError(plots.MISSING)
        run = runner.run(
            args.name,
            seed=args.seed,
            quick=args.quick,
            changes=dict(args.set),
            trace=args.trace,
            snapshot=args.snapshot,
            topology=args.topology,
        )
        command.emit(RENDERERS[command.chosen_format(args, RENDERERS)](run), args.output)
        if args.plots:
            files.make_folder(args.plots)
            for plot in run.outcome.plots:
                target = args.plots / f"{run.name}-{plot.name}.png"
                files.write_atomically(target, plots.image(plot, "png"))
                LOG.info("Wrote %s", target)
        for gap in run.outcome.gaps:
            LOG.warning("Incomplete: %s", printable(gap))
        if run.failed:
            return Exit.FINDINGS
        return Exit.INCOMPLETE if run.outcome.gaps else Exit.OK


class DemoCommand(Command):
    """Audit a simulated cloud and run the experiments. Needs no cloud."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--out", type=Path, default="fairhop-demo", metavar="DIR", help="default: %(default)s"
        )

    def take_action(self, parsed_args: argparse.Namespace) -> Exit:
        from sim_harness import demo

        command.emit(f"{demo.write(parsed_args.out)}\n", None)
        return Exit.OK


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"{text!r} is not KEY=VALUE")
    return key, value.strip()
