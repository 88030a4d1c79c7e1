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
def until_exit(*kept: object) -> Iterator[None]:
    """Spend no time on collecting or freeing, in a command's last work, if it makes little garbage.

    The collector is off for the block. `kept` is then left to a later full collection, which the
    `fairhop` process ends without.
    """
    cycle = [*kept]
    cycle.append(cycle)
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # These two make every object old, or the next collection would scan them all.
        gc.unfreeze()
        if was_enabled:
            gc.enable()
