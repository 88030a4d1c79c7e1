"""Every leak, really produced among a dozen healthy servers, none of which may be touched."""

import contextlib
import signal
import subprocess
import sys
import time
import uuid

import pytest
import yaml

from fairhop.store import Store
from tests.live.cloud_lab import config, faults, guests, lab, layout, seed
from tests.live.cloud_lab.client import HOST, TASK, Client
from tests.live.following import assert_no_such_server, clearing, clearing_all, run_commands
from tests.live.processes import wait_for
from tests.live.reaping import Operator, allocation, fingerprint, is_gone
from tests.remedies import commands, run_in_shell
from tests.reports import findings
from tests.samples import ROOT

STORE = layout.database_url("fairhop")


def boot_many(client, name, count):
    client.create(name, min_count=count)

    def active():
        mine = [s for s in Client().servers() if s["name"].startswith(name)]
        return [s["status"] for s in mine] == ["ACTIVE"] * count and [s["id"] for s in mine]

    servers = wait_for(active, f"the {name} servers")
    for server in servers:
        client.show(server)  # The owner's claim.
    return servers


@pytest.fixture(scope="module")
def healthy(cloud_lab):
    admin = Client()
    admin.delete_all_servers()
    lab.age_deleted_servers()
    lab.sql("DELETE FROM fairhop.memory")
    lab.sql("DELETE FROM fairhop.cases")
    servers = boot_many(Client("tenant-b"), "healthy", 12)  # More than a page.
    return servers, fingerprint(admin, servers)


@pytest.fixture
def admin(lab_environment, healthy):
    client, (servers, before) = Client(), healthy
    yield client
    assert fingerprint(client, servers) == before
    assert not {entry.subject.id for entry in Store(STORE).cases.journal()} & set(servers)


@pytest.fixture
def operator(fairhop, tmp_path, admin, tenant_a, tenant_b):
    return Operator(
        fairhop, tmp_path, unclaimed_projects=f"{tenant_a.project_id},{tenant_b.project_id}"
    )


def lose_delete(client, server):
    with faults.lossy_bus(method="terminate_instance"):
        client.delete(server)


def test_a_lost_delete(operator, admin, tenant_a):
    server = tenant_a.boot("lost")
    lose_delete(tenant_a, server)
    tenant_a.delete(server)  # Ignored, like every stock remedy.
    with clearing("openstack.stuck-deletion", server, operator.audit) as finding:
        assert (finding["owner"]["creator"], finding["leak"]["confirmed"]) == ("tenant-a", True)
        assert operator.reap() == {server: ("would act", "reset its state, then delete it")}
        dry_run, apply = commands(finding)
        assert "WOULD ACT" in run_in_shell(dry_run).stdout
        assert admin.show(server)[TASK] == "deleting"
        assert "ENDED" in run_in_shell(apply).stdout
    assert is_gone(admin, server)


def test_a_failed_destroy_and_a_hung_driver(operator, admin, tenant_a):
    failed, hung = (
        tenant_a.boot(place, hints={"data_location": place}) for place in ("east-1", "east-2")
    )
    with contextlib.ExitStack() as broken:
        broken.enter_context(faults.driver_fault("c1", "fail-destroy"))
        broken.enter_context(faults.driver_fault("c2", "hang-destroy"))
        tenant_a.delete(failed)
        tenant_a.delete(hung)
        admin.wait_status(failed, "ERROR")
        with clearing_all(
            {"openstack.failed-deletion": failed, "openstack.hung-deletion": hung}, operator.audit
        ) as (failure, hang):
            states = operator.reap("--apply")
            assert (states[failed][0], states[hung]) == (
                "pending",
                ("waiting", "a delete is in progress on c2"),
            )
            assert (failure["steps"][0]["host"], hang["steps"][0]["host"]) == ("c1", "c2")
            assert (failure["leak"]["confirmed"], hang["leak"]["confirmed"]) == (True, True)
            assert failure["evidence"]["request_id"] in lab.processes.log_file("c1").read_text()
            broken.close()  # The first step of each is to fix the hypervisor.
            dry_run, apply = commands(failure)
            run_in_shell(dry_run, statuses=(0, 4))  # 4 until the open case's next try is due.
            run_in_shell(apply)
            wait_for(lambda: not admin.show(hung), "the hung delete")
    assert is_gone(admin, failed)
    assert is_gone(admin, hung)
    assert operator.journal(hung)["entries"] == []


