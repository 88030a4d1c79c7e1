"""What each goal moves, and what it leaves."""

import pytest

from fairhop.containment import file
from fairhop.errors import FairhopError
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.policy.trust import Fault, Trial
from fairhop.trust import TRIALS
from nova_filters.rebalance.plan import Measures
from tests.rebalancing import moves, staying


def quarantine(scene, write, *hosts, enforce=True):
    rule = Rule(scene.project.id, Mode.QUARANTINE, Size("1"), hosts, enforce)
    scene.options["containment_file"] = str(write("r.json", file.dumps(Policy("s" * 32, (rule,)))))


def fails(scene, host):
    now = scene.cloud.now.timestamp()
    trials = [
        Trial(name, now, f"{name}-{n}", Fault.HOST if name == host else None)
        for name in scene.hosts
        for n in range(20)
    ]
    scene.change_site = lambda site: site.put(TRIALS, trials)


def test_a_server_goes_to_the_nearest_host_with_room(scene):
    for name in "abcd":
        scene.boot(name, "c5", "east", memory_mb=3900)
    scene.boot("resident", "c1", "east", locked=True)
    plan = scene.plan()
    assert sorted(target for *_, target in moves(plan)) == ["c1", "c1", "c2", "c2"]
    assert plan.moves[0].reason == "from 6 to 2 hops from its volumes"
    assert (plan.before, plan.after) == (
        Measures(mean_hops=5.2, far_from_data=4),
        Measures(mean_hops=2.8, far_from_data=2),
    )
    assert plan.gain == pytest.approx(12 - 4 * (0.1 + 4.81 / 100), abs=0.01)
    assert plan.upper_bound == pytest.approx(plan.gain, abs=0.02)
    assert set(staying(plan).values()) == {
        "it is 4 hops from its volumes, but no nearer host can take it: c1 is short of room"
    }


def test_the_hint_comes_before_the_flavor_and_that_before_the_volumes(scene):
    west = {"fairhop:data_location": "west"}
    scene.boot("hinted", "c5", "west", hints={"data_location": ["east-2"]}, extra_specs=west)
    scene.boot("flavored", "c6", "east", extra_specs=west)
    scene.boot("misspelt", "c6", "east", hints={"data_location": ["eest"]})
    plan = scene.plan()
    assert {name: to[:2] for name, _, to in moves(plan)} == {
        "hinted": "c2",
        "flavored": "c3",
        "misspelt": "c1",
    }
    assert plan.not_checked == ["Ignoring data_location='eest': not a place in the topology"]


def test_a_hint_may_name_only_the_projects_own_volume(scene):
    scene.boot("owner", "c1", "east")
    hints = {"data_location": list(scene.cloud.volumes)}
    scene.boot("own", "c5", hints=hints)
    scene.boot("anothers", "c5", hints=hints, project=scene.other)
    assert moves(scene.plan()) == [("own", "c5", "c1")]


def test_another_server_leaves_first_to_make_room(scene):
    scene.fill("c1")
    scene.boot("far", "c2", "east")
    plan = scene.plan()
    assert [(name, source) for name, source, _ in moves(plan)] == [
        ("filler-on-c1", "c1"),
        ("far", "c2"),
    ]
    assert plan.moves[0].reason == "makes room for far"
    assert scene.plan(max_moves=1).moves == []


def test_two_full_hosts_swap_servers_by_way_of_a_third(scene):
    scene.boot("to-west", "c1", "west")
    scene.boot("to-east", "c3", "east")
    scene.fill("c1", "c2", "c3", "c4", "c5", locked=True)
    (aside, _, spare), middle, last = moves(scene.plan())
    assert (spare, last[:2], middle[0] != aside) == ("c6", (aside, "c6"), True)


def test_a_large_copy_is_not_worth_a_few_hops_unless_the_disk_is_shared(scene):
    server = scene.cloud.boot("large", scene.project, scene.hosts["c2"], disk_gb=400)
    scene.cloud.add_volume("x@east#p", server)
    assert "worth copying 400.2 GiB" in staying(scene.plan())["large"]
    scene.cloud.add_aggregate("ceph", scene.hosts, **{"fairhop:disk": "shared"})
    assert [move.copies_gb for move in scene.plan().moves] == [0.25]


def test_a_limit_keeps_the_moves_that_gain_most(scene):
    scene.boot("near", "c2", "east")
    scene.boot("far", "c5", "east")
    plan = scene.plan(max_moves=1)
    assert (moves(plan), "--max-moves" in staying(plan)["near"]) == ([("far", "c5", "c1")], True)
    assert scene.plan(max_moves=0).moves == []


