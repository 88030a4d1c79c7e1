"""The victim's times, who ran where, and the time to the finding."""

from collections.abc import Iterator
from statistics import fmean

from evidence.dos.cases import (
    ATTACK,
    CALM,
    CGROUPS,
    CGROUPS_CALM,
    CHECKS,
    JOBS,
    QUARANTINE,
    RESOURCES,
    RESPONSE,
    case,
)
from evidence.dos.model import Scene
from evidence.results import Results
from evidence.table import Row, Table, mean
from fairhop.policy.broadness import reach
from sim_harness.experiments.containment.defences import CONTAINED
from sim_harness.measurement import Measurement

_BASELINES = {CALM: None, ATTACK: CALM, QUARANTINE: CALM, CGROUPS_CALM: None, CGROUPS: CGROUPS_CALM}
_PAPER = {("task", ATTACK): "5 times", ("wide", ATTACK): "Over 8 times, with a time limit"}


def tables(results: Results) -> list[Table]:
    """Return a table of times for each resource that was attacked, and two for them all."""
    ran = {run.case for run in results.runs}
    resources = [each for each in RESOURCES if case(each, ATTACK) in ran]
    scenes = [each for each in _BASELINES if case(resources[0], each) in ran]
    return [
        *(
            Table(f"The victim's time: {RESOURCES[each]}", [*_times(results, each, scenes)])
            for each in resources
        ),
        Table("Nodes used", [*_nodes(results, resources, scenes)]),
        Table("From the attack's start", [*_response(results, resources)]),
    ]


def _times(results: Results, resource: str, scenes: list[str]) -> Iterator[Row]:
    model = {name: Scene(results.parameters, resource, name) for name in scenes}
    for name, baseline in ((ATTACK, CALM), (CGROUPS, CGROUPS_CALM)):
        if name in scenes:
            tasks = results.ratios(case(resource, name), case(resource, baseline), "task_seconds")
            paper = _PAPER.get(("task", name), "")
            yield Row(f"One task, {name}", mean(tasks, "times"), model[name].slowdown, paper)
    for job in JOBS:
        value, predicted = f"{job}_seconds", {name: model[name].seconds(job) for name in scenes}
        for name in scenes:
            what = f"{job.capitalize()} job, {name}"
            if baseline := _BASELINES[name]:
                ratios = results.ratios(case(resource, name), case(resource, baseline), value)
                ratio = predicted[name] / predicted[baseline]
                yield Row(what, mean(ratios, "times"), ratio, _PAPER.get((job, name), ""))
            else:
                seconds = results.samples(case(resource, name), value)
                yield Row(what, mean(seconds, "s"), predicted[name])


def _nodes(results: Results, resources: list[str], scenes: list[str]) -> Iterator[Row]:
    def counted(name: str, value: str) -> Measurement:
        counts = [n for each in resources for n in results.samples(case(each, name), value)]
        return Measurement(fmean(counts), spec=".3g") if len({*counts}) == 1 else mean(counts)

    def allowed(tenant: str) -> int:
        return int(Scene(results.parameters, resources[0], QUARANTINE).allowed(tenant).sum())

    nodes = int(results.parameters["nodes"])
    reached = reach(nodes, nodes).expected_nodes
    yield Row("By the attacker", counted(ATTACK, "attacker_nodes"), reached, "78% of them")
    if CGROUPS in scenes:
        yield Row("By the attacker, cgroups", counted(CGROUPS, "attacker_nodes"), reached)
    yield Row(
        "By the attacker, quarantine", counted(QUARANTINE, "attacker_nodes"), allowed(CONTAINED)
    )
    yield Row("By the victim", counted(ATTACK, "victim_nodes"), nodes)
    yield Row("By the victim, quarantine", counted(QUARANTINE, "victim_nodes"), allowed("victim"))
    yield Row("By both, quarantine", counted(QUARANTINE, "shared_nodes"))


def _response(results: Results, resources: list[str]) -> Iterator[Row]:
    for resource in resources:
        name, label = case(resource, RESPONSE), RESOURCES[resource]
        found, stopped = (results.samples(name, each) for each in ("found_after", "stopped_after"))
        yield Row(f"To a critical `{CHECKS[resource]}` for {label}", mean(found, "s"))
        yield Row(f"Until the attack on {label} is quarantined and killed", mean(stopped, "s"))
