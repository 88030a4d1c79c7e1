"""Finds the files that a configuration names."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from fairhop.errors import FairhopError
from fairhop.words import printable


def is_file(path: Path) -> bool:
    """Whether there is a regular file. One that is there but out of reach is an error."""
    try:
        found = path.is_file()
    except PermissionError as error:
        raise FairhopError(f"cannot read {printable(str(path))}: {error.strerror}") from error
    except OSError:
        return False
    if not found and os.path.lexists(path):
        raise FairhopError(f"cannot read {printable(str(path))}: not a file, or a broken link")
    return found


def local(reference: str) -> Path | None:
    """The path in a plain name or a `file:` URL; None if it is on another host."""
    if match := re.fullmatch(r"file:(?://(?:localhost)?(?=/)|(?!//))(.*)", reference, re.I):
        return Path(unquote(match[1]))
    return None if re.match(r"[A-Za-z][\w+.-]+:/", reference) else Path(reference)


def find(reference: str, folder: Path) -> Path | None:
    """The named file or, as the folder may be a copy, the one of that name in it."""
    path = local(reference)
    # `os.path.isfile` is false, not an error, for another account's folder.
    if path and os.path.isfile(folder / path):  # noqa: PTH113
        return folder / path
    name = PurePosixPath(reference.replace("\\", "/")).name
    return folder / name if name not in ("", "..") and is_file(folder / name) else None