def test_a_quarantine_takes_in_its_project_and_gives_up_the_others(scene, write):
    quarantine(scene, write, "c6")
    scene.fill("c6")
    scene.boot("offender", "c1", "east", hints={"max_hops": ["2"]})
    plan = scene.plan(["containment", "locality"])
    assert (moves(plan)[-1], len(plan.moves)) == (("offender", "c1", "c6"), 4)
    assert (plan.before.against_containment, plan.after.against_containment) == (4, 0)
    assert plan.moves[0].reason == "c6 is in another project's quarantine"


def test_no_goal_takes_a_server_out_of_its_quarantine_or_into_anothers(scene, write):
    quarantine(scene, write, "c1")
    scene.boot("offender", "c1", "west")
    scene.boot("neighbour", "c2", "east", project=scene.other)
    plan = scene.plan()
    assert (plan.moves, "outside its project's quarantine" in staying(plan)["offender"]) == (
        [],
        True,
    )
    assert "outside its project's quarantine" in staying(scene.plan((), ["c1"]))["offender"]


def test_a_rule_that_only_logs_moves_nothing(scene, write):
    quarantine(scene, write, "c6", enforce=False)
    scene.boot("offender", "c1")
    assert scene.plan(["containment"]).moves == []


def test_a_quarantine_in_another_cell_has_a_substitute(scene, write):
    quarantine(scene, write, "c6")
    scene.hosts["c5"].cell = scene.hosts["c6"].cell = "cell2"
    for host in ("c1", "c2", "c3"):
        scene.boot("offender", host)
    (substitute,) = {target for *_, target in moves(scene.plan(["containment"]))}
    assert scene.hosts[substitute].cell == "cell1"


def test_a_failing_host_is_emptied_even_once_disabled_and_takes_nothing(scene):
    fails(scene, "c1")
    scene.boot("on-it", "c1", "east")
    scene.boot("wants-it", "c2", "east")
    assert (scene.plan().moves, moves(scene.plan(["trust"]))) == ([], [("on-it", "c1", "c2")])
    scene.hosts["c1"].enabled = False
    assert scene.plan(["trust"]).after.on_failing_hosts == 0


def test_a_demand_of_trust_holds_back_only_a_move_that_is_not_needed(scene):
    fails(scene, "c6")
    scene.boot("demanding", "c5", "east", extra_specs={"fairhop:security_demand": "1"})
    assert "trusted less than its demand of 1" in staying(scene.plan())["demanding"]
    assert moves(scene.plan((), ["c5"])) == [("demanding", "c5", "c1")]


def test_nobody_makes_room_by_going_past_its_hop_limit(scene):
    scene.fill("c1", locked=True)
    scene.fill("c2", hints={"data_location": ["east-2"], "max_hops": ["1"]})
    scene.boot("far", "c5", hints={"data_location": ["east-2=9,east=1"]})
    scene.fill("c3", "c4", locked=True)
    assert scene.plan().moves == []


@pytest.mark.parametrize(
    ("place", "drained"),
    [
        ("c3", {"c3"}),
        ("C3.example.com", {"c3"}),
        ("west-1", {"c3", "c4"}),
        ("east", {"c1", "c2"}),
        ("west", {"c3", "c4"}),
        ("old", {"c1", "c5"}),
        ("az2", {"c6"}),
    ],
)
def test_a_drain_names_a_host_a_place_an_aggregate_or_a_zone(scene, place, drained):
    scene.cloud.add_aggregate("old", ["c1", "c5"])
    scene.hosts["c6"].zone = "az2"
    for host in scene.hosts:
        scene.boot(host, host, "east")
    plan = scene.plan((), [place])
    assert {move.source for move in plan.moves} == drained
    assert not drained & {move.target for move in plan.moves}


def test_an_unknown_place_is_refused(scene):
    with pytest.raises(FairhopError, match="did you mean 'east-1'"):
        scene.plan((), ["east1"])


def test_a_host_outside_the_topology_is_not_taken_for_a_far_one(scene):
    scene.hosts["new"] = scene.cloud.add_host("new")
    scene.boot("lost", "new", "east")
    plan = scene.plan()
    assert (plan.moves, plan.not_checked) == (
        [],
        ["the topology has no path to the hosts of 1 server"],
    )


def test_nothing_is_planned_while_a_cell_is_down(scene):
    scene.hosts["c6"].cell = "cell2"
    scene.cloud.down_cells.add("cell2")
    with pytest.raises(FairhopError, match="a cell is down"):
        scene.plan()
