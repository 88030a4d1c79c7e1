"""Lets all plugins share one answer about a request, or about its candidates."""

from collections.abc import Callable
from typing import Any, TypeVar

from fairhop.errors import FairhopError

_T = TypeVar("_T")


def once(subject: Any, name: str, look_up: Callable[[], _T]) -> _T:
    """Return `look_up()`, which is called only for the first to ask this about the subject.

    A FairhopError is kept too, so that a request waits only once for a service that hangs.
    """
    # The scheduler has its own copy of a request, and saves and sends only its fields.
    notes, key = vars(subject), f"fairhop_{name}"
    if key not in notes:
        try:
            notes[key] = look_up()
        except FairhopError as error:
            notes[key] = FairhopError(str(error))  # Without the traceback, which holds the hosts.
    if isinstance(notes[key], FairhopError):
        raise FairhopError(str(notes[key]))
    found: _T = notes[key]
    return found
