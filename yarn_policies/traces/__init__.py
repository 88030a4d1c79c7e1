"""Reads recorded MapReduce loads."""

from pathlib import Path

from fairhop import files
from fairhop.errors import FairhopError
from yarn_policies.jobs import Job
from yarn_policies.traces import _rumen, _swim
from yarn_policies.traces._swim import SizedJob

__all__ = ["SizedJob", "read"]

_MAX_BYTES = 2**29


def read(path: Path) -> list[Job] | list[SizedJob]:
    """A Rumen trace, or a SWIM workload, by what it looks like. In the order of submission."""
    text = files.read_text(path, _MAX_BYTES)
    try:
        jobs = _rumen.parse(text) if text.lstrip().startswith("{") else _swim.parse(text)
    except FairhopError as error:
        raise FairhopError(f"{path}, {error}") from error
    if not jobs:
        raise FairhopError(f"{path} has no job")
    jobs.sort(key=lambda job: job.submitted)
    return jobs
