"""The quick form of `make evidence ONLY=dos`."""

import pytest

from evidence.dos.cases import ATTACK, QUARANTINE, RESPONSE, case
from evidence.dos.measure import measure
from evidence.dos.tables import tables
from tests.live.yarn_lab import cgroups, lab
from tests.live.yarn_lab.client import Client

pytestmark = pytest.mark.skipif(not cgroups.are_available(), reason="needs cgroup v1")


def test_an_attack_on_every_node_is_found_and_its_quarantine_parts_the_tenants(full_lab):
    results = measure(quick=True)
    runs = {run.case: run.values for run in results.runs}
    attack, response, quarantine = (runs[case("cpu", n)] for n in (ATTACK, RESPONSE, QUARANTINE))
    assert attack["attacker_nodes"] == 6
    assert attack["shared_nodes"] == attack["victim_nodes"] > 0
    assert (response["nodes_in_finding"], response["others_named"]) == (6, 0)
    assert (quarantine["attacker_nodes"], quarantine["shared_nodes"]) == (1, 0)
    assert 0 < quarantine["victim_nodes"] <= 5
    times, nodes, _ = tables(results)
    assert all(row.predicted > 0 for row in times.rows)
    assert {row.what: row.predicted for row in nodes.rows}["By the victim, quarantine"] == 5
    # The other tests get their cluster back.
    assert lab.current() is not None
    assert {"namenode", "history"} <= lab.processes.running().keys()
    assert Client("rm1").get("/metrics")["clusterMetrics"]["totalVirtualCores"] == 48
