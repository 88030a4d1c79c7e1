"""Runs as text, JSON, CSV or a page: `one` of them in full, or `many` side by side."""

from sim_harness.render import many, one, sheets
from sim_harness.render.pages import page

__all__ = ["FORMATS", "many", "one", "page", "sheets"]

FORMATS = ("text", "json", "csv", "html")
