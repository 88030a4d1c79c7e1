"""What `fairhop stragglers` says."""

from collections.abc import Iterator
from datetime import timedelta

import msgspec

from fairhop.audit import Table
from fairhop.report import terminal, text
from fairhop.report.summary import unchecked_text
from fairhop.units import format_duration
from fairhop.words import count, percent
from yarn_policies.stragglers.review import Cause, JobReview, StageReview, Straggler

__all__ = ["Report", "render"]

_MOST_ROWS = 15
_HEADERS = ["Task", "Node", ">Ran", ">Done", ">Left", ">Backup saves", "Why"]


class Report(msgspec.Struct, kw_only=True):
    speculator: str
    jobs: list[JobReview]
    nodes: list[dict[str, object]]
    gaps: list[str]


def render(report: Report, speeds: Table) -> str:
    return "\n\n".join(_blocks(report, speeds)) + "\n"


def _blocks(report: Report, speeds: Table) -> Iterator[str]:
    found = sum(len(stage.stragglers) for job in report.jobs for stage in job.stages)
    yield terminal.paragraph(
        f"In {count(len(report.jobs), 'job')}, {report.speculator} would back up "
        f"{count(found, 'task')}. This is advice: fairhop starts no backup."
    )
    for gap in report.gaps:
        yield unchecked_text(gap, [])
    for job in report.jobs:
        facts = [job.name, job.user, "running" if job.running else "finished, and replayed"]
        if job.tasks_not_read:
            facts.append(f"{count(job.tasks_not_read, 'task')} not read")
        lines = [terminal.paragraph(f"{job.id}: {'; '.join(filter(None, facts))}")]
        yield "\n".join([*lines, *(line for stage in job.stages for line in _stage(stage))])
    if speeds.rows:
        yield text.table_text(speeds, speeds.title)


def _stage(stage: StageReview) -> Iterator[str]:
    counts = {
        "finished": stage.finished,
        "running": stage.running,
        "backed up by Hadoop": stage.backed_up,
    }
    parts = [count(stage.tasks, stage.kind.value), *(f"{n:,} {w}" for w, n in counts.items() if n)]
    outcome = stage.not_judged or f"{len(stage.stragglers) or 'none'} to back up"
    yield terminal.paragraph(f"{', '.join(parts)}: {outcome}", 2)
    if stage.stragglers:
        yield terminal.table(_HEADERS, map(_row, stage.stragglers[:_MOST_ROWS]))
    if (rest := len(stage.stragglers) - _MOST_ROWS) > 0:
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
    return "unknown" if seconds is None else format_duration(timedelta(seconds=min(seconds, 1e9)))
