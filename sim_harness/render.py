"""An experiment's run as text, JSON or a page."""

from collections.abc import Callable, Iterator
from typing import Any

from fairhop.report import html, json
from fairhop.report.terminal import paragraph, table
from sim_harness import plots
from sim_harness.experiment import Claim
from sim_harness.runner import Run

__all__ = ["RENDERERS", "page"]


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return "-" if value is None else str(value)


def _settings(run: Run) -> str:
    values = {"seed": run.seed, **run.parameters}
    return " ".join(f"{key}={_cell(value)}" for key, value in values.items())


def _text_blocks(run: Run) -> Iterator[str]:
    yield f"{paragraph(f'{run.name}: {run.experiment.title}')}\n{paragraph(_settings(run), 2)}"
    claims = run.outcome.claims
    gaps = list(dict.fromkeys(c.known_gap for c in claims if c.known_gap and not c.holds))

    def verdict(claim: Claim) -> str:
        if claim.holds or not claim.known_gap:
            return claim.verdict
        return f"{claim.verdict} [{gaps.index(claim.known_gap) + 1}]"

    rows = [
        [c.statement, _cell(c.published), _cell(c.measured), c.basis.value, verdict(c)]
        for c in claims
    ]
    if rows:
        yield table(["Claim", "Published", "Measured", "Basis", "Verdict"], rows)
    for number, gap in enumerate(gaps, start=1):
        yield paragraph(f"[{number}] {gap}", hang=4)
    for each in run.outcome.tables:
        yield f"{each.title}\n{table(each.columns, (list(map(_cell, row)) for row in each.rows))}"


def _text(run: Run) -> str:
    return "\n\n".join(_text_blocks(run)) + "\n"


def _json(run: Run) -> str:
    return json.render(
        {
            "experiment": run.name,
            "seed": run.seed,
            "quick": run.quick,
            "parameters": run.parameters,
            "claims": run.outcome.claims,
            "tables": run.outcome.tables,
        }
    )


def page(template: str, **context: Any) -> str:
    helpers = {"plots": plots, "cell": _cell, "settings": _settings}
    return html.render_page(template, "sim_harness", harness=helpers, **context)


RENDERERS: dict[str, Callable[[Run], str]] = {
    "text": _text,
    "json": _json,
    "html": lambda run: page("run.html", run=run),
}
