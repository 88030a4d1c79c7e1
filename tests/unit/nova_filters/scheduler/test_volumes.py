"""The scheduler's Cinder lookups, over the real client."""

import re
import threading

import pytest
from cinderclient.v3 import client
from keystoneauth1 import session, token_endpoint

from fairhop.errors import FairhopError
from nova_filters.scheduler.lookups import Lookups
from nova_filters.scheduler.volumes import CinderVolumes

URL = "http://cinder.invalid/v3"


@pytest.fixture
def cinder(requests_mock, mocker):
    signed_in = session.Session(token_endpoint.Token(URL, "token"))
    mocker.patch("nova.volume.cinder.cinderclient", return_value=client.Client(session=signed_in))
    requests_mock.get(re.compile(URL), status_code=404, json={"itemNotFound": {"message": "no"}})

    def has(volume, **fields):
        requests_mock.get(f"{URL}/volumes/{volume}", json={"volume": {"id": volume, **fields}})

    return has


def owned(project, backend):
    return {"os-vol-tenant-attr:tenant_id": project, "os-vol-host-attr:host": backend}


@pytest.fixture
def volumes():
    return CinderVolumes(Lookups(lambda: 60))


def test_anothers_volume_is_like_none_even_from_the_cache(cinder, volumes, requests_mock):
    cinder("v1", **owned("a", "store@lvm#p"))
    assert volumes.backends(["v1", "absent"], "a") == {"v1": "store@lvm#p"}
    assert volumes.backends(["v1", "absent"], "b") == volumes.backends(["absent"], "") == {}
    assert requests_mock.call_count == 2


def test_a_volume_that_is_still_being_placed_is_asked_for_again(cinder, volumes):
    cinder("v1", **owned("a", None))
    assert volumes.backends(["v1"], "a") == {}
    cinder("v1", **owned("a", "store@lvm#p"))
    assert volumes.backends(["v1"], "a") == {"v1": "store@lvm#p"}


def test_credentials_that_see_too_little_are_named(cinder, volumes):
    cinder("v1")
    with pytest.raises(FairhopError, match=r"the user in \[cinder\] may not see"):
        volumes.backends(["v1"], "a")


def test_the_volumes_of_a_hint_are_asked_for_side_by_side(volumes, mocker):
    all_asked = threading.Barrier(3, timeout=30)

    def get(volume):
        all_asked.wait()
        return mocker.Mock(to_dict=lambda: owned("a", f"store@{volume}"))

    mocker.patch("nova.volume.cinder.cinderclient").return_value.volumes.get = get
    assert volumes.backends("xyz", "a") == {"x": "store@x", "y": "store@y", "z": "store@z"}
