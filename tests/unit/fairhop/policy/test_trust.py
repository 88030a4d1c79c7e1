"""Trust, blame, and the replica rule."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhop.policy import replication, trust
from fairhop.policy.trust import Fault, HostRecord, Score, Trial, TrustModel, Weights

DAY = 86400
MODEL = TrustModel()


def tried(host, work, fault=None, at=0, **more):
    return Trial(host, at, work, fault, **more)


def blamed(*trials):
    found = trust.records(trials, MODEL, 0)
    return {host: record.failures for host, record in found.items() if record.failures}


def test_equation_1_by_hand():
    model = TrustModel(Weights(0.2, 0.5, 0.3), time_scale=DAY, prior=0.5, prior_weight=2)
    score = model.score(HostRecord(successes=7, failures=1, last_success=0), DAY, utilisation=0.4)
    assert score == pytest.approx((0.2 / math.e + 0.5 * 0.8 + 0.3 * 0.4, 1 / math.e, 0.8, 0.4))


def test_equation_2_by_hand():
    assert trust.cluster_trust({"a": 0.5, "b": 1}, {"a": 3, "b": 1}) == 0.625
    assert trust.cluster_trust({"a": 0.5}, {}) is None


def test_a_new_host_has_the_prior_and_an_unknown_utilisation_is_not_zero():
    assert MODEL.score(HostRecord(), 0, 0).trust == pytest.approx(0.765)
    assert MODEL.score(HostRecord(), 0, None).trust == pytest.approx(0.765 / 0.95)


def test_old_failures_fade():
    failures = [tried("a", str(n), Fault.HOST) for n in range(20)]
    fresh, old = (
        MODEL.score(trust.records(failures, MODEL, now)["a"], now, 0).trust for now in (0, 28 * DAY)
    )
    assert (fresh, old) == pytest.approx((0.153, 0.713), abs=0.001)


@given(
    st.lists(st.tuples(st.floats(-30 * DAY, 0), st.booleans()), max_size=20),
    st.floats(-30 * DAY, 0),
    st.none() | st.floats(0, 2),
)
def test_a_success_never_lowers_trust_and_a_failure_never_raises_it(past, at, utilisation):
    def trust_after(*outcomes):
        trials = [tried("a", "w", None if ok else Fault.HOST, when) for when, ok in outcomes]
        record = trust.records(trials, MODEL, 0).get("a", HostRecord())
        return MODEL.score(record, 0, utilisation).trust

    worse, same = trust_after(*past, (at, False)), trust_after(*past)
    assert 0 <= worse <= same <= trust_after(*past, (at, True)) <= 1


class TestBlame:
    def test_work_that_succeeds_elsewhere_was_failed_by_its_hosts(self):
        failures = [tried(host, "w", Fault.UNKNOWN) for host in "ab"]
        assert blamed(*failures, tried("c", "w")) == {"a": 1, "b": 1}

    def test_one_success_proves_one_failure_of_each_host(self):
        failures = [tried("a", "w", Fault.UNKNOWN) for _ in range(100)]
        assert blamed(*failures, tried("c", "w")) == {"a": 1}

    def test_work_that_then_succeeds_on_the_same_host_is_not(self):
        assert blamed(tried("a", "w", Fault.UNKNOWN), tried("a", "w")) == {}

    def test_a_users_error_is_never_held_against_a_host(self):
        assert blamed(tried("a", "w", Fault.USER), tried("b", "w")) == {}

    def test_nor_is_work_that_fails_wherever_it_goes(self):
        failures = [tried(host, "w", Fault.UNKNOWN, like="x") for host in "ab"]
        assert blamed(*failures, tried("c", "other", like="x")) == {}

    def test_a_lone_failure_counts_if_the_tenants_like_work_succeeds_elsewhere(self):
        lone = tried("a", "w", Fault.UNKNOWN, tenant="t", like="x")
        assert blamed(lone, tried("b", "v", tenant="t", like="x")) == {"a": 1}
        assert blamed(lone, tried("a", "v", tenant="t", like="x")) == {}
        assert blamed(lone, tried("b", "v", tenant="t", like="y")) == {}
        assert blamed(lone, tried("b", "v", tenant="u", like="x")) == {}

    def test_one_tenant_cannot_ruin_a_hosts_name(self):
        lone = [tried("a", str(n), Fault.UNKNOWN, like="x") for n in range(100)]
        assert blamed(*lone, tried("b", "v", like="x")) == {"a": 3}


def test_excess_failures_is_fishers_test():
    found = trust.excess_failures(
        {"bad": HostRecord(1, 4), "good": HostRecord(5, 0), "few": HostRecord(0, 0)}
    )
    assert found == {"bad": pytest.approx(1 - 3 * 5 / 210)}


@pytest.mark.parametrize("text", ["1.01", "-0.1", "nan", "inf", "", "80%", "0_1"])
def test_a_demand_outside_0_to_1_is_refused(text):
    with pytest.raises(ValueError, match="a number from 0 to 1"):
        trust.parse_demand(text)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("0.5, 0.5, 0.5", "must sum to 1, and 0.5, 0.5, 0.5 sum to 1.5"),
        ("1.5 -0.5 0", "each weight must be from 0 to 1"),
        ("nan,0,1", "each weight"),
        ("0.5,0.5", "three numbers"),
    ],
)
def test_bad_weights_are_refused(text, problem):
    with pytest.raises(ValueError, match=problem):
        trust.parse_weights(text)


def test_only_a_shortfall_of_trust_lowers_the_chance():
    score = Score(trust=0.7, recency=1, success_rate=0.8, utilisation=0)
    assert replication.success_chance(score, 0) == replication.success_chance(score, 0.7) == 0.8
    assert replication.success_chance(score, 0.8) == pytest.approx(0.8 * math.exp(-0.3))


@given(
    st.lists(st.sampled_from([0, 0.1, 0.5, 0.6, 0.9, 0.99, 1]), max_size=6),
    st.sampled_from([0, 0.5, 0.75, 0.9, 0.99, 0.999, 1]),
    st.integers(1, 4),
)
def test_the_plan_is_the_first_of_the_smallest_sets_that_a_search_finds(values, target, limit):
    chances = dict(zip("abcdef", values, strict=False))
    usable = [host for host in chances if chances[host]]
    sets = [s for n in range(1, limit + 1) for s in itertools.combinations(usable, n)]
    worth = {s: 1 - math.prod(1 - chances[host] for host in s) for s in sets}
    enough = [s for s in sets if worth[s] >= target - 1e-12]
    plan = replication.plan(chances, target, limit)
    assert plan.is_enough == bool(enough)
    if enough:
        assert plan.hosts == enough[0]
    else:
        assert plan.chance == pytest.approx(max(worth.values(), default=0))
