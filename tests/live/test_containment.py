"""TenantSpreadFilter in a real scheduler."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fairhop import facts
from fairhop.containment import file
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from nova_filters.facts import POOLS
from tests.live.cloud_lab import layout
from tests.live.cloud_lab.client import HOST, Client
from tests.live.cloud_lab.scheduler import SCHEDULER_CONF, SCHEDULER_LOG, scheduler_settings
from tests.live.following import clearing, clearing_all, run_commands
from tests.live.processes import wait_for
from tests.live.reaping import Operator
from tests.remedies import commands, run_in_shell


@pytest.fixture(scope="module", autouse=True)
def patient_scheduler(cloud_lab):
    """The lab shares two cores with a dozen boots, and a late lookup would pass every host."""
    with scheduler_settings(f"{SCHEDULER_CONF.read_text()}lookup_timeout = 60s\n"):
        yield


@pytest.fixture
def run(fairhop, admin):
    def run(*arguments):
        return fairhop(*arguments, "--os-cloud", "lab", "--config-file", layout.FAIRHOP_CONF)

    assert run("publish").status == 0
    yield run
    for path in (layout.FACTS, layout.CONTAINMENT):
        path.unlink(missing_ok=True)
    admin.delete_all_servers()


@pytest.fixture
def audit(run, fairhop, tmp_path):
    options = {"store": "", "api_hosts": "", "broadness_limit": "40%"}
    return Operator(fairhop, tmp_path, **options).audit


def contain(*rules):
    layout.CONTAINMENT.write_bytes(file.dumps(policy := Policy("lab", rules)))
    return Shards(policy, facts.load(layout.FACTS)[POOLS].hosts)


def hosts_of(admin, name, count):
    def settled():
        mine = [server for server in admin.servers() if server["name"].startswith(name)]
        return len(mine) == count and all(s["status"] != "BUILD" for s in mine) and mine

    servers = wait_for(settled, f"the {name} servers", interval=1)
    assert [s.get("fault") for s in servers if s["status"] != "ACTIVE"] == []
    return {server[HOST] for server in servers}


def both_ways(admin, project):
    """The hosts of one multi-create, and of a dozen concurrent boots."""
    Client(project).create("together", min_count=6)
    together = hosts_of(admin, "together", 6)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: Client(project).create(f"apart-{n}"), range(12)))
    return together, hosts_of(admin, "apart", 12)


def test_a_quarantine_holds_and_the_others_avoid_it(run, admin, tenant_a, tenant_b):
    shards = contain(Rule(tenant_a.project_id, Mode.QUARANTINE, Size("5%"), enforce=True))
    assert len(shards.quarantine) == 1
    tenant_b.create("victim", min_count=6)
    assert hosts_of(admin, "victim", 6) == set(layout.HOSTS) - shards.quarantine
    assert both_ways(admin, "tenant-a") == (shards.quarantine, shards.quarantine)


def test_a_cap_holds_and_a_damaged_file_does_not_lift_it(run, audit, admin, tenant_a):
    shard = contain(Rule(EVERYONE, Mode.CAP, Size("2"), enforce=True)).allowed(tenant_a.project_id)
    together, apart = both_ways(admin, "tenant-a")
    assert (len(shard), together) == (2, shard)
    assert apart <= shard
    good = layout.CONTAINMENT.read_bytes()
    layout.CONTAINMENT.write_text("{")
    assert admin.show(tenant_a.boot("later"))[HOST] in shard
    with clearing("openstack.containment", None, audit) as damaged:
        Path(damaged["steps"][0]["file"]).write_bytes(good)
    logged = f"keeps the last good rules: {layout.CONTAINMENT} is not a valid containment file"
    assert logged in SCHEDULER_LOG.read_text()


def test_the_printed_commands_take_a_broad_project_into_a_quarantine(audit, admin, tenant_a):
    # A server migrates only within its cell, so pick a salt that puts the quarantine there.
    rule = Rule(admin.project_id, Mode.QUARANTINE, Size("5%"), enforce=True)
    pools, salts = facts.load(layout.FACTS)[POOLS].hosts, map(str, itertools.count())
    salt = next(s for s in salts if Shards(Policy(s, (rule,)), pools).quarantine == {"c1"})
    layout.CONTAINMENT.write_bytes(file.dumps(Policy(salt)))
    other = tenant_a.boot("neighbour", hints={"data_location": "east-1"})
    broad = [admin.create(f"broad-{host}", host=host) for host in ("c1", "c2", "c3")]
    assert hosts_of(admin, "broad", 3) == {"c1", "c2", "c3"}
    admin.act(broad[-1], "os-stop")
    admin.wait_status(broad[-1], "SHUTOFF")

    with clearing("tenant.broadness", admin.project_id, audit) as broadness:
        run_commands(broadness)
        with clearing_all(
            {"openstack.containment-outside": None, "openstack.containment-inside": None}, audit
        ) as (outside, inside):
            live, cold, confirm = sorted(commands(outside), key=lambda line: broad[-1] in line)
            with ThreadPoolExecutor() as pool:  # Each waits five seconds for its move.
                list(pool.map(run_in_shell, (live, cold, *commands(inside))))
            run_in_shell(confirm)
            wait_for(lambda: admin.show(broad[-1])["status"] == "SHUTOFF", "the confirmation")
    assert {admin.show(server)[HOST] for server in broad} == {"c1"}
    assert admin.show(other)[HOST] != "c1"


def test_the_printed_commands_correct_a_rule_for_a_name_and_then_its_size(audit, admin, tenant_b):
    tenant_b.create("big", "large", min_count=4)  # A host has room for three.
    hosts_of(admin, "big", 4)
    contain(Rule("tenant-b", Mode.CAP, Size("1"), enforce=True))
    with clearing("openstack.containment-unknown", "tenant-b", audit) as unknown:
        run_commands(unknown)
    with clearing("openstack.containment-placement", tenant_b.project_id, audit) as too_small:
        run_commands(too_small)
    (rule,) = file.load(layout.CONTAINMENT).policy.rules
    assert (rule.tenant, rule.mode, rule.size.text) == (tenant_b.project_id, Mode.CAP, "2")
