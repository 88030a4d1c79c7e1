from tests.nova import base
from tests.nova.base import hosts_of


class TestLocation(base.NovaTestCase):
    def test_servers_fill_the_datas_region_and_then_the_next_nearest(self):
        flavor = self._create_flavor(memory_mb=2048, vcpu=1, disk=1)
        servers = self.boot(flavor, count=8, data_location="east")
        assert hosts_of(servers) == ["c1"] * 3 + ["c2"] * 3 + ["c3"] * 2

    def test_an_extra_spec_names_a_host(self):
        flavor = self._create_flavor(extra_spec={"fairhop:data_location": "c5"})
        assert hosts_of(self.boot(flavor, count=2)) == ["c5", "c5"]

    def test_a_soft_anti_affinity_group_still_spreads(self):
        group = self.api.post_server_groups({"name": "apart", "policy": "soft-anti-affinity"})
        servers = self.boot(count=3, data_location="east-1", group=group["id"])
        assert hosts_of(servers) == ["c1", "c2", "c3"]

    def test_the_hint_still_counts_in_a_migration(self):
        (server,) = self.boot(data_location="east-1")
        self._migrate_server(server)
        assert hosts_of([self.api.get_server(server["id"])]) == ["c2"]

    def test_bad_hints_and_a_host_that_is_not_in_the_file_fail_no_boot(self):
        self._start_compute("stranger")
        for hint in ("mars", "x" * 5000, "east"):
            assert len(self.boot(count=2, data_location=hint)) == 2
        for text in ("'mars'", "(5,000 characters)", "ranked after the hosts that are: stranger"):
            assert len(self.log_lines(text)) == 1

    def test_a_broken_and_a_missing_file_fail_no_boot(self):
        self.topology.write_text("racks: [")
        assert len(self.boot(count=2, data_location="east")) == 2
        self.topology.unlink()
        assert len(self.boot(count=2, data_location="east")) == 2
        assert len(self.log_lines("not valid YAML")) == 1
        assert len(self.log_lines("No such file")) == 1
