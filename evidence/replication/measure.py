"""Runs tasks through `fairhop replicate` on the YARN lab, while its nodes kill containers."""

import contextlib
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

from evidence.replication.cases import BY_TRUST, FAILURE_RATES, HISTORY, RULES, Rule
from evidence.results import Results, Run, in_rounds
from fairhop.policy.replication import chance_of_any
from tests.live import workers
from tests.live.processes import LabError
from tests.live.yarn_lab import lab, layout
from tests.live.yarn_lab.config import Setup
from tests.live.yarn_lab.failing_nodes import Fates, failing

_SEED = 1
# Longer than fairhop takes to see where its copies are and to add more, as a real job is.
_TASK_SECONDS = 5
_KILLED_WITHIN_SECONDS = 2
# Every container is an ApplicationMaster, and none should wait for room.
_SETUP = Setup(capacity={"maximum-am-resource-percent": 1})


class _Size(NamedTuple):
    history: int  # Tasks.
    rounds: int
    tasks: int  # For each rule, in each round.
    at_once: int


_FULL, _QUICK = _Size(120, 5, 30, 18), _Size(24, 1, 4, 12)


def measure(quick: bool) -> Results:
    """Earn trust from a history of tasks, and then run tasks under each rule."""
    size = _QUICK if quick else _FULL
    nodes = random.Random(_SEED).sample(list(layout.NODES), len(FAILURE_RATES))
    rates = dict(zip(nodes, FAILURE_RATES, strict=True))
    with (
        _running_lab(),
        tempfile.TemporaryDirectory() as folder,
        workers.pool(size.at_once) as pool,
    ):
        user = _User(Path(folder), pool)
        user.trust()  # This makes the store.
        with failing(rates, _KILLED_WITHIN_SECONDS, _SEED) as fates:
            history = user.replicate([HISTORY] * size.history)
            hosts = user.trust()
            batches = list(in_rounds(RULES, size.rounds))
            results = iter(user.replicate([rule for rule in batches for _ in range(size.tasks)]))
    _check(fates)
    runs = [_tally(rule, [next(results) for _ in range(size.tasks)]) for rule in batches]
    runs += [_node_run(node, rate, hosts, fates) for node, rate in rates.items()]
    parameters = {
        "task_seconds": _TASK_SECONDS,
        "history_copies": sum(len(result["run"]["copies"]) for result in history),
        "target": BY_TRUST.target,
        "max_copies": BY_TRUST.max_copies,
    }
    return Results(parameters, runs)


@contextlib.contextmanager
def _running_lab() -> Iterator[None]:
    was_up = lab.current() is not None
    try:
        if was_up:
            lab.note_edit()  # So that it forgets earlier applications, which would be history too.
        lab.switch(_SETUP)
        yield
    finally:
        if not was_up:
            lab.down()


class _User:
    """Runs fairhop's commands on one store, and returns their JSON."""

    def __init__(self, folder: Path, pool: Executor) -> None:
        self._folder, self._pool, self._commands = folder, pool, 0
        self._application = folder / "application.json"
        spec = {"commands": {"command": f"sleep {_TASK_SECONDS}"}}
        self._application.write_text(json.dumps({"am-container-spec": spec}))
        (folder / "fairhop.conf").touch()

    def trust(self) -> dict[str, Any]:
        """Record the history so far, and return each host's trust."""
        (result,) = self._run([["trust"]])
        return {each["host"]: each for each in result["sites"][0]["hosts"]}

    def replicate(self, rules: Sequence[Rule]) -> list[Any]:
        """Run one task under each of `rules`."""
        return self._run(
            [
                [
                    *("replicate", "--apply", f"--application={self._application}"),
                    f"--name=task-{self._commands + number}",
                    f"--target={rule.target:.0%}",
                    f"--max-copies={rule.max_copies}",
                    f"--rounds={rule.rounds}",
                ]
                for number, rule in enumerate(rules)
            ]
        )

    def _run(self, commands: Sequence[list[str]]) -> list[Any]:
        common = [
            *(f"--yarn={lab.urls()}", f"--yarn-user={layout.ADMIN}"),
            f"--store={self._folder / 'store.db'}",
            f"--config-file={self._folder / 'fairhop.conf'}",
        ]
        self._commands += len(commands)
        results = []
        for ended in self._pool.map(workers.fairhop, [[*each, *common] for each in commands]):
            if not ended.out:  # A task that failed has a result too.
                raise LabError(f"fairhop exited with {ended.status}:\n{ended.err}")
            results.append(json.loads(ended.out))
        return results


def _check(fates: Fates) -> None:
    # A copy that fairhop kills first escapes, but few do.
    if fates.killed.total() <= fates.drawn.total() / 2:
        raise LabError(f"too few containers were killed: {fates}")


def _tally(rule: Rule, results: Sequence[Any]) -> Run:
    copies = [copy for result in results for copy in result["run"]["copies"]]
    moved = sum(copy["state"] == "moved" for copy in copies)
    values = {
        "tasks": len(results),
        "succeeded": sum(result["run"]["winner"] is not None for result in results),
        "copies": len(copies) - moved,
        "moved": moved,
        "left": sum(len(result["run"]["left"]) for result in results),
        "planned_successes": sum(result["chance"] for result in results),
        "planned_copies": sum(result["expected_copies"] for result in results),
        "successes_on_best_hosts": sum(
            chance_of_any(each["chance"] for each in result["replicas"]) for result in results
        ),
    }
    return Run(rule.name, values)


def _node_run(node: str, rate: float, hosts: dict[str, Any], fates: Fates) -> Run:
    host = hosts[layout.NODES[node]]
    values = {
        "failure_rate": rate,
        "started": fates.started[node],
        "drawn": fates.drawn[node],
        "killed": fates.killed[node],
        **{key: host[key] for key in ("success_rate", "successes", "failures", "excused")},
    }
    return Run("Node", values)
