"""What a trace says of a job. Times are in seconds."""

from typing import NamedTuple

from yarn_policies.speed import Finished

__all__ = ["RecordedJob", "RecordedTask", "SizedJob"]


class SizedJob(NamedTuple):
    """SWIM gives bytes, and no tasks."""

    id: str
    submitted: float
    input: int
    shuffle: int
    output: int


class RecordedTask(NamedTuple):
    id: str
    success: Finished | None  # None: it never succeeded, or its times were not recorded.


class RecordedJob(NamedTuple):
    id: str
    submitted: float
    user: str
    queue: str
    priority: int  # From -2 to 2.
    tasks: list[RecordedTask]
