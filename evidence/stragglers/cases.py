"""The jobs that are run."""

from typing import NamedTuple


class Job(NamedTuple):
    """A job's size, and the room that the nodes have for it."""

    name: str
    hashes: int  # Of each line.
    waves: int = 1  # Its maps for each node.
    slots: int = 1  # Of a node.


JOBS = {
    job.name: job
    for job in (Job("long", 120_000, slots=2), Job("short", 30_000), Job("waves", 30_000, waves=5))
}
