"""Nodes that kill a share of their containers, as faulty memory or the OOM killer would."""

import contextlib
import os
import random
import signal
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

import psutil

from tests.live.yarn_lab import lab, layout

_PID_FILES = "nm-local-dir/nmPrivate/application_*/container_*/*.pid"


@dataclass
class Fates:
    """By node: the containers that started, those drawn to fail, and those that were killed."""

    started: Counter = field(default_factory=Counter)
    drawn: Counter = field(default_factory=Counter)
    killed: Counter = field(default_factory=Counter)


@contextlib.contextmanager
def failing(rates, within, seed=0):
    """Kill each node's share in `rates` of its new containers, in their first `within` seconds.

    Neither YARN nor the container is told: the NodeManager just sees its child end by SIGKILL.
    """
    streams = {node: random.Random(f"{seed} {node}") for node in rates}
    managers = lab.processes.running()
    fates, seen, doomed, done = Fates(), set(), {}, threading.Event()

    def draw():
        for node, rng in streams.items():
            for file in _pid_files(node) - seen:
                seen.add(file)
                fates.started[node] += 1
                luck, moment = rng.random(), rng.uniform(0, within)
                if luck < rates[node]:
                    fates.drawn[node] += 1
                    doomed[file] = node, time.monotonic() + moment

    def watch():
        while not done.wait(0.2):
            draw()
            for file, (node, due) in list(doomed.items()):
                if due <= time.monotonic():
                    del doomed[file]
                    fates.killed[node] += _kill(file, managers[node])

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield fates
    finally:
        done.set()
        thread.join()


def _pid_files(node):
    while True:
        with contextlib.suppress(FileNotFoundError):  # A folder went while it was being listed.
            return set((layout.STATE / node).glob(_PID_FILES))


def _kill(pid_file, manager):
    """Return whether the container was still there. An id is used only if it is this node's."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError, psutil.NoSuchProcess):
        container = psutil.Process(int(pid_file.read_text()))
        if manager.pid in (parent.pid for parent in container.parents()):
            os.killpg(container.pid, signal.SIGKILL)
            return True
    return False
