"""Plans a job's replicas on the hosts of one site."""

import itertools
import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import msgspec

from fairhop.errors import FairhopError
from fairhop.policy import replication
from fairhop.snapshot import Amounts
from fairhop.trust.scores import HostTrust, SiteTrust

_ORDERS = 10_000  # The most orders of hosts that an expected chance is the mean of.
_Offer = tuple[str, float]  # A host, and a copy's chance on it.


@dataclass(frozen=True)
class ReplicationGoal:
    """What a replicated job asks for."""

    target: float  # The chance that at least one copy of a round succeeds.
    demand: float  # The trust that the job asks of a host, from 0 to 1.
    max_copies: int
    own_failure_rate: float = 0  # How often the job fails by itself, on any host.
    size: Amounts = field(default_factory=dict)  # Of one copy.


class Replica(msgspec.Struct, frozen=True):
    """One planned copy: its host, the host's trust, and the copy's chance of success."""

    host: str
    trust: float
    chance: float


class ReplicaPlan(msgspec.Struct, frozen=True, kw_only=True):
    """The hosts chosen for a job's copies, and the chance that at least one copy succeeds."""

    target: float
    demand: float
    max_copies: int
    copies: int
    # Set where the scheduler chooses the hosts. Then `chance` is a mean over its choices too, and
    # `copies` and `replicas` are only the best case.
    expected_copies: float | None
    chance: float
    reaches_target: bool  # If False, `chance` is the highest possible, or that mean.
    replicas: list[Replica]
    candidates: int
    has_room: bool  # If False, no host has room now, and the plan ignores room.
    outcomes: int  # The number of outcomes behind the trust scores.


def chances(site: SiteTrust, goal: ReplicationGoal) -> dict[str, float]:
    """Return a copy's chance of success on each host that takes work.

    The highest chance comes first, and among equal chances the least utilised host.
    """
    hosts = sorted(site.hosts, key=lambda host: host.utilisation or 0)
    own = 1 - goal.own_failure_rate
    found = {
        h.host: own * replication.success_chance(h.score, goal.demand)
        for h in hosts
        if h.takes_work
    }
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def plan(site: SiteTrust, goal: ReplicationGoal, *, can_choose: bool = True) -> ReplicaPlan:
    """Choose among the hosts that have room now, or among all hosts if none has.

    Unless the caller `can_choose` its hosts, a copy is taken to land on any of them alike.
    """
    every, hosts = chances(site, goal), {each.host: each for each in site.hosts}
    if not every:
        raise FairhopError("no host is known to be up and enabled, so no copy can be placed")
    with_room = {h: chance for h, chance in every.items() if _fits(goal.size, hosts[h])}
    candidates = with_room or every
    chosen = replication.plan(candidates, goal.target, goal.max_copies)
    chance, expected_copies = chosen.chance, None
    if not can_choose:
        orders = _orders(list(candidates.items()), min(goal.max_copies, len(candidates)))
        taken = [replication.take_in_order(each, goal.target, goal.max_copies) for each in orders]
        chance = fmean(each.chance for each in taken)
        expected_copies = fmean(len(each.hosts) for each in taken)
    return ReplicaPlan(
        target=goal.target,
        demand=goal.demand,
        max_copies=goal.max_copies,
        copies=len(chosen.hosts),
        expected_copies=expected_copies,
        chance=chance,
        reaches_target=replication.reaches(chance, goal.target),
        replicas=[Replica(host, hosts[host].trust, every[host]) for host in chosen.hosts],
        candidates=len(candidates),
        has_room=bool(with_room),
        outcomes=site.outcomes,
    )


def _orders(hosts: Sequence[_Offer], length: int) -> Iterable[Sequence[_Offer]]:
    """Return every order in which so many hosts can come, or a fixed sample if they are many."""
    if math.perm(len(hosts), length) <= _ORDERS:
        return itertools.permutations(hosts, length)
    rng = random.Random(0)
    return (rng.sample(hosts, length) for _ in range(_ORDERS))


def _fits(size: Amounts, host: HostTrust) -> bool:
    """Return whether a copy fits on a host. Resources that the host does not count are ignored."""
    return all((host.free or {}).get(name, amount) >= amount for name, amount in size.items())
