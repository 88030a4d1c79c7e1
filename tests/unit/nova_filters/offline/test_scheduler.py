"""The offline scheduler, on snapshots of the fake cloud."""

import dataclasses
from collections import Counter

import pytest

from fairhop import snapshot
from fairhop.conf import settings
from fairhop.errors import FairhopError
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.snapshot import DISK, MEMORY, NODES, Snapshot
from fairhop.trust import TRIALS
from nova_filters.offline.cloud import Cloud
from nova_filters.offline.nova_scheduler import CONF
from nova_filters.offline.request import Request
from nova_filters.offline.scheduler import Scheduler
from nova_filters.offline.scheduler_options import OUR_PLUGINS, SchedulerConf
from nova_filters.sections import Flavor
from tests.samples import LAB_TOPOLOGY, small_cloud, snapshot_of

STOCK = SchedulerConf.read(settings.defaults())
OURS = STOCK.with_plugins(*OUR_PLUGINS).with_options(topology_file=str(LAB_TOPOLOGY))
ALL = ["c1", "c2", "c3", "c4", "c5"]


def request(memory_mb=1024, root_gb=10, specs=None, vcpus=1, **fields):
    size = {"vcpus": vcpus, "memory_mb": memory_mb, "root_gb": root_gb}
    return Request(Flavor(id="f", name="f", **size, extra_specs=specs or {}), **fields)


def ids(count, prefix="s"):
    return [f"{prefix}{number}" for number in range(count)]


@pytest.fixture
def fake():
    fake, fake.a, fake.b = small_cloud()
    return fake


@pytest.fixture
def scheduler(fake):
    return lambda conf=STOCK, seed=0: Scheduler(Cloud(snapshot_of(fake).sites[0]), conf, seed)


def passing(scheduler, asked):
    return sorted(each.host for each in scheduler.rank(asked, parts=False).hosts)


def test_a_multi_create_spreads_and_is_all_or_nothing(scheduler):
    with scheduler() as it:
        before = snapshot.dumps(Snapshot([it.cloud.origin])), it.rank(request())
        refused = it.boot(request(8000), ids(6))
        assert (refused.hosts, refused.refused_by, it.cloud.servers) == ([], "Placement", {})
        assert len(it.cloud.failed_boots) == 6
        outcome = it.boot(request(8000, volume_backed=True), ids(5))
        assert sorted(outcome.hosts) == ALL
        assert [len(each) for each in outcome.tied] == [5, 4, 3, 2, 1]
        assert it.cloud.usage("") == {"cpu": 5, MEMORY: 40000}
        for server in ids(5):
            it.cloud.release(server)
        assert (snapshot.dumps(Snapshot([it.cloud.origin])), it.rank(request())) == before


def test_the_seed_decides_ties_and_the_subset(fake, scheduler):
    def chosen(conf, seed):
        with scheduler(conf, seed) as it:
            found = []
            for server in ids(30):
                found += it.boot(request(), [server]).hosts
                it.cloud.release(server)
            return found

    assert chosen(STOCK, 1) == chosen(STOCK, 1) != chosen(STOCK, 2)
    for number, name in enumerate(ALL):
        fake.boot(name, fake.a, fake.hosts[name], memory_mb=1000 * (number + 1))
    assert set(chosen(STOCK, 1)) == {"c1"}
    subset = STOCK.with_options("filter_scheduler", host_subset_size=3)
    assert set(chosen(subset, 1)) == {"c1", "c2", "c3"}


