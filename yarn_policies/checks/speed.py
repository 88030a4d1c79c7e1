"""Checks MapReduce jobs and Spark stages for slow nodes, skew, and users left with slow nodes."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from msgspec.structs import replace

from fairhop.audit import (
    Cause,
    Column,
    Evidence,
    Finding,
    NotChecked,
    Owner,
    Severity,
    Step,
    Subject,
    Table,
)
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.formats.words import count, percent_chance, some
from fairhop.snapshot import CPU, MEMORY, NODES, WORKLOADS, Node
from yarn_policies.analysis import spark_advice
from yarn_policies.analysis.cluster import host_of
from yarn_policies.analysis.steps import ClusterSteps, restart_nodes
from yarn_policies.analysis.stragglers.speeds import NodeSpeeds
from yarn_policies.checks.base import CheckOutput, YarnCheck, unread_spark
from yarn_policies.jobs import JOBS, Job
from yarn_policies.sections.spark import SPARK
from yarn_policies.speed import Kind, SpeedClass

_SETTINGS = {
    CPU: "yarn.nodemanager.resource.cpu-vcores",
    MEMORY: "yarn.nodemanager.resource.memory-mb",
}
_UNSIZED = " The sizes of its tasks are unknown, so the cause may be large input."
_MOST_GROWTH = 2
_SKEWED = 2  # Times the median task, in input and in time.
_LEAST_STAGE = 3  # The fewest tasks that give a useful median.
_SLOWER_SLOTS = 0.9
_LEAST_USER_TASKS = 20
_READ_MORE = (
    "Audit again once more jobs have finished, or read more of them: raise "
    "`yarn_history_window` or `yarn_history_tasks`."
)
_READ_SIZES = "Give --yarn-history or --trace jobs whose tasks have their input counters."
_AGES_OUT = "The finding goes once the jobs that show it are older than `yarn_history_window`."
_EVEN_OUT = (
    Step("Fix or resize the nodes that `yarn.slow-node` names.", expect=_AGES_OUT),
    Step(
        "Or, if its data, a label or its queue ties the user to those nodes, undo that.",
        expect=f"Its tasks run on the same nodes as the others'. {_AGES_OUT}",
    ),
)


class _SpeedCheck(YarnCheck):
    needs = (JOBS,)
    may_use = (NODES, WORKLOADS, SPARK)


def _speeds(evidence: Evidence, settings: Settings) -> NodeSpeeds:
    return evidence.derive(_rate_nodes, settings["yarn_slow_node"])


def _rate_nodes(evidence: Evidence, slow: float) -> NodeSpeeds:
    return NodeSpeeds.of(evidence[JOBS], slow)


class SlowNodeCheck(_SpeedCheck):
    """Finds nodes that run tasks at `yarn_slow_node` of the median node's speed, or less.

    That takes three tasks and 95% confidence, by Student's test with Bonferroni's correction. A
    node that loses significantly many tasks to their backups is slow too. The table `node-speeds`
    has every node, and with `--yarn` the vcores or memory that would suit its speed. Severity:
    warning. It needs `--yarn-history`, `--spark-history`, `--trace` or a running Spark application.
    The REST APIs do not say which maps read remotely, so a node that holds no data looks slower
    than it is. A Spark task is compared only with those of like input, and one that warmed up its
    executor only with others that did.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[CheckOutput]:
        speeds = _speeds(evidence, settings)
        nodes = {host_of(node.id): node for node in evidence[NODES] if node.up}
        hosts = {*speeds.hosts, *nodes}
        unknown = [host for host in hosts if speeds.speed_class(host) is SpeedClass.UNKNOWN]
        if unknown or not hosts:
            which = f"too few tasks of {some(unknown)} can be compared" if hosts else "no task"
            partly = len(unknown) < len(hosts)
            yield NotChecked(
                reason=f"not enough evidence: {which}", remedy=_READ_MORE, partly=partly
            )
        yield from unread_spark(evidence[SPARK])
        sized = {t.node for job in evidence[JOBS] for _, t in job.successes() if t.size}
        unsized = {t.node for job in evidence[JOBS] for _, t in job.successes()} - sized
        make = ClusterSteps(evidence, settings)
        for host in speeds.hosts:
            if speeds.speed_class(host) is SpeedClass.SLOW:
                found = _slow_node(
                    make, host, speeds, nodes.get(host), _UNSIZED * (host in unsized)
                )
                if speeds.rating(host, Kind.SPARK).verdict is SpeedClass.SLOW:
                    found = _with_spark(found, evidence, settings)
                yield replace(found, caused_by=_overusers(evidence, nodes.get(host)))
        table = speeds.table()
        for row in table.rows:
            row |= _advice(nodes.get(row["node"]), speeds.overall(row["node"]))
        columns = [
            Column(f"{prefix}{key}", f"{words}{title}".capitalize(), "number")
            for key, title in (("vcores", "vcores"), (MEMORY, "memory (MB)"))
            for prefix, words in (("", ""), ("advised_", "advised "))
            if any(key in row for row in table.rows)
        ]
        yield replace(table, columns=[*table.columns, *columns])


