"""A later round gives what a full read would, in few calls, and never hides a failure."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from fairhop.conf import settings
from fairhop.snapshot import NODES
from nova_filters import sections
from nova_filters.source.rounds import Answers, rounds_of
from sim_harness.fakes.cloud import FakeApi
from sim_harness.fakes.cloud.routing import error_answer
from tests.later_rounds import Reader, differences
from tests.mismatches import HOUR, TINY, allocate
from tests.samples import small_cloud

VALUES = settings.defaults(api_concurrency=1)


class FailingApi(FakeApi):
    failing = None  # Calls fail if their path ends so.

    def send(self, method, service, path, query, body=None):
        if self.failing and path.endswith(self.failing):
            return error_answer(service, 503, "Unavailable")
        return super().send(method, service, path, query, body)


class World:
    """A cloud with nested, sharing and full providers, a leak of each kind, and its changes."""

    def __init__(self, seed=0, **options):
        self.cloud, self.a, _ = small_cloud()
        cloud, self.rng = self.cloud, random.Random(seed)
        self.api, self.c1 = FailingApi(cloud, max_limit=7), cloud.hosts["c1"]
        values = {**VALUES, settings.SKIP_MOVES: not options.get("for_leaks")}
        self.reader = Reader(self.api, values, **options)
        self.gpu = cloud.add_provider("c1-gpu", {"VGPU": (1, 0, 1.0)}, self.c1.provider)
        self.pool = cloud.add_provider("pool", {"DISK_GB": (30, 0, 1.0)}, shared=True)
        self.metal = cloud.add_provider("metal", {"CUSTOM_METAL": (1, 0, 1.0)})
        cloud.allocate("tenant", self.a.id, self.metal, {"CUSTOM_METAL": 1})
        self.stuck, self.stray, *_ = (self.boot(self.c1) for _ in range(4))
        cloud.delete(self.stuck, lost=True)
        self.delete_and_leave_allocation(self.stray)
        self.unplaced = self.fail_boot()
        cloud.advance(HOUR / 2)
        self.check()

    def check(self):
        site = self.reader.later(self.cloud.now)
        assert differences(site, self.reader.fresh(self.cloud.now)) == {}
        return site

    def host(self):
        return self.rng.choice(list(self.cloud.hosts.values()))

    def server(self):
        idle = (s for s in self.cloud.servers.values() if not s.task_state and s.host)
        return self.rng.choice([s for s in idle if s.vm_state == "active"] or [self.boot()])

    def boot(self, host=None):
        return self.cloud.boot("server", self.a, host or self.host())

    def delete(self):
        self.cloud.delete(self.server(), lost=self.rng.random() < 0.3)

    def replace_server(self):
        self.cloud.delete(server := self.server())
        self.boot(server.host)

    def delete_and_leave_allocation(self, server=None):
        self.cloud.reaches_placement = False
        self.cloud.delete(server or self.server())
        self.cloud.reaches_placement = True

    def fail_boot(self):
        self.cloud.delete(server := self.cloud.fail_boot(self.cloud.new_id(), self.a))
        return server

    def soft_delete(self):
        self.cloud.soft_delete(self.server())

    def reset(self):
        server = self.rng.choice(list(self.cloud.servers.values()))
        server.vm_state, server.task_state = "error", None
        self.cloud.record(server, "resetState")

    def tag(self):
        self.server().tags.append(self.cloud.new_id())

    def move(self):
        server = self.server()
        held = getattr(self.cloud.allocations.get(server.id), "providers", ())
        if targets := [h for h in self.cloud.hosts.values() if h.provider not in held]:
            self.rng.choice([self.cloud.migrate, self.cloud.evacuate])(server, targets[0])

    def confirm(self):
        for each in [m for m in self.cloud.migrations.values() if m.status == "finished"]:
            self.cloud.confirm(each)

    def toggle_host(self):
        host = self.host()
        (self.cloud.stop_host if host.up else self.cloud.repair_host)(host)

    def free(self):
        if consumers := list(self.cloud.allocations):
            self.cloud.free(self.rng.choice(consumers), by_put=self.rng.random() < 0.3)

    def rewrite(self):
        allocate(self.cloud, self.server(), {self.host().provider.name: TINY})

    def fill(self):
        provider = self.rng.choice([self.gpu, self.pool, self.metal, self.host().provider])
        if free := {n: int(f) for n in provider.inventories if (f := provider.free(n)) >= 1}:
            self.cloud.allocate(self.cloud.new_id(), self.a.id, provider, free)

    def change_owner(self):
        if consumers := list(self.cloud.allocations):
            held = self.cloud.allocations[self.rng.choice(consumers)]
            held.project = self.cloud.new_id()
            for provider in held.providers:
                provider.writes += 1

    def change_inventory(self):
        total = self.rng.choice([16, 32])  # Two of these have the same capacity.
        self.host().provider.inventories["VCPU"] = (total, 0, self.rng.choice([2.0, 4.0]))

    def change_provider(self):
        self.pool.name = self.cloud.new_id()
        self.host().provider.traits ^= {"CUSTOM_FAST"}

    def make_provider_again(self):
        """It has its old UUID and its old generation."""
        if not self.pool.consumers:
            generation, total = self.pool.generation(), self.pool.inventories["DISK_GB"][0] + 1
            self.pool = replace(self.pool, inventories={"DISK_GB": (total, 0, 1.0)})
            self.pool.generation()
            self.pool.writes, self.cloud.providers[self.pool.uuid] = generation, self.pool

    def add_host(self):
        self.cloud.add_host(f"c{len(self.cloud.hosts) + 1}")

    def archive(self):
        before = self.cloud.now - self.rng.random() * (self.cloud.now - self.stray.created)
        self.cloud.deleted = {i: s for i, s in self.cloud.deleted.items() if s.deleted > before}

    def toggle_cell(self):
        self.cloud.down_cells ^= {"cell2"} if self.rng.random() < 0.5 else self.cloud.down_cells


CHANGES = (
    *(World.boot, World.delete, World.replace_server, World.delete_and_leave_allocation),
    *(World.fail_boot, World.soft_delete, World.reset, World.tag, World.move, World.confirm),
    *(World.toggle_host, World.free, World.free, World.rewrite, World.fill, World.change_owner),
    *(World.change_inventory, World.change_provider, World.make_provider_again, World.add_host),
    *(World.archive, World.toggle_cell),
)


@pytest.mark.parametrize("seed", range(20))
def test_after_random_changes_a_later_round_equals_a_full_read(seed):
    world = World(seed, for_leaks=seed % 2 == 0)
    for _ in range(15):
        for change in world.rng.choices(CHANGES, k=world.rng.randrange(4)):
            change(world)
        world.cloud.advance(world.rng.choice([0, 60, 900]))
        world.check()


def test_a_quiet_round_asks_only_about_a_provider_that_is_full():
    world = World()
    world.cloud.allocate("other", world.a.id, world.pool, {"DISK_GB": 1})
    world.cloud.add_provider("other pool", {"DISK_GB": (30, 0, 1.0)})
    world.check()
    world.check()
    items = [*world.cloud.providers, *world.cloud.servers, *world.cloud.deleted, "tenant", "other"]
    asked = {item: n for item in items if (n := world.reader.calls_about(item))}
    assert asked == {world.metal.uuid: 1}
    assert world.reader.paths.count("/allocation_candidates") == 1


def test_a_boot_or_a_delete_costs_one_call_about_its_host():
    world = World()
    server = world.boot(host := world.cloud.hosts["c2"])
    world.check()
    assert world.reader.calls_about(host.provider.uuid) == 1
    generation = host.provider.generation()
    world.cloud.delete(server)
    world.check()
    assert world.reader.calls_about(host.provider.uuid) == 1
    assert host.provider.generation() == generation


@pytest.mark.parametrize("boots", ["never", "before the list", "after the list"])
def test_a_new_ratio_with_the_same_capacity_is_not_taken_for_a_boot(boots):
    world = World()
    world.c1.provider.inventories["VCPU"] = (32, 0, 2.0)
    send = world.api.send

    def boot_meanwhile(method, service, path, query, body=None):
        if path == "/allocation_candidates":
            world.boot(world.c1)
        return send(method, service, path, query, body)

    if boots == "before the list":
        world.boot(world.c1)
    elif boots == "after the list":
        world.api.send = boot_meanwhile
    world.check()
    assert world.reader.calls_about(world.c1.provider.uuid) == 2


def test_a_delete_that_is_under_way_or_recent_is_read_in_each_round():
    world = World()
    world.c1.destroy_result = "hang"
    world.cloud.delete(hung := world.boot(world.c1))
    world.cloud.advance(HOUR)
    world.cloud.delete(recent := world.boot(world.c1), lost=True)
    world.check()
    world.check()
    assert [world.reader.calls_about(s.id) for s in (hung, recent, world.stuck)] == [2, 2, 0]


def test_a_change_with_no_sign_is_seen_within_the_bound():
    world = World(max_rounds=5)
    for held in (world.c1.provider.consumers, world.cloud.allocations):
        held["restored"] = held.pop(world.stray.id)  # As from a backup of the database.
    world.stuck.actions[0].user = "someone else"
    fresh = world.reader.fresh(world.cloud.now)
    stale = [differences(world.reader.later(world.cloud.now), fresh) for _ in range(5)]
    assert {sections.ACTIONS.name, sections.CONSUMERS.name} <= stale[0].keys()
    assert stale[-1] == {}


def test_each_round_reads_an_equal_part_again():
    answers, reads = Answers(10), []
    for number in range(31):
        for item in range(100):
            answers.get(str(item), lambda number=number, item=item: reads.append((number, item)))
        answers.end_round()
    assert Counter(number for number, _ in reads) == {0: 100} | dict.fromkeys(range(1, 31), 10)
    assert set(Counter(item for _, item in reads).values()) == {4}


def test_with_a_bound_of_one_round_everything_is_read():
    world = World(max_rounds=1)
    first = world.reader.paths
    world.check()
    assert [p for p in world.reader.paths if p != "/servers/detail"] == [
        p for p in first if p != "/servers/detail"
    ]


@pytest.mark.parametrize(
    "failing", ["/resource_providers", "/os-services", "/servers/detail", "/os-migrations"]
)
def test_a_failed_list_is_a_gap_and_what_changed_meanwhile_is_seen(failing):
    world = World()
    world.api.failing = failing
    assert world.check().gaps
    world.cloud.free(world.stray.id)
    world.api.failing = None
    assert not world.check().gaps


def test_a_changed_provider_that_cannot_be_read_has_no_figures():
    world = World()
    world.cloud.free(world.stray.id)
    world.api.failing = f"{world.c1.provider.uuid}/allocations"
    for _ in range(2):
        assert [node.name for node in world.check().records(NODES) if node.used is None] == ["c1"]


def test_without_summaries_every_provider_with_allocations_is_read(caplog):
    world = World(for_leaks=True)
    world.cloud.free(world.stray.id)
    world.api.failing = "/allocation_candidates"
    assert not world.check().gaps
    assert "Reading every provider" in caplog.text
    world.api.failing, asked = None, []
    for _ in range(11):
        world.check()
        asked.append("/allocation_candidates" in world.reader.paths)
    assert asked == [False] * 10 + [True]


def test_what_was_read_while_a_cell_went_down_is_not_kept():
    world = World()
    world.cloud.soft_delete(hidden := world.boot(world.cloud.hosts["c5"]))
    send = world.api.send

    def lose_the_cell(method, service, path, query, body=None):
        if hidden.id in path:
            world.cloud.down_cells = {"cell2"}
        return send(method, service, path, query, body)

    world.api.send = lose_the_cell
    assert world.reader.later(world.cloud.now).gaps
    world.api.send, world.cloud.down_cells = send, set()
    assert hidden.id in {server.id for server in world.check().records(sections.SERVERS)}


def test_nothing_is_kept_of_a_round_that_raised():
    world = World()
    send, world.api.send = world.api.send, None
    with pytest.raises(TypeError):
        world.reader.later(world.cloud.now)
    world.api.send = send
    world.check()
    assert world.reader.calls_about(world.c1.provider.uuid) == 2


def test_answers_are_kept_only_for_a_long_running_command_and_by_region_and_user():
    assert rounds_of(VALUES, "one", "ann") is not rounds_of(VALUES, "one", "ann")
    values = {**VALUES, settings.EARLIER_ROUNDS: {}}
    first = rounds_of(values, "one", "ann")
    assert rounds_of(values, "one", "ann") is first
    assert first not in (rounds_of(values, "two", "ann"), rounds_of(values, "one", "bob"))
