import random
from itertools import pairwise

import pytest
from msgspec.structs import replace

from fairhop.policy import orphans
from fairhop.reaper.target import Ended
from fairhop.reaper.terminator import Terminator
from sim_harness.experiments.vm_leakage.controllers import Cloud
from sim_harness.experiments.vm_leakage.ledger import Role
from sim_harness.experiments.vm_leakage.parameters import HOUR, Control, Parameters
from sim_harness.experiments.vm_leakage.simulation import simulate
from sim_harness.experiments.vm_leakage.world import Link, World
from sim_harness.runner import RunRequest

RUN = ("sim", "run", "vm-leakage", "--quick", "-f", "json")


def small(control, loss=0.1, **changes):
    return simulate(Parameters(users=10, clusters=2, hours=100, **changes), control, loss, seed=1)


def scripted(control, *arrivals):
    """A cloud whose messages arrive as listed and then never, and the times they were sent."""
    world = World(Parameters(clusters=1), control, 0, random.Random(0))
    script, sent = iter(arrivals), []

    def delivers(link, for_control=False):
        sent.append(world.env.now)
        return next(script, False)

    world.delivers = delivers
    return world, Cloud(world), sent


def test_the_quick_run_shows_the_order_and_fails_only_on_known_gaps(fairhop, tmp_path):
    result = fairhop(*RUN, "--plots", tmp_path)
    assert {claim["id"] for claim in result.json["claims"] if not claim["holds"]} == {
        "partial-for-lack-of-room",
        "message-growth-no-control",
        "message-growth-both",
        "control-traffic",
    }
    assert result.status == 0
    assert [file.read_bytes()[:4] for file in tmp_path.iterdir()] == [b"\x89PNG"] * 5


@pytest.mark.parametrize(
    ("link", "kinds"),
    [
        (Link.TO_USER, {"creation"}),
        (Link.FROM_NODE, {"creation"}),
        (Link.TO_NODE, {"termination"}),
        (Link.CONTROLLERS, {"creation", "termination"}),
    ],
)
def test_each_link_leaks_its_own_kinds_of_orphan(link, kinds):
    p = Parameters(users=10, clusters=2, hours=100, acknowledge="receipt", intermediate_share=0)
    end = simulate(p, Control.NONE, 0.1, seed=1, lossy=[link]).end
    assert {kind for kind in ("creation", "termination") if getattr(end, kind)} == kinds


def test_a_seed_decides_the_outcome(fairhop):
    first, again, other = (fairhop(*RUN, "--set", "hours=30", "--seed", n).json for n in (7, 7, 8))
    assert first == again
    assert first["tables"] != other["tables"]


def test_a_run_in_which_nothing_happens_fails_its_claims(fairhop, tmp_path):
    idle = [f"--set={s}" for s in ("hours=1", "think_hours=1e5", "hold_hours=1e5", "losses=0,0.1")]
    assert fairhop(*RUN, *idle, "--plots", tmp_path).status == 3


@pytest.mark.parametrize("control", Control)
def test_nothing_leaks_without_loss(control):
    result = small(control, loss=0)
    assert result.counters.terminated > 0
    assert not any(vm_counts.orphans for vm_counts in result.hourly)
    assert result.counters.killed_known == result.counters.control_messages == 0


@pytest.mark.parametrize("control", Control)
def test_every_vm_is_accounted_for(control):
    result = small(control)
    counters = result.counters
    ended = counters.terminated + counters.killed_orphans + counters.killed_known
    assert counters.started - ended == result.end.running == result.capacity - result.free
    assert all(
        min(vm_counts) >= 0 and vm_counts.running <= result.capacity for vm_counts in result.hourly
    )
    assert (counters.killed_orphans > 0) is control.watches_claims
    assert (counters.control_messages > 0) is control.persists


def test_the_shipped_claim_policy_decides_what_is_killed(mocker):
    assert small(Control.CREATION) != small(Control.NONE)
    mocker.patch.object(orphans, "judge_claim", return_value=orphans.ClaimStatus.UNKNOWN)
    assert small(Control.CREATION) == small(Control.NONE)


