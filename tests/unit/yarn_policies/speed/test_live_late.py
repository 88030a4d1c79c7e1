"""The rule of the jar's speculator, and Python's side of the vectors that the jar's tests read."""

import pytest

from tests import late_vectors
from yarn_policies.speed import Finished, History, Kind, LiveLate, Report, Running, Stage

LATE = LiveLate(History(()))


def done(count, seconds=100, node="ok", size=None):
    return [Finished("j", Kind.MAP, node, seconds, size)] * count


def backed_up(running, finished=(), kind=Kind.MAP, startups=()):
    reports = [Report(seconds, 0) for seconds in startups]
    reports += [each.first for each in running if each.first and each.first.score]
    stage = Stage("j", kind, running, finished, first_reports=reports)
    return [each.of.task for each in LATE.backups(stage)]


def silent(task, seconds):
    return Running(task, task, seconds, 0, first=None, stalled=seconds)


def reported_once(task, score):
    return Running(task, task, 15, score, first=Report(15, score))


def test_the_vectors_are_what_python_answers_today():
    hint = "python -m tests.late_vectors remakes them; then change the jar to match"
    assert late_vectors.PATH.read_text() == late_vectors.render(), hint
    cases = list(late_vectors.cases())
    for key in ("backups", "slow"):
        assert 0.2 < sum(bool(each[key]) for each in cases) / len(cases) < 0.8


def test_a_slow_task_is_found_before_any_has_finished():
    running = [Running(f"ok{n}", f"n{n}", 20, 0.2) for n in range(5)]
    assert backed_up([*running, Running("slow", "n5", 20, 0.05)]) == ["slow"]


def test_the_slowest_quarter_of_a_healthy_job_is_left_alone():
    running = [Running(n, f"n{n}", 15, 15 / (80 + 5 * n)) for n in range(12)]
    assert backed_up(running) == backed_up(running, done(30)) == []


def test_the_start_of_a_jvm_is_not_slowness():
    started = Running("started", "n0", 20, 0.1, first=Report(12, 0))
    assert backed_up([started, silent("starting", 15)], done(9), startups=[12] * 9) == []
    assert backed_up([started._replace(first=Report(0, 0))], done(9)) == ["started"]


@pytest.mark.parametrize("finished", [[], done(9, seconds=23)])
def test_a_first_report_is_enough_if_no_late_start_can_explain_it(finished):
    healthy = [reported_once(f"ok{n}", 0.6) for n in range(5)]
    assert backed_up([*healthy, reported_once("slow", 0.15)], finished) == ["slow"]
    assert backed_up([*healthy, reported_once("began an interval later", 0.3)], finished) == []


def test_maps_that_warm_up_until_their_first_report_are_not_judged_by_it():
    running = [reported_once(n, score) for n, score in enumerate([0.001, 0.02, 0.03, 0.05])]
    assert backed_up(running, done(9, seconds=40)) == []


def test_a_tiny_split_does_not_make_the_first_map_to_report_twice_slow():
    running = [reported_once(n, 0.06)._replace(seconds=21, stalled=6) for n in range(8)]
    twice = Running("twice", "n0", 21, 0.09, first=Report(15, 0.06))
    assert backed_up([*running, twice], done(1, seconds=5)) == []


def test_several_maps_that_lag_at_their_first_report_are_all_backed_up():
    running = [reported_once(n, score) for n, score in enumerate([0.1, 0.12, 0.15] + [0.6] * 9)]
    assert backed_up(running) == [0, 1, 2]


def test_a_start_that_is_overdue_by_half_a_task_is_slowness():
    running = [silent("overdue", 63), silent("late", 61)]
    assert backed_up(running, done(9), startups=[12] * 9) == ["overdue"]


def test_one_quick_task_does_not_make_the_rest_slow():
    running = [silent(f"t{n}", 50 + n) for n in range(8)]
    assert backed_up(running, done(1, seconds=5), startups=[5]) == []


def test_a_task_that_hangs_at_its_end_is_backed_up():
    hung = Running("hung", "n0", 210, 1, stalled=110)
    assert backed_up([hung], done(9)) == ["hung"]
    assert backed_up([hung._replace(seconds=190, stalled=90)], done(9)) == []


def test_a_large_task_and_one_that_no_backup_would_beat_are_spared():
    running = [
        Running("large", "n0", 100, 0.2, size=5),
        Running("slow", "n1", 100, 0.25, size=1),
        Running("nearly done", "n2", 900, 0.95, size=1),
    ]
    assert backed_up(running, done(30, size=1)) == ["slow"]


def test_large_tasks_among_tiny_ones_are_judged_by_the_large_that_have_finished():
    running = [
        Running("slow", "n0", 60, 0.1, size=1000),
        Running("healthy", "n1", 30, 0.5, size=1000),
        Running("half the size", "n2", 16, 0.5, size=500),
        Running("larger than any", "n3", 60, 0.1, size=10_000),
    ]
    assert backed_up(running, done(60, 4, size=1) + done(40, 60, size=1000)) == ["slow"]


def test_a_long_copy_says_nothing_of_the_rest_of_a_reduce():
    running = [Running("copying", "n0", 80, 0.3), Running("slow copy", "n1", 80, 0.1)]
    assert backed_up(running, done(9), Kind.REDUCE) == ["slow copy"]


def test_a_backup_shuns_its_own_node_and_those_where_most_attempts_are_slow():
    finished = done(20) + done(2, 300, "slow") + done(1, 300, "unlucky") + done(1, node="unlucky")
    stage = Stage("j", Kind.MAP, [Running("t", "ok", 100, 0.1)], finished)
    (wanted,) = LATE.review([stage, stage._replace(waiting=1)])
    assert [node for node in ("ok", "slow", "unlucky") if wanted.may_run_on(node)] == ["unlucky"]


@pytest.mark.parametrize(("slots", "backups"), [(6, 10), (1000, 100)])
def test_the_cap_is_hadoops(slots, backups):
    assert LATE.slots(slots) == backups