def _spark_by_user(evidence: Evidence, slow: float) -> dict[str, tuple[list[Job], NodeSpeeds]]:
    stages = defaultdict(list)
    for job in (job for job in evidence[JOBS] if job.spark):
        stages[job.user].append(job)
    return {user: (own, NodeSpeeds.of(own, slow)) for user, own in stages.items()}


def _with_spark(found: Finding, evidence: Evidence, settings: Settings) -> Finding:
    """Add whose Spark applications show that a node is slow, and the settings that avoid it."""
    host, by_user = found.subject.id, evidence.derive(_spark_by_user, settings["yarn_slow_node"])
    there = [user for user, (_, speeds) in by_user.items() if host in speeds.hosts]
    showing = [user for user in there if by_user[user][1].speed_class(host) is SpeedClass.SLOW]
    users = sorted(showing or there)
    stages = [
        job.spark
        for user in users
        for job in by_user[user][0]
        if job.spark and any(a.host == host for task in job.tasks for a in task.attempts)
    ]
    applications = sorted({stage.application for stage in stages})
    alone = f" Of Spark's users, only {users[0]}'s own figures show this." * (len(users) == 1)
    steps = spark_advice.around_node(host, [stage.conf for stage in stages])
    return replace(
        found,
        message=found.message + alone,
        evidence=found.evidence | {"users": users[:10], "applications": applications[:10]},
        steps=(found.steps[0], *steps, *found.steps[1:]),
    )


def _overusers(evidence: Evidence, node: Node | None) -> tuple[Cause, ...]:
    """Return the findings of overuse that the users on a node may have."""
    users = (each.tenant for each in evidence[WORKLOADS] if node and node.id in each.holds)
    checks = ("yarn.noisy-neighbour", "yarn.broad-overuse")
    return tuple(Cause(check, user) for user in dict.fromkeys(users) for check in checks)


def _limiting(node: Node | None) -> tuple[str, int] | None:
    """Return the resource that limits a node's containers, and the node's capacity of it.

    Where CPU is not scheduled, vcores limit nothing and are no part of the capacity.
    """
    capacity = (node and node.capacity) or {}
    return next(((name, capacity[name]) for name in (CPU, MEMORY) if capacity.get(name)), None)


def _advised(resource: str, amount: int, speed: float) -> int:
    """Return the capacity at which an allocation is worth the same on this node as on others."""
    if resource == CPU:
        return max(1, round(amount * min(speed, _MOST_GROWTH)))
    return min(amount, max(1, round(amount * speed / 1024)) * 1024)  # Memory cannot be raised.


def _advice(node: Node | None, speed: float | None) -> dict[str, int]:
    if (limiting := _limiting(node)) is None:
        return {}
    key = "vcores" if limiting[0] == CPU else MEMORY
    return {key: limiting[1]} | ({f"advised_{key}": _advised(*limiting, speed)} if speed else {})


