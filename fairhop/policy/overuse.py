"""How much CPU each tenant uses for each vcore that it is allocated.

What a meter covers is known. The rest of each node's use is regressed on who holds what there,
taking a tenant to want the same for each of its vcores. A saturated node shows only that its
tenants want at least what it gave.
"""

import enum
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fairhop.policy.regression import Equations, Fit, Floats

__all__ = ["Holding", "Load", "Method", "Use", "estimate"]

_SATURATED = 0.85  # Of a node. The host's own daemons take some of the rest.
_SIGMAS = 3.0
_ASSUMED_NOISE = 0.2  # Of a full node, until the residuals show better.
_SPARE_EQUATIONS = 3
_MEASURED = 0.9  # The part of an allocation that meters must cover: some containers are too new.
_WIDEST_ESTIMATE = 2.0  # Between the bounds of a factor that is not known to exceed 1.
# The bounds cost the cube of the number of tenants, so past this the narrowest count as one.
_MOST_TENANTS = 2500
# A closer lower bound costs several fits, so it is sought only for an excess that matters.
_MOST_SUSPECTS = 8
_SUSPECT_EXCESS = 0.005  # Of all vcores.
_CLOSE = 0.8  # Of the estimate.


class Method(str, enum.Enum):
    MEASURED = "measured"
    ESTIMATED = "estimated"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Holding:
    """One tenant's containers on one node, in vcores."""

    allocated: float
    metered: float = 0  # The part of `allocated` whose use is known,
    metered_use: float = 0  # and that use.


@dataclass(frozen=True, slots=True)
class Load:
    """One node, in vcores."""

    vcores: float
    used: float | None  # None if it is unknown, or may include others than `holdings`.
    holdings: Mapping[str, Holding]


@dataclass(frozen=True)
class Use:
    """`factor` is vcores used for each one allocated. Its bounds hold even where it is None."""

    allocated: float
    factor: float | None
    low: float
    high: float
    method: Method


@dataclass(frozen=True, slots=True, eq=False)
class _Row:
    """The use of some containers of one node, as a sum over their tenants."""

    terms: dict[str, float]
    used: float | None
    vcores: float
    room: float  # The most that they could have used.
    saturated: bool


@dataclass
class _Tally:
    allocated: float = 0
    metered: float = 0
    metered_use: float = 0
    rows: list[_Row] = field(default_factory=list)  # Where some of it is not metered.


@dataclass(frozen=True)
class _Demand:
    """What a tenant wants for each vcore. A full node gives it less."""

    best: float = 1
    low: float = 0
    high: float = math.inf


def estimate(loads: Sequence[Load]) -> dict[str, Use]:
    """The use of each tenant that is allocated any CPU on these nodes."""
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    rests = []
    for load in loads:
        rests.append(rest := _unmetered(load))
        for tenant, holding in load.holdings.items():
            tally = tallies[tenant]
            tally.allocated += holding.allocated
            tally.metered += holding.metered
            tally.metered_use += holding.metered_use
            if tenant in rest.terms:
                tally.rows.append(rest)

    rows = [rest for rest in rests if rest.terms and rest.used is not None]
    # A tenant's meters also tell what to expect of its other containers.
    rows += [
        _Row({tenant: holding.metered}, holding.metered_use, rest.vcores, 0, rest.saturated)
        for load, rest in zip(loads, rests, strict=True)
        for tenant, holding in load.holdings.items()
        if holding.metered > 0 and tallies[tenant].rows
    ]
    demands = defaultdict(_Demand, _regress(rows, sum(load.vcores for load in loads)))
    wanted = {row: sum(n * demands[t].best for t, n in row.terms.items()) for row in rests}
    return {
        tenant: _use(tenant, tally, demands[tenant], wanted)
        for tenant, tally in tallies.items()
        if tally.allocated > 0
    }


