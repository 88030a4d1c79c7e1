"""The terminator against a real HA pair."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live.processes import wait_for
from tests.live.yarn_lab import layout, load
from tests.live.yarn_lab.client import Client, node_containers
from tests.live.yarn_lab.config import Setup

PAIR = Setup(ha=True)
UNSTORED = ("KILLING", "FINAL_SAVING")


@pytest.fixture
def run(fairhop, yarn_lab, write):
    yarn_lab.switch(PAIR)
    conf = write("fairhop.conf", "[fairhop]\ndeletion_grace = 1s\n")

    def command(*arguments, user=layout.ADMIN):
        source = ("--yarn", yarn_lab.urls(), "--yarn-user", user, "--config-file", conf)
        return fairhop(*arguments, *source, "-f", "json")

    return command


@contextlib.contextmanager
def store_frozen(lab):
    """A kill is then accepted, and cannot be stored. On leaving, the active manager dies too."""
    active = lab.active()
    lab.processes.running()["zookeeper"].suspend()
    try:
        yield Client(active)
    finally:
        lab.processes.stop(active, "zookeeper", sig=signal.SIGKILL)
        lab.start("zookeeper")
        assert lab.active() != active
        lab.start(active)


def test_a_kill_completes_although_the_active_manager_dies_midway(run, yarn_lab, fairhop):
    unmanaged = load.hold("mallory", ["nm1", "nm2"])
    managed = Client(yarn_lab.active(), "bob").submit("managed")
    theirs = Client(yarn_lab.active(), "carol").submit("killed-by-its-owner")
    bystander = Client(yarn_lab.active(), "alice").submit("bystander")
    for app in (managed, theirs, bystander):
        load.wait_for_containers(app, 1)
    frozen = contextlib.ExitStack()
    doomed = frozen.enter_context(store_frozen(yarn_lab))

    def fail_over():
        with frozen:
            wait_for(
                lambda: all(doomed.state(a) in UNSTORED for a in (unmanaged, managed)), "kills"
            )

    with ThreadPoolExecutor() as pool:
        try:
            doomed.kill(theirs)
            run("reap", "--once")
        finally:
            failover = pool.submit(fail_over)
        result = run("terminate", unmanaged, "managed", "--apply")
        failover.result()

    survivor = Client(yarn_lab.active())
    assert result.status == 0, result
    assert [item["reason"] for item in result.json["items"]] == ["it is KILLED, by our kill"] * 2
    for app in (unmanaged, managed):
        assert survivor.state(app) == "KILLED"
        events = [entry["event"] for entry in fairhop("journal", app, "-f", "json").json["entries"]]
        assert events.count("sent") >= 2, events

    # The owner's own kill was lost, which only the reaper's memory shows.
    assert survivor.state(theirs) in ("ACCEPTED", "RUNNING")
    leaks = {f["subject"]["id"]: f["check"] for f in run("audit").json["findings"] if f["leak"]}
    assert leaks == {theirs: "yarn.unfinished-kill"}
    run("reap", "--once", "--apply", "--enable", "unfinished-kill")
    wait_for(lambda: survivor.state(theirs) == "KILLED", "the lost kill to be finished")

    def users():
        return {each["user"] for node in layout.NODES for each in node_containers(node)}

    wait_for(lambda: users() == {"alice"}, "the killed applications' containers to go")
    assert survivor.state(bystander) == "ACCEPTED"
    yarn_lab.wait_until_whole(PAIR)


def test_an_owner_ends_its_own_application_and_a_stranger_does_not(run, yarn_lab):
    app = Client(yarn_lab.active(), "bob").submit("own")
    assert run("terminate", app, "--apply", user="stranger").status == 3
    assert run("terminate", app, user="bob").json["items"][0]["state"] == "would act"
    assert Client(yarn_lab.active()).state(app) != "KILLED"
    assert run("terminate", app, "--apply", user="bob").status == 0
    assert Client(yarn_lab.active()).state(app) == "KILLED"
