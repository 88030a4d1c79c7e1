"""Volumes, ports, images and a deleted project under seeded faults.

Each write is checked as it reaches the cloud, against the test's own record of what is wanted and
of what each owner was told.
"""

import contextlib
import re
from datetime import timedelta

from fairhop.errors import FairhopError
from fairhop.reaper import notices
from nova_filters.checks.leak_kinds import OPTIONAL
from tests import holdings
from tests.fault_schedules import SCHEDULES, FaultyRig, Killed, run_schedules
from tests.holdings import HOUR

WAIT = timedelta(hours=3)
OPTIONS = {
    "reap_kinds": [kind for kind in OPTIONAL if kind != "unclaimed"],
    "reap_floor": 20,
    "leak_delete_after": WAIT,
    "stuck_resource_after": timedelta(hours=1),
    "notice_webhooks": ["json://hook.invalid/"],
}
SERVICES = ("identity", "compute", "block-storage", "network", "image")


class Refusal(list):
    def logs(self):
        return []


class World(FaultyRig):
    def __init__(self, store, seed, tally):
        super().__init__(store, seed, tally)
        self.settings |= OPTIONS | {"leak_backup": self.rng.random() < 0.5}
        self.held, self.call_faults = self.cloud.resources, 0.2  # A run makes many more calls.
        # By id: what must be repaired, with a test of that; what must go; when each was announced.
        self.broken, self.doomed, self.told, self.kept = {}, set(), {}, set()
        self.live = holdings.furnish(self, self.a, "c5")
        self.leaver = holdings.furnish(self, self.b, self.rng.choice(["c1", "c5"]))
        self.later_work = holdings.volume(self)

    def notify(self, body, title, body_format):
        self.maybe_kill()
        if self.chance(0.2):
            self.tally["refused notices"] += 1
            return Refusal()
        self.told.setdefault(title.split(" will be")[0].split()[-1], self.cloud.now)
        self.maybe_kill()
        return True

    def check_write(self, method, path, body):
        ids = re.findall(r"[0-9a-f-]{36}", path)
        if (
            path in ("/backups", "/volumes")
            or self.held.items["backups"].get(ids[0], {}).get("status") == "error"
        ):
            self.tally["backups"] += 1
            return
        subject = ids[0]
        if subject in self.temporary_volumes():
            return
        if attachment := self.held.items["attachments"].get(subject):
            assert attachment["instance"] not in self.cloud.servers
            subject = attachment["volume_id"]
        is_mark = "/tags/" in path or "/metadata" in path
        if is_mark and (method == "DELETE" or subject in self.kept):
            return
        assert subject in self.told, path
        assert subject in self.doomed | self.broken.keys(), path
        assert subject not in self.kept, path
        deletes = (method == "DELETE" and not attachment) or "os-force_delete" in (body or {})
        self.tally["deletes" if deletes else "marks" if is_mark else "repairs"] += 1
        if deletes and subject in self.broken:
            assert self.cloud.volumes[subject]["status"] == "deleting"
        elif deletes:
            assert self.cloud.now - self.told[subject] >= WAIT, path
            self.check_delete(path, subject)

    def temporary_volumes(self):
        return [each for each, volume in self.cloud.volumes.items() if "snapshot_id" in volume]

    def check_delete(self, path, subject):
        if server := self.cloud.servers.get(subject):
            assert not any(server.volumes.values())
        if self.settings["leak_backup"] and path.startswith(("/volumes", "/snapshots")):
            assert self.held.having("backups", name=f"fairhop-backup-{subject}", status="available")
        needed = (self.leaver.root, self.leaver.port, self.leaver.address, self.leaver.network)
        if self.leaver.server.id in self.cloud.servers:
            assert subject not in {each["id"] for each in needed}

    # What happens

    def delete_server_carelessly(self):
        server = self.boot("gone", self.rng.choice(["c2", "c5"]))
        disk, named = holdings.attached_volume(self, server), self.held.add_port(server, name="n")
        port, image = self.held.add_port(server), holdings.shelve_image(self, server)
        address = holdings.address(self, port)
        with self.no_faults():
            holdings.delete_carelessly(self, server)
        self.broken[disk["id"]] = lambda: disk["status"] != "available"
        self.broken[named["id"]] = lambda: named["device_id"]
        self.broken[address["id"]] = lambda: address["port_id"]
        self.doomed |= {port["id"], image["id"]}

    def lose_volume_message(self):
        stuck = holdings.volume(self, status=self.rng.choice(["creating", "attaching", "deleting"]))
        brief, volumes = stuck["status"], self.cloud.volumes
        self.broken[stuck["id"]] = lambda: stuck["id"] in volumes and stuck["status"] == brief

    def misbind_port(self):
        port = self.held.add_port(self.boot("stayed", "c3"), **{"binding:host_id": "c4"})
        self.broken[port["id"]] = lambda: port["binding:host_id"] != "c3"

    def delete_project(self):
        if self.cloud.projects.pop(self.b.id, None):
            self.doomed |= holdings.ids_of(self, self.b)

    def keep_image(self):
        marked = {case.subject.id for case in self.store.cases.open_cases() if case.stage_done}
        for image in self.held.items["images"].values():
            if image["tags"] and self.chance(0.1):
                # A mark that the reaper has not yet seen to be set is set again.
                unmarks = image["id"] in marked and self.chance(0.5)
                image["tags"] = [] if unmarks else [*image["tags"], "fairhop:keep"]
                self.kept.add(image["id"])
                self.tally["keeps"] += 1

    def move_live_server(self):
        server = self.live.server
        if server.vm_state == "resized":
            self.cloud.confirm(
                next(m for m in self.cloud.migrations.values() if m.status == "finished")
            )
        else:
            self.cloud.migrate(server, self.cloud.hosts["c1" if server.host.name == "c5" else "c5"])

    def soft_delete_server(self):
        server = self.boot("restorable", "c5")
        holdings.attached_volume(self, server), self.held.add_port(server)
        self.cloud.soft_delete(server)

    def disturb_service(self):
        self.dead_services = {self.rng.choice(SERVICES)} if not self.dead_services else set()

    def toggle_misroute(self):
        route = (self.rng.choice(SERVICES), self.chance(0.5), self.chance(0.5))
        self.misrouted = None if self.misrouted else route

    def run_reaper(self, after):
        if self.chance(0.7):  # Or most runs would be refused before they could go wrong.
            self.cloud.down_cells, self.api.clock_skew = set(), timedelta()
        self.cloud.advance(after)
        self.later_work["created_at"] = f"{self.cloud.now:%Y-%m-%dT%H:%M:%S}"
        self.take_inventories()
        with contextlib.suppress(*((Killed, FairhopError) if self.faulty else ())):
            self.reaper().run()

    def inject_faults(self):
        events = {
            self.delete_server_carelessly: 2,
            self.lose_volume_message: 2,
            self.misbind_port: 1,
            self.delete_project: 4,
            self.move_live_server: 2,
            self.soft_delete_server: 0.5,
            self.disturb_service: 1,
            self.toggle_misroute: 1,
            self.step_clock: 0.5,
        }
        for _ in range(12):
            self.rng.choices(list(events), events.values())[0]()
            self.keep_image()
            self.run_reaper(self.rng.choice([100, HOUR, 4 * HOUR]))

    def recover(self):
        self.stop_faults()
        for _ in range(20):
            if not self.leftovers():
                return
            self.run_reaper(2 * HOUR)
        assert self.leftovers() == []

    def leftovers(self):
        there = {i for items in self.held.items.values() for i in items} | self.cloud.servers.keys()
        assert self.kept <= there
        left = [
            f"case {case.subject}: {case.waiting_for}" for case in self.store.cases.open_cases()
        ]
        left += [subject for subject, is_broken in self.broken.items() if is_broken()]
        return left + self.temporary_volumes() + sorted(self.doomed & there - self.kept)


def test_nothing_live_is_touched_and_every_orphan_is_ended(tmp_path, monkeypatch, caplog):
    worlds = []
    monkeypatch.setattr(notices, "_service", lambda channel, url: worlds[-1])

    def new_world(*arguments):
        worlds[:] = [World(*arguments)]
        return worlds[0]

    schedules = SCHEDULES // 5  # Each is five times as long as one of servers alone.
    tally = run_schedules(new_world, schedules, tmp_path, monkeypatch, caplog)
    reached = ("kills", "misrouted", "clock steps", "refused notices", "keeps")
    written = ("marks", "repairs", "deletes", "backups")
    assert all(tally[event] >= schedules // 10 for event in (*reached, *written)), tally
