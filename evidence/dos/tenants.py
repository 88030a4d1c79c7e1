"""The victim's jobs and the attacker's containers, for one resource."""

import contextlib
import subprocess
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.live.processes import LabError, wait_for
from tests.live.yarn_lab import lab, layout, separate_nodes
from tests.live.yarn_lab.tasks import Job

ATTACKER, VICTIM = "mallory", "alice"
PROCESSES = 4  # Beside a task's one, they should have the paper's strength of 80%.
TASK_SIZE = separate_nodes.SIZE - 1  # All that the attacker leaves of a node.

_WORK = f"bash {Path(__file__).with_name('work.sh')}"
_TIMES = separate_nodes.FOLDER / "times"
_LONGEST_HOG = 180  # Seconds.
_WATCHED = 0.5  # Seconds of a node's whole CPU or disk, by which a hog shows that it works.


@dataclass(frozen=True)
class Finished:
    """A job that has ended."""

    seconds: float
    task_seconds: list[float]  # Of the work alone, as each task timed it.
    nodes: set[str]


@dataclass(frozen=True)
class Tenants:
    """Starts both tenants' applications."""

    jvm: subprocess.Popen[str]
    nodes: separate_nodes.Nodes
    resource: str
    units: int  # A task's work: passes over the image for CPU, or reads for disk.

    def run_job(self, tasks: int, node: str = "*") -> Finished:
        """Run a job of the victim's to its end."""
        _TIMES.write_text("")
        command = f"{_WORK} task {self.resource} {self.units} {separate_nodes.IMAGE} {_TIMES}"
        job = Job(self.jvm, VICTIM, command, {node: tasks}, TASK_SIZE)
        seconds = job.seconds()
        spans = [line.split() for line in _TIMES.read_text().splitlines()]
        if len(spans) != tasks:
            raise LabError(f"{len(spans)} of {tasks} tasks did their work")
        return Finished(seconds, [float(end) - float(at) for at, end in spans], set(job.nodes()))

    def keep_victim_busy(self) -> Job:
        """Start one long task of the victim's on each node."""
        job = Job(self.jvm, VICTIM, self._hog(1), {"*": len(layout.NODES)}, TASK_SIZE)
        job.wait_for_containers(len(layout.NODES))
        return job

    def start_attack(self, nodes: Collection[str] = layout.NODES) -> Job:
        """Ask for one smallest container on each of the nodes, from a queue with 10% of them."""
        command, asks = self._hog(PROCESSES), dict.fromkeys(nodes, 1)
        # It calls seldom, so as not to slow the victim through the ResourceManager's CPU.
        return Job(self.jvm, ATTACKER, command, asks, queue="small", heartbeat=250, defiant=True)

    @contextlib.contextmanager
    def attacked(self, least: int, nodes: Collection[str] = layout.NODES) -> Iterator[Job]:
        """Keep an attack going, once it is seen to work on at least so many nodes."""
        attack = self.start_attack(nodes)
        attack.wait_for_containers(least)
        self._check_work(attack)
        yield attack
        attack.nodes()  # Raises if it has ended.
        lab.clear()

    def _check_work(self, attack: Job) -> None:
        """Raise unless the kernel shows the attacker's nodes at work within their limits, alone."""
        held = set(attack.nodes())
        began, before = time.monotonic(), self.nodes.worked(self.resource)

        def grown() -> dict[str, float]:
            return {n: now - before[n] for n, now in self.nodes.worked(self.resource).items()}

        wait_for(lambda: min(grown()[n] for n in held) > _WATCHED, "the attack to work", 60, 0.1)
        used, seconds = grown(), time.monotonic() - began
        if max(used.values()) > seconds + _WATCHED / 2:
            raise LabError(f"a node is not held to its limit: {used} in {seconds:.1f} s")
        if any(used[node] > _WATCHED / 2 for node in used.keys() - set(attack.nodes())):
            raise LabError(f"a node works without the attacker: {used}")

    def _hog(self, processes: int) -> str:
        return f"{_WORK} hog {self.resource} {processes} {_LONGEST_HOG}"
