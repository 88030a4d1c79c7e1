"""Quotes a command for a POSIX shell."""

import functools
import re
import shlex

from fairhop.formats.words import printable

# A command substitution drops final newlines. A shell's IFS is a space, a tab and a newline. In zsh
# a NUL follows, so there a word loses all but the first of several final newlines.
_NEWLINE = '"${IFS#??}"'
# No argument can hold a NUL, or a surrogate that stands for no byte. They are spelt out, since
# without them the word might name something else.
_NO_BYTE = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")


def shell_line(*words: str) -> str:
    """Quote words as one line of shell, which `printable` leaves unchanged."""
    return " ".join(map(_quote, words))


@functools.lru_cache(1024)  # The commands of a report repeat most of their words.
def _quote(word: str) -> str:
    if printable(word) == word:
        quoted = shlex.quote(word)
        return f"'{quoted}'" if quoted.startswith("=") else quoted  # zsh makes =ls a path.
    # printf, because dash has no $'...'. Bytes, because they mean the same in every locale.
    body = word.rstrip("\n")
    raw = _NO_BYTE.sub(lambda char: printable(char[0]), body).encode(errors="surrogateescape")
    escaped = re.sub(rb"[^\w.@]", lambda byte: rb"\%03o" % byte[0][0], raw).decode()
    return f"\"$(printf '{escaped}')\"" + _NEWLINE * (len(word) - len(body))


def option(flag: str, value: str) -> tuple[str, ...]:
    """Return the words that give a long option a value, even one that starts with a hyphen."""
    return (f"{flag}={value}",) if value.startswith("-") else (flag, value)


def operands(*names: str) -> tuple[str, ...]:
    """Return a command's last words, after `--` if one of them could pass for an option."""
    return ("--", *names) if any(name.startswith("-") for name in names) else names