def test_placements_rules(fake, scheduler):
    fake.hosts["c1"].provider.traits.add("CUSTOM_FAST")
    fake.hosts["c2"].zone = "west"
    fake.add_aggregate("fast", ["c1"], **{"trait:CUSTOM_FAST": "required"})
    fake.add_aggregate("own", ["c3"], filter_tenant_id="p")
    fake.hosts["c5"].up = False
    with scheduler() as it:
        assert passing(it, request(project="p")) == ALL[:4]
        assert passing(it, request(zone="west")) == ["c2"]
        assert passing(it, request(specs={"trait:CUSTOM_FAST": "forbidden"})) == ALL[1:4]
        assert passing(it, request(image_properties={"trait:CUSTOM_FAST": "required"})) == ["c1"]
        assert passing(it, request(vcpus=17)) == passing(it, request(root_gb=501)) == []
        assert passing(it, request(root_gb=501, volume_backed=True)) == ALL[:4]
        assert it.boot(request(specs={"hw:cpu_policy": "odd"}), ["s"]).refused_by == "nova-api"
    prefilters = STOCK.with_options(
        "scheduler",
        enable_isolated_aggregate_filtering=True,
        limit_tenants_to_placement_aggregate=True,
    )
    with scheduler(prefilters) as it:
        assert passing(it, request()) == ALL[1:4]
        assert passing(it, request(project="p")) == ["c3"]
        assert passing(it, request(specs={"trait:CUSTOM_FAST": "required"})) == ["c1"]


def test_a_shared_disk_counts_once(fake, scheduler):
    pool = fake.add_provider("pool", {"DISK_GB": (100, 0, 1.0)}, shared=True)
    pool.aggregates.add(shared := fake.new_id())
    for name, host in fake.hosts.items():
        del host.provider.inventories["DISK_GB"]
        if name != "c5":
            host.provider.aggregates.add(shared)
    with scheduler() as it:
        it.cloud.add_host("c6", like="c1")
        assert passing(it, request(root_gb=40)) == [*ALL[:4], "c6"]
        assert [bool(it.boot(request(root_gb=40), [s]).hosts) for s in ids(3)] == [
            True,
            True,
            False,
        ]
        assert it.cloud.nodes[pool.uuid].used == {DISK: 80}


def test_placements_limit_is_lifted_for_a_filter_that_narrows(scheduler):
    conf = OURS.with_options("scheduler", max_placement_results=1)
    with scheduler(conf) as it:
        first = it.cloud.indexed[0].name
        assert set(it.boot(request(), ids(3)).hosts) == {first}
        near = request(hints={"data_location": "west-store", "max_hops": "2"})
        assert sorted(it.boot(near, ids(2, "near")).hosts) == ["c3", "c4"]


def test_server_groups(fake, scheduler):
    group = fake.add_group("g", "anti-affinity", [fake.boot("one", fake.a, fake.hosts["c1"])], 2)
    with scheduler() as it:
        assert Counter(it.boot(request(group=group.id), ids(9)).hosts)["c1"] == 1
        refused = it.boot(request(group=group.id), ["more"])
        assert refused.refused_by == "ServerGroupAntiAffinityFilter"
        it.cloud.add_group("together", "affinity")
        assert len(set(it.boot(request(group="together"), ids(3, "t")).hosts)) == 1


def test_a_boot_is_refused_where_a_move_is_only_steered(fake, scheduler):
    server = fake.boot("one", fake.a, fake.hosts["c1"]).id
    rule = Rule(fake.a.id, Mode.QUARANTINE, Size("2"), hosts=("c1", "c3"), enforce=True)
    conf = dataclasses.replace(OURS, containment=Policy("salt", (rule,)))
    with scheduler(conf.with_options("filter_scheduler", host_subset_size=4)) as it:
        assert [each.id for each in it.cloud.remove_host("c1")] == [server]
        assert it.evacuate(server).tied == [["c3"]]
        it.cloud.claim("filler", request(15000), "c3")
        assert it.boot(request(project=fake.a.id), ["s"]).refused_by == "TenantSpreadFilter"
        assert sorted(it.live_migrate(server).tied[0]) == ["c2", "c4"]  # c5 is in another cell.


