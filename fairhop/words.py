"""Small pieces of English that messages and reports share."""

import difflib
from collections.abc import Collection, Iterable

__all__ = ["chance", "count", "did_you_mean", "percent", "printable", "quoted", "some"]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    if share is None:
        return "unknown"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def chance(probability: float) -> str:
    """Never rounded up to certainty."""
    return ">99.9%" if 0.999 < probability <= 1 else percent(probability)


def some(names: Collection[str], limit: int = 8) -> str:
    """List names, but never thousands of them."""
    shown = ", ".join(sorted(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def quoted(text: str, limit: int = 80) -> str:
    """Quote someone's text so that it can neither fill a log nor forge a line of it."""
    return repr(text) if len(text) <= limit else f"{text[:limit]!r}... ({len(text):,} characters)"


def printable(text: str) -> str:
    """Spell out the control characters with which a name could drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint to append to an error, or nothing."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
