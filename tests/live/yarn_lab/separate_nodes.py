"""Gives each NodeManager's containers a CPU and a disk that no other node can take from.

A node's CPU is a quota on one core. Its disk is a read-only loop device, named by $DISK in its
containers, whose reads are throttled below it. So the device itself is busy, and has the queue.
"""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from tests.live.namespaces import Namespaces
from tests.live.yarn_lab import cgroups, config, java, lab, layout

SIZE = 16  # Of a node, in vcores and in GB.
_PERCENT = max(16 // os.cpu_count(), 1)
CORES = _PERCENT * os.cpu_count() / 100  # Of each node. Together they leave the daemons a core.
READS = 50  # A second. The throttle lets them go in tenths, and the readers of a larger batch race.
FOLDER = layout.FOLDER / "separate"
IMAGE = FOLDER / "image"  # What every disk holds.
IMAGE_BYTES = 2**24

_PERIOD = 50_000  # Microseconds.
_NM = "yarn.nodemanager"
_SETTINGS = cgroups.SETTINGS | {
    f"{_NM}.resource.memory-mb": 1024 * SIZE,
    f"{_NM}.resource.cpu-vcores": SIZE,
    "yarn.scheduler.maximum-allocation-mb": 1024 * SIZE,
    "yarn.scheduler.maximum-allocation-vcores": SIZE,
    # By this, a NodeManager counts its quota as all its vcores when it meters a container.
    f"{_NM}.resource.percentage-physical-cpu-limit": _PERCENT,
    f"{_NM}.linux-container-executor.cgroups.hierarchy": "${lab.daemon}",
    f"{_NM}.admin-env": f"BASH_ENV={FOLDER}/${{lab.daemon}}/enter",
    f"{_NM}.log-container-debug-info.enabled": False,  # It takes a tenth of a second of a quota.
}
# Bash runs this before a container's command. A cgroup that YARN made is already below the node's.
_ENTER = """unset BASH_ENV
export DISK={disk}
taskset --cpu-list --pid {core} $$ >/dev/null
echo $$ >{blkio}/cgroup.procs
if [[ ! -d {cpu}/$CONTAINER_ID ]]; then
    echo $$ >{cpuacct}/cgroup.procs
    echo $$ >{cpu}/cgroup.procs
fi
"""
_OWN_DISK_ONLY = 'mount --bind "$0" /sys/block; mount -t tmpfs none /proc/pressure; exec "$@"'


class Nodes:
    def __init__(self, disks):
        self._disks = disks

    def restart_with(self, properties):
        """Restarts the cluster with these in place of the earlier properties."""
        _restart(_setup(properties))
        self.limit()

    def limit(self):
        # The nodes go before the daemons. Far more would starve those on the other cores too.
        (cgroups.MOUNTS / "cpu/cpu.shares").write_text(str(8 * 1024))
        cores = sorted(os.sched_getaffinity(0))
        for index, (node, disk) in enumerate(self._disks.items()):
            own = {name: cgroups.MOUNTS / name / node for name in ("cpu", "cpuacct", "blkio")}
            for folder in own.values():
                folder.mkdir(exist_ok=True)
            # A NodeManager that enforces CPU has set the same quota, but over a whole second.
            (own["cpu"] / "cpu.cfs_period_us").write_text(str(_PERIOD))
            (own["cpu"] / "cpu.cfs_quota_us").write_text(str(round(CORES * _PERIOD)))
            (own["blkio"] / "blkio.throttle.read_iops_device").write_text(f"{_below()} {READS}")
            script = _ENTER.format(disk=disk, core=cores[index % len(cores)], **own)
            (FOLDER / node / "enter").write_text(script)

    def worked(self, resource):
        """For each node, the seconds of its whole "cpu" or "disk" that have been used."""
        if resource == "cpu":
            files = {
                node: cgroups.MOUNTS / "cpuacct" / node / "cpuacct.usage" for node in self._disks
            }
        else:
            files = {node: Path("/sys/block", d.name, "stat") for node, d in self._disks.items()}
        a_second = CORES * 1e9 if resource == "cpu" else READS
        return {node: int(file.read_text().split()[0]) / a_second for node, file in files.items()}

    def on(self, node, *command):
        """The command line that runs `command` where the node's disk is the machine's only one."""
        view = FOLDER / node / "block"
        return ["unshare", "--mount", "sh", "-ec", _OWN_DISK_ONLY, view, *command]


@contextlib.contextmanager
def running(properties):
    """Yields the Nodes of a stock cluster with these properties, which may name the jar.

    It takes the place of a running lab's cluster for the while. Without one, it starts a lab in a
    network namespace, in which the calling thread is meanwhile.
    """
    java.install()
    java.install_jar()
    with contextlib.ExitStack() as stack:
        if before := lab.current():
            lab.clear()
            stack.callback(_restart, before)
            _restart(_setup(properties))
        else:
            net = stack.enter_context(Namespaces())
            net.add("hadoop")
            net.move_in("hadoop")
            stack.callback(lab.down)
            lab.up(_setup(properties))
        FOLDER.mkdir(exist_ok=True)
        IMAGE.write_bytes(os.urandom(IMAGE_BYTES))
        nodes = Nodes({node: stack.enter_context(_disk(node)) for node in layout.NODES})
        nodes.limit()
        yield nodes


def _setup(properties):
    return config.Setup().updated(_SETTINGS | properties)


def _restart(setup):
    """Leaves HDFS and the other services running, which `lab.switch` would not."""
    lab.processes.stop(*layout.PAIR, *layout.NODES, sig=signal.SIGKILL)
    cgroups.remove()
    cgroups.create()
    layout.RULES.unlink(missing_ok=True)
    config.write_cluster(setup)
    lab.start(*setup.managers, *layout.NODES)
    lab.wait_until_whole(setup)


@contextlib.contextmanager
def _disk(node):
    attach = ["losetup", "--find", "--show", "--read-only", "--direct-io=on", IMAGE]
    disk = Path(subprocess.check_output(attach, text=True).strip())
    try:
        as_hardware = FOLDER / node / "block" / disk.name
        (as_hardware / "device").mkdir(parents=True, exist_ok=True)
        (as_hardware / "dev").write_text(Path("/sys/block", disk.name, "dev").read_text())
        yield disk
    finally:
        subprocess.run(["losetup", "--detach", disk], check=True)


def _below():
    """The MAJOR:MINOR of the whole disk that holds the image."""
    number = IMAGE.stat().st_dev
    device = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
    return (
        ((device.parent if (device / "partition").exists() else device) / "dev").read_text().strip()
    )
