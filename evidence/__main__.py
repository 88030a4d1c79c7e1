"""Runs measurements on the labs, keeps their results, and rewrites the manual's page."""

import argparse
import importlib
import os
import sys

import evidence
from docs.generate import evidence as page
from evidence import results


def main() -> None:
    """Run the measurements that the command line names, or all of them."""
    parser = argparse.ArgumentParser(prog="python -m evidence", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(evidence.names()))
    parser.add_argument("--quick", action="store_true", help="run CI's form, and only print it")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(evidence.names()):
        parser.error(f"no such measurement: {', '.join(sorted(unknown))}")
    if os.geteuid():
        parser.error("the labs need root, for namespaces and cgroups")
    for name in arguments.names or evidence.names():
        print(f"Measuring {name}", file=sys.stderr)
        measured = importlib.import_module(f"evidence.{name}.measure").measure(arguments.quick)
        if not arguments.quick:
            results.save(name, measured)
        print(page.figures(name, measured), end="\n\n")
    if not arguments.quick:
        page.PATH.write_text(page.render(), encoding="utf-8")


if __name__ == "__main__":
    main()