def test_a_lost_build(operator, admin, tenant_a):
    with faults.lossy_bus(method="build_and_run_instance") as fates:
        server = tenant_a.create("unbuilt")
        wait_for(lambda: fates, "the build message")
    assert allocation(admin, server)
    assert operator.reap("--apply") == {}  # So far it is only a server in BUILD.
    operator.configure(stuck_build_after="1s")
    with clearing("openstack.stuck-build", server, operator.audit) as finding:
        assert finding["leak"]["confirmed"]
        run_commands(finding)
    assert is_gone(admin, server)


def test_a_deleted_project_but_not_a_disabled_one(operator, admin):
    name = f"doomed-{uuid.uuid4().hex[:6]}"
    project = seed.add_project(admin, name)
    owner = Client(name)
    plain, locked = owner.boot("plain"), owner.boot("locked")
    owner.act(locked, "lock")
    admin.identity.patch(f"/projects/{project}", json={"project": {"enabled": False}})
    assert [operator.reap("--apply") for _ in range(3)] == [{}] * 3
    admin.identity.delete(f"/projects/{project}")
    assert operator.leaks()[plain] == {"deleted-project": False}
    with clearing("openstack.deleted-project", plain, operator.audit) as finding:
        confirm, apply = commands(finding)
        assert [run_in_shell(confirm, statuses=(0, 3)).returncode for _ in range(3)] == [3, 3, 0]
        run_in_shell(apply)
    assert is_gone(admin, plain)
    assert operator.reap("--apply") == {locked: ("reported", "it is locked")}
    (protected,) = findings(operator.audit(), "openstack.deleted-project")
    run_commands(protected)  # Which only unlock it.
    operator.reap_until_ended(locked)


def test_a_lost_create_answer(operator, admin, tenant_a):
    unheard, remembered = tenant_a.create("web"), tenant_a.create("batch")
    for server in (unheard, remembered):
        admin.wait_status(server, "ACTIVE")
    time.sleep(1)
    retried = tenant_a.boot("web")
    for server in (unheard, remembered):
        operator.wait_for_leak(server, "unclaimed-server", confirmed=False)
    leaks = operator.leaks()
    assert (leaks[unheard]["duplicate-server"], retried in leaks) == (False, False)

    operator.reap("--apply")
    assert admin.show(unheard)["tags"] == ["fairhop:unclaimed"]
    operator.reap("--apply")
    for server in (unheard, remembered):
        admin.wait_status(server, "SHUTOFF")
    tenant_a.show(remembered)
    wait_for(lambda: remembered not in operator.leaks(), "the claim to be recorded")
    with faults.lossy_bus(method="start_instance") as fates:
        operator.reap_until_ended(unheard)
    assert (is_gone(admin, unheard), len(fates)) == (True, 1)
    wait_for(lambda: not operator.reap("--apply"), "the lost start to be mended")
    assert admin.wait_status(remembered, "ACTIVE")["tags"] == []
    for server in (remembered, retried):
        tenant_a.delete(server)


def test_a_listed_server_is_only_reported(operator, admin, tenant_a):
    server = tenant_a.create("listed")
    admin.wait_status(server, "ACTIVE")
    time.sleep(1)  # Nova's times are whole seconds.
    again = tenant_a.boot("listed")
    tenant_a.compute.get("/servers")
    with clearing_all(
        {"openstack.listed-only-server": server, "openstack.duplicate-server": server},
        operator.audit,
    ) as (listed, duplicate):
        assert (listed["cause"], listed["leak"]["confirmed"]) == (duplicate["id"], False)
        assert operator.reap("--apply")[server][0] == "reported"
        assert commands(listed) == commands(duplicate)
        run_commands(listed)
    for each in (server, again):
        tenant_a.delete(each)


def test_one_command_takes_an_unclaimed_server_through_its_stages(operator, admin, tenant_a):
    server = tenant_a.create("forgotten")
    with clearing("openstack.unclaimed-server", server, operator.audit) as finding:
        _claim, dry_run, apply = commands(finding)  # The test above runs the claim.
        assert "tag it fairhop:unclaimed" in run_in_shell(dry_run).stdout
        run_in_shell(apply)
    assert is_gone(admin, server)


