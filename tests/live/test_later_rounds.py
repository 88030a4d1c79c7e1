"""After each kind of change on real Nova and Placement, a later round equals a full read."""

import time
import uuid
from datetime import datetime, timedelta, timezone

import pytest
import requests

from fairhop.conf import settings
from nova_filters import sections
from nova_filters.api.connection import Connection
from tests.later_rounds import COMMANDS, Reader, differences
from tests.live.cloud_lab import faults, lab, layout
from tests.live.cloud_lab.client import HOST, TASK, Client
from tests.live.processes import wait_for
from tests.live.reaping import allocation
from tests.live.test_allocations import boot_all, provider_of

VALUES = settings.defaults(api_rate_limit=500, skip_moves=True)
DISK = "DISK_GB"


def _settled():
    """A time by which all that has happened is old enough to be kept."""
    return datetime.now(timezone.utc) + timedelta(minutes=30)


class Comparison:
    def __init__(self, admin, cloud="lab"):
        self._admin, self.reader = admin, Reader(Connection(cloud, VALUES), VALUES)
        self.reader.later(_settled())
        self._generations = self._read_generations()

    def check(self):
        """Compare a later round with a full read. Return the providers with a new generation."""
        # The computes report all the while. A missed change would stay missed in each try.
        for _ in range(5):
            now = _settled()
            self.site = self.reader.later(now)
            found = differences(self.site, self.reader.fresh(now))
            found.pop(sections.SERVICES.name, None)  # Never kept, and it has each heartbeat's time.
            if not found:
                break
        assert found == {}
        before, self._generations = self._generations, self._read_generations()
        return {each for each, number in self._generations.items() if before.get(each) != number}

    def _read_generations(self):
        listed = self._admin.placement.get("/resource_providers").json()["resource_providers"]
        return {each["uuid"]: each["generation"] for each in listed}


class Placement:
    """Writes to Placement, and takes it all back."""

    def __init__(self, admin):
        self.api, self._project = admin.placement, admin.project_id
        self.providers, self.consumers = [], set()

    def add(self, provider=None, parent=None, total=None):
        provider = provider or str(uuid.uuid4())
        body = {"uuid": provider, "name": f"rounds-{provider}", "parent_provider_uuid": parent}
        self.api.post("/resource_providers", json=body)
        self.providers.append(provider)
        if total:
            self.put(provider, "inventories", {DISK: {"total": total}})
        return provider

    def generation(self, provider):
        return self.api.get(f"/resource_providers/{provider}").json()["generation"]

    def put(self, provider, what, value):
        body = {what: value, "resource_provider_generation": self.generation(provider)}
        self.api.put(f"/resource_providers/{provider}/{what}", json=body)

    def body(self, consumer, held, project=None):
        self.consumers.add(consumer)
        seen = self.api.get(f"/allocations/{consumer}").json()
        return {
            "allocations": {provider: {"resources": each} for provider, each in held.items()},
            "consumer_generation": seen.get("consumer_generation"),
            "project_id": project or self._project,
            "user_id": "someone",
        }

    def allocate(self, consumer, held, project=None):
        self.api.put(f"/allocations/{consumer}", json=self.body(consumer, held, project))

    def close(self):
        for consumer in self.consumers:
            self.api.delete(f"/allocations/{consumer}", raise_exc=False)
        for provider in reversed(self.providers):
            self.api.delete(f"/resource_providers/{provider}", raise_exc=False)


@pytest.fixture
def placement(admin):
    yield (writer := Placement(admin))
    writer.close()


@pytest.fixture
def retired(placement):
    """A provider of no host. nova-compute would free a deleted server's claim within a minute."""
    return placement.add(total=100)


def changed_since(admin, moment):
    listing = admin.compute.get(f"/servers?all_tenants=1&changes-since={moment}").json()
    return {server["id"] for server in listing["servers"]}


def delete(admin, server):
    admin.delete(server)
    wait_for(lambda: not (admin.show(server) or allocation(admin, server)), "the server to go")


