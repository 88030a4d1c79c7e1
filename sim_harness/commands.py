"""`fairhop sim list` and `fairhop demo`."""

import argparse
from pathlib import Path

import msgspec

from fairhop import plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.report import json
from fairhop.report.terminal import table
from sim_harness import runner

__all__ = ["DemoCommand", "ListCommand"]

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
        command.emit(text, parsed_args.output, private=False)
        return Exit.OK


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
