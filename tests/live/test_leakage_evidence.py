"""The quick form of the leakage measurement."""

from evidence.leakage.cases import CASES
from evidence.leakage.measure import measure
from evidence.leakage.tables import tables


def test_lost_messages_leave_orphans_and_the_reaper_removes_only_those(admin):
    results = measure(quick=True)
    no_loss, no_reaper, reaper = (
        next(run.values for run in results.runs if run.case == case.name) for case in CASES
    )
    assert (no_loss["never_heard_of"], no_loss["orphans_left"]) == (0, 0)
    assert no_reaper["orphans_left"] > no_reaper["never_heard_of"] > 0
    assert (no_loss["reaped"], no_reaper["reaped"]) == (0, 0)
    assert reaper["reaped"] > reaper["never_heard_of"] > 0
    assert (reaper["orphans_left"], reaper["harmed"]) == (0, 0)
    assert admin.servers() == []
    assert [row.predicted > 0 for row in tables(results)[1].rows] == [False, True, True]
