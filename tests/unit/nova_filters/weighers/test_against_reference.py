"""Long-lived plugins in Nova's handlers, against the same rules applied one host at a time.

Between requests the aggregates, the topology, the facts, the rules or the options change.
"""

import random
import uuid
from collections import Counter
from datetime import datetime, timezone

import pytest
from nova import objects
from nova.scheduler import filters, weights

from fairhop import facts, topology
from fairhop.containment import file
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from nova_filters.facts import POOLS, TRUST, PoolFacts, TrustFacts
from nova_filters.filters import MaxHopsFilter, TenantSpreadFilter, TrustFilter
from nova_filters.filters.operation import Operation
from nova_filters.offline import nova_scheduler as nova
from nova_filters.weighers import LocationWeigher, TrustWeigher
from nova_filters.weighers.steering import SteeringWeigher

NAMES = [f"h{n}" for n in range(24)]
RACKS = ["r0", "r1", "r2", "r3"]
LOCATION, SHORTFALL = "location_weight_multiplier", "trust_weight_multiplier"


class Site:
    def __init__(self, rng, folder):
        self.rng = rng
        self.files = {
            f"{n}_file": folder / f"{n}.yaml" for n in ("topology", "facts", "containment")
        }
        self.aggregates = [objects.Aggregate(metadata={}, hosts=[]) for _ in range(4)]
        self.changes = [self.rewire, self.publish, self.contain, self.regroup, self.configure]
        for change in self.changes:
            change()

    def replace(self, option, content):
        draft = self.files[option].with_suffix(".new")
        draft.write_bytes(content)
        draft.rename(self.files[option])

    def most_names(self):
        return self.rng.sample(NAMES, self.rng.choice([20, 24]))

    def rewire(self):
        names = self.most_names()
        r0, r1, r2, r3 = (f"{rack}: {names[n::4]}" for n, rack in enumerate(RACKS))
        text = f"regions:\n  a:\n    racks: {{{r0}, {r1}, {r2}}}\n  b:\n    racks: {{{r3}}}\n"
        self.replace("topology_file", text.encode())
        network = topology.load(self.files["topology_file"])
        self.hops_from = {rack: network.hops_from([rack]) for rack in RACKS}

    def publish(self):
        least, names = self.rng.choice([0, 0.6]), self.most_names()
        scores = {name: round(self.rng.uniform(least, 1), 2) for name in self.most_names()}
        self.trust = TrustFacts(hosts=scores, newcomer=self.rng.choice([0.2, 0.7]))
        self.pools = {"p": names[:12], "q": names[12:]}
        sections = {TRUST: self.trust, POOLS: PoolFacts(hosts=self.pools)}
        self.replace("facts_file", facts.dumps("test", datetime.now(timezone.utc), sections))

    def contain(self):
        rules = (
            Rule("mallory", Mode.QUARANTINE, Size("25%"), enforce=self.rng.random() < 0.6),
            Rule(EVERYONE, Mode.CAP, Size("50%"), enforce=self.rng.random() < 0.3),
        )
        self.policy = Policy(str(self.rng.random()), rules)
        self.replace("containment_file", file.dumps(self.policy))

    def regroup(self):
        """Change an aggregate in place, or replace it as Nova does."""
        n = self.rng.randrange(len(self.aggregates))
        if self.rng.random() < 0.5:
            self.aggregates[n] = objects.Aggregate()
        self.aggregates[n].hosts = self.rng.sample(NAMES, 10)
        values = ["0", "0.3", "-2", "50", "ten", "nan"]
        keys = self.rng.sample([LOCATION, SHORTFALL, "other"], self.rng.randint(0, 3))
        self.aggregates[n].metadata = {key: self.rng.choice(values) for key in keys}

    def configure(self):
        self.options = {key: self.rng.choice([0, 0.1, 10, -1]) for key in (LOCATION, SHORTFALL)}

    def candidates(self):
        hosts = [nova.host_state(name) for name in self.rng.sample(NAMES, self.rng.randint(2, 24))]
        for host in hosts:
            host.aggregates = [each for each in self.aggregates if host.host in each.hosts]
            if self.rng.random() < 0.2:
                host.host, host.hypervisor_type = self.rng.choice(NAMES), "ironic"
            host.instances = dict.fromkeys(self.rng.sample("abxyz", 2))
        return hosts

    def multiplier(self, host, key):
        texts = [each.metadata[key] for each in host.aggregates if key in each.metadata]
        usual = self.options[key]
        return min((usual if t in ("ten", "nan") else float(t) for t in texts), default=usual)

    def hops(self, host, parts):
        each = [self.hops_from[rack].get(host.nodename) for rack in parts]
        if None in each:
            return None
        return round(sum(h * w for h, w in zip(each, parts.values(), strict=True)) / 4, 6)

    def trust_of(self, host):
        return self.trust.hosts.get(host.nodename, self.trust.newcomer)


