"""TenantSpreadFilter, through real Nova."""

from datetime import datetime, timedelta, timezone
from types import SimpleNamespace
from typing import ClassVar

import fixtures
from nova import context, exception, objects
from nova.scheduler import utils

from fairhop import facts
from fairhop.containment import file
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from nova_filters.facts import POOLS, PoolFacts
from nova_filters.filters import operation
from tests.nova import base
from tests.nova.base import hosts_of

POOL = {"nova": ["c1", "c2", "c3", "c4"]}


def quarantine(tenant, *hosts, enforce=True):
    return Rule(tenant, Mode.QUARANTINE, Size("1"), hosts, enforce)


class Containing(base.NovaTestCase):
    filters = ("TenantSpreadFilter",)
    microversion = "2.95"
    hosts = POOL["nova"]

    def setUp(self):
        super().setUp()
        self.facts, self.rules = map(self.topology.with_name, ("facts.json", "rules.json"))
        self.flags(facts_file=str(self.facts), containment_file=str(self.rules), group="fairhop")
        self.flags(lookup_timeout="60s", group="fairhop")
        self.small = self._create_flavor(memory_mb=512, vcpu=1, disk=1)
        self.whole_host = self._create_flavor(memory_mb=7000, vcpu=1, disk=1)
        self.project = self.api.project_id
        self.publish()

    def publish(self, age=timedelta()):
        taken_at = datetime.now(timezone.utc) - age
        self.facts.write_bytes(facts.dumps("test", taken_at, {POOLS: PoolFacts(hosts=POOL)}))

    def contain(self, *rules):
        self.rules.write_bytes(file.dumps(policy := Policy("salt", rules)))
        return Shards(policy, POOL)

    def landed(self, count):
        servers = self.boot(self.small, count)
        for server in servers:
            self._delete_server(server)
        return set(hosts_of(servers))


class TestBoots(Containing):
    def test_a_quarantine_holds_for_boots_and_refuses_no_move(self):
        self.contain(quarantine(self.project, "c3"))
        self._start_compute("stranger")
        assert self.landed(3) == {"c3"}
        (server,) = self.boot(self.whole_host)
        (refused,) = self.boot(self.whole_host, status="ERROR")
        assert refused["fault"]["message"].endswith("and none of them can take this.")
        self._migrate_server(server)
        assert hosts_of([self.api.get_server(server["id"])]) != ["c3"]

    def test_others_avoid_it_until_only_it_has_room(self):
        self.contain(quarantine("mallory", "c3"))
        assert hosts_of(self.boot(self.whole_host, 3)) == ["c1", "c2", "c4"]
        assert hosts_of(self.boot(self.whole_host)) == ["c3"]

    def test_anothers_multi_create_spills_into_it_only_for_what_fits_nowhere_else(self):
        self.contain(quarantine("mallory", "c3"))
        third = self._create_flavor(memory_mb=2500, vcpu=1, disk=1)
        assert hosts_of(self.boot(third, 10)) == sorted(["c1", "c2", "c4"] * 3 + ["c3"])

    def test_anothers_anti_affinity_group_may_need_it(self):
        self.contain(quarantine("mallory", "c3"))
        group = self.api.post_server_groups({"name": "apart", "policy": "anti-affinity"})
        assert hosts_of(self.boot(self.small, 4, group=group["id"])) == POOL["nova"]

    def test_others_avoid_it_when_nova_picks_among_several_best_hosts(self):
        self.flags(host_subset_size=10, group="filter_scheduler")
        self.stub_out("nova.scheduler.manager.random", SimpleNamespace(choice=lambda top: top[-1]))
        self.contain(quarantine("mallory", "c3"))
        assert hosts_of(self.boot(self.whole_host, 3)) == ["c1", "c2", "c4"]
        assert hosts_of(self.boot(self.whole_host)) == ["c3"]

    def test_to_delete_the_first_of_a_multi_create_frees_none_of_the_others(self):
        self.contain(quarantine(self.project, "c3"))
        manager = type(self.scheduler_service.manager)
        schedule = manager._schedule

        def delete_first(scheduler, ctxt, request, *arguments):
            objects.BuildRequest.get_by_instance_uuid(ctxt, request.instance_uuid).destroy()
            return schedule(scheduler, ctxt, request, *arguments)

        self.useFixture(fixtures.MockPatchObject(manager, "_schedule", delete_first))
        asked = self.spy(operation, "look_up")
        request = self._build_server(flavor_id=self.small, networks="none") | {"min_count": 3}
        self.api.post_server({"server": request})

        def both_others_are_in_it():
            assert [server["OS-EXT-SRV-ATTR:host"] for server in self.api.get_servers()] == [
                "c3"
            ] * 2
            assert {server["status"] for server in self.api.get_servers()} == {"ACTIVE"}

        self._wait_for_assert(both_others_are_in_it, 120)
        assert asked == [operation.Operation.BOOT]

    def test_while_novas_database_cannot_be_asked_it_still_steers(self):
        self.contain(quarantine(self.project, "c3"))
        self.stub_out("nova_filters.scheduler.nova_db.admin_context", lambda: 1 / 0)
        assert self.landed(3) == {"c3"}
        assert len(set(hosts_of(self.boot(self.whole_host, 2)))) == 2

    def test_an_unenforced_rule_is_logged_beside_an_enforced_one(self):
        cap = Rule(EVERYONE, Mode.CAP, Size("1"))
        self.contain(quarantine("mallory", "c3"), cap)
        assert self.landed(3) == {"c1", "c2", "c4"}
        assert len(self.log_lines("TenantSpreadFilter would keep this boot to 1 of 4 hosts")) == 1
        shards = self.contain(Rule(EVERYONE, Mode.CAP, Size("50%"), enforce=True))
        assert self.landed(4) == shards.allowed(self.project)

    def test_what_goes_wrong_is_logged_and_breaks_no_boot(self):
        self.contain(quarantine(self.project, "c3"))
        assert self.landed(2) == {"c3"}
        self.rules.write_text(self.rules.read_text().replace('"1"', '"few"'))
        assert self.landed(2) == {"c3"}
        (line,) = self.log_lines("keeps the last good rules")
        assert "'few' is neither a number of nodes" in line

        self.publish(age=timedelta(hours=1))
        assert len(self.landed(2)) == 2
        assert self.log_lines("is stale")
        self.publish()
        with fixtures.MockPatchObject(Shards, "mask", side_effect=MemoryError):
            assert len(self.landed(2)) == 2
        assert self.log_lines("TenantSpreadFilter failed, and passes every host")
        self.rules.unlink()
        assert len(self.landed(2)) == 2
        assert self.log_lines("passes every host: cannot read")


