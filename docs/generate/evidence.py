"""The page of lab measurements, from the results that `make evidence` kept."""

import importlib
from pathlib import Path

import evidence
from docs.generate import markdown
from evidence import results
from evidence.table import Table

PATH = Path(__file__).parents[1] / "reference/evidence.md"
_COLUMNS = ["Measured", "Simulator", "Its error", "Paper"]
_INTRODUCTION = """\
The papers' effects on unpatched Hadoop and Nova, in [the labs](../development.md). `make evidence`
measures them again, and `ONLY=locality` one of them. It needs root and an idle machine, and stops
any lab that is running.

Cases take turns, round by round. Intervals are of 95%: Student's over the rounds, or Wilson's for a
count. The simulator is given the lab's settings and rates that were measured apart, and nothing is
fitted to an outcome. All nodes share one machine, so a figure shows that an effect is real, and not
its size at your site."""


def render() -> str:
    """Return the page."""
    blocks = [_INTRODUCTION]
    for name in evidence.names():
        method = (evidence.FOLDER / name / "method.md").read_text(encoding="utf-8")
        blocks += [method.strip(), figures(name, results.load(name))]
    return markdown.page("Measurements on the labs", *blocks)


def figures(name: str, measured: results.Results) -> str:
    """Return a measurement's tables, and what it was run with."""
    tables = importlib.import_module(f"evidence.{name}.tables").tables(measured)
    parameters = ", ".join(f"`{key}={value:.4g}`" for key, value in measured.parameters.items())
    where = f"Measured on {measured.date}, on {measured.machine}, with {parameters}."
    return "\n\n".join([*map(_table, tables), where])


def _table(table: Table) -> str:
    headers, rows = [table.title, *_COLUMNS], [row.cells() for row in table.rows]
    used = [index for index in range(len(headers)) if any(row[index] for row in rows)]
    return markdown.table([headers[i] for i in used], [[row[i] for i in used] for row in rows])
