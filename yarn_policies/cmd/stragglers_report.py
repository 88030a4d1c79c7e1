"""Renders the output of `fairhop stragglers`."""

from collections.abc import Iterator
from datetime import timedelta

import msgspec

from fairhop.audit import Table
from fairhop.formats import terminal
from fairhop.formats.words import count, percent
from fairhop.report import text
from fairhop.report.summary import unchecked_text
from yarn_policies.analysis.stragglers.review import Cause, JobReview, StageReview, Straggler

_MOST_ROWS = 15
_HEADERS = ["Task", "Node", ">Ran", ">Done", ">Left", ">Backup saves", "Why"]


class StragglersReport(msgspec.Struct, kw_only=True):
    """The command's result, which is also its JSON output."""

    speculator: str
    jobs: list[JobReview]
    nodes: list[dict[str, object]]
    gaps: list[str]
    not_checked: list[str] = []  # The Spark applications that could not be read, and why.


def blocks(report: StragglersReport, speeds: Table) -> Iterator[str]:
    """Yield the text blocks of the report, followed by the table of node speeds."""
    found = [task for job in report.jobs for stage in job.stages for task in stage.stragglers]
    useful = sum(task.seconds_saved != 0 for task in found)
    yield terminal.paragraph(
        f"In {count(len(report.jobs), 'job')}, the speculator {report.speculator} would back up "
        f"{count(len(found), 'task')}, and so save time on {useful:,}. This command starts no "
        "backup, but fairhop's jar can: see docs/guides/find-slow-nodes.md."
        if report.jobs
        else "No job could be judged."
        if report.not_checked
        else "No job was found. Finished ones are read only with --yarn-history or "
        "--spark-history, and as far back as yarn_history_window."
    )
    yield from map(unchecked_text, [*report.gaps, *report.not_checked])
    for job in report.jobs:
        ended = f"{job.outcome.value if job.outcome else 'ended'}, and is replayed"
        is_spark = any(stage.stage for stage in job.stages)
        ended = "its finished stages are replayed" if is_spark else ended
        facts = [job.name, job.user, "running" if job.running else ended]
        if job.tasks_not_read:
            facts.append(f"{count(job.tasks_not_read, 'task')} not read")
        lines = [terminal.paragraph(f"{job.id}: {'; '.join(filter(None, facts))}")]
        # An application has many stages, and most have nothing to show.
        shown = [s for s in job.stages if not is_spark or s.running or s.stragglers or s.unfinished]
        lines += (line for stage in shown for line in _stage(stage))
        if rest := len(job.stages) - len(shown):
            unjudged = sum(bool(s.not_judged) for s in job.stages if s not in shown)
            why = f", {unjudged:,} of them too small or too short to judge" * bool(unjudged)
            lines.append(terminal.paragraph(f"{count(rest, 'stage')} with no straggler{why}", 2))
        yield "\n".join([*lines, *(terminal.paragraph(each, 2) for each in job.advice)])
    if speeds.rows:
        yield text.table_text(speeds, speeds.title)


def _stage(stage: StageReview) -> Iterator[str]:
    counts = {
        "finished": stage.finished,
        "running": stage.running,
        f"backed up by {'Spark' if stage.stage else 'Hadoop'}": stage.backed_up,
    }
    tasks = count(stage.tasks, stage.kind.noun) + f" in stage {stage.stage}" * bool(stage.stage)
    parts = [tasks, *(f"{n:,} {w}" for w, n in counts.items() if n)]
    shown = [task for task in stage.stragglers if task.is_notable]
    outcome = stage.not_judged or f"{len(stage.stragglers):,} to back up"
    if idle := len(stage.stragglers) - len(shown):
        outcome += f", {idle:,} of them for ordinary spread and no gain"
    yield terminal.paragraph(f"{', '.join(parts)}: {outcome}", 2)
    if stage.unfinished:
        first = stage.unfinished[0]
        ran = f"ran {_time(first.seconds)} on {first.node}" if first.node else "has no usable times"
        lacking = f"{count(len(stage.unfinished), 'task')} with no success on record"
        yield terminal.paragraph(f"{lacking}: {first.task} {ran}.", 2)
    if shown:
        yield terminal.table(_HEADERS, map(_row, shown[:_MOST_ROWS]))
    if (rest := len(shown) - _MOST_ROWS) > 0:
        yield f"The JSON has {rest:,} more."


def _row(task: Straggler) -> list[str]:
    details = {
        Cause.SLOW_NODE: f" (speed {task.node_speed or 0:.2f})",
        Cause.LARGE_INPUT: f" ({task.size_factor or 0:.1f}x)",
    }
    return [
        "_".join(task.task.split("_")[-2:]),
        task.node,
        _time(task.seconds),
        percent(task.progress),
        _time(task.seconds_left),
        "nothing" if task.seconds_saved == 0 else _time(task.seconds_saved),
        ", ".join(cause.value + details.get(cause, "") for cause in task.causes),
    ]


def _time(seconds: float | None) -> str:
    # A task that has barely begun extrapolates to more than a timedelta holds.
    return "unknown" if seconds is None else str(timedelta(seconds=round(min(seconds, 1e9))))
