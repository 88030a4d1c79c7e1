import pytest
from nova.tests.functional.api.client import OpenStackApiException

from tests.nova import base
from tests.nova.base import hosts_of

AT_EAST = {"fairhop:data_location": "east-store"}


class TestMaxHops(base.NovaTestCase):
    filters = ("MaxHopsFilter",)
    microversion = "2.95"

    def setUp(self):
        super().setUp()
        self.flags(lookup_timeout="60s", group="fairhop")

    def test_a_flavors_limit_holds_for_boots_whatever_the_hint_and_for_no_move(self):
        specs = AT_EAST | {"fairhop:max_hops": "2"}
        flavor = self._create_flavor(memory_mb=3072, vcpu=1, disk=1, extra_spec=specs)
        servers = self.boot(flavor, count=2, data_location="north", max_hops="9")
        assert hosts_of(servers) == ["c1", "c1"]
        (refused,) = self.boot(flavor, status="ERROR")
        assert refused["fault"]["message"].endswith(
            "no host with room is within 2 hops of the data."
        )
        self._migrate_server(servers[0])
        assert hosts_of([self.api.get_server(servers[0]["id"])]) == ["c5"]

    def test_a_hint_tightens_the_option_and_what_is_unknown_passes(self):
        self.flags(max_hops=5, group="fairhop")
        self.boot(data_location="east", max_hops="1", status="ERROR")
        assert hosts_of(self.boot(data_location="mars", max_hops="1"))
        assert hosts_of(self.boot(data_location="east-1", max_hops="few")) == ["c1"]
        self._start_compute("stranger")
        assert hosts_of(self.boot(data_location="east", max_hops="1")) == ["stranger"]

    def test_the_api_refuses_a_misspelt_extra_spec(self):
        flavor = self._create_flavor()
        for specs in (
            {"fairhop:data_locaton": "east"},
            {"fairhop:max_hops": "near"},
            {"fairhop:data_location": " "},
        ):
            with pytest.raises(OpenStackApiException, match="Validation failed"):
                self.api.post_extra_spec(flavor, {"extra_specs": specs})
        good = {"fairhop:data_location": "east=3, s3://logs", "fairhop:max_hops": "4"}
        self.api.post_extra_spec(flavor, {"extra_specs": good})
        assert self.api.get_flavor(flavor)["extra_specs"] == good
