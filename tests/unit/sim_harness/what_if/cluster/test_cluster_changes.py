import dataclasses
import pickle
from pathlib import Path

import pytest

from fairhop import snapshot
from fairhop.containment import editing
from fairhop.containment import file as containment_file
from fairhop.errors import FairhopError
from fairhop.policy.rules import Mode, Policy, Rule, Size
from sim_harness.what_if.cluster import ClusterSimulator
from sim_harness.what_if.scenario import Load
from tests.what_if_clusters import (
    GB,
    SETTINGS,
    capacity,
    cluster,
    fair,
    properties_xml,
    simulator,
    site_of,
)
from yarn_policies.sections import JarStatus
from yarn_policies.source import offline

RELEASED = Path(__file__).parents[4] / "released/0.1.0/snapshot.json"
BACKLOG = ["0,x,default,200,1024,100"]


def busy_site():
    """Three nodes of 10 GB. On the first, alice has 8 GB; on the second, bob 6 and his AM."""
    fake = cluster(3)
    first, second, third = fake.nodes.values()
    fake.start(fake.submit("alice", am_node=third), first, memory_mb=8 * GB)
    fake.start(fake.submit("bob", am_node=second), second, memory_mb=6 * GB)
    return site_of(fake)


def test_no_change_gives_equal_sides_and_a_seed_the_same_run(tmp_path):
    model = simulator(tmp_path, busy_site(), duration=20_000)
    run = model.run(3)
    assert run.before == run.after
    assert run == model.run(3) != model.run(4)
    assert run.before.totals.keys() <= ClusterSimulator.figures.keys()
    assert pickle.loads(pickle.dumps(model.question)).scenario == model.question.scenario


def test_added_hosts_raise_the_queues_and_shorten_a_backlog(tmp_path):
    run = simulator(tmp_path, site_of(cluster()), trace=BACKLOG, add_hosts=2).run(1)
    assert (run.before.totals["hosts"], run.after.totals["hosts"]) == (2, 4)
    # 200 containers take 11 turns of 19, or 6 of 39.
    assert run.before.totals["mean_time"] == pytest.approx(1100, rel=0.03)
    assert run.after.totals["mean_time"] == pytest.approx(600, rel=0.03)


def test_add_like_copies_the_named_host(tmp_path):
    fake = cluster()
    fake.add_nodes(1, memory_mb=64 * GB)
    for like, size in ((None, "10 GiB"), ("node3", "64 GiB")):
        model = simulator(tmp_path, site_of(fake), add_hosts=1, add_like=like, load=Load.NONE)
        assert size in model.describe().changes[0]


@pytest.mark.parametrize("change", ["lose", "drain"])
@pytest.mark.parametrize(
    ("hosts", "displaced", "unplaced"),
    [(["node1"], 1, []), (["node1.example", "node2.example:8041"], 2, ["bob"]), (["node3"], 1, [])],
)
def test_what_is_displaced_and_what_fits_nowhere(tmp_path, change, hosts, displaced, unplaced):
    run = simulator(tmp_path, busy_site(), load=Load.NONE, **{change: tuple(hosts)}).run(1)
    assert (run.before.totals["displaced"], run.before.totals["unplaced"]) == (0, 0)
    assert run.after.totals["hosts"] == 3 - len(hosts)
    assert run.after.totals["displaced"] == displaced
    assert run.after.totals["unplaced"] == len(unplaced)
    assert [each.tenant for each in run.misfits] == unplaced


def test_a_lost_container_is_asked_for_again_and_a_drained_one_runs_on(tmp_path):
    lost, drained = (
        simulator(tmp_path, busy_site(), load=Load.NONE, **{change: ("node1",)}).run(1).after
        for change in ("lose", "drain")
    )
    assert (lost.totals["use"], drained.totals["use"]) == pytest.approx((16 / 20, 8 / 20))


def test_a_rack_stands_for_its_nodes(tmp_path):
    model = simulator(tmp_path, site_of(cluster(25)), lose=("rack2",), load=Load.NONE)
    assert model.describe().changes == ["Lose rack2: 5 hosts."]


def test_a_quarantine_confines_its_user_and_keeps_the_others_out(tmp_path):
    rows = ["0,x,default,900,1024,900", "0,y,default,900,1024,900"]
    run = simulator(tmp_path, site_of(cluster(20)), trace=rows, quarantine=("x",)).run(1)
    shares = {user: row["share"] for user, row in run.after.breakdowns["user"].items()}
    assert shares == pytest.approx({"x": 0.05, "y": 0.95}, abs=0.01)
    assert run.before.breakdowns["user"]["x"]["share"] > 0.95


@pytest.mark.parametrize(
    ("grow", "expected"),
    [({"x": 3}, (6, 1)), ({"b": 2}, (3, 2)), ({"root": 2, "y": 0}, (4, None))],
)
def test_a_user_or_a_queue_grows(tmp_path, grow, expected):
    rows = ["0,x,a,1,1024,9", "5,x,b,1,1024,9", "9,y,b,1,1024,9"]
    queues = capacity({"a": 50, "b": 50})
    run = simulator(tmp_path, site_of(cluster()), trace=rows, current_queues=queues, grow=grow).run(
        1
    )
    users = run.after.breakdowns["user"]
    assert tuple(users.get(user, {}).get("applications") for user in "xy") == expected
    assert run.before.totals["applications"] == 3


