"""A model cloud whose services, messages, clock and reaper all fail by a seeded schedule."""

import contextlib
import os
import random
import re
from collections import Counter
from datetime import timedelta

import sqlalchemy as sa

from fairhop.conf.settings import EARLIER_ROUNDS
from fairhop.store import Store, schema
from fairhop.store.cases import Cases
from nova_filters.api.client import ApiError
from sim_harness.fakes.cloud import FakeApi
from sim_harness.fakes.cloud.routing import error_answer
from tests.later_rounds import lie
from tests.reaping import Rig

SCHEDULES = int(os.environ.get("FAULT_SCHEDULES", "100"))  # CI runs 1,000.
HOUR, DAY = 3600, 86400


class Killed(BaseException):
    """Stands for SIGKILL: no handler of the reaper's catches it."""


class FaultyApi(FakeApi):
    world = None

    def send(self, method, service, path, query, body=None):
        world = self.world
        if world.chance(0.02 * world.call_faults):
            self.cloud.down_cells ^= {"cell2"}
        if service in world.dead_services or world.chance(0.01 * world.call_faults):
            return error_answer(service, 503, "Unavailable")
        if world.chance(0.002 * world.call_faults):
            world.step_clock()
        if misroute := world.misroute(service, path):
            return misroute
        if method == "GET":
            return super().send(method, service, path, query, body)
        world.maybe_kill()
        world.check_write(method, path, body)
        answer = super().send(method, service, path, query, body)
        world.maybe_kill()
        if world.chance(0.1):
            raise ApiError(service, "did it, but its answer was lost")
        return answer


class FaultyRig(Rig):
    """A subclass has `check_write`, `inject_faults` and `recover`."""

    call_faults = 1  # A factor on the chance of each fault that any one call can meet.

    def __init__(self, store, seed, tally):
        super().__init__(store, FaultyApi)
        self.api.world, self.tally, self.rng = self, tally, random.Random(seed)
        self.settings["reap_confirm_wait"] = timedelta()
        self.faulty, self.dead_services, self.misrouted = True, set(), None
        self.cloud.loses_message = lambda: self.chance(0.4)

    def chance(self, probability):
        return self.faulty and self.rng.random() < probability

    def maybe_kill(self):
        if self.chance(0.06):
            self.tally["kills"] += 1
            raise Killed

    def misroute(self, service, path):
        """Return a gateway's 404 in the service's own JSON, if this path is being misrouted."""
        if self.misrouted is None:
            return None
        which, ids_only, echo = self.misrouted
        if which != service or (ids_only and not re.search("[0-9a-f-]{32}", path)):
            return None
        self.tally["misrouted"] += 1
        return error_answer(service, 404, f"No route to {path}" if echo else "Not found.")

    def step_clock(self):
        wrong = timedelta(seconds=self.rng.choice([HOUR, 30 * DAY]) * self.rng.choice([1, -1]))
        self.api.clock_skew = timedelta() if self.api.clock_skew else wrong
        self.tally["clock steps"] += 1

    @contextlib.contextmanager
    def no_faults(self):
        was_faulty, self.faulty = self.faulty, False
        yield
        self.faulty = was_faulty

    def stop_faults(self):
        self.faulty, self.dead_services, self.misrouted = False, set(), None
        self.api.clock_skew, self.cloud.down_cells = timedelta(), set()


def run_schedules(new_world, schedules, tmp_path, monkeypatch, caplog):
    """Like `play`, but the reaper may also be killed before and after each write to its store."""
    caplog.set_level("INFO", "nova_filters")
    apply, world = Cases._apply, None

    def next_world(*arguments):
        nonlocal world
        world = new_world(*arguments)
        return world

    def apply_between_kills(*arguments):
        world.maybe_kill()
        apply(*arguments)
        world.maybe_kill()

    monkeypatch.setattr(Cases, "_apply", apply_between_kills)
    return play(next_world, schedules, tmp_path)


def _run_as_daemon(world, lies, rng):
    """Have each run keep its answers for the next. With `lies`, half of the runs get false ones."""
    kept = world.settings[EARLIER_ROUNDS] = {}
    target = world.target

    def target_after_lies(**options):
        for rounds in kept.values() if lies and world.faulty and rng.random() < 0.5 else ():
            lie(rounds, world.cloud, rng)
            world.tally["lies"] += 1
        if lies and not world.faulty:  # As when `reread_rounds` have passed.
            kept.clear()
        return target(**options)

    world.target = target_after_lies


def play(new_world, schedules, tmp_path):
    """Play one world for each seed, and return how often each fault and write came.

    In a third of them each run is a new process, and in the others a round of one daemon.
    """
    store, tally = Store(str(tmp_path / "s.db"), writable=True), Counter()
    with store.database.transaction() as connection:  # Kills are simulated; the disk is spared.
        connection.connection.executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY")
    for seed in range(schedules):
        with store.database.transaction() as connection:
            for table in schema.METADATA.tables.values():
                connection.execute(sa.delete(table))
        world = new_world(store, seed, tally)
        if seed % 3:
            _run_as_daemon(world, lies=seed % 3 == 2, rng=random.Random(seed))
        try:
            world.inject_faults()
            world.recover()
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
    print(dict(tally))
    assert tally["lies"] >= schedules // 10
    return tally
