"""A dead host, a lost force-delete and a disabled domain, as the real services show them."""

import contextlib
import time
import uuid

import pytest

from tests.live.cloud_lab import faults
from tests.live.cloud_lab.client import HOST
from tests.live.following import clearing, run_commands
from tests.live.processes import wait_for
from tests.live.reaping import Operator, allocation, is_gone
from tests.remedies import commands, run_in_shell
from tests.reports import findings


@pytest.fixture
def audit(fairhop, admin, write):
    conf = ("--config-file", write("f.conf", "[fairhop]\nmismatch_after = 0s\n"))
    return lambda: fairhop("audit", "--os-cloud", "lab", *conf, "-f", "json").json


def test_a_dead_host_its_local_delete_and_its_evacuation(audit, admin, tenant_a):
    moved, deleted = (
        tenant_a.boot(name, hints={"data_location": "east-1"}) for name in ("moved", "deleted")
    )
    assert {admin.show(server)[HOST] for server in (moved, deleted)} == {"c1"}
    whole = audit()["sites"][0]["capacity"]["cpu"]
    service = f"/os-services/{admin.services()['c1']['id']}"
    with contextlib.ExitStack() as outage:
        outage.enter_context(faults.service_down("c1"))
        tenant_a.delete(deleted)
        with clearing("openstack.host-down", "c1", audit) as down:
            assert (down["cost"]["holds"]["cpu"], down["cost"]["short"]) == (
                whole // 6,
                ["tenant-a"],
            )
            evacuate, _delete_service = commands(down)  # The lab needs the host again.
            run_in_shell(evacuate)
            wait_for(lambda: admin.show(moved)[HOST] != "c1", "the evacuation")
            admin.wait_status(moved, "ACTIVE")
            time.sleep(1)  # Nova's times are whole seconds.
            admin.compute.put(service, json={"status": "disabled"})  # This moves its updated_at.
            try:
                report = audit()
            finally:
                admin.compute.put(service, json={"status": "enabled"})

            assert [f["subject"]["id"] for f in findings(report, "openstack.host-down")] == ["c1"]
            site = audit()["sites"][0]
            assert (site["live_hosts"], site["capacity"]["cpu"]) == (5, whole * 5 // 6)
            causes = {f["subject"]["id"]: f["cause"] for f in report["findings"] if f["leak"]}
            assert deleted in [
                f["subject"]["id"] for f in findings(report, "openstack.local-delete")
            ]
            assert causes[deleted] == causes[moved] == down["id"]
            assert [t["holds"]["cpu"] for t in report["tenants"] if t["name"] == "tenant-a"] == [1]

            with clearing("openstack.evacuation-leftover", moved, audit) as leftover:
                kept = allocation(admin, moved).keys() - set(leftover["evidence"]["providers"])
                assert "WOULD ACT" in run_commands(leftover)[0]
            assert (len(kept), allocation(admin, moved).keys()) == (1, kept)
            outage.close()  # Its first step is to start nova-compute.


@pytest.mark.extended
def test_a_lost_force_delete(fairhop, tmp_path, admin, tenant_a):
    operator = Operator(fairhop, tmp_path, store=tmp_path / "store.db", api_hosts="")
    server = tenant_a.boot("forced")
    with faults.soft_deletes():
        tenant_a.delete(server)
        admin.wait_status(server, "SOFT_DELETED")
    assert server not in operator.leaks()
    with faults.lossy_bus(method="terminate_instance"):
        tenant_a.act(server, "forceDelete")
    operator.wait_for_leak(server, "stuck-deletion")
    operator.reap_until_ended(server)
    assert is_gone(admin, server)


def test_the_projects_of_a_disabled_domain_count_as_disabled(fairhop, admin):
    def enabled(cloud):
        sections = fairhop("snapshot", "--os-cloud", cloud).json["sites"][0]["sections"]
        (record,) = (each for each in sections["tenants"]["records"] if each["id"] == project)
        return record.get("enabled", True)

    name = f"customer-{uuid.uuid4().hex[:6]}"
    domain = admin.identity.post("/domains", json={"domain": {"name": name}}).json()["domain"]["id"]
    wanted = {"project": {"name": name, "domain_id": domain}}
    project = admin.identity.post("/projects", json=wanted).json()["project"]["id"]
    before = enabled("lab")
    admin.identity.patch(f"/domains/{domain}", json={"domain": {"enabled": False}})
    try:
        assert (before, enabled("lab"), enabled("lab-reader")) == (True, False, False)
    finally:
        admin.identity.delete(f"/domains/{domain}")
