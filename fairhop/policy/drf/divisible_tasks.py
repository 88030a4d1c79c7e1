"""DRF with divisible tasks, by progressive filling from one event to the next.

Each group has a level: the dominant share per unit of weight of its members that are growing.
Between events, all that is held is linear in these levels. A tenant that reaches its limit
therefore costs one update for each group above it, and only a resource that runs out makes a
group look at all its unfinished members again.
"""

import decimal
import heapq
from collections.abc import Iterator, Mapping
from decimal import Decimal

from fairhop.policy.drf.model import Members, Number
from fairhop.policy.drf.shares import SATISFIED, Allocation, Stop, summed
from fairhop.policy.drf.tree import Branch, Exact, Leaf, Tree, checked

_ZERO = Decimal(0)
_NEVER = Decimal("Infinity")
# A group can grow while its dominant share stands still. Counting a tiny part of its other shares
# keeps that growth a function of the level, and lets groups that are tied grow side by side.
_TIE_BREAK = Decimal("1e-30")
_NEARLY = Decimal("0." + "9" * 24)
_SAME_LEVEL = Decimal("1." + "0" * 49 + "1")
# Running sums lose as many digits as their terms differ by, which floats could not afford.
_DIGITS = 110


def fluid(capacity: Mapping[str, Number], members: Members) -> Allocation:
    """Allocate `capacity` by DRF, as if tasks could be divided at will."""
    tree = checked(capacity, members)
    with decimal.localcontext(decimal.Context(prec=_DIGITS)) as context:
        sizes = [_decimal(weight).adjusted() for weight in _weights(tree.root)]
        context.prec += max(sizes) - min(sizes)
        root = _Group(tree.root, tree, [_decimal(size) for size in tree.capacity])
        root.restart({})
        while root.queue:
            root.advance()
        return summed(tree, dict(root.outcomes()), _decimal)


def _decimal(number: Exact) -> Decimal:
    if isinstance(number, int):
        return Decimal(number)
    return Decimal(number.numerator) / number.denominator


def _weights(node: Leaf | Branch) -> Iterator[Exact]:
    yield node.weight
    if isinstance(node, Branch):
        for member in node.members:
            yield from _weights(member)


# What a member holds of each resource, as (resource, base, rate): base + rate x its group's level.
_Line = list[tuple[int, Decimal, Decimal]]


class _Tenant:
    def __init__(self, leaf: Leaf, capacity: list[Decimal]) -> None:
        self.name = leaf.name
        task = {r: _decimal(amount) / capacity[r] for r, amount in leaf.demand.items()}
        self.tasks_per_level = _decimal(leaf.weight) / max(task.values())
        self.rates = {r: share * self.tasks_per_level for r, share in task.items()}
        self.limit = _NEVER if leaf.limit is None else _decimal(leaf.limit)
        self.last_level = self.limit / self.tasks_per_level
        self.weighted_share = _ZERO
        self.growing = False
        self.stop: Stop | None = None

    @property
    def finished(self) -> bool:
        return self.stop is not None

    def catch_up(self, level: Decimal) -> None:
        if self.growing:
            self.weighted_share, self.growing = level, False

    def restart(self, closed: Mapping[int, Stop]) -> None:
        if self.stop is not None:
            return
        if self.weighted_share >= self.last_level * _NEARLY:
            self.advance()
        else:
            self.stop = next((closed[r] for r in self.rates if r in closed), None)

    def advance(self) -> None:
        self.weighted_share, self.growing, self.stop = self.last_level, False, SATISFIED

    def trajectory(self) -> tuple[_Line, Decimal]:
        """Return its usage as a line in the group's level, and the level at which that changes."""
        if self.growing:
            return [(r, _ZERO, rate) for r, rate in self.rates.items()], self.last_level
        line = [(r, rate * self.weighted_share, _ZERO) for r, rate in self.rates.items()]
        return line, self.weighted_share

    def outcomes(self) -> Iterator[tuple[str, tuple[Decimal, Stop]]]:
        tasks = self.limit if self.stop is SATISFIED else self.weighted_share * self.tasks_per_level
        yield self.name, (tasks, self.stop or SATISFIED)


