"""`fairhop why` for requests that real Nova and Placement turned down."""

from datetime import datetime, timezone
from typing import ClassVar

from fairhop import facts
from fairhop.conf import settings
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from nova_filters.facts import POOLS, SHARES, TRUST, PoolFacts, ProjectShare, ShareFacts, TrustFacts
from tests.nova.base import Cloud, NovaTestCase
from tests.server_answers import ask, commands, holders, least_change

GOLD = "CUSTOM_GOLD"
WHOLE_HOST = 8192 - 512


class Asking(NovaTestCase):
    hosts = ("c1", "c2")

    def setUp(self):
        super().setUp()
        self.options = {"api_concurrency": 1, "topology_file": str(self.topology)}

    def why(self, server):
        return ask(Cloud(self), server["id"], settings.defaults(**self.options))

    def refused(self, flavor=None, **hints):
        return self.why(self.boot(flavor, status="ERROR", **hints)[0])

    def flavor(self, memory_mb=512, vcpu=1, **specs):
        return self._create_flavor(memory_mb=memory_mb, vcpu=vcpu, disk=1, extra_spec=specs)

    def aggregate(self, name, *hosts, **metadata):
        made = self._create_aggregate(name)
        self.api.post_aggregate_action(made, {"set_metadata": {"metadata": metadata}})
        for host in hosts:
            self.api.add_host_to_aggregate(made, host)
        return made


class TestBoots(Asking):
    def test_traits_of_the_flavor_and_of_the_image(self):
        self._create_trait(GOLD)
        image = self._create_image({})
        self.glance.images[image["id"]]["properties"][f"trait:{GOLD}"] = "required"
        server = self._create_server(
            image_uuid=image["id"], networks="none", expected_state="ERROR"
        )
        answer = self.why(server)
        assert answer["cause"] == "required-trait"
        assert commands(answer)[-2].endswith(f"image unset --property trait:{GOLD} {image['id']}")

        for provider in map(self._get_provider_uuid_by_host, self.hosts):
            self._set_provider_traits(provider, [*self._get_provider_traits(provider), GOLD])
        assert self.why(server)["cause"] == "fits-now"
        answer = self.refused(self.flavor(**{f"trait:{GOLD}": "forbidden"}))
        assert answer["cause"] == "forbidden-trait"
        assert GOLD not in least_change(answer)[0]

    def test_a_down_host_a_request_for_many_and_what_no_api_shows(self):
        answer = self.why(self.boot(self.flavor(3000), count=5, status="ERROR")[0])
        assert answer["cause"] == "too-many"
        assert "at most 4 servers" in answer["steps"][0]["text"]

        answer = self.refused(self.flavor(**{"capabilities:hypervisor_type": "xen"}))
        assert answer["cause"] == "unknown"
        assert answer["evidence"]["not_judged"] == ["its extra spec capabilities:hypervisor_type"]
        assert answer["evidence"]["request_id"] in answer["steps"][0]["text"]
        assert any(
            answer["subject"]["id"] in line
            for line in self.log_lines("Filtering removed all hosts")
        )

        hog = self.boot_on("c1", self.flavor(WHOLE_HOST))
        (service,) = self.api.get_services(binary="nova-compute", host="c2")
        self.api.put_service(service["id"], {"forced_down": True})
        answer = self.refused()
        assert (answer["cause"], answer["steps"][0]["host"]) == ("host-down", "c2")
        assert holders(answer) == {hog["id"]: {"memory_mb": WHOLE_HOST}}
        assert "does not agree" not in answer["message"]
        self.disable("c1")
        self.api.put_service(service["id"], {"forced_down": False})
        self.disable("c2")
        assert "Placement had candidates" in self.why(answer["subject"])["message"]
        assert "does not agree" not in self.refused()["message"]

    def test_a_filter_that_is_off_is_not_blamed(self):
        self.aggregate("theirs", "c1", "c2", filter_tenant_id="another")
        flavor = self.flavor(WHOLE_HOST)
        first, _ = self.boot(flavor, count=2)
        (server,) = self.boot(flavor, status="ERROR")
        assert self.why(server)["cause"] == "memory"
        self._delete_server(first)
        assert self.why(server)["cause"] == "fits-now"
        self._delete_server(server)
        assert self.why(server)["state"] == "DELETED"


