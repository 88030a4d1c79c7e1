"""Backups through temporary volumes, their restore, and deletes that spare other backups."""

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


@pytest.mark.parametrize("status", ["error", "error_deleting"])
def test_a_temporary_volume_that_failed_is_replaced(rig, held, snapshot, temporary, status):
    temporary["status"] = status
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
def test_a_volume_whose_snapshot_has_a_backup_is_cloned_and_its_failed_backup_stays(
    rig, held, is_of_snapshot
):
    volume = holdings.volume(rig, rig.b)["id"]
    holdings.delete_project(rig, rig.b)
    results(rig)
    rig.cloud.loses_message = lambda: True
    results(rig, 7 * DAY)
    rig.cloud.loses_message = lambda: False
    source = {"snapshot_id": "gone"} if is_of_snapshot else {}
    held.add_stored("backups", rig.a.id, volume_id=volume, **source)
    assert (settle(rig), rig.cloud.volumes) == ({}, {})
    ours = held.having("backups", name=f"fairhop-backup-{volume}")
    expected = [("error", True), ("available", False)] if is_of_snapshot else [("available", True)]
    assert [(each["status"], each["volume_id"] == volume) for each in ours] == expected


@pytest.mark.parametrize("encrypted", [True, False])
def test_only_an_encrypted_volume_is_restored_to_its_own_type(rig, encrypted):
    volume = holdings.volume(rig, rig.b, volume_type="gold", encrypted=encrypted)["id"]
    holdings.delete_project(rig, rig.b)
    results(rig), rig.cloud.advance(7 * DAY), settle(rig)
    rig.reaper().undo(undo.entries_of(rig.store, volume))
    (restored,) = rig.cloud.volumes.values()
    assert restored.get("volume_type") == ("gold" if encrypted else None)


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_failed_incremental_backup_waits_only_for_a_parent_that_is_kept(rig, held, is_kept):
    of = {"volume_id": "v", "snapshot_id": "s", "metadata": {KEEP: "yes"} if is_kept else {}}
    held.add_stored("backups", rig.b.id, has_dependent_backups=True, **of)
    failed = held.add_stored("backups", rig.b.id, volume_id="v", status="error")
    holdings.delete_project(rig, rig.b)
    results(rig), results(rig, 7 * DAY)
    assert (failed["id"] in held.items["backups"]) == is_kept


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