def test_changes_in_placement(admin, placement):
    a, b, c = (placement.add(total=100) for _ in range(3))
    moved, emptied, deleted, reshaped, filler = (str(uuid.uuid4()) for _ in range(5))
    for consumer in (moved, emptied, deleted, reshaped):
        placement.allocate(consumer, {a: {DISK: 10}})
    rounds, ours = Comparison(admin, "lab-reader"), {a, b, c}
    rounds.check()
    assert not any(map(rounds.reader.calls_about, (a, b, c, moved)))

    placement.api.delete(f"/allocations/{deleted}")
    placement.allocate(moved, {b: {DISK: 10}})
    assert rounds.check() & ours == {b}
    placement.allocate(emptied, {})
    placement.allocate(moved, {b: {DISK: 10}}, project="another")
    assert rounds.check() & ours == {a, b}

    placement.put(a, "traits", ["STORAGE_DISK_SSD"])
    placement.put(b, "aggregates", [str(uuid.uuid4())])
    placement.put(c, "inventories", {DISK: {"total": 50, "allocation_ratio": 2.0}})
    assert rounds.check() & ours == ours

    child = placement.add(parent=a)
    inventories = {
        each: {"inventories": its, "resource_provider_generation": placement.generation(each)}
        for each, its in ((a, {}), (child, {DISK: {"total": 80}}))
    }
    allocations = {reshaped: placement.body(reshaped, {child: {DISK: 10}})}
    reshape = {"inventories": inventories, "allocations": allocations}
    Client("service").placement.post("/reshaper", json=reshape)
    placement.allocate(filler, {b: {DISK: 90}})  # A full provider is in no summary.
    assert rounds.check() & ours == {a, b}

    placement.api.delete(f"/allocations/{reshaped}")
    placement.api.delete(f"/allocations/{filler}")
    placement.api.put(f"/resource_providers/{a}", json={"name": "rounds-renamed"})
    placement.api.delete(f"/resource_providers/{c}")
    placement.add(c, total=7)
    placement.put(c, "traits", ["STORAGE_DISK_SSD"])  # Now it has its old generation.
    assert rounds.check() & {*ours, child} == set()


def test_changes_in_nova(admin, tenant_a, placement, retired):
    tagged, deleted, stuck = boot_all(admin, tenant_a, "tagged", "deleted", "stuck")
    rounds, c1 = Comparison(admin), provider_of(admin, "c1")
    time.sleep(1.1)  # Nova's times are in whole seconds.
    began = f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
    tenant_a.compute.put(f"/servers/{tagged}/tags/fairhop-keep")
    delete(admin, deleted)
    assert c1 not in rounds.check()
    assert changed_since(admin, began) == {deleted}  # Which is why each round lists all servers.

    placement.allocate(deleted, {retired: {DISK: 1}})
    with faults.compute_losing("terminate_instance"):
        tenant_a.delete(stuck)
    assert retired in rounds.check()
    rounds.check()
    assert [each.id for each in rounds.site.records(sections.CONSUMERS) if each.ended] == [deleted]
    assert {each.server for each in rounds.site.records(sections.ACTIONS)} == {stuck}
    assert not any(map(rounds.reader.calls_about, (c1, retired, deleted, stuck)))

    admin.act(stuck, "os-resetState", {"state": "error"})
    placement.api.delete(f"/allocations/{deleted}")
    rounds.check()


@pytest.mark.extended
def test_moves_archiving_and_a_down_cell(admin, tenant_a, placement, retired):
    resized, shelved, evacuated, deleted = boot_all(admin, tenant_a, *"abcd")
    rounds, c1 = Comparison(admin), provider_of(admin, "c1")
    tenant_a.act(resized, "resize", {"flavorRef": admin.flavor(2, 512)})
    admin.wait_status(resized, "VERIFY_RESIZE")
    assert c1 in rounds.check()
    tenant_a.act(resized, "confirmResize")
    admin.wait_status(resized, "ACTIVE")
    assert c1 in rounds.check()
    tenant_a.act(shelved, "shelve")
    admin.wait_status(shelved, "SHELVED_OFFLOADED")
    wait_for(lambda: not allocation(admin, shelved), "its allocation to go")
    assert c1 not in rounds.check()

    delete(admin, deleted)
    placement.allocate(deleted, {retired: {DISK: 1}})
    rounds.check()
    lab.archive_deleted_rows()
    rounds.check()
    assert [each.was_deleted for each in rounds.site.records(sections.FORMER_SERVERS)] == [False]

    with faults.computes_fenced("c1"):
        admin.act(evacuated, "evacuate", {"host": "c2"})
        wait_for(lambda: [admin.show(evacuated)[k] for k in (HOST, TASK)] == ["c2", None], "it")
        rounds.check()
    wait_for(lambda: c1 not in allocation(admin, evacuated), "c1 to give up its half")
    rounds.check()
    with faults.cell_down("cell2"):
        rounds.check()
        assert not rounds.site.is_complete(sections.SERVERS)
    rounds.check()


@pytest.mark.extended
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_commands_later_round_asks_about_no_provider(command, fairhop, admin, tenant_a, mocker):
    boot_all(admin, tenant_a, "server")
    send, rounds = mocker.spy(requests.Session, "send"), []

    def twice(run, interval, **options):
        for _ in range(2):
            send.reset_mock()
            run()
            rounds.append([call.args[1].url for call in send.call_args_list])

    mocker.patch("fairhop.cli.daemon.repeat", twice)
    assert fairhop(*command, "--os-cloud", "lab").status == 0
    first, later = (sum("/resource_providers/" in url for url in each) for each in rounds)
    assert (first, later) == (2 * len(layout.HOSTS), 0)
