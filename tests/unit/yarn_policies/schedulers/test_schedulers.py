"""The task schedulers, each driven by the simulator."""

import math
import statistics
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhop import plugins
from fairhop.errors import FairhopError
from sim_harness.models.hadoop import Assumptions, JobSpec, Machine, TaskSpec, simulate
from yarn_policies.schedulers import (
    Capacity,
    Fair,
    Fifo,
    Job,
    Locality,
    LocalityDelay,
    Node,
    QueueSpec,
    SpeedAware,
    Task,
)
from yarn_policies.speed import InformedLate, Kind, Late, NoBackups, TwentyPercent

EXACT = Assumptions(noise=0, straggling=0, rack_read=1, remote_read=1, heartbeat=1)
PROMPT_CAPACITY = partial(Capacity, locality_delay=LocalityDelay(-1, 0))
DELAYED = partial(Fair, delay=4.5)


def machines(count=5, slots=4, slow=0, speed=0.5):
    speeds = [speed] * slow + [1] * (count - slow)
    return [Machine(f"n{n}", f"r{n % 3}", slots, s, s) for n, s in enumerate(speeds)]


def job(name, tasks, seconds=10, at=0, **fields):
    return JobSpec(name, at, [TaskSpec(seconds)] * tasks, **{"queue": name} | fields)


def run(scheduler, *jobs, nodes=None, speculator=NoBackups, assumptions=EXACT, **options):
    return simulate(
        nodes or machines(), jobs, scheduler, speculator, assumptions=assumptions, **options
    )


def starts(result):
    return {each.spec.name: each.started for each in result.jobs}


def slots(scheduler, *jobs, **options):
    """Return the mean slots that each queue holds while all want more."""
    result = run(scheduler, *jobs, until=1000, **options)
    return {queue: round(seconds / 1000) for queue, seconds in result.slot_seconds.items()}


def test_the_schedulers_and_speculators_are_plugins():
    assert plugins.load("schedulers").keys() == {"capacity", "fair", "fifo", "speed-aware"}
    speculators = {"hadoop", "informed-late", "late", "live-late", "none"}
    assert plugins.load("speculators").keys() == speculators


def test_fifo_goes_by_priority_and_then_by_arrival():
    jobs = job("big", 40), job("small", 20, at=1), job("urgent", 20, at=2, priority=1)
    assert starts(run(Fifo, *jobs)) == {"big": 0, "urgent": 10, "small": 30}


def test_reduces_wait_for_the_last_map():
    spec = JobSpec("j", 0, [TaskSpec(10), TaskSpec(20.5)], [TaskSpec(5)])
    assert run(Fifo, spec).jobs[0].finished == 26


def test_capacity_shares_by_guarantee_down_its_tree_and_lends_what_is_idle():
    shares = {"a": 0.25, "b": 0.75, "b.x": 0.15, "b.idle": 0.6}
    queues = [QueueSpec(path, capacity=share) for path, share in shares.items()]
    assert slots(Capacity, job("a", 9999), job("b.x", 9999), queues=queues) == {"a": 5, "b.x": 15}
    assert slots(Capacity, job("a", 9999), queues=queues) == {"a": 20}


@pytest.mark.parametrize("scheduler", [Capacity, Fair])
def test_a_parents_maximum_binds_its_children_together(scheduler):
    queues = [QueueSpec("p", maximum=0.5), *(QueueSpec(f"p.{n}", capacity=0.2) for n in "xy")]
    held = slots(scheduler, job("p.x", 9999), job("p.y", 9999), queues=queues)
    assert held == {"p.x": 5, "p.y": 5}


def test_capacity_limits_users():
    capped = [QueueSpec("q", capacity=0.25, user_limit_factor=2)]
    assert slots(Capacity, job("q", 9999), queues=capped) == {"q": 11}
    jobs = job("first", 200, queue="q", user="a"), job("second", 5, at=1, queue="q", user="b")
    for least, start in ((1, 100), (0.5, 10)):
        queues = [QueueSpec("q", capacity=1, minimum_user_limit=least)]
        assert starts(run(PROMPT_CAPACITY, *jobs, queues=queues))["second"] == start


def test_capacity_takes_back_only_the_guarantee():
    queues = [QueueSpec("a", capacity=0.75), QueueSpec("b", capacity=0.25)]
    jobs = job("a", 20, seconds=500), job("b", 20, seconds=600, at=10)
    assert starts(run(Capacity, *jobs, queues=queues))["b"] == 500
    result = run(partial(PROMPT_CAPACITY, reclaim_after=15), *jobs, queues=queues)
    assert (starts(result)["b"], result.preempted, result.lost_to_preemption) == (25, 5, 125)


