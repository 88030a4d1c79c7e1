"""Applying a plan to the model cloud, whose scheduler refuses what does not fit."""

import itertools
from collections import Counter
from datetime import timedelta

import pytest

from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.store.cases import Cases
from nova_filters.api.client import COMPUTE, ApiError
from nova_filters.sections import BOUND_PORTS
from sim_harness.fakes.cloud import FakeApi
from sim_harness.fakes.cloud.records import Event
from tests.rebalancing import Scene, moves, staying


def states(result):
    return [move.state.value for move in result.moves]


def hosts(scene):
    return {server.id: server.host.name for server in scene.cloud.servers.values()}


def tangled():
    """A chain, a server that follows its anti-affinity peer onto a host, and a stopped one."""
    scene = Scene()
    leader, follower = scene.boot("leader", "c1", "west"), scene.boot("follower", "c5", "east")
    scene.cloud.add_group("pair", "anti-affinity", [leader, follower])
    scene.fill("c1")
    scene.boot("far", "c6", "east")
    scene.boot("stopped", "c6", "west", vm_state="stopped")
    return scene


@pytest.fixture
def far(scene):
    return scene.boot("far", "c5", "east")


def test_a_plan_applies_without_a_refusal_is_stable_and_can_be_undone(store):
    scene = tangled()
    plan, before = scene.plan(cold=True), hosts(scene)
    assert states(scene.apply(plan, store)) == ["moved"] * 5
    assert hosts(scene) == before | {move.server: move.target for move in plan.moves}
    assert Counter(m.status for m in scene.cloud.migrations.values()) == {
        "completed": 4,
        "confirmed": 1,
    }
    assert scene.plan(cold=True).moves == []
    back = scene.review(plan.reversed())
    assert moves(back) == [(name, to, source) for name, source, to in reversed(moves(plan))]
    assert (states(scene.apply(back, store)), hosts(scene)) == (["moved"] * 5, before)
    assert (states(scene.apply(plan, store)), hosts(scene)) == (["moved"] * 5, before)


def test_without_the_wait_for_the_scheduler_nova_refuses_the_follower(store):
    scene = tangled()
    scene.options["scheduler_sync_wait"] = timedelta()
    (failed,) = (m for m in scene.apply(scene.plan(), store).moves if m.state == "failed")
    assert (failed.name, failed.reason[:13]) == ("follower", "No valid host")


class Killed(BaseException):
    pass


def test_a_crash_at_any_write_repeats_no_move_and_loses_none(store, mocker):
    def fatal(function, is_step):
        def counted(*arguments):
            result = function(*arguments)
            if is_step(*arguments) and next(steps) == last:
                raise Killed
            return result

        return counted

    mocker.patch.object(Cases, "record", fatal(Cases.record, lambda *_: True))
    mocker.patch.object(FakeApi, "send", fatal(FakeApi.send, lambda _, verb, *rest: verb != "GET"))
    for last in itertools.count(1):
        scene, steps = tangled(), itertools.count(1)
        scene.cloud.advance(last)  # Another plan, by its time.
        plan = scene.plan(cold=True)
        try:
            scene.apply(plan, store)
            break
        except Killed:
            scene.cloud.advance(7 * (last % 3))
        assert states(scene.apply(plan, store)) == ["moved"] * 5
        assert len(scene.cloud.migrations) == 5
    assert last == 17  # Three steps a move, and one confirmation.


@pytest.mark.parametrize(
    ("in_all", "per_host", "most"), [(1, 9, 1), (2, 9, 2), (9, 1, 2), (9, 2, 4)]
)
def test_the_limits_in_all_and_for_each_host(scene, store, in_all, per_host, most):
    scene.options |= {"migrations_at_once": in_all, "migrations_per_host": per_host}
    for size in (1000, 2000, 3000):
        scene.boot("east", "c5", "east", memory_mb=size)
        scene.boot("west", "c6", hints={"data_location": ["east-2"]}, memory_mb=size + 1)
    plan, seen = scene.plan(), []
    plan.moves.sort(key=lambda move: move.copies_gb)
    scene.apply(plan, store, lambda: seen.append(len(scene.api.mover.running)))
    assert max(seen) == most


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s, far: s.cloud.delete(far), "it is gone, or on no host"),
        (lambda s, far: setattr(far, "locked", True), "it is locked"),
        (lambda s, far: far.tags.append("fairhop:keep"), "it has the tag fairhop:keep"),
        (lambda s, far: setattr(far, "vm_state", "stopped"), "it has been stopped since"),
        (lambda s, far: s.cloud.confirm(s.cloud.migrate(far, s.hosts["c6"])), "no longer on c5"),
        (lambda s, far: s.fill("c1"), "c1 is short of room"),
        (lambda s, far: setattr(s.hosts["c1"], "enabled", False), "c1 is disabled or down"),
        (lambda s, far: s.cloud.stop_host(s.hosts["c5"]), "is down"),
        (
            lambda s, far: s.cloud.add_group("g", "anti-affinity", [far, s.boot("peer", "c1")]),
            "c1 is ruled out by its anti-affinity group 'g'",
        ),
    ],
)
def test_a_move_that_goes_stale_during_the_run_is_skipped(scene, store, far, change, reason):
    scene.options["migrations_at_once"] = 1
    scene.boot("first", "c6", "west", memory_mb=256)
    plan, changes = scene.plan(), [change]
    result = scene.apply(plan, store, lambda: changes and changes.pop()(scene, far) and False)
    assert (states(result), reason in result.moves[1].reason) == (["moved", "skipped"], True)
    assert reason in staying(scene.review(plan))["far"]


