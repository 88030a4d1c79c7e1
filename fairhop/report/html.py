"""Renders self-contained HTML pages, which load nothing and can be read without their script."""

import base64
import hashlib
from importlib import resources
from typing import Any

import fairhop
from fairhop.audit import Report
from fairhop.formats import units, words
from fairhop.report import finding_phrases, not_checked, overview, pictures, summary
from fairhop.report.finding_list import FindingList

_SCRIPTS = ("tables.js", "findings.js")


def render(report: Report) -> str:
    """Return the audit as an HTML page."""
    return render_page("audit.html", report=report)


def render_page(template: str, *packages: str, **context: Any) -> str:
    """Render a template from the `templates` folder of one of `packages`, or of this package."""
    import jinja2

    from fairhop.report import code_markup

    loaders = [jinja2.PackageLoader(package) for package in (*packages, "fairhop.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    folder = resources.files("fairhop.report").joinpath("templates")
    script = "".join(folder.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    environment.globals.update(
        FindingList=FindingList,
        command=code_markup.command,
        with_code=code_markup.with_code,
        not_checked=not_checked,
        overview=overview,
        phrases=finding_phrases,
        pictures=pictures,
        summary=summary,
        units=units,
        words=words,
        version=fairhop.__version__,
        script=script,
        # The page's Content-Security-Policy lets this script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment.get_template(template).render(context)


def _printable(value: object) -> object:
    """Escape control characters. Markup is left alone, as its values were already escaped."""
    return value if hasattr(value, "__html__") else words.printable(str(value))