def test_only_capacity_saves_slots_up_for_a_large_task():
    small = JobSpec("small", 0, [TaskSpec(10 + math.sqrt(n)) for n in range(400)], queue="a")
    large = job("b", 1, at=1, task_slots=4)
    queues = [QueueSpec(name, capacity=0.5) for name in "ab"]
    assert starts(run(Capacity, small, large, queues=queues))["b"] < 15
    assert starts(run(Fair, small, large, queues=queues))["b"] > 400


def test_fair_shares_by_weight_above_the_minimums():
    jobs = job("a", 9999), job("b", 9999)
    weighted = QueueSpec("a", weight=3)
    assert slots(Fair, *jobs, queues=[weighted]) == {"a": 15, "b": 5}
    assert slots(Fair, *jobs, queues=[weighted, QueueSpec("b", minimum=0.6)]) == {"a": 8, "b": 12}


@pytest.mark.parametrize(("timeout", "killed"), [("minimum_timeout", 4), ("share_timeout", 10)])
def test_fair_preempts_after_its_timeout(timeout, killed):
    jobs = job("a", 20, seconds=500), job("b", 20, seconds=600, at=10)
    result = run(partial(Fair, **{timeout: 30}), *jobs, queues=[QueueSpec("b", minimum=0.2)])
    assert (starts(result)["b"], result.preempted) == (40, killed)


def test_delay_scheduling_improves_locality_and_its_wait_is_bounded():
    jobs = [job(f"j{n}", 1, at=5 * n) for n in range(100)]
    local = [run(s, *jobs, nodes=machines(30)).maps[Locality.NODE] for s in (Fair, DELAYED)]
    assert local[0] < 25
    assert local[1] == 100
    once = Assumptions(replicas=1, heartbeat=1, noise=0, straggling=0)
    crowded = run(DELAYED, job("j", 30, seconds=1000), nodes=machines(30, 1), assumptions=once)
    assert crowded.maps[Locality.REMOTE]
    assert crowded.ended < 1520


def asking(tasks, hosts):
    """Return a job whose tasks have their input on so many hosts of one rack."""
    asker, nodes = Job("j"), [Node(f"n{n}", "r", 1) for n in range(hosts)]
    for n in range(tasks):
        asker.enqueue(Task(asker, Kind.MAP, replicas=(nodes[n % hosts],)))
    return asker


def passed_up(delay, asker, locality, nodes):
    return next(n for n in range(9999) if delay.offer(asker, locality, nodes))


@pytest.mark.parametrize(
    ("delay", "tasks", "nodes", "locality", "offers"),
    [
        (LocalityDelay(), 200, 100, Locality.NODE, 0),
        (LocalityDelay(), 200, 100, Locality.RACK, 40),
        (LocalityDelay(), 200, 30, Locality.RACK, 30),
        (LocalityDelay(), 120, 100, Locality.REMOTE, 60),  # Times 50 locations, over the nodes.
        (LocalityDelay(), 900, 100, Locality.REMOTE, 100),
        (LocalityDelay(), 1, 100, Locality.RACK, 0),  # As an off-switch container.
        (LocalityDelay(-1), 200, 100, Locality.RACK, 0),
        (LocalityDelay(40, 20), 1, 100, Locality.RACK, 40),
        (LocalityDelay(40, 20), 1, 100, Locality.REMOTE, 60),
    ],
)
def test_capacity_passes_up_as_many_offers_as_yarn(delay, tasks, nodes, locality, offers):
    assert passed_up(delay, asking(tasks, 49), locality, nodes) == offers


@pytest.mark.parametrize(("locality", "again"), [(Locality.RACK, 40), (Locality.REMOTE, 0)])
def test_an_off_switch_container_does_not_restart_capacitys_wait(locality, again):
    asker = asking(200, 49)
    passed_up(LocalityDelay(), asker, locality, 100)
    assert passed_up(LocalityDelay(), asker, locality, 100) == again


def test_by_default_capacity_waits_for_local_nodes_and_fair_does_not():
    jobs = [job(f"j{n}", 30, at=50 * n) for n in range(10)]
    capacity, fair = (
        run(s, *jobs, nodes=machines(60)).maps[Locality.NODE] for s in (Capacity, Fair)
    )
    assert capacity > 1.2 * fair


