"""The lab as a production cluster has it: HDFS, MapReduce, Spark, and containers in cgroups.

Hadoop's shuffle service and MapReduce's master listen on every address, whatever they are told. So
this lab lives in a network namespace that has only loopback, and needs root.
"""

import contextlib
import dataclasses

from tests.live.namespaces import Namespaces
from tests.live.processes import side_by_side
from tests.live.yarn_lab import cgroups, config, hdfs, java, lab, mapreduce


def setup(base=None):
    """`base`, with what the full lab adds. Without cgroup v1, the NodeManagers enforce nothing."""
    base = base or config.Setup()
    more = mapreduce.SHUFFLE | (cgroups.ENFORCING if cgroups.are_available() else {})
    return dataclasses.replace(base.updated(more), mapred=mapreduce.site())


@contextlib.contextmanager
def running(chosen=None):
    """In place of any YARN lab. The calling thread is in the namespace meanwhile."""
    lab.down()
    java.install()  # While Maven can still reach its repository.
    java.install_jar()
    with Namespaces() as net:
        net.add("hadoop")
        for host in hdfs.DATA_NODES.values():
            net.run("hadoop", "ip", "address", "add", host, "dev", "lo", check=True)
        net.move_in("hadoop")
        net.callback(lab.down)
        lab.up(chosen or setup())
        side_by_side(mapreduce.start_history, hdfs.start)
        yield
