"""The tasks' success and copies, beside fairhop's own plans, the simulator and the paper."""

from evidence.replication.cases import BY_TRUST, RULES
from evidence.replication.prediction import predict
from evidence.results import Results
from evidence.table import Row, Share, Table, mean
from sim_harness.measurement import Measurement


def tables(results: Results) -> list[Table]:
    """Return the tables of success, of copies, and of what was learnt of the nodes."""
    lab, rates = results.parameters, results.samples("Node", "failure_rate")
    success, copies = [], []
    for rule in RULES:
        name, counts = rule.name, results.samples(rule.name, "tasks")
        model = predict(rule, rates, int(lab["history_copies"]), lab["task_seconds"])
        succeeded, planned, planned_copies = (
            sum(results.samples(name, value))
            for value in ("succeeded", "planned_successes", "planned_copies")
        )
        tasks, paper = round(sum(counts)), "97%" if rule == BY_TRUST else ""
        success += [
            Row(name, Share(round(succeeded), tasks), model.success, paper),
            Row(f"{name}: as fairhop planned", Measurement.percent(planned / tasks, digits=0)),
        ]
        each = [n / of for n, of in zip(results.samples(name, "copies"), counts, strict=True)]
        copies.append(Row(name, mean(each, spec=".2f"), model.copies))
        if rule == BY_TRUST:
            expected = Measurement(planned_copies / tasks, spec=".2f")
            copies.append(Row(f"{name}: as fairhop planned", expected))
    return [
        Table("Tasks that succeeded in one round", success),
        Table("Copies a task", copies),
        Table("Containers killed", _nodes(results)),
    ]


def _nodes(results: Results) -> list[Row]:
    return [
        Row(
            f"Node set to {node['failure_rate']:.0%}, which `fairhop trust` put at "
            f"{1 - node['success_rate']:.0%}",
            Share(round(node["killed"]), round(node["started"])),
        )
        for node in (run.values for run in results.runs if run.case == "Node")
        if node["started"]
    ]
