"""Lets `fairhop --help` list the commands without importing them, which would double its time."""

import argparse
import ast
import importlib.util
from importlib.metadata import EntryPoint
from pathlib import Path

from cliff import command


class _Listed(command.Command):
    """A command's line in the help."""

    def take_action(self, parsed_args: argparse.Namespace) -> None:
        raise AssertionError("the help lists commands, and runs none")


def for_help(entry: EntryPoint) -> type[command.Command] | None:
    """Return a class with the docstring of a command, or None if its source does not show one."""
    spec = importlib.util.find_spec(entry.module)
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        return None
    for node in ast.parse(Path(spec.origin).read_bytes()).body:
        if isinstance(node, ast.ClassDef) and node.name == entry.attr:
            docstring = ast.get_docstring(node)
            return type(node.name, (_Listed,), {"__doc__": docstring}) if docstring else None
    return None
