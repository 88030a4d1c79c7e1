"""The demo: one page with two audits and the quick experiments."""

import logging
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from fairhop import audit, files, plugins, settings, snapshot
from fairhop.reaper.run import preview
from fairhop.report.summary import headline
from sim_harness import demo_cloud, demo_cluster, plots, render, runner

__all__ = ["write"]

LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Audit:
    noun: str
    file: str
    report: audit.Report
    planted: list[tuple[str, bool]]  # Each problem's story, and whether it was found.


def write(folder: Path) -> Path:
    """Write the page and the snapshots behind it; return the page's path."""
    files.make_folder(folder)
    now = datetime.now(timezone.utc)
    cloud = _audit("cloud", folder / "snapshot.json", *demo_cloud.build(now))
    cluster = _audit("YARN cluster", folder / "yarn.json", *demo_cluster.build(now))
    reaping = preview(cloud.report, settings.defaults())

    runs, left_out = [], {}
    for name, experiment in plugins.load("experiments").items():
        if missing := experiment.missing():
            LOG.warning("Left out experiment %s, which %s", name, missing)
            left_out[name] = missing
        else:
            LOG.info("Running experiment %s", name)
            runs.append(runner.run(name, quick=True))
    if runs and not plots.available():
        LOG.warning("Left out the plots, as %s", plots.MISSING)

    page = render.page(
        "demo.html", cloud=cloud, cluster=cluster, reaping=reaping, runs=runs, left_out=left_out
    )
    files.write_atomically(folder / "index.html", page.encode())
    return folder / "index.html"


def _audit(
    noun: str, file: Path, site: snapshot.Site, problems: list[demo_cloud.Problem]
) -> _Audit:
    taken = snapshot.Snapshot([site])
    files.write_atomically(file, snapshot.dumps(taken))
    report = audit.run(taken)
    LOG.info("Audited a simulated %s. %s", noun, headline(report))
    found = {(finding.check, finding.subject.id) for finding in report.findings}
    return _Audit(
        noun, file.name, report, [(p.story, (p.check, p.subject) in found) for p in problems]
    )
