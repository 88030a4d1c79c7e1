import itertools
from dataclasses import astuple

import numpy as np
import pytest

from nova_filters.offline.scheduler import Scheduler
from sim_harness import plots
from sim_harness.experiments.locality import Parameters, configurations, jobs, model_cloud, timing
from sim_harness.experiments.locality.filling import Distances, fill
from sim_harness.experiments.locality.jobs import TERAGEN, TERASORT
from sim_harness.experiments.locality.trials import Placements
from sim_harness.runner import RunRequest

NEAR = ["R3-rack0-host0", "R3-rack0-host1", "R3-rack1-host0"]
FAR = ["R4-rack0-host0", "R4-rack0-host1", "R4-rack1-host0"]
WAN_MB_S = 100e6 / 8 / 2**20


@pytest.fixture(scope="module")
def cloud():
    with model_cloud.build(2, 2, "R3") as built:
        yield built


def seconds(cloud, job, hosts, **changes):
    return jobs.Testbed(cloud, Parameters(**changes)).run(job, 1, hosts).seconds


def test_teragen_by_the_data_runs_at_the_pace_of_its_tasks(cloud):
    assert seconds(cloud, TERAGEN, NEAR, task_mb_s=8) == pytest.approx(15 + 2 + 256 / 8)


@pytest.mark.parametrize("replicas", [1, 2])
def test_teragen_next_door_sends_each_replica_over_the_wan(cloud, replicas):
    expected = 15 + 2 + replicas * 1024 / WAN_MB_S
    assert seconds(cloud, TERAGEN, FAR, replicas=replicas) == pytest.approx(expected)


def test_terasort_next_door_reads_and_writes_over_the_wan(cloud):
    launches, shuffle = 3 * 2, 256 / (10 * WAN_MB_S)
    expected = 15 + launches + 2 * 1024 / WAN_MB_S + shuffle
    assert seconds(cloud, TERASORT, FAR) == pytest.approx(expected)


def test_terasort_has_a_map_for_each_of_teragens_files_however_small(cloud):
    testbed = jobs.Testbed(cloud, Parameters(slots=1, task_mb_s=1))
    launches, mapping, reducing = 2 * 2, 8, 8
    took = testbed.run(TERASORT, 16 / 1024, NEAR).seconds
    assert took == pytest.approx(15 + launches + mapping + reducing, abs=0.1)


@pytest.mark.parametrize(
    ("datanodes", "gigabytes"),
    [
        (NEAR[1:], 0),
        (FAR[1:], 2),  # Each replica goes to its volume.
        ([NEAR[1], FAR[1]], 1 + 1),  # The pipeline, and one replica to its volume.
        (["R1-rack0-host0", FAR[1]], 3 + 2 + 1),
    ],
)
def test_teragen_counts_data_once_for_each_link_between_regions(cloud, datanodes, gigabytes):
    cost = jobs.Testbed(cloud, Parameters()).run(TERAGEN, 1, [NEAR[0], *datanodes])
    assert cost.wan_mb == gigabytes * 1024


def test_a_distant_master_node_costs_only_round_trips(cloud):
    extra = seconds(cloud, TERAGEN, [FAR[0], *NEAR[1:]]) - seconds(cloud, TERAGEN, NEAR)
    assert extra == pytest.approx(10 * 0.02)


def test_a_cached_time_is_the_one_that_would_be_simulated(cloud):
    testbed = jobs.Testbed(cloud, Parameters())
    for datanodes in itertools.product([*NEAR, *FAR, "R2-rack0-host0", "R1-rack0-host0"], repeat=2):
        hosts = [NEAR[0], *datanodes]
        fresh = jobs.Testbed(cloud, Parameters()).run(TERASORT, 1, hosts)
        assert astuple(testbed.run(TERASORT, 1, hosts)) == pytest.approx(astuple(fresh))


def test_the_interval_narrows_with_trials_and_is_nil_for_equal_placements(cloud):
    def gain(stock, aware):
        placed = Placements(stock_hadoop=stock, aware_hadoop=aware)
        return timing.measure(cloud, placed, Parameters(), seed=1)[TERAGEN, 1].gain

    few, many = (gain([NEAR, FAR] * n, [NEAR, NEAR] * n) for n in (5, 50))
    assert few.low < many.low < many.value < many.high < few.high
    assert gain([NEAR, FAR], [NEAR, FAR]) == timing.Interval(0, 0, 0)


@pytest.mark.parametrize("multiplier", [0, 0.1, 10])
def test_leaving_out_like_hosts_changes_neither_hops_nor_balance(multiplier):
    with model_cloud.build(2, 6, "R3", data_in_rack=True) as built:
        hosts = built.empty(model_cloud.region_of)
        model_cloud.load(hosts, built.random_loads(0.3, np.random.default_rng(1)))
        distances = Distances.from_place(built.network, built.data, {h: h for h in built.hosts})
        request = model_cloud.vm(hints={"data_location": built.data})
        with Scheduler(hosts, configurations.aware(built.file, multiplier)) as scheduler:
            quick, whole = (fill(scheduler, request, 90, each) for each in (distances.hops, None))
    assert sorted(quick.memory) == sorted(whole.memory)
    assert not multiplier or quick.hops(distances) == whole.hops(distances)


def test_the_sweep_the_multipliers_and_the_plots():
    outcome = RunRequest("locality", quick=True, changes={"trials": 3, "sweep": True}).run()
    *_, sweep, large = outcome.tables
    by_speed = [row[1] for row in sweep.cells if row[0].startswith("wan_mbit")]
    assert by_speed == sorted(by_speed, reverse=True)
    stock, region, rack, gentle, default = (row[1] for row in large.cells[1:])
    assert stock > gentle > default > rack
    assert stock > region > default
    assert [row[2] > 0 for row in large.cells[1:]] == [False, False, True, False, False]
    assert [plots.image(plot, "png")[:4] for plot in outcome.plots] == [b"\x89PNG"] * 4


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("wan_mbit=0", "wan_mbit=0: expected"),
        ("multipliers=1,nan", "multipliers=1,nan: expected"),
        ("large_servers=9999", "9999 servers do not fit"),
        ("data_at=R1", "data_at has no effect without --snapshot"),
    ],
)
def test_a_bad_setting_is_refused(fairhop, setting, message):
    result = fairhop("sim", "run", "locality", "--quick", "--set", "trials=2", "--set", setting)
    assert result.status == 2
    assert message in result.error_line
