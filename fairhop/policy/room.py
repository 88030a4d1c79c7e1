"""Decides whether work fits on a single machine, which a pool's totals cannot tell."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Imported late: a site on which nothing waits needs no NumPy.
    import numpy as np
    from numpy.typing import NDArray

_Amounts = Mapping[str, int]


@dataclass(frozen=True)
class Machine:
    """The capacity and free resources of one host or node."""

    capacity: _Amounts
    free: _Amounts
    max_unit: _Amounts = field(default_factory=dict)  # The most that one request may take.

    @classmethod
    def using(
        cls, capacity: _Amounts, used: _Amounts, max_unit: _Amounts | None = None
    ) -> "Machine":
        """Build a Machine from its usage. An overcommitted resource has nothing free."""
        free = {r: max(n - used.get(r, 0), 0) for r, n in capacity.items()}
        return cls(capacity, free, max_unit or {})


class Room:
    """Answers whether requests fit on a set of machines, and caches the answers."""

    def __init__(self, machines: Sequence[Machine]) -> None:
        self._machines = machines
        self._shortage = functools.cache(self._find_shortage)
        self._column = functools.cache(self._build_column)

    def could_hold(self, size: _Amounts) -> bool:
        """Return whether some machine could hold a request of this size if it were empty."""
        return self._shortage(frozenset(size.items()), 1) is not None

    def lacking(self, size: _Amounts, count: int = 1) -> frozenset[str]:
        """Return the resources that keep `count` requests from fitting now, or an empty set.

        These are the resources that run out on the most machines that could hold one request.
        """
        return self._shortage(frozenset(size.items()), count) or frozenset()

    def _find_shortage(self, size: frozenset[tuple[str, int]], count: int) -> frozenset[str] | None:
        import numpy as np

        able = np.logical_and.reduce([self._column(r)[0] >= amount for r, amount in size])
        if not able.any():
            return None
        slots = {r: self._column(r)[1][able] // amount for r, amount in size}
        fitting = np.minimum.reduce(list(slots.values()))
        if fitting.sum() >= count:
            return frozenset()
        short = {resource: (fits == fitting).sum() for resource, fits in slots.items()}
        return frozenset(resource for resource, on in short.items() if on == max(short.values()))

    def _build_column(self, resource: str) -> "NDArray[np.float64]":
        """Return two rows: each machine's limit for one request, and its free amount."""
        import numpy as np

        pairs = [
            (m.max_unit.get(resource, m.capacity.get(resource, 0)), m.free.get(resource, 0))
            for m in self._machines
        ]
        return np.array(pairs, dtype=np.float64).reshape(-1, 2).T


@dataclass(frozen=True)
class Stranded:
    """The free amounts on the machines that have run out of `resource`."""

    resource: str
    machines: int
    amounts: dict[str, int]


def stranded(machines: Iterable[Machine], smallest: _Amounts) -> list[Stranded]:
    """Return the free capacity of the machines on which not even `smallest` fits.

    Each machine is counted under its scarcest resource.
    """
    counts: Counter[str] = Counter()
    amounts: dict[str, Counter[str]] = {resource: Counter() for resource in smallest}
    for machine in machines:
        needed = smallest.keys() & machine.capacity.keys()
        if out := sorted(r for r in needed if machine.free.get(r, 0) < smallest[r]):
            scarcest = min(out, key=lambda r: machine.free.get(r, 0) / smallest[r])
            counts[scarcest] += 1
            amounts[scarcest].update(
                {r: n for r, n in machine.free.items() if r not in out and n > 0}
            )
    return [Stranded(r, count, dict(amounts[r])) for r, count in counts.most_common() if amounts[r]]
