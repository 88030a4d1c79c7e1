"""A snapshot is backed up through a temporary volume, and no delete destroys another backup."""

import pytest

from fairhop.reaper import undo
from nova_filters.checks.leak_kinds import OPTIONAL
from tests import holdings
from tests.holdings import DAY, HOUR, results

KEEP = "fairhop:keep"


@pytest.fixture(autouse=True)
def held(rig):
    rig.settings |= {"reap_kinds": OPTIONAL, "no_notices": True, "leak_backup": True}
    return rig.cloud.resources


@pytest.fixture
def snapshot(rig):
    """A deleted project's snapshot, whose wait is over."""
    made = holdings.snapshot(rig, holdings.volume(rig, rig.b))
    holdings.delete_project(rig, rig.b)
    results(rig)
    rig.cloud.advance(7 * DAY)
    return made


@pytest.fixture
def temporary(rig, held, snapshot):
    results(rig)
    (volume,) = held.having("volumes", snapshot_id=snapshot["id"])
    return volume


def settle(rig, **options):
    return [results(rig, HOUR, **options) for _ in range(12)][-1]


def test_no_two_backups_are_of_the_same_volume_and_no_temporary_one_stays(rig, held):
    volume = holdings.volume(rig, rig.b)
    subjects = [volume, *(holdings.snapshot(rig, volume) for _ in range(2))]
    holdings.delete_project(rig, rig.b)
    results(rig), rig.cloud.advance(7 * DAY)
    assert settle(rig) == {}
    backups = held.items["backups"].values()
    assert {each["name"] for each in backups} == {f"fairhop-backup-{s['id']}" for s in subjects}
    assert len({each["volume_id"] for each in backups}) == 3
    assert not any("snapshot_id" in each for each in backups)
    assert (rig.cloud.volumes, "failed" in rig.events()) == ({}, False)


@pytest.mark.parametrize("status", ["creating", "backing-up", "deleting"])
@pytest.mark.parametrize("backs_up", [True, False])
def test_the_snapshot_waits_while_its_temporary_volume_is_busy(
    rig, snapshot, temporary, status, backs_up
):
    temporary["status"], writes = status, len(rig.api.writes)
    state = results(rig, HOUR, leak_backup=backs_up)[snapshot["id"]]
    assert state == ("waiting", f"its temporary volume {temporary['id']} is {status}")
    assert len(rig.api.writes) == writes


def test_a_temporary_volume_that_failed_is_replaced(rig, held, snapshot, temporary):
    temporary["status"] = "error"
    assert (settle(rig), rig.cloud.volumes) == ({}, {})
    (backup,) = held.having("backups", name=f"fairhop-backup-{snapshot['id']}")
    assert backup["volume_id"] != temporary["id"]


@pytest.mark.parametrize("ending", ["keep", "unmark", "project", "gone", "no backup", "undo"])
def test_the_temporary_volume_goes_however_the_case_ends(rig, held, snapshot, temporary, ending):
    match ending:
        case "keep":
            snapshot["metadata"][KEEP] = "yes"
        case "unmark":
            snapshot["metadata"].clear()
        case "project":
            rig.cloud.projects[rig.b.id] = rig.b
        case "gone":
            del held.items["snapshots"][snapshot["id"]]
        case "undo":
            rig.reaper().undo(undo.entries_of(rig.store, snapshot["id"]))
    settle(rig, leak_backup=ending != "no backup")
    assert temporary["id"] not in rig.cloud.volumes
    assert snapshot["id"] not in {case.subject.id for case in rig.store.cases.open_cases()}
    assert (snapshot["id"] in held.items["snapshots"]) == (ending not in ("gone", "no backup"))


def test_a_volume_that_was_restored_under_its_name_or_is_kept_stays(rig, held, temporary):
    restored = held.add_stored("volumes", rig.api.project, name=temporary["name"])
    temporary["metadata"][KEEP] = "yes"
    settle(rig)
    assert {restored["id"], temporary["id"]} <= rig.cloud.volumes.keys()


@pytest.mark.parametrize("is_of_snapshot", [True, False])
def test_our_failed_backup_stays_if_its_volume_has_a_snapshots_backup(rig, held, is_of_snapshot):
    volume = holdings.volume(rig, rig.b)["id"]
    source = {"snapshot_id": "gone"} if is_of_snapshot else {}
    held.add_stored("backups", rig.a.id, volume_id=volume, **source)
    holdings.delete_project(rig, rig.b)
    results(rig)
    rig.cloud.loses_message = lambda: True
    results(rig, 7 * DAY)
    rig.cloud.loses_message = lambda: False
    assert settle(rig) == {}
    ours = [each["status"] for each in held.having("backups", name=f"fairhop-backup-{volume}")]
    assert ours == ["error"] * is_of_snapshot + ["available"]


@pytest.mark.parametrize("is_made_late", [False, True], ids=["audited", "rechecked"])
def test_a_deleted_projects_failed_backup_stays_beside_a_snapshots(rig, held, is_made_late, mocker):
    failed, other = (
        held.add_stored("backups", rig.b.id, volume_id=each, status="error") for each in "vw"
    )
    holdings.delete_project(rig, rig.b)
    results(rig), rig.cloud.advance(7 * DAY)
    whole = held.add_stored("backups", rig.a.id, volume_id="v", snapshot_id="s")
    if is_made_late:
        del held.items["backups"][whole["id"]]
        remember = type(rig.target()).remember

        def then_back_up(target):
            remember(target)
            held.items["backups"][whole["id"]] = whole

        mocker.patch.object(type(rig.target()), "remember", then_back_up)
    assert results(rig)[other["id"]][0] == "ended"
    assert held.items["backups"].keys() == {failed["id"], whole["id"]}
