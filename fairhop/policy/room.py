"""Whether work fits on any one machine, which a pool's totals do not tell."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

__all__ = ["Machine", "Room", "Stranded", "stranded"]

_Amounts = Mapping[str, int]


@dataclass(frozen=True)
class Machine:
    capacity: _Amounts
    free: _Amounts

    @classmethod
    def using(cls, capacity: _Amounts, used: _Amounts) -> "Machine":
        """One that is overcommitted has nothing free."""
        return cls(capacity, {r: max(n - used.get(r, 0), 0) for r, n in capacity.items()})


class Room:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self._machines = machines
        self._judge = functools.cache(self._judge_once)
        self._column = functools.cache(self._column_once)

    def could_hold(self, size: _Amounts) -> bool:
        """Whether some machine would, were it empty."""
        return self._judge(frozenset(size.items())) is not None

    def lacking(self, size: _Amounts) -> frozenset[str]:
        """Nothing if it fits now. Else what most machines that could hold it are short of."""
        return self._judge(frozenset(size.items())) or frozenset()

    def _judge_once(self, size: frozenset[tuple[str, int]]) -> frozenset[str] | None:
        able = np.logical_and.reduce([self._column(r)[0] >= amount for r, amount in size])
        if not able.any():
            return None
        short = {r: (self._column(r)[1] < amount)[able] for r, amount in size}
        if not np.logical_or.reduce(list(short.values())).all():
            return frozenset()
        most = max(on.sum() for on in short.values())
        return frozenset(resource for resource, on in short.items() if on.sum() == most)

    def _column_once(self, resource: str) -> NDArray[np.float64]:
        pairs = [(m.capacity.get(resource, 0), m.free.get(resource, 0)) for m in self._machines]
        return np.array(pairs, dtype=np.float64).reshape(-1, 2).T


@dataclass(frozen=True)
class Stranded:
    """What is free on the machines that have run out of `resource`."""

    resource: str
    machines: int
    amounts: dict[str, int]


def stranded(machines: Iterable[Machine], smallest: _Amounts) -> list[Stranded]:
    """`smallest` is what any piece of work needs. A machine counts under its scarcest resource."""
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
