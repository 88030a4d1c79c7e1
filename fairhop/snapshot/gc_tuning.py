"""Keeps Python's cycle collector from making the loading of many records quadratic."""

import contextlib
import gc
from collections.abc import Iterator

_ALLOCATIONS = 1_000_000


@contextlib.contextmanager
def infrequent_gc() -> Iterator[None]:
    """Run the cycle collector less often. Records have no cycles, yet it would rescan them all."""
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        if before[0] != _ALLOCATIONS:  # Otherwise an outer caller restores it.
            gc.set_threshold(*before)


@contextlib.contextmanager
def no_gc() -> Iterator[None]:
    """Stop the cycle collector, for work that makes little garbage, just before a command ends.

    All that is alive afterwards counts as old, or the next collection would scan it at once.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()
