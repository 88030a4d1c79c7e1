"""Times a victim's jobs with no attack, under attack, with cgroups, and with a quarantine."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev

from evidence.dos import response
from evidence.dos.cases import ATTACK, CALM, CGROUPS, CGROUPS_CALM, QUARANTINE, RESPONSE, case
from evidence.dos.tenants import PROCESSES, TASK_SIZE, Tenants
from evidence.results import Results, Run, in_rounds
from tests.live.processes import LabError
from tests.live.yarn_lab import config, layout, separate_nodes, tasks

_ROUNDS = 3
_TASKS = {"narrow": 4, "wide": 18}
_UNITS = {"cpu": 3, "disk": 30}
_QUICK_TASKS = {"narrow": 4, "wide": 6}
_QUICK_UNITS = {"cpu": 1}
_HEARTBEAT_MS = 200
_MONITOR_MS = 3000  # Hadoop's default.
_PROPERTIES = config.WITH_JAR | {
    # Tasks are short here, so YARN's waits are too.
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": _HEARTBEAT_MS,
    "yarn.client.application-client-protocol.poll-interval-ms": 10,
    "yarn.nodemanager.resource-monitor.interval-ms": _MONITOR_MS,
}
_NODES = list(layout.NODES)
_MOST_LEAK = 1.3  # How much longer a task may take while all the other nodes are attacked.


def measure(quick: bool) -> Results:
    """Run every case. The quick form has CPU only, short jobs, one round and no cgroups."""
    units, jobs = (_QUICK_UNITS, _QUICK_TASKS) if quick else (_UNITS, _TASKS)
    rounds = 1 if quick else _ROUNDS
    parameters: dict[str, float] = {
        "nodes": len(_NODES),
        "node_vcores": separate_nodes.SIZE,
        "node_cores": separate_nodes.CORES,
        "node_reads_a_second": separate_nodes.READS,
        "task_vcores": TASK_SIZE,
        "attacker_processes": PROCESSES,
        "heartbeat_ms": _HEARTBEAT_MS,
        "monitor_ms": _MONITOR_MS,
        "sample_seconds": response.SAMPLE_SECONDS,
        **{f"{job}_tasks": count for job, count in jobs.items()},
    }
    with separate_nodes.running(_PROPERTIES) as nodes, tasks.master() as jvm:
        by_resource = [Tenants(jvm, nodes, *each) for each in units.items()]
        by_resource[0].run_job(len(_NODES))  # A NodeManager is slow to start its first container.
        for tenants in by_resource:
            parameters |= _one_task(tenants, tenants.resource)
            if not quick:
                parameters |= _separation(tenants, parameters)
        runs = [*_rounds(by_resource, (CALM, ATTACK, QUARANTINE), rounds, jobs)]
        if not quick:
            nodes.restart_with(_PROPERTIES | response.cpu_enforcement())
            by_resource[0].run_job(len(_NODES))
            for tenants in by_resource:
                parameters |= _one_task(tenants, f"{tenants.resource}_cgroups")
            runs += _rounds(by_resource, (CGROUPS_CALM, CGROUPS), rounds, jobs)
    return Results(parameters, runs)


def _one_task(tenants: Tenants, prefix: str) -> dict[str, float]:
    """Measure what the model needs: one task at a time, alone and beside one attacker."""
    node, count = _NODES[0], 3
    alone = tenants.run_job(count, node)
    with tenants.attacked(1, [node]):
        beside = fmean(tenants.run_job(2, node).task_seconds)
    mean = fmean(alone.task_seconds)
    return {
        f"{prefix}_task_seconds": mean,
        f"{prefix}_task_deviation": stdev(alone.task_seconds),
        # The model has one such wait before each task, and one at each end of the job.
        f"{prefix}_setup_seconds": (alone.seconds - count * mean) / (count + 2),
        f"{prefix}_strength": 1 - mean / beside,
    }


def _separation(tenants: Tenants, parameters: Mapping[str, float]) -> dict[str, float]:
    """Check that an attack on all the other nodes does not slow a task."""
    spared, *others = _NODES
    with tenants.attacked(len(others), others):
        seconds = fmean(tenants.run_job(2, spared).task_seconds)
    slowdown = seconds / parameters[f"{tenants.resource}_task_seconds"]
    if slowdown > _MOST_LEAK:
        raise LabError(
            f"the nodes are not separate: a spared task took {slowdown:.2f} times as long"
        )
    return {f"{tenants.resource}_spared_slowdown": slowdown}


def _rounds(
    by_resource: Sequence[Tenants], scenes: Sequence[str], rounds: int, jobs: Mapping[str, int]
) -> Iterator[Run]:
    for tenants, scene in in_rounds([*itertools.product(by_resource, scenes)], rounds):
        with contextlib.ExitStack() as stack:
            attack = None
            if scene == QUARANTINE:
                yield Run(case(tenants.resource, RESPONSE), response.quarantine(tenants))
                attack = stack.enter_context(tenants.attacked(1))
            elif scene in (ATTACK, CGROUPS):
                attack = stack.enter_context(tenants.attacked(len(_NODES)))
            done = {job: tenants.run_job(count) for job, count in jobs.items()}
            attacked = set(attack.nodes() if attack else ())
        if scene == QUARANTINE:
            response.lift()
        used = set().union(*(each.nodes for each in done.values()))
        values = {f"{job}_seconds": each.seconds for job, each in done.items()} | {
            "task_seconds": fmean(done["wide"].task_seconds),
            "attacker_nodes": len(attacked),
            "victim_nodes": len(used),
            "shared_nodes": len(used & attacked),
        }
        yield Run(case(tenants.resource, scene), values)