def test_a_delete_while_the_host_is_down_even_after_archiving(operator, admin, tenant_a, request):
    stuck, ghost = (tenant_a.boot(name, hints={"data_location": "east-1"}) for name in "ab")
    request.addfinalizer(lambda: lab.sql("DELETE FROM fairhop.memory WHERE topic = 'inventory'"))
    lose_delete(tenant_a, stuck)
    operator.wait_for_leak(stuck, "stuck-deletion")  # Until deletion_grace has passed.
    with faults.computes_fenced("c1"):
        tenant_a.delete(ghost)
        states = operator.reap("--apply")
        assert states[stuck] == ("waiting", "nova-compute on c1 is not known to be up")
        assert states[ghost][0] == "reported"
        lab.archive_deleted_rows()
        assert operator.leaks()[ghost] == {"local-delete": False}
    wait_for(lambda: is_gone(admin, stuck), "the restarted compute to finish the delete")
    operator.take_inventories()
    assert operator.leaks() == {ghost: {"ghost-guest": True}}
    guests.on("c1")[ghost].unlink()
    operator.take_inventories()
    assert operator.leaks() == {}


def test_an_allocation_without_a_consumer(operator, admin, tenant_a, request):
    server = tenant_a.boot("freed")
    body = admin.placement.get(f"/allocations/{server}").json()
    tenant_a.delete(server)
    wait_for(lambda: is_gone(admin, server), "the delete")
    # What a scheduler does that claims for a server as it is being deleted. A running
    # nova-compute frees such a claim within a minute, so this provider has none.
    provider = admin.placement.post("/resource_providers", json={"name": "retired"}).json()["uuid"]
    request.addfinalizer(lambda: admin.placement.delete(f"/resource_providers/{provider}"))
    inventory = {"resource_provider_generation": 0, "inventories": {"DISK_GB": {"total": 10}}}
    admin.placement.put(f"/resource_providers/{provider}/inventories", json=inventory)
    body |= {"allocations": {provider: {"resources": {"DISK_GB": 1}}}, "consumer_generation": None}
    admin.placement.put(f"/allocations/{server}", json=body)
    with clearing("openstack.stray-allocation", server, operator.audit) as finding:
        assert finding["leak"]["confirmed"]
        run_commands(finding)
    assert is_gone(admin, server)
    (intent,) = (e for e in operator.journal(server)["entries"] if e["event"] == "intent")
    assert (
        intent["detail"]["release the allocation"]["allocations"].keys()
        == body["allocations"].keys()
    )


def test_with_half_the_delete_messages_dropped_every_deletion_completes(operator, admin, tenant_a):
    servers = boot_many(tenant_a, "lossy", 12)
    with faults.lossy_bus(loss=0.5, method="terminate_instance", seed=4) as fates:
        for server in servers:
            tenant_a.delete(server)

        def all_gone():
            operator.reap("--apply")
            return all(is_gone(admin, server) for server in servers)

        wait_for(all_gone, "every deletion")
    dropped = [was_dropped for _, was_dropped in fates]
    print(f"{sum(dropped)} of {len(dropped)} delete messages dropped")
    kinds = {e["kind"] for server in servers for e in operator.journal(server)["entries"]}
    assert kinds == {"deletion"}
    assert any(dropped[len(servers) :]), "none of the reaper's own messages was dropped"


@pytest.mark.extended
def test_killed_at_each_step_it_loses_no_case(operator, admin, tenant_a):
    # The intent, the reset, the delete, the note that they were sent, and the closing entry.
    for step, server in enumerate(boot_many(tenant_a, "killed", 5), start=1):
        lose_delete(tenant_a, server)
        reap = f"reap --os-cloud lab --once --apply --grace 0s --config-file {operator.conf}"
        command = [sys.executable, "-m", "tests.live.killable", str(step), *reap.split()]
        assert subprocess.run(command, cwd=ROOT).returncode == -signal.SIGKILL
        if operator.journal(server)["open_cases"]:
            operator.reap_until_ended(server)
        events = [entry["event"] for entry in operator.journal(server)["entries"]]
        assert (events.count("opened"), events.count("ended"), events[-1]) == (1, 1, "ended")
        assert is_gone(admin, server)


def test_terminate_shares_a_mariadb_store_with_another_reaper(operator, admin, tenant_a):
    server = tenant_a.boot("unwanted")
    terminate = ("terminate", "unwanted", "--os-cloud", "lab", "--apply")
    with Store(STORE, writable=True).database.lock("reap openstack") as is_held:
        assert is_held()
        assert "another reaper" in operator.run(*terminate).error_line
    assert operator.run(*terminate).status == 0
    assert is_gone(admin, server)