class _Group:
    def __init__(self, branch: Branch, tree: Tree, capacity: list[Decimal]) -> None:
        self.weight = _decimal(branch.weight)
        self.maximum = {r: _decimal(most) / capacity[r] for r, most in branch.maximum.items()}
        self.stops = {r: Stop.at(branch.name, tree.resources[r]) for r in self.maximum}
        self.members = [
            _Tenant(node, capacity) if isinstance(node, Leaf) else _Group(node, tree, capacity)
            for node in branch.members
        ]
        self.active = self.members  # Those that were unfinished at the last restart.
        self.settled = [_ZERO] * len(capacity)  # What the others hold.
        self.level = _ZERO
        self.base = [_ZERO] * len(capacity)
        self.rate = [_ZERO] * len(capacity)
        self.growing = False
        self.queue: list[tuple[Decimal, int]] = []

    @property
    def finished(self) -> bool:
        return not self.queue

    @property
    def weighted_share(self) -> Decimal:
        """The group's dominant share per unit of weight."""
        return (self.offset + self.slope * self.level) / self.weight

    def catch_up(self, level: Decimal) -> None:
        """Advance all members to the parent group's `level`, and halt them there."""
        if self.growing and self.slope:
            self.level = max(self.level, (level * self.weight - self.offset) / self.slope)
        self.growing = False
        for member in self.active:
            member.catch_up(self.level)

    def restart(self, closed: Mapping[int, Stop]) -> None:
        """Requeue the halted members, given the resources that have run out further up."""
        held = [base + rate * self.level for base, rate in zip(self.base, self.rate, strict=True)]
        full = {r: self.stops[r] for r, most in self.maximum.items() if held[r] >= most * _NEARLY}
        self.closed_above, self.closed = closed, {**full, **closed}
        self.counted = [r for r in range(len(held)) if r not in closed]
        self.dominant = max(self.counted, key=held.__getitem__, default=0)
        earlier, self.active = self.active, []
        for member in earlier:
            member.restart(self.closed)
            if member.finished:
                for r, base, _ in member.trajectory()[0]:
                    self.settled[r] += base
            else:
                self.active.append(member)
        self.level = min((member.weighted_share for member in self.active), default=_ZERO)
        self.base, self.rate = list(self.settled), [_ZERO] * len(held)
        self.queue, self.growers = [], 0
        tied = self.level * _SAME_LEVEL
        for position, member in enumerate(self.active):
            member.growing = member.weighted_share <= tied
            self._enter(position)
        self._plan()

    def advance(self) -> None:
        """Advance to the group's next event."""
        self.level = self.due
        if self.fills:
            for member in self.active:
                member.catch_up(self.level)
            self.restart(self.closed_above)
            return
        if self.overtaker is not None:
            self.dominant = self.overtaker
        else:
            position = heapq.heappop(self.queue)[1]
            member = self.active[position]
            # As it was entered. Keeping every member's line would cost more, in garbage collection.
            for r, base, rate in member.trajectory()[0]:
                self.base[r] -= base
                self.rate[r] -= rate
            if member.growing:
                self.growers -= 1
                member.advance()
            else:
                member.growing = True
            self._enter(position)
        self._plan()

    def trajectory(self) -> tuple[_Line, Decimal]:
        lines = enumerate(zip(self.base, self.rate, strict=True))
        if not (self.growing and self.slope):
            line = [(r, base + rate * self.level, _ZERO) for r, (base, rate) in lines]
            return line, self.weighted_share
        start, pace = -self.offset / self.slope, self.weight / self.slope
        line = [(r, base + rate * start, rate * pace) for r, (base, rate) in lines]
        return line, (self.due - start) / pace

    def outcomes(self) -> Iterator[tuple[str, tuple[Decimal, Stop]]]:
        for member in self.members:
            yield from member.outcomes()

    def _enter(self, position: int) -> None:
        member = self.active[position]
        member.growing = member.growing and not member.finished
        line, due = member.trajectory()
        for r, base, rate in line:
            self.base[r] += base
            self.rate[r] += rate
        self.growers += member.growing
        if not member.finished:
            heapq.heappush(self.queue, (due, position))

    def _plan(self) -> None:
        """Find the next event: a member's, a resource that fills, or a new dominant resource."""
        level, base, rate, top = self.level, self.base, self.rate, self.dominant
        self.due = max(level, self.queue[0][0]) if self.queue else level
        if self.due == level or not self.growers:
            # Nothing grows until then, so ignore the rounding error that is left in the rates.
            self.slope = _ZERO
            held = [base[r] + rate[r] * level for r in self.counted]
            self.offset = max(held, default=_ZERO) + _TIE_BREAK * sum(held)
        else:
            self.slope = rate[top] + _TIE_BREAK * sum(rate[r] for r in self.counted)
            self.offset = base[top] + _TIE_BREAK * sum(base[r] for r in self.counted)
        self.fills = False
        self.overtaker: int | None = None
        for r in self.counted if self.slope else ():
            if (
                rate[r] > rate[top]
                and (at := (base[top] - base[r]) / (rate[r] - rate[top])) < self.due
            ):
                self.due, self.overtaker = max(level, at), r
        for r, most in self.maximum.items():
            if r in self.closed:
                continue
            if base[r] + rate[r] * level >= most * _NEARLY:
                self.due, self.fills = level, True
            elif self.slope and rate[r] > 0 and (at := (most - base[r]) / rate[r]) <= self.due:
                self.due, self.fills = at, True
