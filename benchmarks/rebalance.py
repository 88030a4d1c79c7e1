"""The whole `fairhop rebalance` command against the audit, on a large cloud with much to move."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.large_cloud import LargeCloud
from benchmarks.location import HOSTS_PER_RACK, RACKS_PER_REGION, host_names, topology
from benchmarks.measure import FAIRHOP, Ratio, fastest
from fairhop import snapshot
from fairhop.conf import settings
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.policy.trust import Fault, Trial
from nova_filters.rebalance import plan as plan_file

HOSTS = 10_000
GOALS = ("--goal", "locality,containment,trust", "--drain", "rack-1")


def add_hardware(cloud):
    """Give the racks three generations of CPU. A server cannot move to an older one."""
    for number, host in enumerate(cloud.hosts.values()):
        flags = range(60 + 10 * (number // HOSTS_PER_RACK % 3))
        host.cpu_features = tuple(f"flag{n}" for n in flags)
        host.provider.traits |= {f"HW_CPU_X86_FLAG{n}" for n in flags}
        host.provider.traits |= {f"COMPUTE_ABILITY_{n}" for n in range(30)}


def add_data_and_groups(cloud, stores):
    """Give 25% of the servers a volume, 2.5% a second, 1% a hint, and 5% a group of five."""
    rng, servers = np.random.default_rng(2), [s for s in cloud.servers.values() if s.host]
    for server, draw in zip(servers, rng.random(len(servers)), strict=True):
        first, second = (stores[n] for n in rng.integers(len(stores), size=2))
        if draw < 0.25:
            cloud.add_volume(f"cinder@{first}#pool", server, 100)
        if draw < 0.025:
            cloud.add_volume(f"cinder@{second}#pool", server, int(rng.choice([20, 100, 500])))
        if draw > 0.99:
            server.hints = {"data_location": [first]}
    for start in range(0, len(servers), 100):
        cloud.add_group(f"group-{start}", "anti-affinity", servers[start : start + 5])


def prepare(folder, hosts):
    """Save a snapshot, and settings with and without volume_places."""
    large = LargeCloud(hosts)
    # One rack in each region has the storage, and room for about a quarter of those who use it.
    stores = [f"store-{rack}" for rack in range(0, hosts // HOSTS_PER_RACK, RACKS_PER_REGION)]
    add_hardware(large.cloud)
    add_data_and_groups(large.cloud, stores)
    now = large.end.timestamp()
    large.trials += [Trial("host-50", now - n, f"failed-{n}", Fault.HOST) for n in range(30)]
    offender = list(large.cloud.projects)[20]
    rule = Rule(offender, Mode.QUARANTINE, Size("1%"), (), True)
    (folder / "rules.json").write_bytes(file.dumps(Policy("s" * 32, (rule,))))
    (folder / "topology.yaml").write_text(topology(host_names(hosts)))
    conf = (
        f"[fairhop]\napi_hosts = controller\ntopology_file = {folder}/topology.yaml\n"
        f"containment_file = {folder}/rules.json\n"
    )
    (folder / "no-places.conf").write_text(conf)
    places = ", ".join(f"@{store}={store}" for store in stores)
    (folder / "fairhop.conf").write_text(f"{conf}volume_places = {places}\n")
    site = large.read(settings.load(folder / "fairhop.conf"))
    (folder / "cloud.json").write_bytes(snapshot.dumps(snapshot.Snapshot([site])))


def running(folder, *words, conf="fairhop.conf"):
    command = [FAIRHOP, *words, "--snapshot", "cloud.json", "--config-file", conf]
    return lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder, auditing = Path(name), ("audit", "--fail-on=never", "-o", "report.html")
        prepare(folder, HOSTS)
        audit, no_places, planning, page, review = fastest(
            running(folder, *auditing),
            running(folder, *auditing, conf="no-places.conf"),
            running(folder, "rebalance", *GOALS, "-o", "plan.json"),
            running(folder, "rebalance", *GOALS, "-o", "plan.html"),
            running(folder, "rebalance", "--plan", "plan.json"),
            repeats=2,
        )
        plan = plan_file.load(folder / "plan.json")
    before = plan.before
    if not (before.against_containment and before.on_failing_hosts and before.on_drained_hosts):
        raise AssertionError("a goal had no work")
    work = f"{len(plan.moves):,} moves gain {plan.gain:,.0f} of at most {plan.upper_bound:,.0f}"
    for what, ours, theirs, more in (
        (f"Rebalance of {HOSTS:,} hosts / their audit", planning, audit, f"; {work}"),
        ("The same / the audit without volume_places", planning, no_places, ""),
        ("The plan as a page / the audit", page, audit, ""),
        ("Its review with --plan, as text / the audit", review, audit, ""),
    ):
        yield Ratio(what, ours / theirs, 3, f"{ours:.1f} s / {theirs:.1f} s{more}")
