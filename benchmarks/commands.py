"""The run times of whole commands."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.cloud_audit import prepare
from benchmarks.measure import FAIRHOP, Ratio, fastest


def running(*command):
    return lambda: subprocess.run(command, check=True, capture_output=True)


def start_ups():
    """Each limit is half of the ratio of release 0.1.0, which had 0.237, 0.218 and 0.454."""
    with tempfile.TemporaryDirectory() as folder:
        _, *audit, _, _ = prepare(Path(folder) / "cloud", hosts=20)[0]
        cases = {
            "fairhop --help": (["--help"], 0.118),
            "fairhop audit --help": (["audit", "--help"], 0.109),
            "An audit of 20 hosts as text": ([*audit, "--fail-on=never"], 0.227),
        }
        theirs, *times = fastest(
            running(FAIRHOP.with_name("openstack"), "--help"),
            *(running(FAIRHOP, *arguments) for arguments, _ in cases.values()),
            repeats=7,
        )
    for (name, (_, limit)), ours in zip(cases.items(), times, strict=True):
        detail = f"{ours:.2f} s / {theirs:.2f} s"
        yield Ratio(f"{name} / openstack --help", ours / theirs, limit, detail)


def run():
    yield from start_ups()
    with tempfile.TemporaryDirectory() as folder:
        demo, everything = fastest(
            running(FAIRHOP, "demo", "--out", folder),
            running(FAIRHOP, "sim", "run", "all", "--jobs", "2", "-o", f"{folder}/all.html"),
            repeats=1,
        )
    yield Ratio("The demo / a minute", demo / 60, 1, f"{demo:.0f} s")
    yield Ratio("All experiments / 15 minutes", everything / 900, 1, f"{everything:.0f} s")