class TestSizes(Asking):
    def test_the_deleted_servers_of_a_request_are_counted(self):
        first, second, *_ = self.boot(self.flavor(3000), count=5, status="ERROR")
        self._delete_server(first)
        for server in (first, second):
            answer = self.why(server)
            assert (answer["cause"], "one of 5" in answer["message"]) == ("too-many", True)

    def test_placement_offers_vcpu_for_dedicated_cpus(self):
        image = self._create_image({})
        self.glance.images[image["id"]]["properties"]["hw_cpu_policy"] = "dedicated"
        for host in self.hosts:
            (service,) = self.api.get_services(binary="nova-compute", host=host)
            self.api.put_service(service["id"], {"forced_down": True})
        server = self._create_server(
            image_uuid=image["id"], networks="none", expected_state="ERROR"
        )
        answer = self.why(server)
        assert "not enough hosts" in answer["evidence"]["fault"]
        assert (answer["cause"], "does not agree" in answer["message"]) == ("host-down", False)
        assert not answer["evidence"]["needs"].keys() & {"cpu", "PCPU"}
        assert "vcpu_pin_set" in answer["message"]


class TestAggregates(Asking):
    filters = (
        "AggregateInstanceExtraSpecsFilter",
        "AggregateMultiTenancyIsolation",
        "AggregateTypeAffinityFilter",
    )

    def test_each_rule_of_the_metadata_is_named(self):
        def cause(flavor=None):
            answer = self.refused(flavor)
            return answer["cause"], answer["evidence"]["only_with"]

        ssd = self.flavor(**{"aggregate_instance_extra_specs:ssd": "true"})
        assert cause(ssd) == ("aggregate-metadata", "AggregateInstanceExtraSpecsFilter")
        both = self.aggregate("both", "c1", "c2", instance_type="another")
        assert cause() == ("aggregate-metadata", "AggregateTypeAffinityFilter")
        changed = {"instance_type": None, "filter_tenant_id": "another"}
        self.api.post_aggregate_action(both, {"set_metadata": {"metadata": changed}})
        assert cause() == ("aggregate-isolation", "AggregateMultiTenancyIsolation")

        # Placement now has no candidate, so the fault tells the two kinds of isolation apart.
        self.flags(enable_isolated_aggregate_filtering=True, group="scheduler")
        self.aggregate("licensed", "c1", "c2", **{f"trait:{GOLD}": "required"})
        assert cause() == ("aggregate-isolation", "enable_isolated_aggregate_filtering")


class TestMoves(Asking):
    """c3 is empty, but in another cell."""

    compute_driver = "fake.FakeLiveMigrateDriver"
    NUMBER_OF_CELLS = 2
    hosts = ("c1", "c2", "c3")
    cells: ClassVar = {"c3": "cell2"}
    CAST_AS_CALL = False

    def failed(self, server, action, body=None):
        self.act(server, action, body)

        def has_failed():
            assert "action" in self.why(server)["evidence"]

        self._wait_for_assert(has_failed, 120)
        return self.why(server)

    def test_a_migration_and_a_resize_find_no_host(self):
        server = self.boot_on("c1", self.flavor())
        assert self.why(server)["cause"] == "none"
        flavor = self.flavor(**{"trait:HW_CPU_X86_AVX2": "required"})
        answer = self.failed(server, "resize", {"flavorRef": flavor})
        assert answer["cause"] == "unknown"
        assert answer["evidence"]["not_judged"] == ["the flavor that the resize asked for"]

        self.disable("c2")
        live = {"host": None, "block_migration": "auto"}
        for action, body in {"migrate": None, "os-migrateLive": live}.items():
            answer = self.failed(server, action, body)
            assert answer["cause"] == "host-disabled"
            assert [each["hosts_left"] for each in answer["evidence"]["funnel"]] == [2, 1, 0]
            assert least_change(answer)[0].endswith("service set --enable c2 nova-compute")
            assert ("--live-migration" in commands(answer)[-1]) == bool(body)

    def test_an_unshelve_stays_in_its_cell(self):
        server = self.boot_on("c3", self.flavor())
        self.shelve(server)
        assert self.why(server)["cause"] == "none"
        self.disable("c3")
        answer = self.failed(server, "unshelve")
        assert (answer["cause"], answer["evidence"]["nearest_host"]) == ("host-disabled", "c3")
        assert commands(answer)[-1].endswith(f"server unshelve {server['id']}")


