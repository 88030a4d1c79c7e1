"""Hadoop on a cloud's servers: a master, and workers whose DataNodes keep their blocks on volumes.

Each server, and the storage node that has the volumes, is a machine on ShapedLinks. So the daemons
can have Hadoop's default ports.
"""

import contextlib
import getpass
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.live.network_volume import NetworkVolume
from tests.live.processes import LabError, Processes, side_by_side
from tests.live.yarn_lab import config, java, lab, layout, mapreduce

MASTER, WORKERS, STORAGE = "master", ("worker1", "worker2"), "storage"

_HDFS = "org.apache.hadoop.hdfs.server"
_TASK_MB, _MASTER_MB = 1024, 128
_FIRST_NBD_PORT = 10809
_PATIENCE = 600  # Seconds, for one job.


class Cluster(contextlib.ExitStack):
    """It takes the place of any YARN lab. Leaving the context removes everything."""

    def start(self, net, place):
        """Start with every machine at one place of `net`."""
        lab.down()
        java.install()
        shutil.rmtree(layout.FOLDER, ignore_errors=True)
        self._net = net
        machines = (MASTER, *WORKERS, STORAGE)
        for node in machines:
            net.add_machine(node)
        net.plug(dict.fromkeys(machines, place))
        self.uri = f"hdfs://{net.addresses[MASTER]}:8020"
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.volumes = {node: self.enter_context(NetworkVolume(folder / node)) for node in WORKERS}
        self.callback(lab.down)
        self.callback(net.shape, None)
        self._configure()
        side_by_side(self._start_hdfs, self._start_yarn)
        self._start_client()

    def run(self, tool, *arguments):
        """Run one of Hadoop's Tools on the master, in a JVM that stays. Returns what it logged."""
        log = lab.processes.log_file("client")
        before = log.stat().st_size
        print(tool, *arguments, sep="\t", file=self._client.stdin, flush=True)
        has_answered = select.select([self._client.stdout], [], [], _PATIENCE)[0]
        has_succeeded = has_answered and self._client.stdout.readline() == "0\n"
        logged = log.read_bytes()[before:].decode(errors="replace")
        if not has_succeeded:
            raise LabError(f"{tool} failed. {log} ends:\n{logged[-2000:]}")
        return logged

    def _start_hdfs(self):
        name_node = self._java(MASTER, f"{_HDFS}.namenode.NameNode", "-fs", self.uri)
        lab.processes.run("namenode", [*name_node, "-format"], java.ENV)
        lab.processes.start("namenode", name_node, java.ENV)
        nbd = Processes(layout.FOLDER / "volumes")  # Apart, since they must outlast the DataNodes.
        for port, (node, volume) in enumerate(self.volumes.items(), _FIRST_NBD_PORT):
            volume.attach(self._net, nbd, STORAGE, node, port)
            main = f"{_HDFS}.datanode.DataNode"
            command = self._java(node, main, "-fs", self.uri, volume=volume.mount_point)
            lab.processes.start(f"{node}-datanode", command, java.ENV)
        _wait_for_workers("namenode", "Processing first storage report")

    def _start_yarn(self):
        lab.processes.start("resourcemanager", self._java(MASTER, lab.MANAGER), java.ENV)
        for node in WORKERS:
            main = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
            lab.processes.start(f"{node}-nodemanager", self._java(node, main), java.ENV)
        _wait_for_workers("resourcemanager", "Transitioned from NEW to RUNNING")

    def _start_client(self):
        # The jobs' staging folder is local, and must belong to the user who submits.
        env = java.ENV | {"HADOOP_USER_NAME": getpass.getuser()}
        with lab.processes.log_file("client").open("ab") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            client = subprocess.Popen(self._java(MASTER, "Tools"), env=env, text=True, **pipes)
        self._client = self.enter_context(client)
        self.callback(client.kill)

    def _java(self, node, main, *arguments, **properties):
        own = {"daemon": node, "host": self._net.addresses[node]}
        return self._net.inside(node, *java.command(main, *arguments, **own, **properties))

    def _configure(self):
        nodes = {
            "hostname": "${lab.host}",
            "log-dirs": "${hadoop.tmp.dir}/logs",
            # One task. ApplicationMasters linger after their jobs, and must not take its room.
            "resource.memory-mb": _TASK_MB + 4 * _MASTER_MB,
            "pmem-check-enabled": False,
            "vmem-check-enabled": False,
            "disk-health-checker.enable": False,
        }
        yarn = {
            "yarn.resourcemanager.hostname": self._net.addresses[MASTER],
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
            "yarn.resourcemanager.connect.retry-interval.ms": 500,
            "yarn.scheduler.minimum-allocation-mb": _MASTER_MB,
            **{f"yarn.nodemanager.{name}": value for name, value in nodes.items()},
        }
        config.write_folder(layout.ETC, yarn | mapreduce.SHUFFLE)
        hdfs = {
            "dfs.datanode.hostname": "${lab.host}",
            "dfs.datanode.data.dir": "${lab.volume}/blocks",
            "dfs.namenode.datanode.registration.ip-hostname-check": False,
            "dfs.namenode.redundancy.considerLoad": False,  # Or a block may get too few replicas.
            "dfs.block.scanner.volume.bytes.per.second": 0,  # It would read the volumes meanwhile.
            "dfs.permissions.enabled": False,
        }
        config.write_properties(layout.ETC / "hdfs-site.xml", hdfs)
        for name in ("hdfs", "datanode", "static"):
            (layout.ETC / "webapps" / name).mkdir(parents=True)
        jobs = {
            "yarn.app.mapreduce.am.resource.mb": _MASTER_MB,
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
            "mapreduce.client.progressmonitor.pollinterval": 100,
            "mapreduce.map.memory.mb": _TASK_MB,
            "mapreduce.reduce.memory.mb": _TASK_MB,
            "mapreduce.task.io.sort.mb": 64,
            # The default file system is local, so a task would work in the client's folder.
            "mapreduce.job.working.dir": "/proc/self/cwd",
        }
        config.write_properties(layout.ETC / "mapred-site.xml", mapreduce.site() | jobs)


def _wait_for_workers(daemon, words):
    log = lab.processes.log_file(daemon)
    lab.processes.wait_for(lambda: log.read_text().count(words) >= len(WORKERS), daemon)
