"""Allocations and hosts that disagree with Nova's records, on real Nova and Placement."""

import contextlib

import pytest

from tests.live.cloud_lab import faults, guests
from tests.live.cloud_lab.client import HOST
from tests.live.following import clearing, clearing_all, run_commands
from tests.live.processes import wait_for
from tests.live.reaping import Operator
from tests.remedies import commands, run_in_shell
from tests.reports import findings

ON_C1 = {"data_location": "east-1"}
TINY = {"VCPU": 1, "MEMORY_MB": 256, "DISK_GB": 1}


@pytest.fixture
def operator(fairhop, admin, tmp_path):
    own_store = {"store": tmp_path / "store.db", "api_hosts": ""}
    return Operator(fairhop, tmp_path, mismatch_after="0s", **own_store)


def provider_of(admin, host):
    listed = admin.placement.get(f"/resource_providers?name={host}").json()
    return listed["resource_providers"][0]["uuid"]


def held_by(admin, consumer):
    """A consumer's resources by provider, and its generation."""
    body = admin.placement.get(f"/allocations/{consumer}").json()
    held = {provider: each["resources"] for provider, each in body["allocations"].items()}
    return held, body.get("consumer_generation")


def allocate(admin, server, held):
    """Overwrite an allocation, as a script or a half-finished operation does."""
    body = admin.placement.get(f"/allocations/{server}").json()
    body["allocations"] = {provider: {"resources": each} for provider, each in held.items()}
    admin.placement.put(f"/allocations/{server}", json=body)


def boot_all(admin, tenant, *names, **fields):
    servers = [tenant.create(name, hints=ON_C1, **fields) for name in names]
    assert {admin.wait_status(server, "ACTIVE")[HOST] for server in servers} == {"c1"}
    return servers


def test_each_wrong_allocation_is_repaired_and_no_other_is_written(operator, admin, tenant_a):
    servers = boot_all(admin, tenant_a, *"abcdefgh")
    missing, misplaced, doubled, oversized, resized, shelved, rescued, _plain = servers
    tenant_a.act(resized, "resize", {"flavorRef": admin.flavor(2, 512)})
    tenant_a.act(shelved, "shelve")
    tenant_a.act(rescued, "rescue", {})
    volume = tenant_a.new_volume()
    healthy = [*servers[4:], tenant_a.boot_from(volume, delete_on_termination=True)]
    states = {resized: "VERIFY_RESIZE", shelved: "SHELVED_OFFLOADED", rescued: "RESCUE"}
    for server, status in states.items():
        admin.wait_status(server, status)
    assert operator.leaks() == {}

    c1, c2 = provider_of(admin, "c1"), provider_of(admin, "c2")
    wrong = {
        missing: {},
        misplaced: {c2: TINY},
        doubled: {c1: TINY, c2: TINY},
        oversized: {c1: TINY | {"MEMORY_MB": 1024}},
    }
    for server, held in wrong.items():
        allocate(admin, server, held)
    before = [held_by(admin, server) for server in healthy]
    assert operator.leaks("lab-reader").keys() == wrong.keys()
    with clearing_all(
        {
            "openstack.missing-allocation": missing,
            "openstack.misplaced-allocation": misplaced,
            "openstack.doubled-allocation": doubled,
            "openstack.wrong-size-allocation": oversized,
        },
        operator.audit,
    ) as found:
        assert "WOULD ACT" in run_in_shell(commands(found[0])[0]).stdout
        for finding in found:
            assert finding["owner"]["creator"] == "tenant-a"
            assert "ENDED" in run_in_shell(commands(finding)[-1]).stdout
    assert [held_by(admin, server)[0] for server in wrong] == [{c1: TINY}] * 4
    assert [held_by(admin, server) for server in healthy] == before

    allocate(admin, doubled, {c1: TINY})  # The same body, but someone else's by now.
    del wrong[doubled]
    assert operator.json("journal", "undo", doubled, "--apply")["not_reversible"]
    for server, held in wrong.items():
        assert operator.json("journal", "undo", server, "--apply")["failure"] is None
        assert held_by(admin, server)[0] == held
    admin.delete_all_servers()


