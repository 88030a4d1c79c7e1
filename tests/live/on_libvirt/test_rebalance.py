"""`fairhop rebalance` moves real guests. The tests share six servers, and each runs alone too."""

import pytest

from tests.live.cloud_lab import hypervisors, layout
from tests.live.cloud_lab.client import HOST, Client
from tests.live.processes import wait_for
from tests.live.rebalancing import Rebalancer, migrations, provider_path

ROOM_ON_V2 = 4
# Each server's project, first host and data.
SERVERS = {
    "a1": ("tenant-a", "v1", "rack-2"),
    "a2": ("tenant-a", "v2", "rack-1"),
    "b1": ("tenant-b", "v1", "rack-2"),
    "b2": ("tenant-b", "v2", "rack-1"),
    "b3": ("tenant-b", "v2", "rack-1"),
    "b4": ("tenant-b", "v2", "rack-1"),
}
GROUP = ("b1", "b2", "b3")  # No more than two of them may be on one host.


def set_vcpus(admin, host, count):
    """Return how many the host had. nova-compute resets all of an inventory but its ratio."""
    path = f"{provider_path(admin, host)}/inventories/VCPU"

    def put():
        old = admin.placement.get(path).json()
        new = old | {"allocation_ratio": (count + 0.5) / old["total"]}
        return admin.placement.put(path, json=new, raise_exc=False).ok and old

    old = wait_for(put, f"the inventory of {host} to be written")
    return int(old["total"] * old["allocation_ratio"])


class Scene:
    """Six servers, each on the host that is far from its data, and v2 is full."""

    def __init__(self, admin):
        self.admin, self.ids = admin, {}
        group = {"name": "trio", "policy": "anti-affinity", "rules": {"max_server_per_host": 2}}
        made = Client("tenant-b").compute.post("/os-server-groups", json={"server_group": group})
        self.group = made.json()["server_group"]["id"]

    def boot(self):
        """A tenant cannot name a host, so the other one has no room meanwhile."""
        for host, vcpus in {"v2": (0, ROOM_ON_V2), "v1": (len(SERVERS), ROOM_ON_V2)}.items():
            for each, count in zip(layout.HYPERVISORS, vcpus, strict=True):
                set_vcpus(self.admin, each, count)
            for name, (project, first_host, data) in SERVERS.items():
                if first_host == host:
                    hints = {"data_location": data}
                    hints |= {"group": self.group} if name in GROUP else {}
                    networks = "auto" if name == "a2" else "none"
                    self.ids[name] = Client(project).create(name, hints=hints, networks=networks)
            for server in self.ids.values():
                self.admin.wait_status(server, "ACTIVE")

    def delete_group(self):
        self.admin.compute.delete(f"/os-server-groups/{self.group}", raise_exc=False)

    def hosts(self):
        return {server["name"]: server[HOST] for server in self.admin.servers()}

    def migrations(self):
        return migrations(self.admin, *self.ids.values())

    def assert_guests_ran_on(self):
        """Each has one QEMU, on its host. One that moved has the QEMU that took over its memory."""
        qemus = {host: hypervisors.qemus(host) for host in layout.HYPERVISORS}
        moved = {server for server, *_ in self.migrations()}
        for server in self.admin.servers():
            uuid, host = server["id"], server[HOST]
            assert [each for each in qemus if uuid in qemus[each]] == [host]
            assert ("-incoming" in qemus[host][uuid].cmdline()) == (uuid in moved)
            assert hypervisors.run(host, "virsh", "domstate", uuid).strip() == "running"
            assert server["status"] == "ACTIVE"


@pytest.fixture(scope="module")
def six(cloud_lab):
    admin = Client()
    admin.delete_all_servers()
    usual = {host: set_vcpus(admin, host, 0) for host in layout.HYPERVISORS}
    scene = Scene(admin)
    try:
        scene.boot()
        yield scene
    finally:
        for host, count in usual.items():
            set_vcpus(admin, host, count)
        admin.delete_all_servers()
        scene.delete_group()


@pytest.fixture
def operator(fairhop, tmp_path, lab_environment):
    options = {"topology_file": layout.CRUSH_TREE, "scheduler_sync_wait": "15s"}
    return Rebalancer(fairhop, tmp_path, **options)


def completed(moves):
    return [(move["server"], move["from"], move["to"], "completed") for move in moves]


def test_six_moves_with_a_chain_and_a_group_are_each_made_once_across_kills(six, operator):
    assert six.hosts() == {name: host for name, (_, host, _) in SERVERS.items()}
    moves = operator.save("--goal", "locality")["moves"]
    names = [move["name"] for move in moves]
    assert sorted(names) == sorted(SERVERS)
    assert moves[0]["from"] == "v2"  # Nothing fits there until one has left.
    assert [move["to"] for move in moves if move["name"] in GROUP] == ["v1", "v2", "v1"]
    assert operator.plan("--goal", "locality", cloud="lab-reader")["moves"] == moves

    started, moved = (names[0], "started"), (names[0], "moved")
    operator.apply_until_killed(step=1)  # The journal has the move, and Nova was not asked.
    assert (operator.events(), six.migrations()) == ([started], [])
    operator.apply_until_killed(step=2)  # Nova was asked.
    assert operator.events() == [started, started]
    operator.apply_until_killed(step=1)  # The journal has its end.
    assert operator.events() == [started, started, moved]
    assert six.migrations() == completed(moves[:1])
    with operator.applying():  # The hosts are at work on the next.
        wait_for(
            lambda: {"preparing", "running"} & {status for *_, status in six.migrations()},
            "a migration to run",
        )

    assert operator.apply() == dict.fromkeys(names, ("moved", ""))
    assert six.migrations() == completed(moves)
    assert six.hosts() == {move["name"]: move["to"] for move in moves}
    six.assert_guests_ran_on()
    each_once = [(name, event) for name in names for event in ("started", "moved")]
    assert operator.events() == [started, *each_once]
    again = operator.plan()
    assert (again["moves"], again["not_movable"]) == ([], [])


@pytest.mark.extended
def test_a_quarantined_project_ends_up_inside_and_the_moves_can_be_undone(six, operator):
    def containment_findings():
        found = (finding["check"] for finding in operator.json("audit")["findings"])
        return {check.removeprefix("openstack.") for check in found if "containment" in check}

    before, earlier = six.hosts(), six.migrations()
    operator.json("contain", "set", "tenant-a", "--hosts", "v2", "--enforce")
    assert containment_findings() >= {"containment-outside", "containment-inside"}
    staying = operator.plan("--goal", "containment")["not_movable"]
    assert any("v1 is ruled out by its anti-affinity group" in s["reason"] for s in staying)
    six.delete_group()

    moves = operator.save("--goal", "containment")["moves"]
    all_moved = {move["name"]: ("moved", "") for move in moves}
    assert operator.apply() == all_moved
    assert six.hosts() == {name: "v2" if name[0] == "a" else "v1" for name in SERVERS}
    assert containment_findings() == set()

    assert {state for state, _ in operator.apply("--undo", status=3).values()} == {"skipped"}
    operator.json("contain", "lift", "tenant-a")
    assert operator.apply("--undo") == all_moved
    back = [move | {"from": move["to"], "to": move["from"]} for move in reversed(moves)]
    assert (six.hosts(), six.migrations()) == (before, earlier + completed(moves + back))
    six.assert_guests_ran_on()
