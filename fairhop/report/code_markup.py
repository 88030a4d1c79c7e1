"""Marks up commands in HTML. As macros, these took a third of the time of a page of findings."""

import functools

from markupsafe import Markup, escape

from fairhop.formats.words import printable, split_code

_LONGEST_FLAG = 29
_CACHED = 1024  # The findings of one check repeat most of their words and sentences.


def command(text: str) -> Markup:
    """Keep each flag on one line, since a browser would break it at its hyphens."""
    return Markup(" ".join(map(_word, text.split(" "))))


@functools.lru_cache(_CACHED)
def with_code(text: str) -> Markup:
    """Mark up the commands that a sentence has between backticks."""
    return Markup().join(
        Markup("<code>{}</code>").format(command(code)) if code else printable(piece)
        for piece, code in split_code(text)
    )


@functools.lru_cache(_CACHED)
def _word(word: str) -> Markup:
    is_flag = word.startswith("--") and word.islower() and len(word) <= _LONGEST_FLAG
    shown = escape(printable(word))
    return Markup('<span class="flag">{}</span>').format(shown) if is_flag else shown