class TestPlacementsLimit(Containing):
    def setUp(self):
        super().setUp()
        self.flags(max_placement_results=1, group="scheduler")
        (self.first,) = self.landed(1)
        self.beyond = max(set(self.hosts) - {self.first})

    def test_a_quarantine_beyond_the_limit_is_found_and_still_holds(self):
        self.contain(quarantine(self.project, self.beyond))
        (server,) = self.boot(self.whole_host)
        assert self.host_of(server) == self.beyond
        self.boot(self.whole_host, status="ERROR")
        self.shelve(server)
        assert self.unshelve(server) == self.beyond
        saved = objects.RequestSpec.get_by_instance_uuid(context.get_admin_context(), server["id"])
        assert not saved.scheduler_hints

    def test_a_multi_create_has_the_whole_of_its_shard(self):
        shards = self.contain(Rule(EVERYONE, Mode.CAP, Size("3"), enforce=True))
        assert set(hosts_of(self.boot(self.whole_host, 3))) == shards.allowed(self.project)

    def test_others_avoid_a_quarantine_that_is_all_that_placement_would_offer(self):
        self.contain(quarantine("mallory", self.first))
        assert self.first not in self.landed(1)

    def test_the_limit_stays_for_a_request_that_no_enforced_rule_narrows(self):
        self.contain(quarantine(self.project, self.beyond, enforce=False))
        offered = self.offered()
        assert (self.landed(1), offered) == ({self.first}, [1])


