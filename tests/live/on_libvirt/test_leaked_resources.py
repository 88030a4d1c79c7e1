"""Leaks in the real Cinder, Neutron and Glance, among healthy resources that must not change."""

import json
import time
import uuid
from types import SimpleNamespace

import pytest
import yaml
from msgspec.structs import replace

from fairhop.conf import settings
from fairhop.formats.shell import shell_line
from fairhop.store import Store
from nova_filters.api.client import ApiReader
from nova_filters.api.connection import Connection
from nova_filters.checks.leak_kinds import OF_RESOURCES
from nova_filters.source.resource_types import BY_NOUN
from tests import holdings as model_holdings
from tests import inbox as notices
from tests.live.cloud_lab import config, faults, hypervisors, lab, layout, seed
from tests.live.cloud_lab.client import HOST, TASK, Client
from tests.live.cloud_lab.services import ENV, config_files
from tests.live.following import clearing_all, run_commands
from tests.live.on_libvirt import holdings
from tests.live.on_libvirt.backups import all_backups, backup_service, restored_id, write_id
from tests.live.on_libvirt.holdings import ask_snapshot, ask_volume, everything, settled, status_of
from tests.live.processes import wait_for
from tests.live.reaping import Operator
from tests.live.test_model_fidelity import Recorder
from tests.remedies import commands, run_in_shell

EVERY_KIND = ("--enable", ",".join(OF_RESOURCES))


@pytest.fixture(scope="module")
def healthy(cloud_lab):
    admin = Client()
    admin.delete_all_servers()
    unlimited = {"quota_set": {"volumes": -1, "snapshots": -1}}
    for project in layout.PROJECTS:
        admin.volume.put(f"/os-quota-sets/{Client(project).project_id}", json=unlimited)
    before = everything(admin)
    try:
        server = holdings.make_healthy(admin, Client("tenant-b"))
        ours = {i: each for i, each in everything(admin).items() if i not in before}
        assert len(ours) >= 50
        yield SimpleNamespace(records=ours | before, server=server)
    finally:
        holdings.remove_all_but(before)


@pytest.fixture
def admin(lab_environment, healthy):
    """An administrator. After each test, every healthy resource is as it was."""
    client = Client()
    yield client
    now = everything(client)
    for each, record in healthy.records.items():
        assert now.get(each) == record


@pytest.fixture
def inbox():
    with notices.serving() as served:
        yield served


@pytest.fixture
def operator(fairhop, tmp_path, admin, inbox):
    return Operator(
        fairhop,
        tmp_path,
        store=tmp_path / "store.db",
        api_hosts="",
        reap_kinds="",
        reap_max_count=100,
        reap_floor=100,
        mismatch_after="1s",
        stuck_resource_after="1s",
        leak_delete_after="0s",
        notice_mail_url=inbox.mail_url,
        notice_webhooks=inbox.hook_url,
        notice_addresses="tenant-a:a@example.com",
        notice_fallback_address="operators@example.com",
    )


