"""A Ceph cluster on loopback: a monitor, a manager, and an OSD in memory for each libvirt host."""

import contextlib
import subprocess
import sys
import uuid
from pathlib import Path

from tests.live.cloud_lab import layout
from tests.live.cloud_lab.layout import CEPH_PORTS, LOOPBACK, PORTS
from tests.live.cloud_lab.services import CEPH_BINDINGS, ENV, processes, start
from tests.live.processes import LabError

USER = "cinder"
SECRET_UUID = "6b0e1c52-7d3f-4a55-9c0e-3f1a2b4c5d6e"  # Of USER's key in each libvirt.
RACKS = {"v1": "rack-1", "v2": "rack-2"}
VOLUMES_RACK = "rack-2"  # The `volumes` pool has its data only there. `vms` has it everywhere.
OSD_GB = 100

_DATA = layout.STATE / "ceph"
_KEYRING = _DATA / "keyring"
_SYSTEM_PACKAGES = Path("/usr/lib/python3/dist-packages")
_CAPABILITIES = {
    "mon.": {"mon": "allow *"},
    "client.admin": {"mon": "allow *", "osd": "allow *", "mgr": "allow *"},
    f"client.{USER}": {"mon": "profile rbd", "osd": "profile rbd", "mgr": "profile rbd"},
    "mgr.a": {"mon": "profile mgr", "osd": "allow *"},
    **{f"osd.{n}": {"mon": "profile osd", "mgr": "profile osd", "osd": "allow *"} for n in (0, 1)},
}
_CONF = f"""[global]
mon host = v2:{LOOPBACK}:{PORTS["ceph-mon"]}
ms bind msgr1 = false
ms bind port min = {CEPH_PORTS[0]}
ms bind port max = {CEPH_PORTS[-1]}
keyring = {_KEYRING}
run dir = {_DATA}
crash dir = {_DATA}
admin socket = ""
log file = ""
mon cluster log to file = false
mon data = {_DATA}/$name
mgr data = {_DATA}/$name
osd data = {_DATA}/$name
mon data avail crit = 0
mgr initial modules = ""
osd objectstore = memstore
memstore device bytes = {OSD_GB * 2**30}
# With more threads, memstore's count of used bytes can lose a write, fall below 0 and read as full.
osd op num shards = 1
osd op num threads per shard = 1
osd pool default size = 1
osd pool default pg autoscale mode = off

[mon]
log to stderr = true

[osd]
log to stderr = true
public addr = {LOOPBACK}
cluster addr = {LOOPBACK}

[mgr]
log to stderr = true
public addr = {LOOPBACK}
"""


@contextlib.contextmanager
def volume_image(volume):
    """The RBD image of a Cinder volume, to read and write."""
    sys.path.append(str(CEPH_BINDINGS))
    import rados
    import rbd

    with (
        rados.Rados(conffile=str(layout.CEPH_CONF)) as cluster,
        cluster.open_ioctx("volumes") as pool,
        rbd.Image(pool, f"volume-{volume}") as image,
    ):
        yield image


def command(*arguments, program="ceph"):
    """What one of Ceph's tools prints."""
    words = [program, *arguments]
    done = subprocess.run(words, env=ENV, capture_output=True, text=True)
    if done.returncode:
        raise LabError(f"{' '.join(words)} failed: {done.stderr}")
    return done.stdout


def up():
    _DATA.mkdir(parents=True)
    _lend_bindings()
    locations = "".join(
        f"\n[osd.{number}]\ncrush location = root=default rack={rack} host={host}\n"
        for number, (host, rack) in enumerate(RACKS.items())
    )
    layout.CEPH_CONF.write_text(_CONF + locations)
    _KEYRING.touch(0o600)
    for name, capabilities in _CAPABILITIES.items():
        options = [word for pair in capabilities.items() for word in ("--cap", *pair)]
        _set_up("ceph-authtool", _KEYRING, "--gen-key", "--name", name, *options)
    _set_up("ceph-mon", "--mkfs", "--id=a", f"--fsid={uuid.uuid4()}", f"--keyring={_KEYRING}")
    start("ceph-mon")
    for number in range(len(RACKS)):
        identity = str(uuid.uuid4())
        command("osd", "new", identity, str(number))
        (_DATA / f"osd.{number}").mkdir()
        _set_up("ceph-osd", "--mkfs", f"--id={number}", f"--osd-uuid={identity}")
        start(f"ceph-osd{number}")
    start("ceph-mgr")
    processes.wait_for(lambda: command("osd", "tree", "up").count(" up ") == len(RACKS), "the OSDs")
    command("osd", "crush", "rule", "create-replicated", "one-rack", VOLUMES_RACK, "host")
    for pool, rule in (("volumes", "one-rack"), ("vms", "replicated_rule")):
        command("osd", "pool", "create", pool, "8", "8", "replicated", rule)
        _set_up("rbd", "pool", "init", pool)
    layout.CRUSH_TREE.write_text(command("osd", "tree", "-f", "json"))


def _lend_bindings():
    """PyPI has no rados or rbd, so the services get the system's, and nothing else of its."""
    CEPH_BINDINGS.mkdir()
    for module in ("rados", "rbd"):
        for file in _SYSTEM_PACKAGES.glob(f"{module}.*.so"):
            (CEPH_BINDINGS / file.name).symlink_to(file)
    _set_up(layout.BIN / "python", "-c", "import rados, rbd")


def _set_up(*words):
    processes.run("setup-ceph", words, ENV)
