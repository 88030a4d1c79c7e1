"""The whole `fairhop audit` command on a large cloud with its volumes and ports."""

import tempfile
from pathlib import Path

from benchmarks.cloud_audit import HOSTS, LOAD, PEAK, auditing, prepare, python
from benchmarks.measure import Ratio, fastest


def run():
    with tempfile.TemporaryDirectory() as name:
        audit, calls = prepare(Path(name) / "cloud", HOSTS, with_resources=True)
        yield from calls
        saved, loads = audit[3], []
        took, _ = fastest(auditing(audit), lambda: loads.append(python(LOAD, saved)), repeats=3)
        if not all(
            f"openstack.stale-{each}" in audit[-1].read_text() for each in ("port", "attachment")
        ):
            raise AssertionError("the audit did not find the leaks")
        detail = f"{took:.1f} s / {min(loads):.2f} s for {saved.stat().st_size / 1e6:.0f} MB"
        detail += f", in {python(PEAK, *audit) / 1e9:.2f} GB"
        yield Ratio("Audit with volumes and ports / json.load", took / min(loads), 2, detail)
