"""What a measurement saw on its lab, and the file that keeps it."""

import datetime
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

import evidence
from fairhop.formats.versioned import FileFormat

_T = TypeVar("_T")
_FORMAT = FileFormat(
    name="fairhop-evidence",
    version=1,
    noun="file of lab results",
    command="make evidence",
    max_bytes=2**20,
)


class Run(msgspec.Struct, frozen=True):
    """One case, run once."""

    case: str
    values: dict[str, float]


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores" + (f" of {model[1]}" if model else "")


def _today() -> str:
    return datetime.datetime.now(datetime.timezone.utc).date().isoformat()


class Results(msgspec.Struct, frozen=True):
    """All runs of one measurement, in the order in which they ran."""

    # What was set, or measured apart from the runs. A prediction may use these and nothing else.
    parameters: dict[str, float]
    runs: list[Run]
    machine: str = msgspec.field(default_factory=_machine)
    date: str = msgspec.field(default_factory=_today)

    def samples(self, case: str, value: str) -> list[float]:
        """Return one value of each run of a case."""
        found = [run.values[value] for run in self.runs if run.case == case]
        if not found:
            raise KeyError(case)
        return found

    def ratios(self, case: str, baseline: str, value: str) -> list[float]:
        """Return a case's value over the baseline's, for each round of `in_rounds`."""
        pairs = zip(self.samples(case, value), self.samples(baseline, value), strict=True)
        return [each / base for each, base in pairs]


def in_rounds(cases: Sequence[_T], rounds: int) -> Iterator[_T]:
    """Yield every case once a round. The order rotates, so that no case is always first."""
    for number in range(rounds):
        first = number % len(cases)
        yield from (*cases[first:], *cases[:first])


def load(name: str) -> Results:
    """Return the kept results of a measurement."""
    return _FORMAT.load(_path(name), Results)


def save(name: str, results: Results) -> None:
    """Replace the kept results of a measurement."""
    document = msgspec.json.encode(_FORMAT.header | msgspec.structs.asdict(results))
    _path(name).write_bytes(msgspec.json.format(document, indent=1) + b"\n")


def _path(name: str) -> Path:
    return evidence.FOLDER / name / "results.json"
