"""The unserved requests and the orphans, beside the simulator's and the paper's."""

from evidence.leakage import cases
from evidence.leakage.cases import CASES, NO_REAPER, REAPER
from evidence.leakage.prediction import predict
from evidence.results import Results
from evidence.table import Row, Share, Table, mean
from sim_harness.measurement import Measurement

_PAPER_UNSERVED = {NO_REAPER: "up to 95%", REAPER: "restored"}
_PAPER_ORPHANS = {NO_REAPER: "nearly all"}
_LOSSY = (NO_REAPER.name, REAPER.name)
_LINKS = (
    ("User to API", cases.TO_API, _LOSSY),
    ("API to user", cases.FROM_API, _LOSSY),
    ("Nova to compute", cases.TO_COMPUTE, _LOSSY),
    ("Reaper to API", cases.REAPER_TO_API, ("Reaper",)),
    ("API to reaper", cases.REAPER_FROM_API, ("Reaper",)),
)


def tables(results: Results) -> list[Table]:
    """Return the tables of the users' fortunes, the reaper's work, and the losses."""

    def total(value: str, *names: str) -> int:
        return round(sum(sum(results.samples(name, value)) for name in names))

    def share(part: str, whole: str, *names: str) -> Share:
        return Share(total(part, *names), total(whole, *names))

    def count(value: str, name: str) -> Measurement:
        return Measurement(total(value, name))

    predicted = {case: predict(results.parameters, case) for case in CASES}
    unserved, late, orphans = [], [], []
    for case, model in predicted.items():
        name, paper = case.name, _PAPER_UNSERVED.get(case, "")
        unserved.append(Row(name, share("unserved", "requests", name), model.unserved, paper))
        if total("late_requests", name):  # A quick run may have none.
            measured = share("late_unserved", "late_requests", name)
            late.append(Row(f"{name}: the last third", measured, model.late_unserved))
        capacity = results.parameters["capacity"]
        held = mean([n / capacity for n in results.samples(name, "late_orphans")], spec="%")
        orphans.append(Row(name, held, model.late_orphans / capacity, _PAPER_ORPHANS.get(case, "")))
    run_seconds = total("seconds", "Reaper") / total("runs", "Reaper")
    work = [
        *(Row(f"Orphans left: {c.name.lower()}", count("orphans_left", c.name)) for c in CASES),
        Row("Stopped or deleted by the reaper", count("reaped", REAPER.name)),
        Row("Of those, still wanted by their owners", count("harmed", REAPER.name)),
        Row("A run of the reaper, on average", Measurement(run_seconds, unit="s", spec=".0f")),
    ]
    lost = [Row(what, share(f"lost_{link}", f"sent_{link}", *on)) for what, link, on in _LINKS]
    return [
        Table("Requests unserved", [*unserved, *late]),
        Table("Capacity held by unwanted servers, in the last third", orphans),
        Table("The reaper's work, over all rounds", work),
        Table("Messages lost", lost),
    ]
