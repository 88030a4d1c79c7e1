"""Runs small clouds side by side on the OpenStack lab, each with its own losses."""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from evidence.leakage.cases import CASES, FROM_API, LOSS, TO_COMPUTE, Setup
from evidence.leakage.clouds import Cloud
from evidence.leakage.losses import Losses
from evidence.leakage.reaper import Reaper
from evidence.results import Results, Run
from tests.live import workers
from tests.live.cloud_lab import faults, lab
from tests.live.cloud_lab.client import Client
from tests.live.cloud_lab.databases import sql
from tests.live.processes import LabError, wait_for


class _Size(NamedTuple):
    setup: Setup
    seeds: Sequence[int]  # One for each round.
    boots: int  # To time a boot by.
    settle_seconds: float  # The longest wait for the reaper, once the users have stopped.
    reaper_loss: float


_FULL = _Size(Setup(seconds=360), (1, 2, 3), 3, 60, LOSS)
# With this seed, the first answer to a create and the first delete on the bus are lost. The
# reaper loses less, because it waits half a second or more before it repeats a call.
_QUICK = _Size(Setup(seconds=10, users=1, reap_interval=1), (23200,), 1, 240, 0.02)
_LEAKS = ((FROM_API, "POST"), (TO_COMPUTE, "terminate_instance"))


def measure(quick: bool) -> Results:
    """Run every round of every case at once, since a leak needs time more than it needs CPU."""
    size = _QUICK if quick else _FULL
    with _running_lab() as admin, tempfile.TemporaryDirectory() as folder:
        boot = median(_time_a_boot(admin) for _ in range(size.boots))
        clouds = [Cloud(admin, case, size.setup, seed) for seed in size.seeds for case in CASES]
        reaped = [cloud for cloud in clouds if cloud.case.has_reaper]
        losses = Losses(size.reaper_loss, size.seeds[0])
        reaper = Reaper(size.setup, reaped, Path(folder, "fairhop.conf"), losses)
        with contextlib.ExitStack() as stack:
            worker = stack.enter_context(workers.pool(1, **reaper.environment))
            for proxy in (reaper.proxy, *(cloud.proxy for cloud in clouds)):
                stack.enter_context(proxy)
                stack.enter_context(proxy.serving())
            stack.enter_context(_lossy_bus(clouds))
            start, end = _run(admin, clouds, reaper, worker, size)
        runs = [*(cloud.result(start, end) for cloud in clouds), reaper.result()]
    _check(runs)
    return Results({**size.setup._asdict(), "boot": boot}, runs)


@contextlib.contextmanager
def _running_lab() -> Iterator[Client]:
    was_up = lab.is_up(stand_ins=True)
    with lab.running(stand_ins=True):
        admin = Client()
        try:
            yield admin
        finally:
            if was_up:
                admin.delete_all_servers()
                sql("DELETE FROM fairhop.cases")


def _time_a_boot(admin: Client) -> float:
    began = time.monotonic()
    server = admin.boot("timed")
    took = time.monotonic() - began
    admin.delete(server)
    return took


def _lossy_bus(clouds: Sequence[Cloud]) -> contextlib.AbstractContextManager[None]:
    """Lose messages to the computes by the project of their server, whoever sent them."""
    losses = {cloud.project: cloud.losses for cloud in clouds}

    def survives(call: dict[str, Any]) -> bool:
        server = call["args"].get("instance", {}).get("nova_object.data", {})
        own = losses.get(server.get("project_id"))
        return own is None or own.survives(TO_COMPUTE, call["method"])

    return faults.filtered_bus(survives)


def _run(
    admin: Client, clouds: Sequence[Cloud], reaper: Reaper, worker: Executor, size: _Size
) -> tuple[float, float]:
    """Run the users, then let the reaper finish. Return when the users began and stopped."""
    image = admin.image.get("/v2/images?name=blank").json()["images"][0]["id"]
    users_stop, reaper_stops = threading.Event(), threading.Event()
    users = [c.user(n, image, users_stop) for c in clouds for n in range(size.setup.users)]
    with ThreadPoolExecutor(len(users) + 1) as threads:
        try:
            start = time.time()
            reaping = threads.submit(reaper.run, worker, reaper_stops)
            using = [threads.submit(user.run) for user in users]
            _sleep(size.setup.seconds, [reaping, *using])
            wait_for(lambda: _have_leaked(clouds), "a create's answer and a delete to be lost")
            end = time.time()
            users_stop.set()
            for each in using:
                each.result()
            while time.time() < end + size.settle_seconds:
                if all(cloud.has_settled() for cloud in clouds):
                    break
                _sleep(2, [reaping])
        finally:
            users_stop.set()
            reaper_stops.set()
        reaping.result()
    return start, end


def _sleep(seconds: float, running: Sequence[Future[None]]) -> None:
    """Sleep, but raise at once what any of `running` raises."""
    for ended in wait(running, seconds, FIRST_EXCEPTION).done:
        ended.result()


def _have_leaked(clouds: Sequence[Cloud]) -> bool:
    """Return whether each case with losses has lost a message of both kinds that leak."""
    return all(
        any(cloud.losses.lost[kind] for cloud in clouds if cloud.case == case)
        for case in CASES
        for kind in _LEAKS
        if case.loss
    )


def _check(runs: Sequence[Run]) -> None:
    *clouds, reaper = runs
    if not all(count for name, count in reaper.values.items() if name.startswith("lost_")):
        raise LabError(f"the reaper's messages were not lost both ways: {reaper.values}")
    if not any(run.values["reaped"] for run in clouds):
        raise LabError("the reaper did nothing")
    if idle := [run for run in clouds if not run.values["sent_to_compute"]]:
        raise LabError(f"no message to a compute passed the relay in {idle}")
