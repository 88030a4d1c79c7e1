"""The time of a what-if run, against the time that Nova's handlers take in it."""

import random
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

from benchmarks.large_cloud import FLAVORS
from benchmarks.location import HOSTS_PER_RACK, host_names, topology
from benchmarks.measure import Ratio
from fairhop.conf import settings
from fairhop.policy.trust import Trial
from fairhop.trust import TRIALS
from nova_filters.source.collector import collect
from sim_harness.fakes.cloud import FakeApi, FakeCloud
from sim_harness.what_if.scenario import Scenario
from sim_harness.what_if.simulator import Question

HOSTS, SERVERS_A_HOST, BOOTS_A_DAY, DAYS = 1000, 20, 500, 2
NOW = datetime(2030, 1, 1, tzinfo=timezone.utc)
ALL_PLUGINS = """[filter_scheduler]
available_filters = nova.scheduler.filters.all_filters
available_filters = nova_filters.filters.all_filters
enabled_filters = ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter,
    ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,FairShareFilter,MaxHopsFilter,
    TenantSpreadFilter,TrustFilter
weight_classes = nova.scheduler.weights.all_weighers,nova_filters.weighers.LocationWeigher,
    nova_filters.weighers.TrustWeigher
[fairhop]
fair_share_enforce = true
max_hops = 60
security_demand = 0.1
"""


def site_with_history():
    """Return a cloud of old servers, in which others have come and gone for two days."""
    rng, cloud = random.Random(1), FakeCloud(NOW - timedelta(days=100))
    hosts = [cloud.add_host(f"host-{n}", 64, 393216, 4000) for n in range(HOSTS)]
    for rack in range(HOSTS // HOSTS_PER_RACK):
        own = hosts[rack * HOSTS_PER_RACK :][:HOSTS_PER_RACK]
        cloud.add_aggregate(f"rack-{rack}", (host.name for host in own))
    for vcpus, memory in FLAVORS:
        cloud.add_flavor(f"m{vcpus}", vcpus, memory)
    projects = [cloud.add_project(f"project-{n}") for n in range(HOSTS // 5)]
    sizes = [1 / n for n in range(1, len(projects) + 1)]
    cloud.images["blank"], trials = {}, []

    def boot(host):
        size, (project,) = rng.choice(FLAVORS), rng.choices(projects, sizes)
        server = cloud.boot("server", project, host, *size, 40)
        server.flavor, server.image = f"m{size[0]}", "blank"
        server.hints = {"data_location": [f"store-{rng.randrange(4)}"]} if size[0] == 2 else {}
        trials.append(Trial(host.name, cloud.now.timestamp(), server.id, None))
        return server

    for host in hosts * SERVERS_A_HOST:
        boot(host)
    cloud.now, recent = NOW - timedelta(days=DAYS), []
    for _ in range(DAYS * BOOTS_A_DAY):
        recent.append(boot(rng.choice(hosts)))
        cloud.advance(86400 / BOOTS_A_DAY)
        if len(recent) > BOOTS_A_DAY / 10:
            cloud.delete(recent.pop(rng.randrange(len(recent))))
    values = settings.defaults(api_concurrency=1, history=timedelta(days=DAYS))
    site = collect(FakeApi(cloud), "large", "RegionOne", values, NOW)
    site.put(TRIALS, trials)
    return site


def measure(site, what, **scenario):
    from sim_harness.what_if.cloud import CloudSimulator

    began = time.perf_counter()
    simulator = CloudSimulator(Question(site, Scenario(**scenario), settings.defaults()))
    boots = simulator.run(1).before.totals["boots"]
    whole, handlers = time.perf_counter() - began, simulator.handler_seconds
    detail = f"{whole:.0f} s / {handlers:.0f} s, {boots:,} boots a side"
    return Ratio(
        f"what-if / Nova's handlers, {HOSTS:,} hosts, {what}", whole / handlers, 1.25, detail
    )


def run():
    """Time a day on both sides, with the setting up, the publishing and the figures."""
    site = site_with_history()
    with tempfile.TemporaryDirectory() as folder:
        network, conf = Path(folder, "topology.yaml"), Path(folder, "nova.conf")
        network.write_text(topology(host_names(HOSTS)))
        conf.write_text(ALL_PLUGINS)
        yield measure(site, "a rack lost", topology=network, lose=("rack-1",))
        changes = {"nova_conf": (conf,), "quarantine": ("project-7",)}
        yield measure(site, "all six plugins on", topology=network, **changes)
