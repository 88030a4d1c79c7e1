import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fairhop import topology
from fairhop.policy.distance import Kind, Network
from tests.samples import ROOT

SAMPLE = ROOT / "etc/topology.yaml"
MACHINES = ["h1", "no", "010", "null", "1e3", "10.0.0.1", "::1", "c.example.org", "hosts"]
SWITCHES = ["(backbone)", "racks", "New York, NY", "=1+1", "'a", '<b>&"', "cost", "zürich", "3-1"]


@st.composite
def networks(draw):
    places = {"h0": Kind.HOST}
    for names, forwards in ((MACHINES, False), (SWITCHES, True)):
        kinds = st.sampled_from([kind for kind in Kind if kind.forwards == forwards])
        places |= draw(st.dictionaries(st.sampled_from(names), kinds))
    place = st.sampled_from(list(places))
    links = draw(st.lists(st.tuples(place, place, st.sampled_from([1, 1, 1, 7, 255])), max_size=25))
    aliases = draw(st.dictionaries(st.sampled_from(["10.9.9.9", "ib0", "007"]), place))
    return Network(places, links, aliases)


def all_hops(network):
    return {name: network.hops_from([name]) for name in network.places}


@pytest.mark.parametrize("format", ["yaml"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(network=networks())
def test_any_network_reads_back_the_same(write, format, network):
    warnings = []
    again = topology.load(write("t", topology.dumps(network, format, warnings.append)))
    assert (all_hops(again), again.aliases, warnings) == (all_hops(network), network.aliases, [])


def test_yaml_is_nested_where_the_shape_allows(write):
    text = (
        "version: 1\nregions:\n  east:\n    cost: 10\n    racks:\n      e1: [a, b]\n"
        "racks:\n  r:\n    storage: [s]\nhosts: [far]\nlinks:\n- [r, far, 3]\n"
        "aliases:\n  a: [10.0.0.1]\n"
    )
    network = topology.load(write("t", text))
    assert network.hops_from([network.find("10.0.0.1")])["far"] == 1 + 1 + 10 + 1 + 3
    assert topology.dumps(network, "yaml") == text


def test_what_cannot_be_written_is_mended_with_a_warning(write):
    places = {"a b": Kind.HOST, "a_b": Kind.HOST, "A_B": Kind.HOST, "r": Kind.RACK}
    network = Network(places, [("a b", "r", 300), ("a_b", "r")], {"R": "a_b"})
    warnings = []
    again = topology.load(write("t", topology.dumps(network, "yaml", warnings.append)))
    assert again.hops_from(["a_b"]) == {"a_b": 0, "r": 1, "a_b-2": 256}
    assert [warning.rpartition(": ")[2] for warning in warnings] == [
        "'A_B' as A_B-3, 'a b' as a_b-2",
        "a b to r",
        "'R'",
    ]
