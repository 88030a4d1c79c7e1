"""Rumen's traces: one JSON object a job, one after the other. -1 stands for unknown."""

import json
import re
from typing import Annotated, Literal

import msgspec

from fairhop.errors import FairhopError
from yarn_policies.speed import Finished, Kind
from yarn_policies.traces._records import RecordedJob, RecordedTask

__all__ = ["parse"]

_Long = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_SPACE = re.compile(r"\s*")
_PRIORITIES = {"VERY_LOW": -2, "LOW": -1, "HIGH": 1, "VERY_HIGH": 2}


class _Place(msgspec.Struct):
    layers: list[str] = []


class _Attempt(msgspec.Struct, rename="camel"):
    result: Literal["SUCCESS", "FAILED", "KILLED", "RUNNING", "PREP"] | None = None
    host_name: str | None = None  # /rack/host.
    start_time: _Long = -1
    shuffle_finished: _Long = -1
    sort_finished: _Long = -1
    finish_time: _Long = -1
    reduce_shuffle_bytes: _Long = -1


class _Task(msgspec.Struct, rename="camel"):
    id: str = msgspec.field(name="taskID")
    attempts: list[_Attempt] = []
    preferred_locations: list[_Place] | None = None
    input_bytes: _Long = -1


class _Job(msgspec.Struct, rename="camel"):
    id: str = msgspec.field(name="jobID")
    submit_time: _Long = msgspec.field()
    map_tasks: list[_Task] = []
    reduce_tasks: list[_Task] = []
    user: str | None = None
    queue: str | None = None
    priority: str | None = None


def parse(text: str) -> list[RecordedJob]:
    jobs, decoder, end = [], json.JSONDecoder(), 0
    while (start := _skip_space(text, end)) < len(text):
        try:
            raw, end = decoder.raw_decode(text, start)
            jobs.append(_job(msgspec.convert(raw, _Job, strict=False)))
        except json.JSONDecodeError as error:
            is_last = "\n" not in text[error.pos :].strip()
            hint = "; is the file cut short?" if is_last else ""
            line = _line(text, min(error.pos, len(text.rstrip())))
            raise FairhopError(f"line {line}: not JSON ({error.msg}){hint}") from error
        except (msgspec.ValidationError, ValueError, RecursionError) as error:
            raise FairhopError(f"line {_line(text, start)}: not a job of Rumen: {error}") from error
    return jobs


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _job(job: _Job) -> RecordedJob:
    maps = [(task, _success(task)) for task in job.map_tasks]
    maps_done = max((attempt.finish_time for _, attempt in maps if attempt), default=0)
    tasks = [RecordedTask(task.id, _map(job.id, task, a) if a else None) for task, a in maps]
    for task in job.reduce_tasks:
        attempt = _success(task)
        tasks.append(
            RecordedTask(task.id, _reduce(job.id, attempt, maps_done) if attempt else None)
        )
    priority = _PRIORITIES.get(job.priority or "", 0)
    return RecordedJob(
        job.id, job.submit_time / 1000, job.user or "", job.queue or "default", priority, tasks
    )


def _success(task: _Task) -> _Attempt | None:
    """The last: a map is run again if its node is lost."""
    good = [a for a in task.attempts if a.result == "SUCCESS" and 0 <= a.start_time < a.finish_time]
    return max(good, key=lambda attempt: attempt.finish_time, default=None)


def _host(attempt: _Attempt) -> str:
    return (attempt.host_name or "").rpartition("/")[2]


def _map(job: str, task: _Task, attempt: _Attempt) -> Finished:
    holders = {place.layers[-1] for place in task.preferred_locations or () if place.layers}
    seconds = (attempt.finish_time - attempt.start_time) / 1000
    size = task.input_bytes if task.input_bytes >= 0 else None
    is_local = _host(attempt) in holders if holders else None
    return Finished(job, Kind.MAP, _host(attempt), seconds, size, is_local)


def _reduce(job: str, attempt: _Attempt, maps_done: int) -> Finished:
    """Until the maps were done it could only wait for them."""
    copied, merged, end = attempt.shuffle_finished, attempt.sort_finished, attempt.finish_time
    has_phases = attempt.start_time <= copied <= merged <= end
    start = attempt.start_time
    if start < maps_done < end:
        start = min(maps_done, copied) if has_phases else maps_done
    phases = ((copied - start) / 1000, (merged - copied) / 1000, (end - merged) / 1000)
    size = attempt.reduce_shuffle_bytes if attempt.reduce_shuffle_bytes >= 0 else None
    seconds = (end - start) / 1000
    return Finished(
        job, Kind.REDUCE, _host(attempt), seconds, size, phases=phases if has_phases else None
    )
