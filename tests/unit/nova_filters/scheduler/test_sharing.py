"""What the plugins share within a request, and that nothing of it reaches the next."""

import uuid

import pytest
from nova.scheduler import filters, weights

from fairhop.errors import FairhopError
from nova_filters.filters import MaxHopsFilter
from nova_filters.offline import nova_scheduler as nova
from nova_filters.scheduler.candidates import candidates_of
from nova_filters.weighers import LocationWeigher, TrustWeigher
from nova_filters.weighers.steering import SteeringWeigher
from tests.samples import LAB_TOPOLOGY

VOLUME = str(uuid.UUID(int=1))


@pytest.fixture
def volumes(mocker):
    found = mocker.Mock()
    found.boot_volume.return_value = VOLUME
    found.backends.return_value = {VOLUME: "store@ceph#pool"}
    return found


@pytest.fixture
def schedule(volumes):
    """Filter once and weigh three times, as for a multi-create. Return the best two hosts."""
    host_filter, weigher = MaxHopsFilter(volumes), LocationWeigher(volumes)

    def run():
        request = nova.request(max_hops="60")
        request.project_id, request.is_bfv = "a", True
        hosts = [nova.host_state(f"c{n}") for n in range(1, 7)]
        hosts = filters.HostFilterHandler().get_filtered_objects([host_filter], hosts, request)
        for _ in range(3):
            ranked = weights.HostWeightHandler().get_weighed_objects([weigher], hosts, request)
            hosts = [each.obj for each in ranked]
        return [host.host for host in hosts[:2]]

    places = ["@ceph=west-store", "@other=north-1"]
    with nova.configured(topology_file=LAB_TOPOLOGY, volume_places=places):
        yield run


def test_each_request_looks_its_volume_up_once(schedule, volumes):
    assert schedule() == ["c3", "c4"]
    volumes.backends.return_value = {VOLUME: "store@other#pool"}
    assert schedule() == ["c5", "c6"]
    assert volumes.boot_volume.call_count == volumes.backends.call_count == 2


@pytest.mark.parametrize("lookup", ["boot_volume", "backends"])
def test_a_request_waits_once_for_a_service_that_hangs(schedule, volumes, lookup):
    failing = getattr(volumes, lookup)
    failing.side_effect = FairhopError("it did not answer")
    assert schedule() == ["c1", "c2"]
    assert failing.call_count == 1
    failing.side_effect = None
    assert schedule() == ["c3", "c4"]


def test_the_hosts_are_read_again_only_if_the_list_has_changed():
    request, hosts = nova.request(), [nova.host_state(name) for name in "abc"]
    assert candidates_of(request, hosts) is candidates_of(request, list(hosts))
    assert candidates_of(request, hosts[::-1]).names == ["c", "b", "a"]


def test_nova_does_nothing_for_each_host_when_a_weigher_is_neutral(mocker):
    weighers = [LocationWeigher(), TrustWeigher(), SteeringWeigher()]
    asked = [mocker.spy(weigher, "weight_multiplier") for weigher in weighers]
    hosts = [nova.host_state(name) for name in "abc"]
    ranked = weights.HostWeightHandler().get_weighed_objects(weighers, hosts, nova.request())
    assert [(each.obj, each.weight) for each in ranked] == [(host, 0) for host in hosts]
    assert not any(each.called for each in asked)