def _slow_node(
    make: ClusterSteps, host: str, speeds: NodeSpeeds, node: Node | None, caveat: str
) -> Finding:
    ratings = {kind: speeds.rating(host, kind) for kind in Kind}
    slow = {kind: each for kind, each in ratings.items() if each.verdict is SpeedClass.SLOW}
    parts = [
        f"{kind.noun}s at {'no more than ' * bool(each.lost)}{each.speed:.2f} of the median "
        f"node's speed ({count(each.tasks, 'task')}, "
        + f"{each.lost:,} lost to backups, " * bool(each.lost)
        + f"confidence {percent_chance(each.confidence)})"
        for kind, each in slow.items()
    ]
    facts: dict[str, Any] = {kind.key: each._asdict() for kind, each in slow.items()}
    look = "Look at its disks, its clock and what else it runs, and fix what slows it."
    if slow.keys() - {Kind.SPARK}:
        look += (
            " Until then, fairhop.mapreduce.LateSpeculator can back up the MapReduce tasks that it "
            "holds up: see docs/guides/find-slow-nodes.md."
        )
    speed, steps = speeds.overall(host) or 1, [Step(look, expect=_AGES_OUT, host=host)]
    if (limiting := _limiting(node)) and (advised := _advised(*limiting, speed)) < limiting[1]:
        setting = _SETTINGS[limiting[0]]
        facts["read"] = {setting: str(limiting[1])}
        why = (
            "Or, if it is sound, give it less work. Do so once: if it stays slow, crowding is not "
            "the cause."
        )
        steps.append(make.edit_on_nodes({setting: str(advised)}, [host], why))
        steps.append(restart_nodes([host], f"It runs fewer containers at once. {_AGES_OUT}"))
    return Finding(
        severity=Severity.WARNING,
        subject=Subject("node", host, host),
        message=f"It runs {' and '.join(parts)}.{caveat}",
        evidence=facts | _advice(node, speed),
        steps=tuple(steps),
    )


class SkewedInputCheck(_SpeedCheck):
    """Finds MapReduce jobs and Spark applications in which some tasks ran long on large input.

    Such a task has twice the median input, and takes twice the median time and at least
    `yarn_straggler_patience` more than it, after allowing for its node's speed. Severity: info. It
    needs what `yarn.slow-node` needs, with the tasks' input sizes. For Spark those are the bytes or
    records read, of input and shuffle, and an application has one finding, for its worst stage.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[CheckOutput]:
        speeds, patience = _speeds(evidence, settings), settings["yarn_straggler_patience"]
        unsized = []
        stages: dict[str, list[Finding]] = defaultdict(list)
        for job in evidence[JOBS]:
            # A Spark stage without sizes has read nothing.
            if not (job.spark or any(task.size for task in job.tasks)):
                unsized.append(job.id)
            for kind in Kind:
                found = _skew(job, kind, speeds, patience.total_seconds())
                if job.spark:
                    stages[job.application] += found
                else:
                    yield from found
        yield from map(_worst_stage, filter(None, stages.values()))
        yield from unread_spark(evidence[SPARK])
        if unsized:
            reason = f"no task's input size is known in {some(unsized, limit=3)}"
            yield NotChecked(
                reason=reason, remedy=_READ_SIZES, partly=len(unsized) < len(evidence[JOBS])
            )


def _worst_stage(findings: list[Finding]) -> Finding:
    """Return one of an application's findings, since a loop repeats its skewed stage many times."""
    worst = max(findings, key=lambda each: each.evidence["seconds"])
    more = f" {count(len(findings), 'stage')} of it are skewed." * (len(findings) > 1)
    stages = [each.evidence["stage"] for each in findings]
    return replace(
        worst, message=worst.message + more, evidence=worst.evidence | {"stages": stages}
    )


