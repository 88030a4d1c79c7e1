"""Lays out plain text for a terminal, a pipe or an email."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Literal

from fairhop.formats.words import printable, split_code

_LONGEST_WORD = 64  # Linux's limit for a host's name.
_NO_BREAK = "\0"  # Stands for a space that must not be broken. No printable text contains it.


def _width() -> int:
    return max(80, min(shutil.get_terminal_size((110, 24)).columns, 140))


def paragraph(text: str, indent: int = 0, hang: int = 0) -> str:
    """Wrap text. Code in backticks is never broken, as half a command may do something else."""
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        _width(), margin, " " * (hang or indent), break_long_words=False, break_on_hyphens=False
    )
    pieces = split_code(printable(text))
    joined = "".join(piece.replace(" ", _NO_BREAK) if code else piece for piece, code in pieces)
    return wrapper.fill(joined).replace(_NO_BREAK, " ")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Lay out a table. A header that starts with `>` aligns its column to the right."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    titles = [header.lstrip(">") for header in headers]
    # A line may overflow, but an id that someone will copy is not broken.
    longest = [
        min(max((cell_len(w) for text in column for w in text.split()), default=1), _LONGEST_WORD)
        for column in zip(titles, *cells, strict=True)
    ]
    for header, title, least in zip(headers, titles, longest, strict=True):
        side: Literal["left", "right"] = "right" if header.startswith(">") else "left"
        grid.add_column(Text(title), justify=side, overflow="fold", min_width=least)
    for row in cells:
        grid.add_row(*map(Text, row))  # Text: names are not markup.
    console = Console(width=_width(), color_system=None)
    with console.capture() as capture:
        console.print(grid, crop=False)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
