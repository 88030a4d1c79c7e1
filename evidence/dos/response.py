"""The operator, who has only the shipped commands and the steps that the audit prints."""

import json
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import Any

from evidence.dos.cases import CHECKS
from evidence.dos.tenants import ATTACKER, Tenants
from fairhop.formats.shell import shell_line
from tests.live.processes import LabError, wait_for
from tests.live.yarn_lab import lab, layout, remedies, separate_nodes
from tests.live.yarn_lab.client import Client
from tests.remedies import run_in_shell
from tests.reports import findings

SAMPLE_SECONDS = 10  # As in fairhop-sample.service.

_CONF = separate_nodes.FOLDER / "fairhop.conf"
_LOGIN = ("--yarn-user", layout.ADMIN, "--config-file", str(_CONF))
_SOURCE = ("--yarn", layout.url("rm1"), *_LOGIN)
_ASK_NODES = ("--yarn-node-hosts", ",".join(layout.NODES.values()))
_Json = dict[str, Any]


def configure() -> None:
    """Write fairhop.conf, with a new store so that no earlier sample counts."""
    store = separate_nodes.FOLDER / f"{uuid.uuid4().hex}.db"
    _CONF.write_text(f"[fairhop]\ncontainment_file = {layout.RULES}\nstore = {store}\n")


def quarantine(tenants: Tenants) -> dict[str, float]:
    """Attack a busy cluster, audit until that is found, and follow the finding's steps.

    The quarantine is left in force, and the cluster empty.
    """
    configure()
    tenants.keep_victim_busy()
    began, audits = time.monotonic(), []
    tenants.start_attack()

    def found() -> _Json | None:
        if tenants.resource == "disk":
            _sample(tenants.nodes)
        audits.append(_audit(*_ASK_NODES))
        return _critical(audits[-1], CHECKS[tenants.resource])

    finding = wait_for(found, "a critical finding about the attacker", timeout=60, interval=0)
    found_after = time.monotonic() - began
    for step in remedies.runnable(finding):
        if "contain" in step["argv"]:
            remedies.run(step)
    (outside,) = findings(_audit(), "yarn.containment-outside")
    remedies.follow(*remedies.runnable(outside))
    stopped_after = time.monotonic() - began
    if any(app["user"] == ATTACKER for app in Client("rm1").applications()):
        raise LabError("the finding's steps left the attacker running")
    lab.clear()
    named = {f["subject"]["id"] for a in audits for c in CHECKS.values() for f in findings(a, c)}
    return {
        "found_after": found_after,
        "stopped_after": stopped_after,
        "audits": len(audits),
        "nodes_in_finding": finding["evidence"]["nodes"],
        "others_named": len(named - {ATTACKER}),
    }


def lift() -> None:
    """Lift the quarantine, and wait until the jar has that."""
    run_in_shell(shell_line("fairhop", "contain", "lift", ATTACKER, *_SOURCE))


def cpu_enforcement() -> dict[str, str]:
    """Return the properties that the audit says to set, for the nodes to enforce CPU."""
    (finding,) = findings(_audit(*_ASK_NODES), "yarn.cpu-unenforced")
    (edit,) = (step for step in finding["steps"] if step["file"] == "yarn-site.xml")
    return dict(remedies.properties_in(edit))


def _audit(*options: str) -> _Json:
    line = shell_line("fairhop", "audit", *_SOURCE, *options, "-f", "json")
    report: _Json = json.loads(run_in_shell(line, statuses=(0, 3, 4)).stdout)
    return report


def _critical(report: _Json, check: str) -> _Json | None:
    about = (each for each in findings(report, check) if each["subject"]["id"] == ATTACKER)
    return next((each for each in about if each["severity"] == "critical"), None)


def _sample(nodes: separate_nodes.Nodes) -> None:
    """Sample all nodes at once, each as a host of its own."""
    words = (Path(sys.executable).with_name("fairhop"), "guests", "--sample", f"{SAMPLE_SECONDS}s")
    samplers = [
        subprocess.Popen(
            nodes.on(node, *words, "--node-manager", layout.node_url(node), *_LOGIN),
            stdout=subprocess.DEVNULL,
        )
        for node in layout.NODES
    ]
    if {each.wait() for each in samplers} != {0}:
        raise LabError("a node could not be sampled")
