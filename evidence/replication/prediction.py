"""The `replication` experiment's model of a grid, set to the lab's parameters."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from evidence.replication.cases import BY_TRUST, ONE, TWO, Rule
from fairhop.policy import replication
from sim_harness.models.grid.algorithms import Algorithm, Choice, Offer, min_min, replicated
from sim_harness.models.grid.engine import CopyOutcome, simulate
from sim_harness.models.grid.records import Copy, FinishedCopy, Host, Rules, Task
from sim_harness.models.grid.scheduler import Scheduler

_SEEDS, _TASKS = range(100), 100


class Prediction(NamedTuple):
    """The means over many seeds, each with a history of its own."""

    success: float
    copies: float


def predict(rule: Rule, rates: Sequence[float], history: int, seconds: float) -> Prediction:
    """Simulate tasks of `seconds` on hosts that fail at `rates`, after `history` copies."""
    hosts = {Host(f"host-{n}", speed=1): rate for n, rate in enumerate(rates)}
    tasks = [Task(f"task-{n}", seconds, demand=0) for n in range(_TASKS)]
    rules = Rules(rule.rounds, 0, rule.max_copies, rule.target, rule.max_copies, len(hosts))
    rng, successes, copies = random.Random(0), 0, 0

    def outcome(copy: Copy) -> CopyOutcome:
        return CopyOutcome(seconds, rng.random() >= hosts[copy.host])

    for _ in _SEEDS:
        earlier = (
            Copy(Task(f"past-{n}", seconds, 0), host)
            for n, host in enumerate(rng.choices(list(hosts), k=history))
        )
        past = [FinishedCopy(copy, -seconds, 0, outcome(copy).succeeds) for copy in earlier]
        algorithm = _on_given_hosts(_ALGORITHMS[rule], rng)
        scheduler = Scheduler(algorithm, rules, list(hosts), tasks, past)
        successes += sum(bool(each.succeeded) for each in simulate(scheduler, outcome))
        copies += sum(map(len, scheduler.placed))
    return Prediction(*(total / (len(_SEEDS) * _TASKS) for total in (successes, copies)))


def _on_given_hosts(algorithm: Algorithm, rng: random.Random) -> Algorithm:
    """YARN gives a copy to the next node that reports in, so the hosts come in any order."""

    def choose(offer: Offer, rules: Rules) -> Choice:
        ends = dict(rng.sample(list(offer.ends.items()), len(offer.ends)))
        return algorithm(offer._replace(ends=ends), rules)

    return choose


def _until_enough(offer: Offer, rules: Rules) -> Choice:
    scores = offer.scores()
    chances = {h: replication.success_chance(scores[h], offer.task.demand) for h in offer.ends}
    taken = replication.take_in_order(chances.items(), rules.target, rules.most_copies)
    return {host: chances[host] for host in taken.hosts}


_ALGORITHMS: dict[Rule, Algorithm] = {ONE: min_min, TWO: replicated, BY_TRUST: _until_enough}
