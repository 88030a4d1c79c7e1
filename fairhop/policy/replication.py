"""Chooses how many copies of a job to run, and where. The paper omits its rule, so this is ours.

It takes the fewest copies, on distinct hosts, that reach a target chance that one succeeds. Hosts
are assumed to fail independently.
"""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fairhop.policy.trust import Score

_RISK = 3  # How fast the chance falls as trust falls short of the demand: by 26% for 0.1.
_EPSILON = 1e-12


class ReplicaChoice(NamedTuple):
    """The hosts on which to run the copies of a job."""

    hosts: tuple[str, ...]
    chance: float  # The probability that at least one copy succeeds.
    is_enough: bool  # Whether the target is reached. If not, `chance` is the best possible.


def success_chance(score: Score, demand: float) -> float:
    """Return the chance that a copy succeeds: the host's success rate, cut if trust < demand."""
    if not 0 <= demand <= 1:
        raise ValueError(f"a demand is from 0 to 1, not {demand}")
    return score.success_rate * math.exp(-_RISK * max(demand - score.trust, 0))


def chance_of_any(chances: Iterable[float]) -> float:
    """Return the probability that at least one of these independent events happens."""
    return 1 - math.prod(1 - chance for chance in chances)


def reaches(chance: float, target: float) -> bool:
    """Return whether a chance is at least the target, but for rounding."""
    return chance >= target - _EPSILON


def take_in_order(offered: Iterable[tuple[str, float]], target: float, limit: int) -> ReplicaChoice:
    """Take hosts as a scheduler offers them, with their chances, until they reach `target`."""
    hosts, all_fail = [], 1.0
    for host, chance in itertools.islice(offered, limit):
        hosts.append(host)
        all_fail *= 1 - chance
        if reaches(1 - all_fail, target):
            return ReplicaChoice(tuple(hosts), 1 - all_fail, is_enough=True)
    return ReplicaChoice(tuple(hosts), 1 - all_fail, is_enough=False)


def plan(chances: Mapping[str, float], target: float, limit: int) -> ReplicaChoice:
    """Choose the fewest hosts, at most `limit`, whose combined chance reaches `target`.

    `chances` lists the hosts in the caller's order of preference, such as the soonest free. Of the
    smallest sets that reach the target, the first in that order is chosen.
    """
    if not 0 <= target <= 1:
        raise ValueError(f"a target chance is from 0 to 1, not {target}")
    if limit < 1:
        raise ValueError(f"the limit must allow at least one copy, not {limit}")
    surest = sorted((h for h in chances if chances[h] > 0), key=lambda h: -chances[h])[:limit]

    def chance(hosts: Iterable[str]) -> float:
        return chance_of_any(chances[host] for host in hosts)

    sizes = range(1, len(surest) + 1)
    copies = next((n for n in sizes if reaches(chance(surest[:n]), target)), None)
    if copies is None:
        return ReplicaChoice(tuple(surest), chance(surest), is_enough=False)
    chosen: list[str] = []
    for host in (host for host in chances if chances[host] > 0):
        rest = [h for h in surest if h != host and h not in chosen][: copies - len(chosen) - 1]
        if reaches(chance([*chosen, host, *rest]), target):
            chosen.append(host)
            if len(chosen) == copies:
                break
    return ReplicaChoice(tuple(chosen), chance(chosen), is_enough=True)
