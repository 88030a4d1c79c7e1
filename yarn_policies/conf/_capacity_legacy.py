"""Divides a partition among Capacity queues in legacy queue mode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairhop.snapshot import Amounts
from yarn_policies.conf._capacity_tree import Node
from yarn_policies.conf._capacity_values import MEMORY
from yarn_policies.conf._java import single
from yarn_policies.queues import Room


@dataclass(frozen=True)
class _Part:
    room: Room
    share: float = 0  # Of the whole partition.
    largest_share: float = 0


def legacy_rooms(root: Node, label: str, size: Amounts, dominant: bool) -> dict[str, Room]:
    divider = _Divider(label, size, dominant)
    whole = Room(guaranteed=dict(size), maximum=dict(size))
    parts = {root.path: _Part(whole, 1, _fraction(root.maximum(label).percent, 100))}
    for node in root.walk():
        above = parts[node.path]
        parts.update(divider.divide(node, above, node.children))
        if node.template:
            # The older kind takes its share whatever the other queues have.
            beside = [] if node.template.managed else node.children
            first = divider.divide(node, above, [*beside, node.template])
            parts[node.template.path] = first[node.template.path]
    return {path: part.room for path, part in parts.items()}


def _fraction(percent: float | None, default: float) -> float:
    return single(single(default if percent is None else percent) / 100)


@dataclass(frozen=True)
class _Divider:
    label: str
    size: Amounts
    dominant: bool

    def divide(self, parent: Node, above: _Part, nodes: Sequence[Node]) -> dict[str, _Part]:
        capacities = [node.capacity(self.label) for node in nodes]
        weights = 0.0
        for capacity in capacities:
            weights = single(weights + single(capacity.weight or 0))
        amounts = [capacity.amounts for capacity in capacities]
        asked = {r: sum(each.get(r, 0) for each in amounts) for r in self.size}
        parts = {}
        for node, capacity in zip(nodes, capacities, strict=True):
            if self.label not in node.capacities or self.label not in parent.capacities:
                parts[node.path] = _Part(Room(guaranteed=self._times(0), maximum=self._times(0)))
            elif capacity.is_absolute:
                parts[node.path] = _Part(self._absolute(node, above.room, asked))
            elif capacity.weight and weights:
                share = single(single(capacity.weight) / weights)
                parts[node.path] = self._relative(node, above, share)
            else:
                parts[node.path] = self._relative(node, above, _fraction(capacity.percent, 0))
        return parts

    def _times(self, share: float) -> Amounts:
        return {resource: int(amount * share) for resource, amount in self.size.items()}

    def _relative(self, node: Node, above: _Part, fraction: float) -> _Part:
        share = single(fraction * above.share)
        largest = single(_fraction(node.maximum(self.label).percent, 100) * above.largest_share)
        return _Part(_within(self._times(share), self._times(largest), above.room), share, largest)

    def _absolute(self, node: Node, above: Room, asked: Amounts) -> Room:
        own = node.capacity(self.label).amounts
        least = {resource: own.get(resource, 0) for resource in self.size}
        if self._rank(above.guaranteed) < self._rank(asked):
            for resource in filter(asked.get, self.size):
                ratio = single(single(above.guaranteed[resource]) / single(asked[resource]))
                least[resource] = int(single(single(least[resource]) * ratio))
        most = node.maximum(self.label).amounts or above.maximum
        if self.dominant:
            return _within(least, {r: most.get(r, 0) for r in self.size}, above)
        # Only memory is scheduled, so a resource that the maximum leaves out is not limited.
        return _within(least, {r: most.get(r) or above.maximum[r] for r in self.size}, above)

    def _rank(self, amounts: Mapping[str, int]) -> list[float]:
        """Orders amounts as the scheduler's resource calculator does."""
        if not self.dominant:
            return [amounts.get(MEMORY, 0)]
        return sorted((amounts[r] / size for r, size in self.size.items() if size), reverse=True)


def _within(least: Amounts, most: Amounts, above: Room) -> Room:
    maximum = {resource: min(most[resource], above.maximum[resource]) for resource in most}
    return Room(guaranteed={r: min(least[r], maximum[r]) for r in least}, maximum=maximum)
