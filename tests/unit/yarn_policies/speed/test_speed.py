"""Learning speeds, and the speculators' rules."""

import math
import random

import pytest

from yarn_policies.speed import (
    Finished,
    History,
    InformedLate,
    Kind,
    Late,
    Running,
    Sample,
    Stage,
    TwentyPercent,
    estimate,
)

NODES = [f"n{n}" for n in range(10)]


def samples(rng, speeds, jobs=20, tasks=20, size=lambda node: 1, noise=0.15):
    for job in range(jobs):
        cost = 10 ** rng.uniform(0, 3)
        for node in rng.choices(NODES, k=tasks):
            amount = size(node) * rng.uniform(0.5, 2)
            seconds = cost * amount * rng.lognormvariate(0, noise) / speeds.get(node, 1)
            yield Sample(node, job, seconds, amount)


def test_speeds_are_found_among_jobs_that_differ_a_thousandfold():
    truth = dict.fromkeys(NODES, 1) | {"n0": 0.5, "n1": 2}
    found = estimate(samples(random.Random(1), truth))
    assert {node: speed.factor for node, speed in found.items()} == pytest.approx(truth, rel=0.08)


def test_a_node_that_gets_large_tasks_is_not_slow():
    skewed = list(samples(random.Random(1), {}, size=lambda node: 3 if node == "n0" else 1))
    assert estimate(skewed)["n0"].factor == pytest.approx(1, abs=0.08)
    assert estimate(each._replace(size=None) for each in skewed)["n0"].factor < 0.4


def test_a_fixed_cost_does_not_make_small_tasks_look_slow():
    rng = random.Random(1)
    sizes = [(node, rng.uniform(1, 2) * (1 if node == "n0" else 8)) for node in NODES * 30]
    found = estimate(Sample(node, "job", 30 + size, size) for node, size in sizes)
    assert found["n0"].factor == pytest.approx(1, abs=0.1)


def test_two_standard_errors_cover_the_truth_as_often_as_they_should():
    rng = random.Random(1)
    bounds = [s.bounds(2) for _ in range(60) for s in estimate(samples(rng, {}, 5)).values()]
    assert 0.93 <= sum(low <= 1 <= high for low, high in bounds) / len(bounds) < 1


def test_one_freak_task_is_no_proof():
    usual = list(samples(random.Random(1), {}, noise=0.02))
    freak = [Sample("x", "own", seconds) for seconds in (10, 10, 10, 300)]
    speed = estimate([*usual, *freak, *(Sample(n, "own", 10) for n in NODES * 9)])["x"]
    assert speed.factor < 0.5 < 1 < speed.bounds(2)[1]


@pytest.mark.parametrize(
    "few",
    [
        [],
        [Sample("a", 1, 10), Sample("b", 1, 20)],
        [Sample(node, node, 10) for node in NODES * 9],
        [Sample(node, 1, 0) for node in NODES * 9],
    ],
)
def test_without_comparisons_no_speed_is_estimated(few):
    assert estimate(few) == {}


def test_history_keeps_maps_and_reduces_apart_and_forgets():
    history = History(NODES)

    def teach(slow):
        for job in range(40):
            for node in NODES:
                history.record(Finished(job + slow * 100, Kind.MAP, node, 10))
                seconds = 20 if slow and node == "n0" else 10
                history.record(Finished(job + slow * 100, Kind.REDUCE, node, seconds))

    teach(slow=True)
    assert history.speeds(Kind.MAP) == {}
    assert history.speeds(Kind.REDUCE) == pytest.approx({"n0": 0.5}, abs=0.01)
    teach(slow=False)
    assert history.speeds(Kind.REDUCE) == {}


def test_a_nodes_speed_for_maps_stands_in_until_its_reduces_rule_it_out():
    history = History(NODES)
    for node in NODES * 20:
        history.record(Finished("j", Kind.MAP, node, 20 if node == "n0" else 10))
    assert history.speed("n0", Kind.REDUCE) == pytest.approx(0.5, abs=0.01)
    for node in NODES * 20:
        history.record(Finished("j", Kind.REDUCE, node, 10))
    assert history.speed("n0", Kind.REDUCE) == 1


def test_a_remote_read_is_not_held_against_a_node():
    history = History(NODES)
    for node in NODES * 20:
        history.record(Finished("j", Kind.MAP, node, 30, is_local=False))
        if node != "n0":
            history.record(Finished("j", Kind.MAP, node, 10, is_local=True))
    assert history.speeds(Kind.MAP) == {}


def backed_up(speculator, running, finished=(), kind=Kind.MAP, history=None):
    stage = Stage("j", kind, running, finished)
    return [each.of.task for each in speculator(history or History(NODES)).backups(stage)]


def done(count, seconds=100, **fields):
    return [Finished("j", Kind.MAP, "n9", seconds, **fields)] * count


def test_late_takes_the_longest_time_left_among_the_slow():
    running = [
        Running("slowest, nearly done", "n0", 900, 0.9),
        Running("slow, far to go", "n1", 100, 0.2),
        Running("young", "n2", 59, 0.01),
        Running("covered", "n3", 100, 0.01, has_backup=True),
        Running("stalled", "n4", 100, 0),
        Running("ordinary, just begun", "n5", 60, 0.6),
    ]
    expected = ["stalled", "slow, far to go", "slowest, nearly done"]
    assert backed_up(Late, running, done(30)) == expected
    first, second, _ = Late(History(NODES)).backups(Stage("j", Kind.MAP, running, done(30)))
    assert (first.seconds_left, second.seconds_left, second.measure) == (math.inf, 400, 0.002)


def test_the_twenty_percent_rule_mistakes_a_late_start_and_misses_a_slow_finish():
    running = [Running("started late", "n0", 60, 0.6), Running("crawling", "n1", 850, 0.85)]
    assert backed_up(TwentyPercent, running, done(30)) == ["started late"]
    assert backed_up(Late, running, done(30)) == ["crawling"]


def test_late_shuns_the_nodes_that_have_done_least():
    history = History(NODES)
    for node in NODES[3:] * 2:
        history.record(Finished("j", Kind.MAP, node, 10))
    assert Late(history).slow_nodes(Kind.MAP, {"n2": 2.5}) == {"n0", "n1"}


def test_informed_late_knows_a_long_copy_phase_from_a_slow_task():
    history = History(NODES)
    earlier = [Finished("j", Kind.REDUCE, "n9", 100, phases=(90, 5, 5))] * 10
    history.record(earlier[0])
    assert history.phase_weights("j") == history.phase_weights("other") == (0.9, 0.05, 0.05)
    running = [Running("copying", "n0", 80, 0.3), Running("slow", "n1", 200, 0.1)]
    assert backed_up(Late, running, earlier, Kind.REDUCE, history) == ["slow", "copying"]
    assert backed_up(InformedLate, running, earlier, Kind.REDUCE, history) == ["slow"]


def test_informed_late_spares_a_large_task_and_one_that_no_backup_would_beat():
    running = [
        Running("large", "n0", 100, 0.2, size=5),
        Running("slow", "n1", 100, 0.25, size=1),
        Running("nearly done", "n2", 900, 0.95, size=1),
    ]
    assert len(backed_up(Late, running, done(30, size=1))) == 3
    assert backed_up(InformedLate, running, done(30, size=1)) == ["slow"]
