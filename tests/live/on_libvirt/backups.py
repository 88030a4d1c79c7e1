"""Runs cinder-backup, and tells what data a backup really has."""

import contextlib
import uuid

from tests.live.cloud_lab import ceph, lab
from tests.live.on_libvirt.holdings import everything, settled
from tests.live.processes import wait_for


@contextlib.contextmanager
def backup_service(admin):
    """Every backup is deleted afterwards, which only this service can do."""
    log = lab.processes.log_file("cinder-backup")
    log.unlink(missing_ok=True)
    lab.start("cinder-backup")
    try:
        wait_for(lambda: "Cleaning up incomplete" in log.read_text(), "cinder-backup")
        yield
    finally:
        for backup in all_backups(admin):
            admin.volume.delete(f"/backups/{backup['id']}")
            settled(admin, "backups", backup["id"], None)
        lab.processes.stop("cinder-backup")


def all_backups(admin):
    return [each for kind, each in everything(admin).values() if kind == "backups"]


def write_id(volume):
    """Write a new id to the start of a volume, and return it."""
    with ceph.volume_image(volume) as image:
        image.write(data := uuid.uuid4().bytes, 0)
    return data


def read_id(volume):
    with ceph.volume_image(volume) as image:
        return image.read(0, 16)


def restored_id(operator, admin, subject):
    """Undo a delete, and return the id that the restored volume starts with."""
    assert operator.json("journal", "undo", subject, "--apply")["failure"] is None
    (restored,) = admin.volume.get(f"/volumes?name=restored-{subject}").json()["volumes"]
    return read_id(settled(admin, "volumes", restored["id"]))