def _skew(job: Job, kind: Kind, speeds: NodeSpeeds, patience: float) -> Iterator[Finding]:
    """Yield a finding if some of a job's tasks of one kind ran long on large input.

    Times are scaled to an ordinary node, so that a slow node is not taken for skew.
    """
    tasks = [
        (timed.seconds * speeds.rating(timed.node, kind).sure_speed, timed.size, task.id)
        for task, timed in job.successes()
        if task.kind is kind and timed.size
    ]
    if len(tasks) < _LEAST_STAGE:
        return
    usual_time = statistics.median(seconds for seconds, _, _ in tasks)
    usual_size = statistics.median(size for _, size, _ in tasks)
    least_time = max(_SKEWED * usual_time, usual_time + patience)
    skewed = [each for each in tasks if each[0] >= least_time and each[1] >= _SKEWED * usual_size]
    if not skewed:
        return
    seconds, size, worst = max(skewed)
    took, usual = (format_duration(timedelta(seconds=each)) for each in (seconds, usual_time))
    fix = "split its input more evenly" if kind is Kind.MAP else "spread its hottest keys"
    advice = f"Ask its owner to {fix}. A backup would take as long."
    subject, where, stage = Subject("job", job.id, job.name or job.id), "", {}
    if job.spark:
        advice, stage = spark_advice.for_skew(job.spark), {"stage": job.spark.number}
        subject = Subject("application", job.application, job.name or job.application)
        where, worst = f" of stage {job.spark.number}", f"Task {worst.rpartition('_')[2]}"
    yield Finding(
        severity=Severity.INFO,
        subject=subject,
        message=f"{count(len(skewed), kind.noun)}{where} ran long on large input. "
        f"{worst} had {size / usual_size:.1f} times the median input, and took {took} "
        f"where the median took {usual}.",
        evidence={
            "user": job.user,
            "kind": kind.value,
            "tasks": [name for _, _, name in sorted(skewed, reverse=True)[:10]],
            "size_factor": size / usual_size,
            "seconds": seconds,
            "usual_seconds": usual_time,
            **stage,
        },
        owner=Owner(user=job.user, queue=job.queue or None) if job.user else None,
        steps=(Step(advice, expect=f"The tasks of its next run take alike. {_AGES_OUT}"),),
    )


class SlowSlotsCheck(_SpeedCheck):
    """Finds users whose containers ran on nodes at least 10% slower than other users' did.

    The table `slot-speeds` has the mean speed of the nodes that each user's tasks held, weighted by
    time. Severity: warning. It needs what `yarn.slow-node` needs, and two users with 20 tasks
    each on nodes of known speed.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[CheckOutput]:
        speeds = _speeds(evidence, settings)
        tasks: Counter[str] = Counter()
        held: dict[str, float] = defaultdict(float)  # Seconds, by user.
        work: dict[str, float] = defaultdict(float)  # The same, weighted by the nodes' speeds.
        slow: dict[str, set[str]] = defaultdict(set)  # The slow nodes that each user was on.
        for job in evidence[JOBS]:
            for task, timed in job.successes():
                node = speeds.rating(timed.node, task.kind)
                if node.verdict is not SpeedClass.UNKNOWN and not task.picked:
                    tasks[job.user] += 1
                    held[job.user] += timed.seconds
                    work[job.user] += timed.seconds * node.sure_speed
                    if node.verdict is SpeedClass.SLOW:
                        slow[job.user].add(timed.node)
        users = [user for user in tasks if tasks[user] >= _LEAST_USER_TASKS]
        if len(users) < 2:
            need = f"two users with {_LEAST_USER_TASKS} tasks each on nodes of known speed"
            yield NotChecked(reason=f"not enough evidence: it takes {need}", remedy=_READ_MORE)
            return
        all_held, all_work, rows = sum(held.values()), sum(work.values()), []
        for user in sorted(users, key=lambda user: work[user] / held[user]):
            own = work[user] / held[user]
            others = (all_work - work[user]) / (all_held - held[user])
            row = {"user": user, "tasks": tasks[user], "speed": own, "others_speed": others}
            rows.append(row)
            if own <= _SLOWER_SLOTS * others:
                yield Finding(
                    severity=Severity.WARNING,
                    subject=Subject("user", user, user),
                    message=f"Its containers did {1 - own / others:.0%} less work a second than "
                    "those of other users, as more of its time was on slow nodes. The scheduler "
                    "charges both alike.",
                    evidence=row,
                    caused_by=tuple(Cause("yarn.slow-node", host) for host in sorted(slow[user])),
                    steps=_EVEN_OUT,
                )
        yield Table(
            id="slot-speeds",
            title="Speed of each user's containers",
            note="The mean speed of the nodes that its tasks held, by time.",
            columns=[
                Column("user", "User", "name"),
                Column("tasks", "Tasks", "number"),
                Column("speed", "Speed", "speed"),
                Column("others_speed", "Other users", "speed"),
            ],
            rows=rows,
        )
