"""MapReduce in the full lab: its settings, its JobHistory server, and jobs."""

import contextlib

import requests

from tests.live.yarn_lab import hdfs, java, lab, layout
from tests.live.yarn_lab.client import Client, listed
from tests.live.yarn_lab.layout import LOOPBACK, STATE

HISTORY = f"http://{LOOPBACK}:{layout.HISTORY_PORT}"
PATIENCE = 12  # Seconds.
SHUFFLE = {
    "yarn.nodemanager.aux-services": "mapreduce_shuffle",
    "yarn.nodemanager.aux-services.mapreduce_shuffle.class": (
        "org.apache.hadoop.mapred.ShuffleHandler"
    ),
}

_SERVER = "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer"


def start_history():
    lab.processes.start("history", java.client(_SERVER), java.ENV)
    lab.processes.wait_for(lambda: get(HISTORY, "/ws/v1/history/info"), "the history server")


def start_slow_job(user, queue):
    """A job with one map for each block of hdfs.INPUT, which outlasts any test. Gives its id."""
    options = {"mapreduce.job.queuename": queue, "mapreduce.map.memory.mb": 1024}
    output = f"{hdfs.URI}/out-{user}"
    return submit("Uneven", user, options, hdfs.INPUT, output, "/", 3_600_000, 0, 1)


def submit(main, user, options, *arguments):
    defined = [f"-D{name}={value}" for name, value in options.items()]
    words = java.client(main, *defined, *arguments)
    lab.processes.run("submit", words, java.ENV | {"HADOOP_USER_NAME": user})
    return max(each["id"] for each in Client("rm1").applications() if each["user"] == user)


class UnevenJob:
    """Forty maps and two reduces. One map has 12 times the input, and another's node is slow."""

    def __init__(self):
        self._marks = folder = STATE / "uneven"
        self._held, self._hosts = [], {}
        (folder / "in").mkdir(parents=True)
        for number, lines in enumerate([240] + [20] * 39):
            (folder / "in" / str(number)).write_text(("x" * 99 + "\n") * lines)
        paths = (folder / "in", folder / "out", folder)
        self.application = submit("Uneven", "alice", {}, *paths, 250, 1050, 2)
        self.id = self.application.replace("application", "job")
        self.large_task = f"{self.id.replace('job', 'task')}_m_000000"  # Hadoop sorts by size.
        assert self._hold(self.large_task)
        self._master = (
            f"{layout.url('rm1')}/proxy/{self.application}/ws/v1/mapreduce/jobs/{self.id}"
        )
        taken = lab.processes.wait_for(lambda: self._host(self.large_task), "the first map")
        self.slow_host = max(set(layout.NODES.values()) - {taken})
        (folder / self.slow_host).touch()

    def wait_for_straggler(self):
        """The id of a task that has run on the slow node for over PATIENCE seconds.

        It and the large task cannot end until `wait_for_end`, and LATE must pick both meanwhile.
        """

        def tasks(state):
            every = listed(get(self._master, "/tasks") or {}, "tasks", "task")
            return [task["id"] for task in every if task["state"] == state]

        def hold_slow_task():
            slow = (task for task in tasks("RUNNING") if self._host(task) == self.slow_host)
            return next(filter(self._hold, slow), None)

        def has_evidence():
            # LATE picks from the slowest quarter of the started tasks, and a task whose JVM is
            # starting has a rate of 0. So that quarter must have room for all that run, one a node.
            # A node is rated from three tasks on, and the one to hold will be the third.
            done = tasks("SUCCEEDED")
            is_room = len(done) + 2 >= 4 * len(layout.NODES)
            return is_room and [*map(self._host, done)].count(self.slow_host) >= 2

        lab.processes.wait_for(has_evidence, "many maps to finish")
        task = lab.processes.wait_for(hold_slow_task, "a task on the slow node")
        lab.processes.wait_for(
            lambda: self._attempt(task).get("elapsedTime", 0) > 1000 * PATIENCE, "it to be late"
        )
        return task

    def wait_for_end(self):
        for mark in self._held:
            mark.unlink()
        lab.processes.wait_for(lambda: not Client("rm1").applications(), "the job to end")
        path = f"/ws/v1/history/mapreduce/jobs/{self.id}"
        lab.processes.wait_for(lambda: get(HISTORY, path), "the job's history")

    def _hold(self, task):
        """Keep a map from ending. False if it is ending already."""
        try:
            (self._marks / task).touch(exist_ok=False)
        except FileExistsError:
            return False
        self._held.append(self._marks / task)
        return True

    def _host(self, task):
        if not self._hosts.get(task):
            self._hosts[task] = self._attempt(task).get("nodeHttpAddress", "").partition(":")[0]
        return self._hosts[task]

    def _attempt(self, task):
        body = get(self._master, f"/tasks/{task}/attempts") or {}
        return next(iter(listed(body, "taskAttempts", "taskAttempt")), {})


def get(daemon, path):
    """None, unless it answers with JSON."""
    session = Client("rm1").session
    with contextlib.suppress(requests.RequestException):
        answer = session.get(daemon + path, timeout=20, allow_redirects=False)
        return answer.json() if answer.status_code == 200 else None
    return None


def site():
    """For mapred-site.xml."""
    options, home = " ".join(java.OPTIONS), java.home()
    # Hadoop's own classpath begins with the container's folder, which rules out the class archive.
    options += f" -classpath {java.CLASSPATH}:$CLASSPATH"
    history = {
        "webapp.address": f"{LOOPBACK}:{layout.HISTORY_PORT}",
        "address": f"{LOOPBACK}:{layout.HISTORY_PORT + 1}",
        "admin.address": f"{LOOPBACK}:{layout.HISTORY_PORT + 2}",
    }
    return {
        "mapreduce.framework.name": "yarn",
        "mapreduce.job.log4j-properties-file": str(layout.ETC / "log4j.properties"),
        "mapreduce.shuffle.port": 0,  # Any: the NodeManagers share their addresses.
        "mapreduce.application.classpath": f"{layout.JARS},{layout.JARS}/*",
        "mapreduce.admin.user.env": f"JAVA_HOME={home}",
        "yarn.app.mapreduce.am.env": f"JAVA_HOME={home}",
        "yarn.app.mapreduce.am.command-opts": options,
        "mapred.child.java.opts": options,
        "yarn.app.mapreduce.am.staging-dir": str(STATE / "staging"),
        "yarn.app.mapreduce.am.resource.mb": 1024,
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 250,
        # One task a node, or starting their JVMs on two cores would drown the pauses.
        "mapreduce.map.memory.mb": 5120,
        "mapreduce.reduce.memory.mb": 5120,
        "mapreduce.task.io.sort.mb": 1,
        "mapreduce.task.progress-report.interval": 500,
        "mapreduce.map.speculative": False,
        "mapreduce.reduce.speculative": False,
        "mapreduce.job.reduce.slowstart.completedmaps": 1,
        **{f"mapreduce.jobhistory.{name}": value for name, value in history.items()},
    }