@pytest.fixture
def use_clouds(admin, write, monkeypatch):
    def use(clouds):
        clouds = {name: {"region_name": layout.REGION, **each} for name, each in clouds.items()}
        file = write("clouds.yaml", yaml.safe_dump({"clouds": clouds}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(file))

    return use


def reap_until_ended(operator, *subjects):
    operator.configure(reap_kinds=EVERY_KIND[1])
    operator.reap_until_ended(*subjects)
    operator.configure(reap_kinds="")


def image_named(client, name):
    return client.image.get(f"/v2/images?name={name}").json()["images"][0]["id"]


def test_what_a_deleted_server_leaves_is_found_and_removed(
    operator, admin, tenant_a, inbox, healthy
):
    private, public = (holdings.network_id(admin, name) for name in ("private", "public"))
    attached, reserved, unknown = (ask_volume(tenant_a) for _ in range(3))
    gone, shelved = (tenant_a.create(name) for name in ("gone", "old"))
    tenant_a.wait_status(shelved, "ACTIVE")
    tenant_a.act(shelved, "shelve")
    host = admin.wait_status(gone, "ACTIVE")[HOST]
    holdings.attach(tenant_a, gone, settled(tenant_a, "volumes", attached))
    holdings.reserve(tenant_a, gone, settled(tenant_a, "volumes", reserved))
    holdings.reserve(admin, healthy.server, settled(tenant_a, "volumes", unknown))
    settled(tenant_a, "volumes", attached, "in-use")
    with faults.compute_losing("snapshot_instance"):
        tenant_a.act(gone, "createImage", {"name": "unfinished"})
    tenant_a.wait_status(shelved, "SHELVED_OFFLOADED")
    unfinished, shelve_image = (image_named(tenant_a, n) for n in ("unfinished", "old-shelved"))
    with faults.service_down("cinder-api", "glance"):
        for server in (gone, shelved):
            tenant_a.delete(server)
        wait_for(lambda: not (admin.show(gone) or admin.show(shelved)), "the servers to go")
    # A build makes these calls even if its server is deleted meanwhile.
    late = {"network_id": private, "device_id": gone, "project_id": tenant_a.project_id}
    bound = {"device_owner": "compute:nova", "binding:host_id": host}
    novas = admin.create_in_neutron("port", **late)["id"]
    owners = admin.create_in_neutron("port", name="mine", **late, **bound)["id"]
    address = tenant_a.create_in_neutron("floatingip", floating_network_id=public, port_id=novas)[
        "id"
    ]

    expected = {
        **{each: {"stale-attachment": True} for each in (attached, reserved)},
        unknown: {"volume-mismatch": True},
        **{each: {"stale-port": True} for each in (novas, owners, address)},
        **{each: {"unusable-image": True} for each in (unfinished, shelve_image)},
    }
    wait_for(lambda: operator.leaks().keys() >= expected.keys(), "the leaks")
    assert operator.leaks() == expected
    assert {state for state, _ in operator.reap("--apply").values()} == {"waiting"}

    inbox.mail_status = "451 Try later"
    held = operator.reap("--apply", "--only", unfinished, *EVERY_KIND)[unfinished]
    assert (held[0], "could not be told: mail failed (Sending" in held[1]) == ("waiting", True)
    assert tenant_a.image.get(f"/v2/images/{unfinished}").json()["tags"] == []
    inbox.mail_status = "250 OK"

    with clearing_all(
        {
            "openstack.stale-attachment": attached,
            "openstack.volume-mismatch": unknown,
            "openstack.stale-port": novas,
            "openstack.unusable-image": shelve_image,
        },
        operator.audit,
    ) as found:
        for finding in found:
            run_in_shell(commands(finding)[-1])
    reap_until_ended(operator, reserved, owners, unfinished)

    now = everything(admin)
    assert not now.keys() & {novas, unfinished, shelve_image}
    assert {now[each][1]["status"] for each in (attached, reserved, unknown)} == {"available"}
    assert (now[owners][1]["device_id"], now[address][1]["port_id"]) == ("", None)
    assert operator.leaks() == {}
    assert {mail["To"] for mail in inbox.mails} == {"a@example.com"}
    assert (len(inbox.about(shelve_image)), len(inbox.posts)) == (2, len(inbox.mails))

    undone = operator.json("journal", "undo", owners, "--apply")
    assert (undone["failure"], undone["not_reversible"]) == (None, [])
    assert admin.network.get(f"/v2.0/ports/{owners}").json()["port"]["device_id"] == gone
    assert "no backup" in operator.json("journal", "undo", unfinished)["not_reversible"][0]
    admin.network.delete(f"/v2.0/ports/{owners}")


def test_lost_messages_leave_volumes_and_a_port_that_are_repaired(
    operator, admin, tenant_a, write, use_clouds
):
    server = tenant_a.create("busy", networks=[{"uuid": holdings.network_id(admin, "private")}])
    detaching, deleting, parent = (ask_volume(tenant_a) for _ in range(3))
    with faults.cinder_losing("delete_volume"):
        tenant_a.volume.delete(f"/volumes/{settled(tenant_a, 'volumes', deleting)}")
    snapshot = settled(
        tenant_a, "snapshots", ask_snapshot(tenant_a, settled(tenant_a, "volumes", parent))
    )
    settled(tenant_a, "volumes", detaching)
    with faults.cinder_losing("delete_snapshot"):
        tenant_a.volume.delete(f"/snapshots/{snapshot}")
    with faults.cinder_losing("create_snapshot"):
        unmade = ask_snapshot(tenant_a, parent)
    with faults.cinder_losing("create_volume"):
        creating = ask_volume(tenant_a)
    host = admin.wait_status(server, "ACTIVE")[HOST]
    holdings.attach(tenant_a, server, detaching)
    settled(tenant_a, "volumes", detaching, "in-use")
    with faults.compute_losing("detach_volume"):
        tenant_a.compute.delete(f"/servers/{server}/os-volume_attachments/{detaching}")
    # A live migration makes these two calls, and one that then fails may not take them back.
    (other,) = set(layout.HYPERVISORS) - {host}
    (port,) = (
        each["id"] for each in admin.network.get(f"/v2.0/ports?device_id={server}").json()["ports"]
    )
    nova = Client("service")
    nova.network.post(f"/v2.0/ports/{port}/bindings", json={"binding": {"host": other}})
    nova.network.put(f"/v2.0/ports/{port}/bindings/{other}/activate")

    operator.wait_for_leak(port, "misbound-port", confirmed=False)
    settled(tenant_a, "volumes", ask_volume(tenant_a))  # The back end is seen to be at work.

    def is_confirmed():
        for each in layout.HYPERVISORS:
            guests = write("g.json", hypervisors.run(each, "fairhop", "guests", "-f", "json"))
            assert operator.run("guests", "--import", guests).status == 0
        return operator.leaks().get(port) == {"misbound-port": True}

    wait_for(is_confirmed, "inventories from after the port's last change")
    stuck = {
        each: {"stuck-volume": True} for each in (creating, deleting, detaching, snapshot, unmade)
    }
    assert operator.leaks() == stuck | {port: {"misbound-port": True}}
    refused = operator.reap("--apply", "--only", port, *EVERY_KIND)[port][1]
    assert "takes the role `service`: Neutron answered 403" in refused
    use_clouds({"lab": {"auth": config.credentials("service", "service")}})
    with clearing_all(
        {"openstack.stuck-volume": deleting, "openstack.misbound-port": port}, operator.audit
    ) as found:
        for finding in found:
            run_commands(finding)
    reap_until_ended(operator, creating, detaching, snapshot, unmade)

    assert [status_of(admin, "volumes", v) for v in (creating, deleting, detaching)] == [
        "error",
        None,
        "in-use",
    ]
    assert [status_of(admin, "snapshots", each) for each in (snapshot, unmade)] == [None, "error"]
    bindings = admin.network.get(f"/v2.0/ports/{port}/bindings").json()["bindings"]
    assert [(each["host"], each["status"]) for each in bindings] == [(host, "ACTIVE")]
    tenant_a.delete(server)
    wait_for(lambda: not admin.show(server), "the server to go")


def follow_by_hand(finding, tmp_path):
    """Run a finding's commands, each where its step says, with the lab's files for nova-manage."""
    for step in (each for each in finding["steps"] if each["argv"]):
        program, *words = step["argv"]
        if program == "nova-manage":
            words = [str(tmp_path / w) if w == "connector.json" else w for w in words]
            words[:0] = config_files("nova", *filter(None, [step["host"]]))
        if step["host"]:
            printed = hypervisors.run(step["host"], program, *words)
            (tmp_path / "connector.json").write_text(printed)
        elif program == "nova-manage":
            lab.processes.run("setup-nova", [program, *words], ENV)
        else:
            run_in_shell(shell_line(*step["argv"]), statuses=(int("fails" in step["expect"]),))
        if words[-3:-1] == ["server", "stop"]:
            Client().wait_status(words[-1], "SHUTOFF")


@pytest.mark.extended
def test_what_is_only_suspected_is_cleared_by_hand(operator, admin, tenant_a, tmp_path):
    server, stranger, nova = tenant_a.create("doubted"), str(uuid.uuid4()), Client("service")
    unknown, doubled, unfinished, reserved = (tenant_a.new_volume() for _ in range(4))
    host = admin.wait_status(server, "ACTIVE")[HOST]
    (other,) = set(layout.HYPERVISORS) - {host}
    holdings.attach(tenant_a, server, doubled)
    settled(tenant_a, "volumes", doubled, "in-use")
    for volume, on in ((unknown, host), (doubled, other)):
        holdings.connect(nova, server, volume, on)
    with faults.compute_losing("attach_volume"):
        holdings.attach(tenant_a, server, unfinished)
    holdings.reserve(tenant_a, stranger, reserved)
    private = holdings.network_id(admin, "private")
    port = tenant_a.create_in_neutron("port", network_id=private, device_id=stranger)["id"]
    mapping = json.dumps([{"snapshot_id": stranger}])
    image = holdings.new_image(tenant_a, block_device_mapping=mapping)

    suspects = dict.fromkeys((unknown, doubled, unfinished), "volume-mismatch")
    suspects |= {reserved: "stale-attachment", port: "stale-port", image: "unusable-image"}
    wait_for(lambda: operator.leaks().keys() == suspects.keys(), "the suspects")
    assert operator.leaks() == {each: {check: False} for each, check in suspects.items()}
    assert {state for state, _ in operator.reap("--apply", *EVERY_KIND).values()} == {"reported"}
    for finding in operator.audit()["findings"]:
        follow_by_hand(finding, tmp_path)
    admin.wait_status(server, "ACTIVE")
    time.sleep(2)  # Past mismatch_after.
    assert operator.leaks() == {}
    assert unfinished in hypervisors.run(host, "virsh", "dumpxml", server)
    tenant_a.delete(server)
    wait_for(lambda: not admin.show(server), "the server to go")


def test_a_deleted_project_is_emptied_with_backups(operator, admin, inbox):
    name = f"leaver-{uuid.uuid4().hex[:6]}"
    project, public = seed.add_project(admin, name), holdings.network_id(admin, "public")
    leaver = Client(name)
    user = leaver.session.get_user_id()
    admin.identity.patch(f"/users/{user}", json={"user": {"email": "leaver@example.com"}})
    with backup_service(admin):
        root, network = leaver.new_volume(), holdings.routed_network(leaver, public)
        spare = leaver.create_in_neutron("port", network_id=network)["id"]
        written = {}
        for _ in range(2):
            data = write_id(root)
            written[settled(leaver, "snapshots", ask_snapshot(leaver, root))] = data
        written[root] = write_id(root)
        server = leaver.boot_from(root, delete_on_termination=True, networks=[{"uuid": network}])
        (port,) = leaver.network.get(f"/v2.0/ports?device_id={server}").json()["ports"]
        leaver.create_in_neutron("floatingip", floating_network_id=public, port_id=port["id"])
        image = holdings.new_image(leaver)
        leaver.act(server, "lock")
        admin.identity.delete(f"/projects/{project}")

        def held():
            return {i for i, (_, each) in everything(admin).items() if project in json.dumps(each)}

        owned = held()
        operator.configure(leak_backup=True, leak_delete_after="1h", stuck_resource_after="6h")
        wait_for(
            lambda: (
                operator.reap()[server][0] == "reported"
                and operator.leaks()[root].get("deleted-project-volume")
            ),
            "proof",
        )
        marked = operator.reap("--apply", "--owner", project, *EVERY_KIND, "--reason", "T-42")
        assert ({state for state, _ in marked.values()}, held()) == ({"pending"}, owned)
        assert "T-42" in inbox.about(server)[0]
        assert "fairhop:to-be-deleted" in admin.show(server)["tags"]
        lapse(operator)

        with clearing_all(
            {
                "openstack.deleted-project-volume": root,
                "openstack.deleted-project-image": image,
                "openstack.deleted-project-network": spare,
                "openstack.deleted-project": server,
            },
            operator.audit,
        ) as (finding, *_):
            run_in_shell(commands(finding)[-1], timeout=600)
        backups = {each["id"]: each["name"] for each in all_backups(admin)}
        assert sorted(backups.values()) == sorted(f"fairhop-backup-{each}" for each in written)
        assert held() == backups.keys()  # Their descriptions name it.
        assert "fairhop-temporary-" not in admin.volume.get("/volumes").text
        assert server not in {*hypervisors.qemus("v1"), *hypervisors.qemus("v2")}
        assert {mail["To"] for mail in inbox.mails} == {
            "leaver@example.com",
            "operators@example.com",
        }

        assert {each: restored_id(operator, admin, each) for each in written} == written


def lapse(operator):
    """Bring every open case's next stage forward to now, rather than wait for it."""
    cases = Store(str(operator.conf.parent / "store.db"), writable=True).cases
    for case in cases.open_cases():
        cases.save(replace(case, next_at=case.stage_since))


@pytest.mark.extended
def test_nothing_is_a_leak_while_it_is_built_moved_shelved_or_backed_up(operator, admin, tenant_a):
    operator.configure(mismatch_after="10s", stuck_resource_after="6h")
    audits = []

    def watch(condition, what):
        def look():
            is_met = condition()
            audits.append(operator.leaks())
            return is_met

        wait_for(look, what, interval=0)

    def watch_server(status):
        watch(lambda: (s := admin.show(server))["status"] == status and not s[TASK], status)

    volume = tenant_a.new_volume()
    server = tenant_a.create("moving", networks=[{"uuid": holdings.network_id(admin, "private")}])
    watch_server("ACTIVE")
    holdings.attach(tenant_a, server, volume)
    watch(lambda: status_of(tenant_a, "volumes", volume) == "in-use", "the attach")
    admin.act(server, "os-migrateLive", {"host": None, "block_migration": "auto"})
    watch_server("ACTIVE")
    tenant_a.act(server, "createBackup", {"name": "daily", "backup_type": "daily", "rotation": 1})
    watch_server("ACTIVE")
    for action, status in (("shelve", "SHELVED_OFFLOADED"), ("unshelve", "ACTIVE")):
        tenant_a.act(server, action)
        watch_server(status)
    tenant_a.delete(server)
    watch(lambda: not admin.show(server), "the delete")
    assert audits == [{}] * len(audits)
    print(len(audits), "audits")


SERVICES = {"compute": "nova-api", "block_storage": "cinder-api", "network": "neutron"}
SERVICES |= {"image": "glance", "placement": "placement", "identity": "keystone"}


def test_nothing_is_a_leak_with_a_service_down_or_misrouted(operator, use_clouds):
    lab_cloud = {"auth": config.credentials("admin", "admin")}
    clouds = {}
    for service, name in SERVICES.items():
        wrong = layout.url("placement" if name == "nova-api" else "nova-api", "/v2.1")
        for how, url in {
            "down": f"http://{layout.LOOPBACK}:{notices.free_port()}",
            "misrouted": wrong,
        }.items():
            clouds[f"{name}-{how}"] = lab_cloud | {f"{service}_endpoint_override": url}
    use_clouds(clouds)
    for cloud in clouds:
        result = operator.run(
            "reap", "--once", "--apply", *EVERY_KIND, "--os-cloud", cloud, "-f", "json"
        )
        if result.status == 1:  # Without Nova's time, or its services, it does not begin.
            assert cloud.startswith("nova-api"), result.err
        else:
            assert (result.status, result.json["items"]) == (4, []), cloud


def test_the_models_answers_have_the_real_shapes(admin, rig):
    made = model_holdings.furnish(rig, rig.a)
    del rig.cloud.resources.items["backups"][made.backup["id"]]  # The healthy set has none.

    def facts(transport):
        recorder = Recorder(transport)
        recorder.collect()
        for kind in BY_NOUN.values():
            assert kind.find(ApiReader(recorder), str(uuid.uuid4())) is None
        theirs = ("/v2", "/volumes", "/snapshots", "/backups", "/attachments")
        return {fact for fact in recorder.facts if fact[0].split()[1].startswith(theirs)}

    modelled = facts(rig.api)
    assert len(modelled) > 50
    assert modelled - facts(Connection("lab", settings.defaults())) == set()