def expected_filtering(site, hosts, asked, project, parts, limit, demand):
    """Return the hosts that pass and each one's steering penalty."""
    shards, avoided = Shards(site.policy.enforced(), site.pools), Counter()
    confined = shards.rule_for(project) is not None

    def judged(conform, penalty=1, required=True):
        if required and asked is Operation.BOOT:
            return conform
        avoided.update({host: penalty for host in hosts if conform and host not in conform})
        return hosts

    if parts and limit is not None:
        hosts = judged([host for host in hosts if (site.hops(host, parts) or 0) <= limit])
    listed = [host for host in hosts if host.nodename in shards.nodes]
    own = [host for host in listed if host.nodename in shards.allowed(project)]
    if not confined:
        hosts = judged([h for h in hosts if h in own or h not in listed], 3, required=False)
    elif listed:
        hosts = judged(own, 3)
        avoided.update({h: 3 for h in hosts if h not in own and h.nodename in shards.quarantine})
    return judged([host for host in hosts if site.trust_of(host) >= demand]), avoided


def expected_weight(site, host, hosts, parts, demand, members):
    def crowding(each):
        return len(members & each.instances.keys())

    least = min(map(crowding, hosts))
    rivals = [site.hops(each, parts) for each in hosts if crowding(each) == least] if parts else []
    extra = 0
    if known := [hops for hops in rivals if hops is not None]:
        furthest = max(known) + (None in rivals)
        own = site.hops(host, parts) if crowding(host) == least else None
        extra = (furthest if own is None else own) - min(known)
    shortfall = max(demand - site.trust_of(host), 0)
    return -extra * site.multiplier(host, LOCATION) - shortfall * site.multiplier(host, SHORTFALL)


@pytest.mark.parametrize("seed", range(5))
def test_hosts_and_weights_are_those_of_the_plain_rules(seed, tmp_path, mocker):
    rng, seen = random.Random(seed), Counter()
    site = Site(rng, tmp_path)
    look_up = mocker.patch("nova_filters.filters.operation.look_up")
    mocker.patch("nova_filters.scheduler.nova_db.hosts_out_of_reach", return_value=frozenset())
    host_filters = [MaxHopsFilter(), TenantSpreadFilter(), TrustFilter()]
    weighers = [LocationWeigher(), TrustWeigher(), SteeringWeigher()]
    filtering, weighing = filters.HostFilterHandler(), weights.HostWeightHandler()
    for _ in range(100):
        rng.choice(site.changes)()
        asked = look_up.return_value = rng.choice([Operation.BOOT, Operation.MIGRATION])
        shares = rng.choice([(), (4,), (4,), (1, 3)])
        parts = dict(zip(rng.sample(RACKS, len(shares)), shares, strict=True))
        limit, demand = rng.choice([None, 1, 3, 60]), rng.choice([0, 0.5, 0.8])
        hints = {"security_demand": str(demand)} | ({"max_hops": str(limit)} if limit else {})
        if parts:
            hints["data_location"] = ",".join(f"{rack}={share}" for rack, share in parts.items())
        request = nova.request(**hints)
        request.project_id, request.instance_uuid = rng.choice(["mallory", "a"]), str(uuid.uuid4())
        if members := rng.choice([set(), set(), {"a", "b"}]):
            group = objects.InstanceGroup(policy="soft-anti-affinity", members=list(members))
            request.instance_group = group
        hosts = site.candidates()
        wanted, avoided = expected_filtering(
            site, hosts, asked, request.project_id, parts, limit, demand
        )
        with nova.configured(**site.files, **site.options, lookup_timeout="60s"):
            try:
                passed = filtering.get_filtered_objects(host_filters, hosts, request)
            except nova.NoValidHost:
                passed = []
            assert passed == wanted
            ranked = weighing.get_weighed_objects(weighers, passed, request)
        seen.update(
            refused=not passed, narrowed=0 < len(passed) < len(hosts), steered=bool(avoided)
        )
        for each in ranked if len(ranked) > 1 else ():  # Nova does not weigh a single host.
            weight = expected_weight(site, each.obj, passed, parts, demand, members)
            assert each.weight == pytest.approx(weight - 1e9 * avoided[each.obj], abs=1e-5, rel=0)
            seen.update(charged=bool(weight))
    assert all(seen.values()), seen
