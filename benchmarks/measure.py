"""Timing helpers."""

import gc
import sys
import time
from dataclasses import dataclass
from pathlib import Path

FAIRHOP = Path(sys.executable).with_name("fairhop")


@dataclass
class Ratio:
    """A measurement, and the most that it may be. One with no target is only shown."""

    what: str
    measured: float
    target: float | None
    detail: str = ""

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        return "met" if self.measured <= self.target else "MISSED"


def fastest(*functions, repeats, given=None):
    """Return each function's best time. They take turns, so that a busy moment affects all.

    With `given`, each call gets a new result of that, which is made before the clock starts.
    """
    best = [float("inf")] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            arguments = [given()] if given else []
            gc.collect()
            began = time.perf_counter()
            function(*arguments)
            best[index] = min(best[index], time.perf_counter() - began)
    return best