def test_the_applications_of_a_queue_that_is_gone_are_refused_or_placed_by_the_rules(tmp_path):
    gone = simulator(tmp_path, busy_site(), load=Load.NONE, queues=capacity({"a": 100}))
    assert gone.run(1).after.totals["refused"] == len(gone.run(1).misfits) == 2
    assert any("no leaf queue root.default after" in note for note in gone.describe().notes)
    by_user = fair('<queuePlacementPolicy><rule name="user"/></queuePlacementPolicy>')
    placed = simulator(tmp_path, busy_site(), load=Load.NONE, queues=by_user)
    assert list(placed.run(1).after.breakdowns["queue"]) == ["root.alice", "root.bob"]
    assert "under the Fair Scheduler" in placed.describe().changes[0]


def test_one_that_never_starts_counts_with_its_wait_so_far(tmp_path):
    queues = fair('<queue name="shut"><maxRunningApps>0</maxRunningApps></queue>')
    rows = ["0,x,shut,1,1024,10", "0,y,open,1,1024,998"]
    totals = (
        simulator(tmp_path, site_of(cluster()), trace=rows, current_queues=queues)
        .run(1)
        .before.totals
    )
    assert (totals["never_started"], totals["left_waiting"]) == (1, 1)
    assert totals["mean_wait"] == pytest.approx(500, abs=3)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"lose": ("node1.exampel",)}, "did you mean 'node1.example'"),
        ({"lose": ("rack1",)}, "no node would be left"),
        ({"lose": ("node1",), "drain": ("node1",)}, "both lost and drained"),
        ({"load": Load.HISTORY}, "snapshot --history"),
        ({"add_like": "node1"}, "needs `add_hosts`"),
        ({"quarantine": ("alise",)}, "did you mean 'alice'"),
        ({"grow": {"defualt": 2}}, "did you mean"),
        ({"queues": "<queues/>"}, "starts with <configuration>"),
        ({"queues": "<allocations>"}, "queues, line 1"),
        ({"queues": properties_xml({"a": 1})}, "has no queues"),
        ({"queues": capacity({"a": 60})}, "queues, line 1"),
        ({"queues": fair("<queueMaxAppsDefault>x</queueMaxAppsDefault>")}, "not a number"),
        ({"trace": ["0,x,default,1000000,1024,1"] * 11}, "the limit is 10,000,000"),
    ],
)
def test_a_bad_question_is_refused_before_any_run(tmp_path, fields, message):
    with pytest.raises(FairhopError, match=message):
        simulator(tmp_path, busy_site(), **fields)


def test_a_folder_alone_will_do(tmp_path):
    (tmp_path / "capacity-scheduler.xml").write_text(
        capacity({"default": 100}, {"max-parallel-apps": 1})
    )
    site = offline.collect(offline.FolderSettings(str(tmp_path)), node_count=4)
    rows = ["0,x,default,1,1024,100"] * 2 + ["0,x,default,1,9GB,100"]
    model = simulator(tmp_path, site, trace=rows, lose=("node4",))
    after = model.run(1).after.totals
    assert (after["hosts"], after["refused"]) == (3, 1)
    assert after["mean_wait"] == pytest.approx(51, abs=2)
    assert not model.describe().notes


@pytest.mark.parametrize("change", [{"add_hosts": 4}, {"lose": ("node1",)}])
def test_a_maximum_in_amounts_does_not_follow_the_clusters_size(tmp_path, change):
    most = {"root.default.maximum-capacity": "[memory=6144,vcores=6]"}
    queues = capacity({"default": "[memory=4096,vcores=4]"}, most)
    (tmp_path / "capacity-scheduler.xml").write_text(queues)
    site = offline.collect(offline.FolderSettings(str(tmp_path)), node_count=4)
    after = simulator(tmp_path, site, trace=BACKLOG, **change).run(1).after.totals
    assert after["use"] * after["hosts"] * 8 == pytest.approx(6, abs=0.2)


def test_the_rules_in_force_hold_on_both_sides_or_a_note_says_that_they_are_unknown(tmp_path):
    policy = Policy("salt", (Rule("x", Mode.CAP, Size("1"), enforce=True),))
    rules = tmp_path / "rules.json"
    rules.write_bytes(containment_file.dumps(policy))
    fake = cluster(4)
    fake.jar = JarStatus(file=str(rules), digest=editing.read(rules).digest)
    unknown = simulator(tmp_path, site_of(fake), trace=BACKLOG, duration=1000)
    assert any("containment rules" in note for note in unknown.describe().notes)
    known = dataclasses.replace(unknown.question, settings=SETTINGS | {"containment_file": rules})
    assert ClusterSimulator(known).run(1).before.totals["use"] == pytest.approx(0.25, abs=0.01)


def test_a_snapshot_of_the_first_release_runs_and_says_what_it_lacks(tmp_path):
    (site,) = (each for each in snapshot.load(RELEASED).sites if each.platform == "yarn")
    model = simulator(tmp_path, site, lose=("rack1",), duration=3600)
    after = model.run(1).after.totals
    assert (after["hosts"], after["displaced"] > 0, after["refused"]) == (40, True, 0)
    assert any("`maximum-am-resource-percent` is 0.1" in note for note in model.describe().notes)
