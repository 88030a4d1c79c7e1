"""Measured figures beside the simulator's and the paper's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from scipy.stats import binomtest

from sim_harness.measurement import Measurement


@dataclass(frozen=True)
class Share:
    """How many of some independent trials had an outcome."""

    count: int
    trials: int

    @property
    def value(self) -> float:
        """The share, from 0 to 1."""
        return self.count / self.trials

    def __str__(self) -> str:
        low, high = binomtest(self.count, self.trials).proportion_ci(method="wilson")
        return f"{self.count} of {self.trials}: {self.value:.0%} ({low:.0%} to {high:.0%})"


@dataclass(frozen=True)
class Row:
    """One figure."""

    what: str
    measured: Measurement | Share
    predicted: float | None = None  # By the simulator, in the same unit.
    paper: str = ""

    def cells(self) -> list[str]:
        """Return the figure, the measurement, the prediction, its error and the paper's figure."""
        return [self.what, str(self.measured), *self._prediction(), self.paper]

    def _prediction(self) -> tuple[str, str]:
        if self.predicted is None:
            return "", ""
        measured, error = self.measured, self.predicted - self.measured.value
        if isinstance(measured, Share) or measured.spec.endswith("%"):
            return f"{self.predicted:.0%}", f"{round(100 * error):+} points"
        shown = msgspec.structs.replace(measured, value=self.predicted, margin=None, spec=",.3g")
        if self.predicted >= 1000:
            shown = msgspec.structs.replace(shown, spec=",.0f")
        is_comparable = measured.value and math.isfinite(error)
        return str(shown), f"{round(100 * error / measured.value):+}%" if is_comparable else ""


@dataclass(frozen=True)
class Table:
    """Figures that belong together."""

    title: str
    rows: Sequence[Row]


def mean(samples: Sequence[float], unit: str = "", *, spec: str = "") -> Measurement:
    """Return the mean with its 95% interval. A single sample, as from a quick run, has none."""
    if len(samples) == 1:
        return Measurement(samples[0], unit=unit, spec=".0%" if spec == "%" else spec or ".3g")
    return msgspec.structs.replace(Measurement.mean(samples), unit=unit, spec=spec)