class TestOperations(Containing):
    def test_an_owner_cannot_resize_or_unshelve_out_of_a_quarantine(self):
        server = self.boot_on("c1", self.small)
        self.boot_on("c3", self.small)  # So Nova would choose any other.
        self.contain(quarantine(self.project, "c3"))
        assert self.resize(server, self._create_flavor()) == "c3"
        assert self.resize(server, self.small) is None
        assert self.log_lines("TenantSpreadFilter refuses this resize")
        self.flags(allow_resize_to_same_host=True)
        assert self.resize(server, self.small) == "c3"
        self.shelve(server)
        assert self.unshelve(server) == "c3"
        self.shelve(server)
        self.disable("c3")
        assert self.unshelve(server) is None

    def test_a_resize_that_is_rescheduled_stays_in_the_quarantine(self):
        server = self.boot_on("c1", self.small)
        self.contain(quarantine(self.project, "c3", "c4"))
        self.boot_on("c4", self.small)  # So c3 is tried first.
        refusal = exception.ComputeResourcesUnavailable(reason="no NUMA cell is free")
        tracker = self.computes["c3"].manager.rt
        with fixtures.MockPatchObject(tracker, "resize_claim", side_effect=refusal) as claim:
            assert self.resize(server, self._create_flavor()) == "c4"
        assert claim.mock.called

    def test_moves_are_steered_into_it_and_a_rebuild_stays(self):
        self.boot_on("c3", self._create_flavor(memory_mb=4096, vcpu=4))  # The last that Nova picks.
        self.contain(quarantine(self.project, "c3"))
        assert self.rebuild(self.boot_on("c1", self.small)) == "c1"
        for move in (self.migrate, self.live_migrate, self.evacuate):
            assert move(self.boot_on("c1", self.small)) == "c3"

    def test_no_move_is_refused_when_the_quarantine_is_full(self):
        servers = [self.boot_on("c1", self.small) for _ in range(3)]
        self.boot_on("c3", self._create_flavor(memory_mb=7500, vcpu=1))
        self.contain(quarantine(self.project, "c3"))
        moves = (self.migrate, self.live_migrate, self.evacuate)
        assert {move(server) for move, server in zip(moves, servers, strict=True)} <= {"c2", "c4"}

    def test_no_move_is_refused_when_another_request_takes_the_last_room(self):
        server = self.boot_on("c1", self.small)
        self.contain(quarantine(self.project, "c3"))
        taken, claim, tried = self._get_provider_uuid_by_host("c3"), utils.claim_resources, []

        def claim_unless_taken(*arguments, **more):
            tried.append(taken in arguments[4]["allocations"])
            return not tried[-1] and claim(*arguments, **more)

        self.stub_out("nova.scheduler.utils.claim_resources", claim_unless_taken)
        assert self.evacuate(server) in ("c2", "c4")
        assert tried == [True, False]

    def test_a_move_that_must_leave_a_shard_still_avoids_it(self):
        cap = Rule(EVERYONE, Mode.CAP, Size("1"), enforce=True)
        (shard,) = self.contain(quarantine("mallory", "c3"), cap).allowed(self.project)
        for host in set(self.hosts) - {shard, "c3"}:  # So Nova would choose the quarantine.
            self.boot_on(host, self._create_flavor(memory_mb=4096, vcpu=4))
        assert self.evacuate(self.boot_on(shard, self.small)) not in (shard, "c3")

    def test_anothers_moves_avoid_it_while_they_can(self):
        server = self.boot_on("c1", self.small)
        self.boot_on("c2", self._create_flavor(memory_mb=4096, vcpu=4))
        self.disable("c4")
        self.contain(quarantine("mallory", "c3"))
        assert self.evacuate(server) == "c2"
        assert self.resize(server, self._create_flavor()) == "c3"


class TestCells(Containing):
    """One pool in two cells, with the quarantine wholly in the first."""

    NUMBER_OF_CELLS = 2
    hosts = ("c1", "c2", "c3", "c4", "c5")
    cells: ClassVar = dict.fromkeys(("c3", "c4", "c5"), "cell2")

    def publish(self):
        pools = PoolFacts(hosts={"nova": list(self.hosts)})
        self.facts.write_bytes(facts.dumps("test", datetime.now(timezone.utc), {POOLS: pools}))

    def substitute(self):
        """The host of the second cell that a quarantine of that cell alone would have."""
        (host,) = Shards(Policy("salt", (quarantine("any"),)), {"": list(self.cells)}).quarantine
        return host

    def disable_first_cell(self):
        self.cell_mappings["cell1"].disabled = True
        self.cell_mappings["cell1"].save()
        self.scheduler_service.manager.reset()

    def test_a_resize_and_an_unshelve_are_contained_within_their_cell(self):
        server = self.boot_on(min(set(self.cells) - {self.substitute()}), self.small)
        self.boot_on(self.substitute(), self.small)
        self.contain(quarantine(self.project, "c1"))
        assert self.landed(3) == {"c1"}
        assert self.resize(server, self._create_flavor()) == self.substitute()
        assert self.resize(server, self.small) is None
        self.shelve(server)
        assert self.unshelve(server) == self.substitute()

    def test_a_resize_that_may_cross_cells_goes_to_the_quarantine_itself(self):
        self.policy.set_rules({"compute:servers:resize:cross_cell": "@"}, overwrite=False)
        server = self.boot_on("c3", self.small)
        self.contain(quarantine(self.project, "c1"))
        self.api.post_server_action(server["id"], {"resize": {"flavorRef": self._create_flavor()}})
        self._wait_for_state_change(server, "VERIFY_RESIZE")
        assert self.host_of(server) == "c1"

    def test_a_disabled_cell_moves_the_quarantine_for_its_project_and_for_others(self):
        self.contain(quarantine(self.project, "c1"))
        self.disable_first_cell()
        assert self.landed(3) == {self.substitute()}
        self.contain(quarantine("mallory", "c1"))
        assert self.landed(4) == set(self.cells) - {self.substitute()}

    def test_a_full_quarantine_is_no_reason_to_use_another_cell(self):
        self.contain(quarantine(self.project, "c1"))
        self.boot(self.whole_host)
        self.boot(self.whole_host, status="ERROR")
