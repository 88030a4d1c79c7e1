"""The whole `fairhop audit` command, in a process of its own, on a large cloud."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.large_cloud import LargeCloud
from benchmarks.location import host_names, topology
from benchmarks.measure import FAIRHOP, Ratio, fastest
from fairhop import snapshot
from fairhop.conf import settings

HOSTS = 10_000
# A child's peak memory would start at ours, so a small process in between measures it.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""
LOAD = """import json, sys, time
began = time.perf_counter()
kept = json.load(open(sys.argv[1]))
print(time.perf_counter() - began)"""

# Each menu's first value, then none, then a word. A frame is drawn after each.
FILTER = """async () => {
  const form = document.querySelector("form.filter");
  const changes = [...form.querySelectorAll("select")]
    .flatMap((menu) => [[menu, menu.options[1].value], [menu, ""]]);
  let slowest = 0;
  for (const [control, value] of [...changes, [form.text, "server"], [form.text, ""]]) {
    const began = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    slowest = Math.max(slowest, performance.now() - began);
  }
  return slowest;
}"""


def python(script, *arguments):
    return float(subprocess.check_output([sys.executable, "-c", script, *arguments]))


def prepare(folder, hosts, with_resources=False):
    """Save a cloud's snapshot. Return the command that audits it, and the API call counts."""
    folder.mkdir()
    (folder / "topology.yaml").write_text(topology(host_names(hosts)))
    conf = folder / "fairhop.conf"
    conf.write_text(f"[fairhop]\napi_hosts = controller\ntopology_file = {folder}/topology.yaml\n")
    large = LargeCloud(hosts)
    if with_resources:
        large.add_resources()
    saved = folder / "cloud.json"
    saved.write_bytes(snapshot.dumps(snapshot.Snapshot([large.read(settings.load(conf))])))
    named, detail = large.api.named, f"{large.api.calls:,} calls in all"
    calls = [
        Ratio("Calls about a healthy server", sum(named[s.id] for s in large.healthy), 0, detail),
        Ratio("Calls about a resource provider", max(map(named.get, large.cloud.providers)), 2),
    ]
    if with_resources:
        held = (i for items in large.cloud.resources.items.values() for i in items)
        calls = [Ratio("Calls about a volume or a port", sum(named[i] for i in held), 0, detail)]
    page = folder / "report.html"
    return [FAIRHOP, "audit", "--snapshot", saved, "--config-file", conf, "-o", page], calls


def auditing(command):
    def work():
        status = subprocess.run([*command, "--fail-on=never"], capture_output=True).returncode
        if status or "openstack.stuck-deletion" not in command[-1].read_text():
            raise AssertionError("the audit did not do its work")

    return work


def slowest_filters(*files):
    """Return the milliseconds that each page's slowest filter takes in Chromium, at best."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for file in files:
            page = browser.new_page()
            page.goto(file.as_uri())
            page.locator("form.filter").scroll_into_view_if_needed()
            yield min(page.evaluate(FILTER) for _ in range(5))
            page.close()


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (tiny, _), (tenth, _), (whole, calls) = (
            prepare(folder / str(hosts), hosts) for hosts in (100, HOSTS // 10, HOSTS)
        )
        yield from calls
        saved, page, loads = whole[3], whole[-1], []
        start, short, long, _ = fastest(
            *map(auditing, (tiny, tenth, whole)),
            lambda: loads.append(python(LOAD, saved)),
            repeats=5,
        )
        detail = f"{long:.1f} s / {min(loads):.2f} s for {saved.stat().st_size / 1e6:.0f} MB"
        yield Ratio(f"Audit of {HOSTS:,} hosts to HTML / json.load", long / min(loads), 1.5, detail)
        # Less the time for 100 hosts, which is nearly all start-up, and scaled to make up for it.
        growth = (long - start) / (short - start) * 10 / 11
        detail = f"{long:.1f} s / {short:.1f} s, less {start:.1f} s"
        yield Ratio("The same / a tenth of the size", growth, 13, detail)
        yield Ratio("Its peak memory, in GB", python(PEAK, *whole) / 1e9, 1)
        yield Ratio("Its page, in MB", page.stat().st_size / 1e6, 5)
        few, many = slowest_filters(tenth[-1], page)
        detail = f"{many:.0f} ms / {few:.0f} ms"
        yield Ratio("Its slowest filter / that of a tenth of the size", many / few, 3, detail)