class TestOwnFilters(Asking):
    filters = ("FairShareFilter", "MaxHopsFilter", "TenantSpreadFilter", "TrustFilter")

    def setUp(self):
        super().setUp()
        self.facts, self.rules = map(self.topology.with_name, ("facts.json", "rules.json"))
        files = {"facts_file": str(self.facts), "containment_file": str(self.rules)}
        self.flags(**files, lookup_timeout="60s", fair_share_enforce=True, group="fairhop")
        self.options |= files

    def publish(self, sections):
        self.facts.write_bytes(facts.dumps("test", datetime.now(timezone.utc), sections))

    def test_trust_and_hops_are_loosened_just_enough(self):
        self.publish({TRUST: TrustFacts(hosts={"c1": 0.3, "c2": 0.6129}, newcomer=0.5)})
        answer = self.refused(self.flavor(**{"fairhop:security_demand": "0.8"}))
        assert answer["cause"] == "trust"
        assert "--property fairhop:security_demand=0.612 " in least_change(answer)[0]
        self.boot(self.flavor(**{"fairhop:security_demand": "0.612"}))

        answer = self.refused(security_demand="high")
        assert (answer["cause"], answer["gaps"]) == ("trust", [])
        assert "from 0 to 1" in answer["steps"][0]["text"]

        answer = self.refused(data_location="west-store", max_hops="1")
        assert answer["cause"] == "max-hops"
        hops = int(answer["steps"][0]["text"].split("max_hops=")[1].rstrip("`."))
        self.boot(data_location="west-store", max_hops=str(hops - 1), status="ERROR")
        self.boot(data_location="west-store", max_hops=str(hops))

    def test_a_cap_is_raised(self):
        def cap(nodes):
            rule = Rule(self.api.project_id, Mode.CAP, Size(nodes), enforce=True)
            self.rules.write_bytes(file.dumps(Policy("salt", (rule,))))

        self.publish({POOLS: PoolFacts(hosts={"nova": list(self.hosts)})})
        cap("1")
        (hog,) = self.boot(flavor := self.flavor(WHOLE_HOST))
        (server,) = self.boot(flavor, status="ERROR")
        answer = self.why(server)
        assert (answer["cause"], list(holders(answer))) == ("containment", [hog["id"]])
        assert any("contain set --enforce --cap --nodes 2 " in line for line in commands(answer))
        cap("2")
        assert self.why(server)["cause"] == "fits-now"
        self.boot(flavor)

        del self.options["containment_file"]
        answer = self.why(server)
        assert answer["cause"] == "containment"
        assert "containment_file is not set" in answer["gaps"][0]

    def test_a_project_past_its_share_gives_up_one_server(self):
        shares = ShareFacts(
            capacity={"memory_mb": 10_000},
            used={"memory_mb": 9000},
            contention=0.8,
            scarce=frozenset(),
            projects={},
            newcomer=ProjectShare(limit=0.4),
        )
        self.publish({SHARES: shares})
        _, middle, _ = (self.boot(self.flavor(size))[0] for size in (2000, 1200, 600))
        (server,) = self.boot(flavor := self.flavor(1000), status="ERROR")
        answer = self.why(server)
        assert (answer["cause"], len(answer["holders"])) == ("fair-share", 3)
        assert least_change(answer)[0].endswith(f"shelve --wait {middle['id']}")
        self.shelve(middle)

        def fits():
            assert self.why(server)["cause"] == "fits-now"

        self._wait_for_assert(fits, 120)  # Nova frees the allocation after it clears the host.
        self.boot(flavor)
