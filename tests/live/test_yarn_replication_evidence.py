"""The quick form of the replication measurement."""

from evidence.replication.cases import ONE, RULES, TWO
from evidence.replication.measure import measure
from evidence.replication.tables import tables


def test_nodes_that_kill_containers_lose_trust_and_the_plans_allow_for_them(yarn_lab):
    yarn_lab.ensure_up()
    results = measure(quick=True)
    nodes = [run.values for run in results.runs if run.case == "Node"]
    assert sum(node["failures"] for node in nodes) > 0
    for node in nodes:
        assert node["failures"] <= node["killed"]
    one, two, by_trust = (
        next(run.values for run in results.runs if run.case == rule.name) for rule in RULES
    )
    assert one["planned_successes"] < one["successes_on_best_hosts"]
    assert (one["planned_copies"], two["planned_copies"]) == tuple(
        rule.max_copies * one["tasks"] for rule in (ONE, TWO)
    )
    assert one["tasks"] == one["copies"] <= by_trust["copies"]
    assert [each["left"] for each in (one, two, by_trust)] == [0, 0, 0]
    assert sum(row.predicted is not None for t in tables(results) for row in t.rows) == 6