def test_a_volume_that_would_die_with_it_protects_a_server(operator, admin, tenant_a):
    volume = tenant_a.new_volume()
    server = tenant_a.boot_from(volume, delete_on_termination=True)
    (item,) = operator.json("terminate", server, "--apply")["items"]
    assert (item["state"], item["reason"]) == ("reported", "a volume would be deleted with it")
    assert f"volume {volume}" in item["finding"]["leak"]["destroys"]
    tenant_a.delete(server)


def test_what_only_looks_like_a_leak(operator, admin, tenant_a, write, monkeypatch, request):
    operator.take_inventories()
    resizing = tenant_a.boot("resizing", hints={"data_location": "west"})
    admin.act(resizing, "migrate")
    admin.wait_status(resizing, "VERIFY_RESIZE")
    foreign, body = str(uuid.uuid4()), admin.placement.get(f"/allocations/{resizing}").json()
    admin.placement.put(f"/allocations/{foreign}", json=body | {"consumer_generation": None})
    request.addfinalizer(lambda: admin.placement.delete(f"/allocations/{foreign}", raise_exc=False))
    add_narrow_clouds(admin, write, monkeypatch)
    entries = operator.journal()["entries"]

    def assert_nothing_is_a_leak(cloud="lab"):
        for _ in range(3):  # As often as it takes to call a project gone.
            assert operator.reap("--apply", cloud=cloud) == {}
        assert operator.leaks(cloud) == {}

    with faults.soft_deletes():
        soft, restored = (
            tenant_a.boot(name, hints={"data_location": "north"}) for name in ("soft", "restored")
        )
        for server in (soft, restored):
            tenant_a.delete(server)
            admin.wait_status(server, "SOFT_DELETED")
        tenant_a.act(restored, "restore")
        admin.wait_status(restored, "ACTIVE")
        admin.act(restored, "os-resetState", {"state": "error"})
        with faults.driver_fault("c1", "hang-spawn"):
            building = tenant_a.create("building", hints={"data_location": "east-1"})
            tenant_a.show(building)
            wait_for(lambda: admin.show(building)[HOST], "the build to reach its host")
            operator.take_inventories()
            assert_nothing_is_a_leak()
        for outage in (faults.cell_down, faults.cell_refusing):
            with outage("cell2"):
                assert_nothing_is_a_leak()
        assert_nothing_is_a_leak("lab-tenant-a")
        for cloud in ("other-domain-admin", "this-domain-reader"):
            refused = operator.run("reap", "--once", "--apply", "--os-cloud", cloud)
            assert "Nova answered 403" in refused.error_line
        with faults.service_down("keystone"):
            assert operator.run("reap", "--once", "--apply", "--os-cloud", "lab").status == 1
    assert operator.journal()["entries"] == entries
    assert all(allocation(admin, each) for each in (soft, restored, building, resizing, foreign))
    with clearing("openstack.unknown-consumer", foreign, operator.audit) as finding:
        show, confirm, delete = commands(finding)
        assert tenant_a.project_id in run_in_shell(show).stdout
        assert_no_such_server(confirm)
        run_in_shell(delete)
    admin.act(soft, "forceDelete")
    for server in (restored, building, resizing):
        admin.delete(server)
    lab.sql("DELETE FROM fairhop.memory WHERE topic = 'inventory'")


def add_narrow_clouds(admin, write, monkeypatch):
    """Add clouds whose tokens are scoped to one domain."""
    name = f"other-{uuid.uuid4().hex[:6]}"
    domain = admin.identity.post("/domains", json={"domain": {"name": name}}).json()["domain"]["id"]
    seed.add_project(admin, name)
    (user,) = admin.identity.get(f"/users?name={name}").json()["users"]
    auth = config.credentials(name, name)
    del auth["project_name"], auth["project_domain_id"]
    clouds = yaml.safe_load(layout.CLOUDS_YAML.read_text())
    for cloud, scope, role in [
        ("other-domain-admin", domain, "admin"),
        ("this-domain-reader", "default", "reader"),
    ]:
        seed.grant(admin, f"domains/{scope}", user["id"], role)
        clouds["clouds"][cloud] = {
            "region_name": layout.REGION,
            "auth": auth | {"domain_id": scope},
        }
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(write("clouds.yaml", yaml.safe_dump(clouds))))
