import itertools
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from fairhop.snapshot import Node, NodeKind
from nova_filters.analysis.pools import pools_of
from nova_filters.sections import Aggregate

NODES = [f"n{number}" for number in range(200)]
MALLORY = Rule("mallory", Mode.QUARANTINE, Size("5%"))
CAP = Rule(EVERYONE, Mode.CAP, Size("10%"))


def shards(*rules, pools=None, salt="salt", **exempt):
    exemptions = {Mode(mode): frozenset(tenants) for mode, tenants in exempt.items()}
    return Shards(Policy(salt, rules, exemptions), pools or {"": NODES})


@pytest.mark.parametrize(
    ("text", "nodes", "expected"),
    [("5%", 200, 10), ("5%", 6, 1), ("7%", 100, 7), ("0.0001%", 5, 1), ("9", 4, 4)],
)
def test_a_size_is_exact_and_rounds_up(text, nodes, expected):
    assert Size(text).of(nodes) == expected


@pytest.mark.parametrize("text", ["", "0", "0%", "101%", "-1", "0.5", "5 %", "\u0665", "3\n"])
def test_what_is_no_size_is_refused(text):
    with pytest.raises(ValueError, match="neither a number of nodes"):
        Size(text)


def test_a_quarantine_and_everyone_else_share_no_node():
    found = shards(MALLORY)
    assert len(found.quarantine) == 10
    assert found.allowed("mallory") == found.quarantine
    assert found.allowed("alice") == set(NODES) - found.quarantine


def test_several_quarantines_cost_no_more_than_the_largest():
    found = shards(MALLORY, Rule("eve", Mode.QUARANTINE, Size("4")))
    assert found.allowed("eve") < found.allowed("mallory") == found.quarantine


def test_a_quarantine_takes_at_most_half_a_pool_and_shares_a_lone_node():
    pools = {"gpu": ["g1", "g2", "g3"], "lone": ["x"]}
    found = shards(Rule("mallory", Mode.QUARANTINE, Size("100%")), pools=pools)
    assert len(found.quarantine) == 1
    assert found.allowed("mallory") & found.allowed("alice") == {"x"}


def test_named_hosts_stand_in_only_for_their_own_pool():
    rule = Rule("mallory", Mode.QUARANTINE, Size("1"), ("n7", "n8", "retired"))
    assert shards(rule, pools={"": NODES, "gpu": ["g"]}).allowed("mallory") == {"n7", "n8", "g"}


def test_each_exemption_lifts_its_own_mode_only():
    found = shards(MALLORY, CAP, cap={"alice", "root", "mallory"}, quarantine={"bob", "root"})
    assert found.allowed("alice") == set(NODES) - found.quarantine
    assert found.allowed("bob") == shards(CAP).allowed("bob")
    assert found.allowed("root") == set(NODES)
    assert found.allowed("mallory") == found.quarantine


def test_only_enforced_rules_are_kept_for_enforcement():
    enforced = Rule("eve", Mode.CAP, Size("1"), enforce=True)
    assert Policy("salt", (MALLORY, enforced)).enforced().rules == (enforced,)


def test_shards_are_even_independent_and_salted():
    found = shards(CAP)
    each = [found.allowed(f"tenant-{number}") for number in range(1000)]
    load = Counter(itertools.chain(*each))
    assert 60 < min(load.values()) < max(load.values()) < 140  # 100, give or take 9.5.
    overlaps = [len(one & other) for one, other in itertools.pairwise(each)]
    assert sum(overlaps) / len(overlaps) == pytest.approx(2, abs=0.2)
    assert shards(CAP, salt="pepper").allowed("tenant-0") != each[0]
    assert "pepper" not in repr(Policy("pepper"))


_SIZES = st.sampled_from(["1", "3", "5%", "33.3%", "100%"]).map(Size)
_RULES = st.lists(
    st.builds(Rule, st.sampled_from("abc"), st.sampled_from(Mode), _SIZES)
    | st.builds(Rule, st.just(EVERYONE), st.just(Mode.CAP), _SIZES),
    unique_by=lambda rule: rule.tenant,
)


@given(_RULES, st.lists(st.integers(0, 3), min_size=1, max_size=40), st.randoms())
def test_everyone_keeps_a_node_in_each_pool_whatever_their_order(rules, homes, rng):
    pools = {str(h): [f"n{n}" for n, home in enumerate(homes) if home == h] for h in homes}
    shuffled = {name: rng.sample(nodes, len(nodes)) for name, nodes in reversed(pools.items())}
    for tenant in "abcd":
        allowed = shards(*rules, pools=pools).allowed(tenant)
        assert all(allowed.intersection(nodes) for nodes in pools.values())
        assert shards(*reversed(rules), pools=shuffled).allowed(tenant) == allowed


@given(_RULES, st.integers(4, 60), st.text(max_size=4))
def test_a_new_or_lost_node_moves_almost_nothing(rules, count, salt):
    before, after = (shards(*rules, pools={"": NODES[:n]}, salt=salt) for n in (count, count + 1))
    for tenant in "abcd":
        assert len(before.allowed(tenant) - after.allowed(tenant)) <= 2
        assert len(after.allowed(tenant) - before.allowed(tenant)) <= 2


def test_a_clouds_pools_keep_zones_aggregates_and_special_resources_apart():
    def host(name, zone="east", kind=NodeKind.HOST, up=True, enabled=True, **special):
        capacity = {"cpu": 8, **special}
        return Node(
            id=name, name=name, kind=kind, up=up, enabled=enabled, zone=zone, capacity=capacity
        )

    nodes = [
        *(host("a"), host("b"), host("ssd"), host("gpu", VGPU=2), host("far", "west")),
        *(host("down", up=False), host("off", enabled=False), host("pool", kind=NodeKind.SHARED)),
        *(host(name, kind=NodeKind.BARE_METAL, CUSTOM_GOLD=1) for name in ("m1", "m2", "m3")),
    ]
    aggregates = [
        Aggregate(name="fast", hosts=("ssd", "ctl2")),
        Aggregate(name="rack1", hosts=("a",)),
    ]
    assert pools_of(nodes, aggregates, ["f*"], {"m1": "ctl1", "m2": "ctl1", "m3": "ctl2"}) == {
        "east": ["a", "b"],
        "east, CUSTOM_GOLD": ["m1", "m2"],
        "east, fast, CUSTOM_GOLD": ["m3"],
        "east, VGPU": ["gpu"],
        "east, fast": ["ssd"],
        "west": ["far"],
    }
    assert pools_of(nodes, aggregates, ["*"], {})["east, rack1"] == ["a"]


@pytest.mark.parametrize("seed", range(20))
def test_nodes_out_of_reach_leave_each_tenant_a_node_and_move_nothing_else(seed):
    names = [f"n{number}" for number in range(24)]
    pools, gone = {"x": names[:16], "y": names[16:]}, set(random.Random(seed).sample(names, 15))
    rules = (Rule("q", Mode.QUARANTINE, Size("2")), Rule("c", Mode.CAP, Size("2")))
    policy = Policy(str(seed), rules)
    whole, part = Shards(policy, pools), Shards(policy, pools, gone)
    for members in map(set, pools.values()):
        for tenant in "qc":
            before, after = whole.allowed(tenant) & members, part.allowed(tenant) & members
            assert after == before if before - gone else len(after - gone) <= 2
            assert bool(after - gone) is bool(members - gone)
        if len(members - gone) > 1:
            assert not part.allowed("q") & members & part.allowed("other")
    assert part.quarantine <= part.allowed("q")
