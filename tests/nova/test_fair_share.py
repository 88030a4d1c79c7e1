"""FairShareFilter, and the helper that tells a boot from a move, through every operation."""

import threading
from datetime import datetime, timedelta, timezone

from nova.scheduler.client import report
from nova.tests.fixtures import CinderFixture

from fairhop import facts
from nova_filters.facts import SHARES, ProjectShare, Shares
from nova_filters.filters import operation
from tests.nova import base
from tests.nova.base import hosts_of

SIZE = 1024


class FairShareCase(base.NovaTestCase):
    filters = ("FairShareFilter",)
    microversion = "2.95"
    hosts = ("c1", "c2", "c3")

    def setUp(self):
        super().setUp()
        self.facts = self.topology.with_name("facts.json")
        self.flags(facts_file=str(self.facts), fair_share_enforce=True, group="fairhop")
        self.flags(lookup_timeout="60s", group="fairhop")
        self.flavor = self._create_flavor(memory_mb=SIZE, vcpu=1, disk=1)

    def publish(self, servers, age=timedelta()):
        """The cloud is contended, and a project's share is so many servers."""
        shares = Shares(
            capacity={"memory_mb": 20 * SIZE},
            used={"memory_mb": 17 * SIZE},
            contention=0.8,
            scarce=frozenset(),
            projects={},
            newcomer=ProjectShare(limit=servers / 20),
        )
        self.facts.write_bytes(
            facts.dumps("test", datetime.now(timezone.utc) - age, {SHARES: shares})
        )

    def assert_refused(self, count=1):
        servers = self.boot(self.flavor, count, status="ERROR")
        assert len(servers) == count
        return servers[0]["fault"]["message"]


class TestAdmission(FairShareCase):
    def test_a_multi_create_counts_whole_and_once(self):
        self.publish(servers=3)
        assert self.assert_refused(count=4) == (
            "No valid host was found. Refused by fairhop: the cloud is short of memory, and this "
            "would take the project to 20.0% of all memory, past its share of 15.0%. Ask for less, "
            "or delete servers."
        )
        asked = self.spy(report.SchedulerReportClient, "get_usages_counts_for_limits")
        assert len(self.boot(self.flavor, count=3)) == 3
        assert len(asked) == 1
        self.assert_refused()

    def test_by_default_it_only_logs(self):
        self.publish(servers=1)
        self.flags(fair_share_enforce=False, group="fairhop")
        assert len(self.boot(self.flavor, count=2)) == 2
        assert len(self.log_lines("FairShareFilter would refuse this boot")) == 1

    def test_without_fresh_facts_it_passes_every_boot(self):
        self.boot(self.flavor, count=2)
        self.publish(servers=1, age=timedelta(minutes=11))
        self.boot(self.flavor)
        self.publish(servers=1)
        self.assert_refused()
        self.facts.write_text("{")
        self.boot(self.flavor)
        for text in ("No such file", "is stale", "is damaged"):
            assert len(self.log_lines(text)) == 1

    def test_it_passes_every_boot_when_it_cannot_learn_the_usage(self):
        self.publish(servers=1)
        mended = threading.Event()
        self.addCleanup(mended.set)
        usages = "nova.scheduler.client.report.SchedulerReportClient.get_usages_counts_for_limits"
        self.stub_out(usages, lambda *_: 1 / 0)
        self.boot(self.flavor, count=2)
        self.stub_out(usages, lambda *_: {"MEMORY_MB": "nonsense"})
        self.boot(self.flavor, count=2)
        self.flags(lookup_timeout="0.1s", group="fairhop")
        self.stub_out(usages, lambda *_: mended.wait())
        self.boot(self.flavor, count=2)
        for text in ("could not be asked", "failed, and passes every host", "within 0.1 s"):
            assert len(self.log_lines(text)) == 1


class TestOperations(FairShareCase):
    def test_no_move_is_taken_for_a_boot(self):
        server, _ = self.boot(self.flavor, count=2)
        larger = self._create_flavor(memory_mb=2 * SIZE, vcpu=1, disk=1)
        self.publish(servers=1)
        answers = self.spy(operation, "is_boot")

        def migrate():
            self._migrate_server(server)
            self._confirm_resize(server)

        def resize():
            self._resize_server(server, larger)
            self._confirm_resize(server)

        def unshelve():
            self._shelve_server(server)
            self._unshelve_server(server)

        def evacuate():
            (host,) = hosts_of([self.api.get_server(server["id"])])
            (service,) = self.api.get_services(binary="nova-compute", host=host)
            self.api.put_service(service["id"], {"forced_down": True})
            self._evacuate_server(server, expected_state="SHUTOFF")

        image = "a2459075-d96c-40d5-893e-577ff92e721c"  # Only a new image goes to the scheduler.
        moves = (
            migrate,
            lambda: self._live_migrate(server),
            resize,
            unshelve,
            lambda: self._rebuild_server(server, image),
            evacuate,
        )
        for move in moves:
            answers.clear()
            move()
            assert answers == [False], move

    def test_a_boot_is_one_even_if_it_names_its_host_or_boots_from_a_volume(self):
        self.boot(self.flavor)
        self.publish(servers=1)
        volume = {"boot_index": 0, "source_type": "volume", "destination_type": "volume"}
        volume["uuid"] = self.useFixture(CinderFixture(self)).IMAGE_BACKED_VOL
        for fields in ({"host": "c2"}, {"imageRef": "", "block_device_mapping_v2": [volume]}):
            request = self._build_server(flavor_id=self.flavor, networks="none") | fields
            server = self._wait_for_state_change(self.api.post_server({"server": request}), "ERROR")
            assert "Refused by fairhop" in server["fault"]["message"]
