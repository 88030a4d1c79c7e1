"""The demo: one page with an audit and the quick experiments."""

import logging
from datetime import datetime, timezone
from pathlib import Path

from fairhop import audit, files, plugins, settings, snapshot
from fairhop.reaper.run import preview
from fairhop.report.summary import headline
from sim_harness import demo_cloud, plots, render, runner

__all__ = ["write"]

LOG = logging.getLogger(__name__)


def write(folder: Path) -> Path:
    """Write the page and the snapshot behind it; return the page's path."""
    files.make_folder(folder)
    site, problems = demo_cloud.build(datetime.now(timezone.utc))
    taken = snapshot.Snapshot([site])
    report = audit.run(taken)
    reaping = preview(report, settings.defaults())
    LOG.info("Audited a simulated cloud. %s", headline(report))
    found = {(finding.check, finding.subject.id) for finding in report.findings}
    planted = [{"story": p.story, "found": (p.check, p.subject) in found} for p in problems]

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
        "demo.html", report=report, reaping=reaping, planted=planted, runs=runs, left_out=left_out
    )
    files.write_atomically(folder / "snapshot.json", snapshot.dumps(taken))
    files.write_atomically(folder / "index.html", page.encode())
    return folder / "index.html"