@pytest.mark.extended
def test_a_resize_on_the_same_host_that_hung(operator, admin, tenant_a):
    (server,) = boot_all(admin, tenant_a, "hung")
    c1 = provider_of(admin, "c1")
    with (
        faults.api_option("allow_resize_to_same_host = true"),
        faults.lossy_bus(method="prep_resize") as fates,
    ):
        tenant_a.act(server, "resize", {"flavorRef": admin.flavor(2, 512)})
        wait_for(lambda: fates, "the message to resize it")
    assert held_by(admin, server)[0] == {c1: TINY | {"VCPU": 2, "MEMORY_MB": 512}}
    assert operator.leaks() == {}
    admin.act(server, "os-resetState", {"state": "active"})
    (move,) = admin.compute.get(f"/os-migrations?instance_uuid={server}").json()["migrations"]
    operator.wait_for_leak(server, "resize-leftover", confirmed=False)
    operator.take_inventories()
    with clearing_all(
        {"openstack.resize-leftover": server, "openstack.stray-allocation": move["uuid"]},
        operator.audit,
    ) as found:
        for finding in found:
            run_in_shell(commands(finding)[-1])
    assert (held_by(admin, server)[0], held_by(admin, move["uuid"])[0]) == ({c1: TINY}, {})

    assert operator.json("journal", "undo", move["uuid"], "--apply")["failure"] is None
    assert held_by(admin, move["uuid"])[0] == {c1: TINY}
    admin.placement.delete(f"/allocations/{move['uuid']}")


@pytest.mark.extended
def test_an_allocation_that_only_the_scheduler_can_make(operator, admin, tenant_a, request):
    flavor = admin.flavor(1, 300)
    request.addfinalizer(lambda: admin.compute.delete(f"/flavors/{flavor}"))
    c1, gpus = provider_of(admin, "c1"), {"extra_specs": {"resources:VGPU": "1"}}
    admin.compute.post(f"/flavors/{flavor}/os-extra_specs", json=gpus)
    made = {"name": "c1-gpu", "parent_provider_uuid": c1}
    gpu = admin.placement.post("/resource_providers", json=made).json()["uuid"]
    request.addfinalizer(lambda: admin.placement.delete(f"/resource_providers/{gpu}"))
    request.addfinalizer(admin.delete_all_servers)
    offered = {"resource_provider_generation": 0, "inventories": {"VGPU": {"total": 2}}}
    admin.placement.put(f"/resource_providers/{gpu}/inventories", json=offered)
    oversized, missing = boot_all(admin, tenant_a, "a", "b", flavor=flavor)
    right = held_by(admin, missing)[0]
    allocate(admin, oversized, right | {c1: TINY})
    allocate(admin, missing, {})
    operator.reap("--apply", "--enable", "wrong-allocation")
    assert (held_by(admin, oversized)[0], held_by(admin, missing)[0]) == (right, {})
    with clearing("openstack.missing-allocation", missing, operator.audit) as finding:
        run_commands(finding)
    assert held_by(admin, missing)[0] == right


@pytest.mark.extended
def test_a_compute_that_came_back_under_another_name(
    operator, admin, tenant_a, monkeypatch, request
):
    (server,), name = boot_all(admin, tenant_a, "stranded"), "c1.example.org"
    check = "openstack.renamed-compute"
    monkeypatch.chdir(operator.conf.parent)

    def audit():
        inventory = ("guests", "--host", name, "--connect", guests.libvirt_uri("c1"))
        assert operator.run(*inventory).status == 0
        return operator.audit()

    @request.addfinalizer
    def delete_its_service():
        if service := admin.services().get(name):
            admin.compute.delete(f"/os-services/{service['id']}")

    with contextlib.ExitStack() as outage:
        outage.enter_context(faults.service_down("c1"))
        outage.enter_context(faults.compute_renamed("c1", name))
        (suspected,) = findings(operator.audit(), check)
        assert not suspected["evidence"]["confirmed"]
        wait_for(lambda: findings(audit(), check)[0]["evidence"]["confirmed"], "the inventory")
        with clearing("openstack.renamed-compute", "c1", operator.audit) as finding:
            assert server not in operator.leaks()
            assert findings(operator.audit(), "openstack.host-down")[0]["cause"] == finding["id"]
            look, *rest = commands(finding)
            assert server not in run_in_shell(look).stdout
            outage.close()  # The step that is done by hand.
            for line in rest:
                assert "qemu:" not in line  # This machine's own libvirt is no part of the lab.
                run_in_shell(line)
    assert (name in admin.services(), server in operator.leaks()) == (False, False)