def test_speed_aware_learns_the_speeds_and_keeps_small_jobs_off_slow_nodes():
    nodes = machines(9, slow=3)
    jobs = [job("lesson", 300), *(job(f"j{n}", 6, at=500 + 50 * n) for n in range(20))]
    fair, aware = (run(scheduler, *jobs, nodes=nodes) for scheduler in (Fair, SpeedAware))
    assert aware.learnt == pytest.approx({"n0": 0.5, "n1": 0.5, "n2": 0.5}, abs=0.01)
    assert statistics.median(each.response for each in fair.jobs[1:]) == 20
    assert max(each.response for each in aware.jobs[1:]) < 20


def test_speed_aware_is_fair_on_equal_nodes():
    jobs = [job(f"j{n}", 30, at=10 * n) for n in range(30)]
    fair, aware = (
        run(scheduler, *jobs, assumptions=Assumptions()) for scheduler in (Fair, SpeedAware)
    )
    assert fair.jobs == aware.jobs


@pytest.mark.parametrize("speculator", [TwentyPercent, Late, InformedLate])
def test_a_backup_rescues_the_task_on_a_crawling_node(speculator):
    nodes = machines(12, 1, slow=1, speed=0.05)
    assert run(Fifo, job("j", 12, 100), nodes=nodes).ended == 2000
    result = run(Fifo, job("j", 12, 100), nodes=nodes, speculator=speculator)
    assert (result.ended, result.backups, result.backups_won) == (200, 1, 1)
    assert result.lost_to_backups == 200


def test_late_keeps_to_a_tenth_of_the_slots():
    nodes = machines(20, 1, slow=4, speed=0.05)
    result = run(Fifo, job("j", 20, 100), nodes=nodes, speculator=Late, until=150)
    assert result.backups == 2


def test_sampling_the_idle_nodes_gives_what_asking_all_gives():
    jobs = [job(f"j{n}", 1 + n % 7, at=2 * n) for n in range(300)]
    sampled, exact = (
        run(
            DELAYED,
            *jobs,
            nodes=machines(150, 1),
            assumptions=Assumptions(max_declined_offers=most),
        )
        for most in (8, 9999)
    )
    means = [statistics.mean(each.response for each in r.jobs) for r in (sampled, exact)]
    assert means[0] == pytest.approx(means[1], rel=0.05)
    assert sampled.maps[Locality.NODE] == pytest.approx(exact.maps[Locality.NODE], rel=0.02)


def test_what_can_never_run_is_an_error():
    with pytest.raises(FairhopError, match="job shut can never run"):
        run(
            Fair,
            job("shut", 1),
            queues=[QueueSpec("shut", maximum=0)],
            assumptions=Assumptions(600),
        )
    with pytest.raises(ValueError, match="capacity of queue 'q' must be from 0 to 1"):
        QueueSpec("q", capacity=50)


_TASKS = st.lists(st.builds(TaskSpec, st.floats(1, 200), st.none() | st.floats(1, 9)), max_size=25)
_JOBS = st.lists(
    st.tuples(_TASKS, _TASKS, st.sampled_from(["a", "b.x", "b.y", "new"]), st.integers(1, 3)),
    max_size=8,
)
_EAGER = [
    Fifo,
    partial(Capacity, reclaim_after=5),
    partial(DELAYED, minimum_timeout=5, share_timeout=10),
    partial(SpeedAware, share_timeout=10),
]


@settings(max_examples=60)
@given(_JOBS, st.sampled_from(_EAGER), st.sampled_from([TwentyPercent, Late, InformedLate]))
def test_every_task_runs_once_and_the_counts_return_to_zero(drawn, scheduler, speculator):
    jobs = [
        JobSpec(str(n), 20 * n, maps, reduces, user=str(n % 2), queue=queue, task_slots=width)
        for n, (maps, reduces, queue, width) in enumerate(drawn)
    ]
    queues = [
        QueueSpec("a", capacity=0.5, minimum=0.3, user_limit_factor=1, minimum_user_limit=0.5),
        QueueSpec("b", capacity=0.5, maximum=0.7, weight=2),
        QueueSpec("b.x", capacity=0.4),
    ]
    clusters = []

    def watched(cluster):
        clusters.append(cluster)
        return scheduler(cluster)

    options = {"nodes": machines(6, slow=2), "speculator": speculator, "assumptions": Assumptions()}
    result = run(watched, *jobs, queues=queues, until=10**6, **options)
    assert len(result.jobs) == len(jobs)
    assert result.tasks == sum(len(each.maps) + len(each.reduces) for each in jobs)
    root = clusters[0].root
    assert (root.used, root.wanted, root.active, clusters[0].waiting) == (0, 0, {}, {})
