"""The calls of a later round of each command that runs until it is stopped, against its first.

The commands are the shipped ones, on the large cloud. Signing in is not counted.
"""

import contextlib
import io
import random
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.large_cloud import LargeCloud
from benchmarks.measure import Ratio
from fairhop.cli.app import main
from fairhop.conf import settings
from nova_filters.source.collector import collect
from nova_filters.source.rounds import Rounds

HOSTS = 10_000
QUIET, CHURNED, KEPT_MB = 0.02, 0.3, 40
CHURN = 0.01
COMMANDS = (
    ("publish", "--learn", "--every", "60s"),  # First, as it would catch up on the others' churn.
    ("reap",),
    ("usage", "--record", "--every", "5m"),
    ("publish", "--every", "60s"),
)


def churn(large: LargeCloud, rng: random.Random) -> None:
    """Delete a share of the servers, and boot as many like them on other hosts."""
    cloud = large.cloud
    hosts, cloud.reaches_placement = list(cloud.hosts.values()), True
    cloud.now = datetime.now(timezone.utc).replace(microsecond=0)
    for index in rng.sample(range(len(large.healthy)), round(CHURN * len(cloud.servers))):
        old = large.healthy[index]
        cloud.delete(old)
        size = old.resources.values()
        large.healthy[index] = cloud.boot(
            old.name, cloud.projects[old.project], rng.choice(hosts), *size
        )


def calls_of(large: LargeCloud, command: tuple[str, ...], folder: Path) -> list[int]:
    """Return the calls of a first round, of one with no change, and of one after some churn."""
    calls = []

    def three_rounds(run: Callable[[], object], *_: Any, **__: Any) -> None:
        for number in range(3):
            if number == 2:
                churn(large, random.Random(len(large.cloud.deleted)))
            before = large.api.calls
            run()
            calls.append(large.api.calls - before)

    (conf := folder / "fairhop.conf").write_text(f"[fairhop]\nstore = {folder}/store.db\n")
    with (
        mock.patch("nova_filters.source.plugin._connect", return_value=large.api),
        mock.patch("fairhop.cli.daemon.repeat", three_rounds),
        contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())),
    ):
        if main([*command, "--os-cloud", "large", "--config-file", str(conf)]):
            raise AssertionError(f"{command} failed")
    return calls


def kept_mb(large: LargeCloud) -> float:
    """Return the memory that a round leaves behind for the next."""
    values = settings.defaults(**{settings.SKIP_MOVES: True})
    tracemalloc.start()
    rounds = Rounds(values["reread_rounds"])
    collect(large.api, "large", "", values, large.end, rounds=rounds)
    held = tracemalloc.get_traced_memory()[0]
    del rounds
    freed = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return freed / 1e6


def run(hosts: int = HOSTS) -> Iterator[Ratio]:
    large = LargeCloud(hosts)
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            first, quiet, churned = calls_of(large, command, Path(folder))
        name = " ".join(word for word in command[:2] if word != "--every")
        detail = f"{quiet:,} / {first:,}"
        yield Ratio(f"Calls of {name}: a quiet round / the first", quiet / first, QUIET, detail)
        detail = f"{churned:,} / {first:,}"
        yield Ratio("The same, with 1% of servers replaced", churned / first, CHURNED, detail)
    yield Ratio("What is kept between rounds, in MB", kept_mb(large), KEPT_MB)