def _unmetered(load: Load) -> _Row:
    metered = sum(holding.metered_use for holding in load.holdings.values())
    terms = {
        tenant: rest
        for tenant, holding in load.holdings.items()
        if (rest := holding.allocated - holding.metered) > 1e-9
    }
    if load.used is None or load.vcores <= 0:
        return _Row(terms, None, load.vcores, max(load.vcores - metered, 0), saturated=False)
    used, saturated = max(load.used - metered, 0), load.used >= _SATURATED * load.vcores
    return _Row(terms, used, load.vcores, used if saturated else load.vcores - metered, saturated)


def _regress(rows: list[_Row], vcores: float) -> dict[str, _Demand]:
    rows = [row for row in rows if row.vcores > 0]
    reach = Counter(tenant for row in rows for tenant in row.terms)
    if len(rows) < len(reach) + _SPARE_EQUATIONS:
        return {}
    columns = {tenant: index for index, (tenant, _) in enumerate(reach.most_common(_MOST_TENANTS))}
    equations, allocated = _equations(rows, columns)
    fit = Fit(equations, assumed_noise=_ASSUMED_NOISE, sigmas=_SIGMAS)

    low, excess = fit.low.copy(), (fit.coefficients - 1) * allocated
    for column in np.argsort(-excess)[:_MOST_SUSPECTS]:
        is_loose = low[column] < _CLOSE * fit.coefficients[column]
        if is_loose and excess[column] > _SUSPECT_EXCESS * vcores:
            low[column] = fit.least(column)
    return {
        tenant: _Demand(float(fit.coefficients[c]), float(low[c]), float(fit.high[c]))
        for tenant, c in columns.items()
    }


def _equations(rows: list[_Row], columns: Mapping[str, int]) -> tuple[Equations, Floats]:
    """Also what each column is allocated. Tenants without a column share one more."""
    width = len(columns) + 1
    cells, term = np.unique(
        [i * width + columns.get(t, width - 1) for i, row in enumerate(rows) for t in row.terms],
        return_inverse=True,
    )
    vcores = np.bincount(term, [vcores for row in rows for vcores in row.terms.values()])
    in_row, in_column = np.divmod(cells, width)
    used = np.array([row.used for row in rows], dtype=float)
    # Containers vary independently, so the variance grows with how much runs.
    noise = np.sqrt(np.maximum(np.bincount(in_row, vcores), used) * [row.vcores for row in rows])
    saturated = np.array([row.saturated for row in rows])
    equations = Equations(in_row, in_column, vcores / noise[in_row], used / noise, saturated)
    return equations, np.asarray(np.bincount(in_column, vcores), dtype=np.float64)


def _use(tenant: str, tally: _Tally, demand: _Demand, wanted: Mapping[_Row, float]) -> Use:
    best = low = high = certain = possible = 0.0
    for row in tally.rows:
        vcores = row.terms[tenant]
        others = max(wanted[row] - vcores * demand.best, 0)
        best += _granted(vcores * demand.best, others, row.room)
        low += _granted(vcores * demand.low, others, row.room)
        high += min(vcores * demand.high, row.room)
        possible += row.room if row.used is None else row.used
        certain += (row.used or 0) if len(row.terms) == 1 else 0
    best, low, high = (
        (tally.metered_use + min(max(rest, certain), possible)) / tally.allocated
        for rest in (best, low, high)
    )
    if tally.metered >= _MEASURED * tally.allocated:
        return Use(tally.allocated, best, low, high, Method.MEASURED)
    is_identified = demand.low > 1 or demand.high - demand.low <= _WIDEST_ESTIMATE
    if is_identified or high - low < 1e-9:
        return Use(tally.allocated, best, low, high, Method.ESTIMATED)
    return Use(tally.allocated, None, low, high, Method.UNKNOWN)


def _granted(wanted: float, others: float, room: float) -> float:
    """A full node serves its tenants in proportion to what they want."""
    return wanted if wanted + others <= room else wanted * room / (wanted + others)
