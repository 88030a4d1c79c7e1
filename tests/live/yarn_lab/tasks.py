"""Jobs whose tasks are shell commands in real containers, with no JVM. Tasks.java runs them."""

import contextlib
import dataclasses
import json
import subprocess
import uuid

from tests.live.processes import LabError, wait_for
from tests.live.yarn_lab import java, lab, layout
from tests.live.yarn_lab.client import Client

_NAMES = {host: node for node, host in layout.NODES.items()}


@contextlib.contextmanager
def master():
    """Yields the JVM that a Job needs. It outlasts a restart of the ResourceManager."""
    with lab.processes.log_file("tasks").open("ab") as log:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(java.client("Tasks"), env=java.ENV, text=True, **pipes) as jvm:
            try:
                yield jvm
            finally:
                jvm.kill()


@dataclasses.dataclass
class Job:
    """An application that is submitted at once, and asks for all its containers together."""

    jvm: subprocess.Popen
    user: str
    command: str
    tasks: dict  # How many on each node and nowhere else, where "*" is any.
    size: int = 1  # Of a container, in vcores and in GB.
    queue: str = "default"
    heartbeat: int = 50  # Milliseconds between its calls to the scheduler.
    defiant: bool = False  # It takes every node off its blacklist, in every call.

    def __post_init__(self):
        self._name = f"{self.user}-{uuid.uuid4().hex[:6]}"
        self._progress()

    def nodes(self):
        """The node of each container that it has started."""
        return [_NAMES[host] for host in self._unfailed()["hosts"]]

    def wait_for_containers(self, count):
        wait_for(lambda: len(self.nodes()) >= count, f"containers of {self._name}", 60, 0.1)

    def seconds(self):
        """Waits for its end, and gives the time from its submission."""
        return wait_for(lambda: self._unfailed().get("seconds"), f"{self._name} to end", 120, 0.1)

    def kill(self):
        Client(lab.active()).kill(self._progress()["app"])

    def _unfailed(self):
        if "error" in (progress := self._progress()):
            raise LabError(f"{self._name} failed: {progress['error']}")
        return progress

    def _progress(self):
        job = {key: getattr(self, key) for key in ("user", "command", "size", "queue", "heartbeat")}
        job["tasks"] = {layout.NODES.get(node, node): n for node, n in self.tasks.items()}
        job |= {"name": self._name, "unblock": list(_NAMES) * self.defiant}
        print(json.dumps(job), file=self.jvm.stdin, flush=True)
        if not (answer := self.jvm.stdout.readline()):
            raise LabError(f"Tasks has exited; see {lab.processes.log_file('tasks')}")
        return json.loads(answer)
