"""A daemon writes nothing, and stores no proof, on the answers that it kept from a round before."""

import random
from unittest import mock

import pytest

from fairhop.conf.settings import EARLIER_ROUNDS
from fairhop.reaper.guards import CAP_REACHED
from nova_filters.source import former_servers, stored_history
from sim_harness.fakes.cloud.records import Event
from tests.later_rounds import lie
from tests.mismatches import HOUR, TINY, allocate


@pytest.fixture
def daemon(rig):
    rig.settings[EARLIER_ROUNDS] = {}
    return rig


def tell_lies(rig):
    (rounds,) = rig.settings[EARLIER_ROUNDS].values()
    lie(rounds, rig.cloud, random.Random(0))


def calls_of(rig, **options):
    """Run once without writing, and return the paths that were asked for, and the results."""
    with mock.patch.object(rig.api, "send", wraps=rig.api.send) as send:
        results = rig.reap(apply=False, **options)
    return [call.args[2] for call in send.call_args_list], results


def test_a_false_history_deletes_no_server_and_is_then_dropped(daemon):
    daemon.cloud.set_error(daemon.boot("wanted"))
    daemon.reap(HOUR)
    tell_lies(daemon)
    assert daemon.reap() == {"wanted": ("reported", "it no longer looks like a leak")}
    assert daemon.api.writes == []
    assert daemon.reap() == {}


def test_a_delete_that_began_with_no_sign_is_left_to_finish(daemon):
    daemon.cloud.delete(server := daemon.boot("slow"), lost=True)
    assert daemon.states(HOUR, apply=False) == {"slow": "would act"}
    server.actions[0].events.append(Event("compute_terminate_instance", daemon.now(), None, None))
    daemon.reap()
    assert daemon.api.writes == []
    assert list(daemon.findings()) == [("hung-deletion", "slow")]


def test_a_false_record_of_a_delete_frees_nothing_and_is_not_stored(daemon, monkeypatch):
    # Or the look at the earliest record would find it false, and drop them all.
    monkeypatch.setattr(former_servers, "_may_have_archived", lambda api, rounds: False)
    cloud = daemon.cloud
    cloud.allocate("foreign", daemon.a.id, cloud.hosts["c1"].provider, TINY)
    cloud.soft_delete(daemon.boot("restorable"))
    daemon.reap(HOUR)
    for _ in range(2):
        tell_lies(daemon)
        daemon.reap(HOUR)
    assert daemon.api.writes == []
    stored = stored_history.load(daemon.store, daemon.settings).former_servers
    assert {i: each.was_deleted for i, each in stored.items()} == {"foreign": False}


def test_false_allocations_are_not_repaired(daemon):
    servers = [daemon.boot(host, host) for host in ("c1", "c2", "c3", "c4")]
    daemon.cloud.delete(daemon.boot("gone"))
    daemon.cloud.advance(HOUR)
    daemon.take_inventories()
    daemon.reap()
    tell_lies(daemon)
    paths, _ = calls_of(daemon)
    assert any(f"/allocations/{server.id}" in paths for server in servers)  # It believed them.
    tell_lies(daemon)
    daemon.reap()
    assert daemon.api.writes == []


def test_a_wrong_allocation_that_raises_no_generation_is_repaired(daemon):
    server = daemon.boot()
    server.image = "image"
    daemon.boot("other", "c2")
    daemon.cloud.advance(HOUR)
    daemon.take_inventories()
    assert daemon.reap() == {}
    allocate(daemon.cloud, server, {})
    daemon.reap()
    assert daemon.api.writes == [("PUT", f"/allocations/{server.id}")]


def test_a_grace_time_runs_only_while_each_round_asks(daemon):
    cloud = daemon.cloud
    daemon.boot("ownerless", project=daemon.b)
    del cloud.projects[daemon.b.id]
    cloud.allocate("unknown", daemon.a.id, cloud.hosts["c1"].provider, TINY)
    for _ in range(3):
        paths, _ = calls_of(daemon, after=HOUR)
        assert {f"/projects/{daemon.b.id}", "/servers/unknown"} <= set(paths)


def test_a_stray_allocation_costs_a_later_round_no_call(daemon):
    daemon.cloud.reaches_placement = False
    daemon.cloud.delete(server := daemon.boot())
    for asks in (True, False):
        paths, results = calls_of(daemon, after=HOUR, reap_kinds=[])
        assert any(server.id in path for path in paths) == asks
        assert list(results) == [server.id]


def test_leaks_beyond_the_cap_are_not_rechecked_until_their_turn(daemon):
    servers = [daemon.boot(name) for name in "abc"]
    for server in servers:
        daemon.cloud.delete(server, lost=True)
        daemon.cloud.advance(HOUR)
    calls_of(daemon, reap_max_count=1)
    paths, results = calls_of(daemon, reap_max_count=1)
    assert results["b"] == results["c"] == ("waiting", CAP_REACHED)
    assert [any(server.id in path for path in paths) for server in servers] == [True, False, False]
    for _ in servers:
        daemon.reap(reap_max_count=1)
    assert daemon.cloud.servers == {}
