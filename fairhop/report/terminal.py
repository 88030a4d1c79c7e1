"""Plain text for a terminal, a pipe or a mail."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from fairhop.words import printable

__all__ = ["paragraph", "table"]


def _width() -> int:
    return max(80, min(shutil.get_terminal_size((110, 24)).columns, 140))


def paragraph(text: str, indent: int = 0, hang: int = 0) -> str:
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        _width(), margin, " " * (hang or indent), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(printable(text))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A header that starts with `>` aligns its column to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        right = header.startswith(">")
        grid.add_column(
            Text(header.lstrip(">")), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(printable(str(cell))) for cell in row))  # Text: names are not markup.
    console = Console(width=_width(), color_system=None)
    with console.capture() as capture:
        console.print(grid)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
