"""`fairhop replicate` and `fairhop trust` against a real ResourceManager."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.processes import wait_for
from tests.live.yarn_lab import layout
from tests.live.yarn_lab.client import Client, node_containers
from tests.live.yarn_lab.config import Setup

FAIRHOP = Path(sys.executable).with_name("fairhop")
EXPIRY = 20  # Seconds. A JVM must start in that time, and a failover end.
NODES_EXPIRE = {"yarn.nm.liveness-monitor.expiry-interval-ms": EXPIRY * 1000}
MASTERS_EXPIRE = {
    "yarn.am.liveness-monitor.expiry-interval-ms": EXPIRY * 1000,
    "yarn.application.classpath": f"{layout.ETC},{layout.JARS}/*",
}


@pytest.fixture
def setup():
    return Setup(ha=True)


@pytest.fixture
def cluster(yarn_lab, setup):
    yarn_lab.switch(setup)
    return Client(yarn_lab.active())


@pytest.fixture
def words(yarn_lab, cluster, tmp_path):
    return ["--yarn", yarn_lab.urls(), "--yarn-user", layout.ADMIN, "--store", tmp_path / "s.db"]


@pytest.fixture
def start(words, cluster):
    """Three copies in a process of their own, once each runs on its own node."""
    started = []

    def start(*arguments):
        command = [FAIRHOP, "replicate", *words, "--target", "99.9%", "--apply", *arguments]
        started.append(subprocess.Popen(command))
        wait_for(lambda: len(busy_nodes()) == len(cluster.applications()) == 3, "three copies")
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def busy_nodes():
    return [node for node in layout.NODES if node_containers(node)]


def assert_nothing_is_left(cluster, fairhop, words):
    assert cluster.applications() == []
    wait_for(lambda: not busy_nodes(), "the containers to go")
    assert fairhop("journal", *words[-2:], "-f", "json").json["open_cases"] == []


def test_an_unknown_queue_costs_one_round(cluster, fairhop, words):
    result = fairhop("replicate", *words, "--command", "true", "--queue", "nosuch", "--apply")
    assert (result.status, result.err.count("Submitted")) == (1, 2)
    assert "unknown queue: nosuch" in result.err.splitlines()[-1]
    assert_nothing_is_left(cluster, fairhop, words)


def test_a_job_that_fails_at_random_completes_and_blames_no_host(cluster, fairhop, words):
    # 70% fail, by a hash of the copy's number. The quotes must reach bash as they are.
    draw = """printf '"15-%s' "$FAIRHOP_COPY" | cksum | cut -d' ' -f1"""
    script = f"sleep 3; (( $({draw}) % 10 >= 7 ))"
    asked = ["--failure-rate", "70%", "--max-copies", "3", "--rounds", "5", "--command", script]
    result = fairhop("replicate", *words, *asked, "--apply", "-f", "json")
    run = result.json["run"]
    print(result.err)
    assert (result.status, run["left"]) == (0, [])
    assert "is not reached. Expect 61" in result.err
    assert run["rounds"] > 1
    for number in range(1, run["rounds"]):
        failed = [c for c in run["copies"] if (c["round"], c["state"]) == (number, "failed")]
        assert [copy["why"] for copy in failed] == ["it exited with 1"] * 3
    assert_nothing_is_left(cluster, fairhop, words)

    hosts = fairhop("trust", *words, "-f", "json").json["sites"][0]["hosts"]
    assert sum(host["failures"] for host in hosts) == 0
    assert sum(host["excused"] for host in hosts) > 2.9
    assert sum(host["successes"] for host in hosts) > 0.9


def test_a_killed_command_carries_on_when_run_again(cluster, fairhop, words, start, tmp_path):
    claim = tmp_path / "claim"
    script = f"until [ -e {tmp_path}/go ] && mkdir {claim}; do sleep 1; done"
    start("--command", script).kill()
    before = {app["id"] for app in cluster.applications()}
    (tmp_path / "go").touch()
    again = ["--target", "99.9%", "--apply", "--command", script, "-f", "json"]
    run = fairhop("replicate", *words, *again).json["run"]
    assert run["winner"] in before
    assert max(copy["id"] for copy in run["copies"]) == max(before)
    assert sorted(cluster.state(app) for app in before) == ["FAILED", "KILLED", "KILLED"]
    assert_nothing_is_left(cluster, fairhop, words)


@pytest.mark.extended
def test_copies_end_by_themselves_once_nobody_renews_their_lease(cluster, start, write):
    conf = write("f.conf", "[fairhop]\nyarn_replica_lease = 20s\n")
    process = start("--command", "sleep 3600", "--config-file", conf)
    first = cluster.applications()[0]["id"]
    wait_for(lambda: cluster.application(first)["elapsedTime"] > 26_000, "a lease to pass")
    assert len(cluster.applications()) == 3
    process.kill()
    wait_for(lambda: not cluster.applications() and not busy_nodes(), "the lease to run out")
    assert "lifetime" in cluster.application(first)["diagnostics"].lower()


def test_sigterm_ends_every_copy(cluster, fairhop, words, start):
    process = start("--command", "sleep 3600")
    assert "another `fairhop" in fairhop("replicate", *words, "--command=sleep 3600", "--apply").err
    fairhop("reap", *words, "--once", "--apply")
    assert len(cluster.applications()) == 3
    process.send_signal(signal.SIGTERM)
    assert process.wait(120) == 4
    assert_nothing_is_left(cluster, fairhop, words)


@pytest.mark.parametrize("setup", [Setup(ha=True, properties=NODES_EXPIRE)])
def test_a_node_that_is_lost_under_a_master_loses_trust(
    yarn_lab, setup, fairhop, words, write, tmp_path
):
    spec = {
        "commands": {"command": "until [ -e $GO ]; do sleep 1; done"},
        "environment": {"entry": [{"key": "GO", "value": str(tmp_path / "go")}]},
    }
    file = write("app.json", json.dumps({"am-container-spec": spec, "queue": "default"}))
    asked = ["--application", file, "--max-copies", "1", "--apply"]
    with subprocess.Popen([FAIRHOP, "replicate", *words, *asked]) as process:
        try:
            (lost,) = wait_for(busy_nodes, "the copy")
            yarn_lab.processes.stop(lost, sig=signal.SIGKILL)
            others = layout.NODES.keys() - {lost}
            wait_for(lambda: any(map(node_containers, others)), "YARN to move it")
        finally:
            (tmp_path / "go").touch()
    assert process.returncode == 0
    hosts = fairhop("trust", *words, "-f", "json").json["sites"][0]["hosts"]
    yarn_lab.start(lost)
    yarn_lab.wait_until_whole(setup)
    assert (hosts[0]["host"], round(hosts[0]["failures"])) == (layout.NODES[lost], 2)
    assert round(hosts[-1]["successes"]) == 1


@pytest.mark.extended
@pytest.mark.parametrize("setup", [Setup(ha=True, properties=MASTERS_EXPIRE)])
def test_a_command_outlives_the_masters_expiry_and_a_failover(yarn_lab, fairhop, words, tmp_path):
    script = f"until [ -e {tmp_path}/go ]; do sleep 1; done"
    asked = ["--command", script, "--max-copies", "1", "--rounds", "1", "--apply"]

    def runs_for(seconds):
        cluster = Client(yarn_lab.active())
        (copy,) = wait_for(cluster.applications, "the copy")
        until = copy["elapsedTime"] + seconds * 1000

        def is_over():
            seen = cluster.application(copy["id"])
            return seen["elapsedTime"] > until or seen["finishedTime"]

        wait_for(is_over, "the expiry to pass")
        return cluster.state(copy["id"]) == "RUNNING"

    with subprocess.Popen([FAIRHOP, "replicate", *words, *asked]) as process:
        try:
            first = Client(yarn_lab.active())
            wait_for(
                lambda: [app["state"] for app in first.applications()] == ["RUNNING"],
                "the copy's master to register",
            )
            yarn_lab.fail_over()
            assert runs_for(1.5 * EXPIRY)
        finally:
            (tmp_path / "go").touch()
    assert process.returncode == 0
    assert_nothing_is_left(Client(yarn_lab.active()), fairhop, words)
