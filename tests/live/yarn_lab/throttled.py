"""A CPU-bound MapReduce job in the full lab, on nodes or tasks that each have a CPU quota."""

import contextlib
import hashlib
import itertools
import shlex
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.live import contention
from tests.live.processes import LabError
from tests.live.yarn_lab import config, java, lab, layout, mapreduce
from tests.live.yarn_lab.client import Client, listed

LATE = {"yarn.app.mapreduce.am.job.speculator.class": "fairhop.mapreduce.LateSpeculator"}

_LINES = 200  # For each map.
_PERIOD = 100_000  # Microseconds.
_USER = "root"  # Hadoop wants the staging folder, which outlasts a job, to belong to its user.
# Stands in for the tasks' JVM, so that a task is under its node's quota from its start.
_JAVA = """#!/bin/sh -e
echo $$ >{folder}/"$NM_HOST"/cgroup.procs
exec {java} "$@"
"""
# A map runs this before its first record. It takes the first quota of its node that is not in use.
_OWN_CORE = """#!/bin/sh -e
exec 9<{folder}
flock 9
for members in {folder}/"$NM_HOST"*/cgroup.procs; do
    if [ -z "$(cat "$members")" ]; then
        echo $PPID >"$members"
        exit
    fi
done
exit 1
"""
_CORES = ("", "-second")  # A node's quotas. Only `own_cores` uses the second.


class Attempt(NamedTuple):
    task: str
    host: str
    seconds: float  # For which it held its container, until its task was done.
    has_won: bool
    is_first: bool


class Outcome(NamedTuple):
    seconds: float  # From submission to the end.
    attempts: list[Attempt]  # Those that got a container.
    master_log: str


def setup():
    """The full lab without Hadoop's cgroups, under which each node starts one more JVM a job."""
    return config.Setup(properties=mapreduce.SHUFFLE, mapred=mapreduce.site())


class Nodes(contextlib.ExitStack):
    """The quotas hold for the tasks of `run`, and not for daemons or the ApplicationMaster."""

    def __init__(self):
        super().__init__()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir=layout.STATE)))
        for host, core in itertools.product(layout.NODES.values(), _CORES):
            members = self.enter_context(contention.cgroup("cpu", {"cpu.cfs_period_us": _PERIOD}))
            (self._folder / (host + core)).symlink_to(members.parent)
        (self._folder / "bin").mkdir()
        paths = {"folder": self._folder, "java": Path(java.home(), "bin/java")}
        for name, text in (("java", _JAVA), ("own-core", _OWN_CORE)):
            script = self._folder / "bin" / name
            script.write_text(text.format_map({k: shlex.quote(str(v)) for k, v in paths.items()}))
            script.chmod(0o755)

    def limit(self, host, cores):
        for quota in (self._folder / (host + core) / "cpu.cfs_quota_us" for core in _CORES):
            quota.write_text(str(round(cores * _PERIOD)))

    def throttled_periods(self, host):
        """How often the node has used up a quota so far."""
        texts = ((self._folder / (host + core) / "cpu.stat").read_text() for core in _CORES)
        return sum(int(dict(map(str.split, each.splitlines()))["nr_throttled"]) for each in texts)

    def run(self, settings, *, maps, hashes, reduces=0, options=(), own_cores=False):
        """Runs a job to its end. Each map hashes each of its lines `hashes` times.

        A node runs one task, under its quota from the start of the JVM. With `own_cores` it has
        room for two maps, and each has a whole quota from its first record.
        """
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        (folder / "in").mkdir()
        for number in range(maps):
            text = "".join(f"{number:03} {line:03}\n" for line in range(_LINES))
            (folder / "in" / str(number)).write_text(text)
        if own_cores:
            own = {"hashing.setup": self._folder / "bin/own-core", "mapreduce.map.memory.mb": 3072}
            settings = settings | own
        else:
            settings = settings | {"mapreduce.admin.user.env": f"JAVA_HOME={self._folder}"}
        arguments = (*options, folder / "in", folder / "out", hashes, reduces)
        application = mapreduce.submit("Hashing", _USER, settings, *arguments)
        path = f"/ws/v1/history/mapreduce/jobs/{application.replace('application', 'job')}"
        job = _finished(application, path)
        logs = layout.STATE.glob(f"*/logs/{application}/*_000001/stdout")
        _check_output(folder, hashes)
        return Outcome(
            seconds=(job["finishTime"] - job["submitTime"]) / 1000,
            attempts=list(_attempts(path)),
            master_log="".join(log.read_text() for log in logs),
        )


def _finished(application, path):
    def ending():
        report = Client("rm1").application(application)
        return report["finalStatus"] != "UNDEFINED" and report

    report = lab.processes.wait_for(ending, "the job to end")
    if report["finalStatus"] != "SUCCEEDED":
        raise LabError(f"{application} ended as {report['finalStatus']}: {report['diagnostics']}")
    return lab.processes.wait_for(lambda: _history(path), "the job's history")["job"]


def _check_output(folder, hashes):
    """Each line must be there once, whichever attempts ran. The first one's hash is checked."""

    def lines(pattern):
        return sorted(line for f in folder.glob(pattern) for line in f.read_text().splitlines())

    given, written = lines("in/*"), [line.split("\t") for line in lines("out/part-*")]
    digest = given[0].encode()
    for _ in range(1 + hashes):
        digest = hashlib.md5(digest, usedforsecurity=False).digest()
    if [line for line, _ in written] != given or written[0][1] != digest.hex():
        raise LabError("the job's output is wrong")


def _attempts(path):
    for task in listed(_history(f"{path}/tasks"), "tasks", "task"):
        body = _history(f"{path}/tasks/{task['id']}/attempts")
        for each in listed(body, "taskAttempts", "taskAttempt"):
            host = each.get("nodeHttpAddress", "").partition(":")[0]
            if host in layout.NODES.values():
                # The job may end before the end of an attempt that lost is recorded.
                ends = (end for end in (each["finishTime"], task["finishTime"]) if end > 0)
                seconds = max(min(ends) - each["startTime"], 0) / 1000
                has_won = each["id"] == task["successfulAttempt"]
                yield Attempt(task["id"], host, seconds, has_won, each["id"].endswith("_0"))


def _history(path):
    return mapreduce.get(mapreduce.HISTORY, path)