def test_a_passthrough_port_that_the_plan_could_not_see_holds_its_server_back(scene, store, far):
    far.address, far.vnic_type = "10.0.0.1", "direct"
    scene.change_site = lambda site: site.sections.pop(BOUND_PORTS.name)
    assert scene.apply(scene.plan(), store).moves[0].reason == "it has a passthrough port (direct)"


def test_a_quarantine_made_during_the_run_is_kept(scene, store, far, write, tmp_path):
    scene.options |= {"migrations_at_once": 1, "containment_file": str(tmp_path / "rules.json")}
    scene.boot("first", "c6", "west", memory_mb=256)
    rule = Rule(scene.other.id, Mode.QUARANTINE, Size("1"), ("c1",), enforce=True)
    rules = file.dumps(Policy("s" * 32, (rule,)))
    result = scene.apply(scene.plan(), store, lambda: not write("rules.json", rules))
    assert result.moves[1].reason == "c1 is in another project's quarantine"


def test_a_server_that_was_started_is_not_moved_cold(scene, store, far):
    far.vm_state = "stopped"
    plan, far.vm_state = scene.plan(cold=True), "active"
    assert "has been started" in scene.apply(plan, store).moves[0].reason


def test_repeated_failures_stop_the_run_and_are_not_tried_again(scene, store):
    for _ in range(5):
        scene.boot("far", "c5", "east", memory_mb=256)
    plan, scene.api.mover.failing_targets = scene.plan(), {"c1"}
    result = scene.apply(plan, store)
    assert (states(result), result.stopped) == (["failed"] * 3 + ["pending"] * 2, "3 moves failed")
    assert result.moves[0].reason == "the migration ended as error; it is ACTIVE on c5"
    scene.api.mover.failing_targets = set()
    assert states(scene.apply(plan, store)) == ["failed"] * 3 + ["moved"] * 2


@pytest.mark.parametrize(
    ("waits", "cause"), [(2, "No valid host was found"), (99, "the migration ended as error")]
)
def test_the_cause_of_a_failure_is_awaited_for_a_while(scene, store, far, waits, cause):
    plan, send, count = scene.plan(), scene.api.send, itertools.count(1)

    def refusing(method, *arguments):
        scene.hosts["c1"].enabled = method == "GET"
        answer = send(method, *arguments)
        if method != "GET":
            far.actions[0].events[:] = [Event("conductor", scene.cloud.now, None, None)]
        return answer

    def record_cause():
        if next(count) == waits:
            now = scene.cloud.now
            far.actions[0].events[:] = [Event("conductor", now, now, "Error", f"{cause}.")]

    scene.api.send = refusing
    (move,) = scene.apply(plan, store, record_cause).moves
    assert (move.state, move.reason) == ("failed", f"{cause}; it is ACTIVE on c5")


@pytest.mark.parametrize(("arrives", "state"), [(True, "moved"), (False, "failed")])
def test_a_request_without_an_answer_is_not_sent_again(scene, store, far, arrives, state):
    send, posts = scene.api.send, []

    def lossy(method, *arguments):
        if method == "GET":
            return send(method, *arguments)
        posts.append(arrives and send(method, *arguments))
        raise ApiError(COMPUTE, "could not be reached (timed out)")

    scene.api.send = lossy
    assert (states(scene.apply(scene.plan(), store)), len(posts)) == ([state], 1)


def test_a_move_that_takes_too_long_is_left_to_nova_and_taken_up_later(scene, store, far):
    plan, scene.api.mover.duration = scene.plan(), timedelta(minutes=3)
    scene.options["migration_timeout"] = timedelta(minutes=2)
    result = scene.apply(plan, store)
    assert (states(result), result.stopped[:15]) == (["started"], "far still moves")
    assert states(scene.apply(plan, store)) == ["moved"]


def test_a_long_outage_ends_the_run_with_the_move_still_open(scene, store, far):
    plan = scene.plan()
    result = scene.apply(plan, store, lambda: scene.cloud.down_cells.add("cell1"))
    assert (states(result), "cell" in result.stopped) == (["started"], True)


def test_the_journal_has_each_move(scene, store, far):
    scene.apply(scene.plan(), store)
    assert [(e.subject.name, e.event, e.message) for e in store.cases.journal()] == [
        ("far", event, "Live from c5 to c1: from 6 to 2 hops from its volumes")
        for event in ("started", "moved")
    ]
