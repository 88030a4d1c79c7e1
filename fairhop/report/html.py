"""One self-contained page, which runs no script and loads nothing."""

from typing import Any

import fairhop
from fairhop import units, words
from fairhop.audit import Report
from fairhop.report import summary

__all__ = ["render", "render_page"]


def render(report: Report) -> str:
    return render_page("audit.html", report=report)


def render_page(template: str, *packages: str, **context: Any) -> str:
    """Render a template of ours, or one from the `templates` folder of one of `packages`."""
    import jinja2

    loaders = [jinja2.PackageLoader(package) for package in (*packages, "fairhop.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        summary=summary, units=units, words=words, version=fairhop.__version__
    )
    return environment.get_template(template).render(context)