def test_only_a_live_migration_needs_a_hypervisor_as_new(fake, scheduler):
    fake.hosts["c1"].version = 9
    server = fake.boot("one", fake.a, fake.hosts["c1"]).id
    with scheduler() as it:
        assert "unable to take it live" in it.live_migrate(server).reason
        assert it.cloud.servers[server].host.name == "c1"
        assert it.evacuate(server).hosts[0] in ALL[1:4]


def test_the_facts_change_only_when_they_are_published(fake):
    (site,) = snapshot_of(fake).sites
    site.put(TRIALS, [])
    with Scheduler(Cloud(site), OURS) as it:
        for number, server in enumerate(ids(40)):
            it.cloud.claim(server, request(64, project=f"p{number}"), host := ALL[number % 5])
            it.cloud.record_build(server, failed=host == "c2")
        demanding = request(hints={"security_demand": "0.5"})
        it.advance(119)
        assert passing(it, demanding) == ALL
        it.advance(120)
        assert it.rank(demanding).left_out == {"by TrustFilter": ["c2"]}


def test_an_added_host_is_an_empty_copy(fake, scheduler):
    fake.add_aggregate("own", ["c1"], filter_tenant_id="p")
    fake.boot("one", fake.a, fake.hosts["c1"], 4, 8000, 100)
    with scheduler(
        STOCK.with_options("scheduler", limit_tenants_to_placement_aggregate=True)
    ) as it:
        it.cloud.add_host("new", like="c1")
        assert it.rank(request()).best == [*ALL[1:], "new"]
        assert passing(it, request(project="p")) == ["c1", "new"]
        assert "new" in [node.name for node in it.cloud.site().records(NODES)]


def test_what_a_snapshot_lacks_refuses_nothing_and_is_noted(scheduler):
    filters = ["NUMATopologyFilter", "PciPassthroughFilter", "MetricsFilter"]
    filters += ["ComputeCapabilitiesFilter", "ImagePropertiesFilter"]
    conf = STOCK.with_options("metrics", weight_setting=["cpu.percent=-1"]).with_options(
        "filter_scheduler", enabled_filters=filters, image_props_weight_multiplier=1.0
    )
    specs = {"hw:mem_page_size": "large", "pci_passthrough:alias": "gpu:1"}
    specs["capabilities:cpu_info:topology:cores"] = ">= 4"
    with scheduler(conf) as it:
        assert passing(it, request(specs=specs, image_properties={"img_hv_type": "kvm"})) == ALL
        assert passing(it, request(specs={"capabilities:hypervisor_type": "Xen"})) == []
    for lack in ("MetricsFilter", "MetricsWeigher", "ImageProperties", "NUMA", "devices", "cores"):
        assert any(lack in note for note in it.notes), lack


def test_a_users_own_class_gets_its_own_options(scheduler, write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write(
        "acme_filter.py",
        """
import nova.conf
from nova.scheduler import filters
from oslo_config import cfg

nova.conf.CONF.register_opt(cfg.ListOpt("banned", default=[]), "acme")

class BanFilter(filters.BaseHostFilter):
    def host_passes(self, host, spec):
        return 1 / spec.root_gb and host.host not in nova.conf.CONF.acme.banned
""",
    )
    text = "[filter_scheduler]\navailable_filters = acme_filter.BanFilter\nenabled_filters = {}\n"
    path = write("nova.conf", text.format("BanFilter") + "[acme]\nbanned = c1,c2\n")
    with scheduler(SchedulerConf.read(settings.defaults(), [path])) as it:
        assert it.rank(request()).left_out == {"by BanFilter": ["c1", "c2"]}
        with pytest.raises(FairhopError, match=r"BanFilter failed .* ZeroDivisionError"):
            it.rank(request(root_gb=0))
    assert CONF.acme.banned == []
    conf = SchedulerConf.read(settings.defaults(), [write("bad.conf", text.format("BanFiltre"))])
    with pytest.raises(FairhopError, match="did you mean 'BanFilter'"), scheduler(conf):
        pass
