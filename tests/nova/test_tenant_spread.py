"""TenantSpreadFilter, through real Nova."""

from datetime import datetime, timedelta, timezone

import fixtures

from fairhop import facts
from fairhop.containment import file
from fairhop.policy.shards import EVERYONE, Mode, Policy, Rule, Shards, Size
from nova_filters.facts import POOLS, Pools
from tests.nova import base
from tests.nova.base import hosts_of

POOL = {"nova": ["c1", "c2", "c3", "c4"]}


def quarantine(tenant, *hosts, enforce=True):
    return Rule(tenant, Mode.QUARANTINE, Size("1"), hosts, enforce)


class TestTenantSpread(base.NovaTestCase):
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
        self.facts.write_bytes(facts.dumps("test", taken_at, {POOLS: Pools(hosts=POOL)}))

    def contain(self, *rules):
        self.rules.write_bytes(file.dumps(policy := Policy("salt", rules)))
        return Shards(policy, POOL)

    def landed(self, count):
        servers = self.boot(self.small, count)
        for server in servers:
            self._delete_server(server)
        return set(hosts_of(servers))

    def test_a_quarantine_holds_for_boots_and_for_no_move(self):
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

    def test_a_rule_on_trial_is_logged_beside_one_that_is_enforced(self):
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

    def test_past_placements_limit_a_refusal_names_the_cause(self):
        self.flags(max_placement_results=1, group="scheduler")
        (offered,) = self.landed(1)
        self.contain(quarantine(self.project, min(set(self.hosts) - {offered})))
        (refused,) = self.boot(self.small, status="ERROR")
        assert refused["fault"]["message"].endswith("see max_placement_results.")
        assert self.log_lines("The cloud has 4 hosts and [scheduler] max_placement_results is 1")