@pytest.mark.parametrize(
    ("method", "stand_in"),
    [
        pytest.param("_look", lambda *_: Ended("assumed"), id="confirms without looking"),
        pytest.param(
            "_perform",
            lambda self, case, *_: (None, self._entry(case, "sent", "")),
            id="sends nothing",
        ),
        pytest.param(
            "_escalate_if_due",
            lambda self, case, _: replace(case, escalated=True),
            id="gives up at once",
        ),
    ],
)
def test_a_broken_terminator_fails_a_claim(mocker, method, stand_in):
    mocker.patch.object(Terminator, method, stand_in)
    claims = RunRequest("vm-leakage", quick=True).run().claims
    assert "terminator-persists" in [claim.id for claim in claims if claim.fails]


def test_a_terminator_stops_at_the_first_answer():
    world, cloud, sent = scripted(Control.TERMINATION, True, True, False, False, *[True] * 4)
    grant = cloud.clusters[0].run(1)
    cloud.terminate(grant, grant.vms, final=True)
    world.env.run()
    assert sorted(set(sent)) == [0, 90, 180]
    assert (world.env.now, world.ledger.vm_counts().running) == (180, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"reply_timeout_seconds": 900},
        {"resend_seconds": 900},
        {"steady_resends": 0},
        {"cloud_persist_seconds": 1},
        {"cluster_persist_seconds": 1},
    ],
)
def test_the_terminators_parameters_take_effect(change):
    assert small(Control.BOTH, loss=0.3, **change) != small(Control.BOTH, loss=0.3)


def test_a_vm_whose_confirmation_is_lost_is_killed_two_hours_after_boot():
    world, cloud, _ = scripted(Control.CREATION, True, False)
    assert cloud.clusters[0].run(1).vms == []
    due = world.p.boot_seconds + 2 * HOUR
    world.env.run(until=due - 1)
    assert world.ledger.vm_counts().creation == 1
    world.env.run(until=due + 1)
    assert world.ledger.vm_counts().running == 0


@pytest.mark.parametrize(
    ("arrivals", "last_waits"),
    [
        pytest.param((), [720, 1440, 2880, 1440], id="cloud"),
        pytest.param((True, False, True), [720, 360], id="cluster"),
    ],
)
def test_a_terminator_backs_off_and_gives_up(arrivals, last_waits):
    world, cloud, sent = scripted(Control.TERMINATION, True, True, *arrivals)
    grant = cloud.clusters[0].run(1)
    world.ledger.mark(grant.vms, Role.RETURNED)
    cloud.terminate(grant, grant.vms, final=True)
    world.env.run(until=1000)
    assert world.ledger.vm_counts().orphans == 0
    world.env.run(until=24 * HOUR)
    waits = [later - earlier for earlier, later in pairwise(sorted(set(sent)))]
    assert waits == [90, 90, 90, 180, 360, *last_waits]
    assert world.ledger.vm_counts().termination == 1


def test_an_intermediate_termination_is_not_resent():
    world, cloud, sent = scripted(Control.TERMINATION, True, True)
    grant = cloud.clusters[0].run(1)
    cloud.terminate(grant, grant.vms, final=False)
    world.env.run(until=HOUR)
    assert set(sent) == {0}


def test_an_owner_who_asks_only_once_can_lose_vms():
    assert small(Control.CREATION).counters.killed_known == 0
    assert small(Control.CREATION, describe_attempts=1).counters.killed_known > 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("losses=0.1,0.1", "at least two different rates"),
        ("losses=0,1", "losses=0,1: expected float < 1"),
        ("losses=0,nan", "losses=0,nan"),
        ("resend_seconds=0", "resend_seconds=0: expected float >= 1"),
        ("min_vms=30", "above max_vms"),
        ("clusters=100", "too few for max_vms"),
        ("acknowledge=never", "acknowledge=never"),
    ],
)
def test_a_bad_value_is_a_usage_error(fairhop, setting, message):
    result = fairhop(*RUN, "--set", setting)
    assert message in result.error_line
    assert result.status == 2
