import random
from datetime import datetime, timezone

import pytest

from fairhop import snapshot
from sim_harness.demo import demo_cloud, demo_cluster
from sim_harness.experiments.schedulers import Parameters, claims, clusters, loads
from sim_harness.experiments.schedulers.trials import Case, Trials
from sim_harness.models.hadoop import JobSpec
from tests.unit.yarn_policies.traces.test_read import SWIM, rumen_job
from yarn_policies.traces import SizedJob

NOW = datetime(2030, 1, 1, tzinfo=timezone.utc)
TINY = ["--set=runs=5", "--set=jobs=10", "--set=policies=fair+late"]


def run(fairhop, *arguments):
    return fairhop("sim", "run", "schedulers", *TINY, *arguments, "-f", "json")


@pytest.fixture
def site(write):
    return write("yarn.json", snapshot.dumps(snapshot.Snapshot([demo_cluster.build(NOW)[0]])))


def test_the_locality_settings_reach_their_schedulers():
    def local(policy, **changes):
        p = Parameters(runs=5, jobs=10, nodes=12, rack_size=4, **changes)
        trace = [SizedJob(str(n), 100 * n, 2**26, 0, 0) for n in range(10)]
        jobs = loads.from_trace(p, trace, ["queue-0"])
        return Trials(p, 1, clusters.synthetic(p), jobs).samples(Case(policy), "local").mean()

    for policy in ("fair", "speed-aware"):
        assert local(policy) < 50 < 95 < local(policy, fair_delay=4.5)
    assert local("capacity") < 50 < 95 < local("capacity", rack_locality_additional_delay=0)


def test_a_range_is_only_for_the_parameters_that_it_was_set_for():
    assert claims._ranges(Parameters(policies=("fifo",))) == claims._ranges(Parameters()) != {}
    assert claims._ranges(Parameters(slow_share=0.1)) == {}


def test_the_synthetic_load_asks_for_its_share_of_the_power():
    p = Parameters(jobs=5000)
    machines = clusters.synthetic(p).slowed(1 / 3, 0.5, random.Random(1))
    jobs = loads.synthetic(p, machines, ["q"], random.Random(1))
    work = sum(task.seconds for job in jobs for task in (*job.maps, *job.reduces))
    assert work / jobs[-1].submitted / (32 * 4 + 16 * 2) == pytest.approx(p.load, rel=0.07)


@pytest.mark.parametrize(
    ("share", "speed", "left"), [(1 / 3, 0.5, 40), (0, 0.5, 48), (0.1, 0.01, 43)]
)
def test_slow_nodes_are_exchanged_for_ordinary_ones_of_as_much_power(share, speed, left):
    machines = clusters.synthetic(Parameters()).slowed(share, speed, random.Random(1))
    speeds = [(each.map_speed, each.reduce_speed) for each in clusters.as_ordinary(machines)]
    assert speeds == [(1, 1)] * left


def test_swims_bytes_become_blocks_and_reduces():
    mib = 2**20
    trace = [SizedJob("a", 50, 138 * mib, 1536 * mib, 0), SizedJob("b", 60, 0, 0, 0)]
    large, empty = loads.from_trace(Parameters(), trace, ["x", "y"])
    assert [task.seconds for task in (*large.maps, *large.reduces)] == [37, 37, 10, 389, 389]
    assert (empty.submitted, empty.queue, len(empty.maps), empty.reduces) == (10, "y", 1, [])


@pytest.mark.parametrize(("text", "jobs"), [(SWIM, 2), (rumen_job(queue="root.a"), 1)], ids="sr")
def test_a_trace_is_replayed(fairhop, write, text, jobs):
    result = run(fairhop, "--set=nodes=6", "--trace", write("trace", text))
    times = result.json["tables"][0]
    assert f"{jobs} of the trace's" in times["title"]
    assert (result.status, times["columns"]) == (0, ["Policy", "All jobs", "1 to 2 maps"])


def test_a_snapshot_gives_its_nodes_and_queues(fairhop, write):
    cluster, cloud = (snapshot.Snapshot([d.build(NOW)[0]]) for d in (demo_cluster, demo_cloud))
    site = clusters.from_snapshot(cluster, Parameters())
    memory = [node.capacity["memory_mb"] for node in cluster.sites[0].records(snapshot.NODES)]
    assert [machine.slots * 2048 for machine in site.machines] == memory
    assert sum(q.capacity for q in site.queues if q.path in site.leaves) == pytest.approx(1, 0.01)
    result = run(fairhop, "--snapshot", write("yarn.json", snapshot.dumps(cluster)))
    assert f"on your {len(memory)} nodes" in result.json["tables"][0]["title"]
    refused = run(fairhop, "--snapshot", write("cloud.json", snapshot.dumps(cloud)))
    assert "must have one YARN cluster" in refused.error_line


def test_a_trace_runs_on_a_snapshots_nodes_and_queues(fairhop, write, site, tmp_path):
    result = run(fairhop, "--trace", write("swim", SWIM), "--snapshot", site, "--plots", tmp_path)
    assert result.status == 0
    assert "2 of the trace's 2 jobs on your " in result.json["tables"][0]["title"]
    assert (tmp_path / "schedulers-response.png").exists()
    lost = run(fairhop, "--trace", write("rumen", rumen_job(queue="root.gone")), "--snapshot", site)
    assert lost.status == 4
    assert "no running leaf queue root.gone" in lost.err


def test_a_recorded_job_finds_its_queue_by_path_or_by_a_unique_last_part():
    jobs = [JobSpec(name, 0, [], queue=name) for name in ("root/b/x", "b.x", "y", "x")]
    placed, (gap,) = loads.in_queues(jobs, ["a.x", "b.x", "b.y"])
    assert [job.queue for job in placed] == ["b.x", "b.x", "b.y", "a.x"]
    assert "queue x, so 1 job" in gap


@pytest.mark.parametrize(
    ("given", "setting", "when"),
    [
        ("snapshot", "nodes=48", "with --snapshot"),
        ("snapshot", "block_mb=128", "without --trace"),
        ("snapshot", "node_locality_delay=0", "unless policies has capacity"),
        ("swim", "load=0.9", "with --trace"),
        ("swim", "slot_mb=1024", "without --snapshot"),
        ("rumen", "queues=2", "with a Rumen trace"),
        ("rumen", "mb_a_second=9", "with a Rumen trace"),
    ],
)
def test_a_parameter_that_would_be_ignored_is_refused(fairhop, write, site, given, setting, when):
    trace = write("trace", SWIM if given == "swim" else rumen_job())
    arguments = ("--snapshot", site) if given == "snapshot" else ("--trace", trace)
    refused = run(fairhop, *arguments, "--set", setting)
    assert f"{setting.partition('=')[0]} has no effect {when}" in refused.error_line


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("policies=fare", "'fare' is none of the schedulers capacity, fair"),
        ("policies=fair+early", "'early' is none of the speculators"),
        ("slow_speed=0", ">= 0.01"),
    ],
)
def test_nonsense_is_refused_with_the_reason(fairhop, setting, reason):
    assert reason in fairhop("sim", "run", "schedulers", "--set", setting).error_line
