"""The reaper's backups where Cinder's Ceph driver or encryption makes them hard."""

import uuid

import pytest

from tests.inbox import serving
from tests.live.cloud_lab import seed
from tests.live.cloud_lab.client import Client
from tests.live.on_libvirt import holdings
from tests.live.on_libvirt.backups import (
    all_backups,
    backup_service,
    read_id,
    restored_id,
    write_id,
)
from tests.live.on_libvirt.holdings import ask_snapshot, ask_volume, everything, settled
from tests.live.reaping import Operator

pytestmark = pytest.mark.extended


@pytest.fixture
def operator(fairhop, tmp_path, admin):
    before = everything(admin)
    with backup_service(admin), serving() as inbox:
        yield Operator(
            fairhop,
            tmp_path,
            store=tmp_path / "store.db",
            api_hosts="",
            reap_kinds="deleted-project-data",
            reap_floor=100,
            leak_backup=True,
            leak_delete_after="0s",
            notice_webhooks=inbox.hook_url,
        )
    holdings.remove_all_but(before)


@pytest.fixture
def leaver(admin):
    seed.add_project(admin, name := f"leaver-{uuid.uuid4().hex[:6]}")
    return Client(name)


def test_an_encrypted_volume_and_its_snapshot_are_restored(operator, admin, leaver):
    wanted = {"volume_type": {"name": f"luks-{uuid.uuid4().hex[:6]}"}}
    luks = admin.volume.post("/types", json=wanted).json()["volume_type"]["id"]
    cipher = {"cipher": "aes-xts-plain64", "key_size": 256, "control_location": "front-end"}
    admin.volume.post(
        f"/types/{luks}/encryption", json={"encryption": {"provider": "luks", **cipher}}
    )
    volume = settled(leaver, "volumes", ask_volume(leaver, volume_type=luks))
    data = write_id(volume)
    written = {settled(leaver, "snapshots", ask_snapshot(leaver, volume)): data}
    written[volume] = write_id(volume)
    admin.identity.delete(f"/projects/{leaver.project_id}")

    operator.reap_until_ended(*written)
    assert {each: restored_id(operator, admin, each) for each in written} == written


def test_a_kept_backup_of_a_snapshot_keeps_its_data(operator, admin, leaver):
    volume = leaver.new_volume()
    first = write_id(volume)
    snapshot = settled(leaver, "snapshots", ask_snapshot(leaver, volume))
    written = {snapshot: first, volume: write_id(volume)}

    def back_up(status, **fields):
        body = {"backup": {"volume_id": volume, "snapshot_id": snapshot, **fields}}
        made = leaver.volume.post("/backups", json=body, headers=holdings.LATEST).json()
        settled(leaver, "backups", made["backup"]["id"], status)
        settled(leaver, "snapshots", snapshot)
        return made["backup"]["id"]

    kept = back_up("available", metadata={"fairhop:keep": "yes"})
    failed = back_up("error")  # The driver has one image for both.
    admin.identity.delete(f"/projects/{leaver.project_id}")

    operator.reap_until_ended(*written)
    assert operator.reap("--apply")[failed][0] == "waiting"
    assert {each["id"] for each in all_backups(admin) if each["volume_id"] == volume} == {
        kept,
        failed,
    }
    restore = admin.volume.post(f"/backups/{kept}/restore", json={"restore": {}}).json()["restore"]
    assert read_id(settled(admin, "volumes", restore["volume_id"])) == first
    assert {each: restored_id(operator, admin, each) for each in written} == written
