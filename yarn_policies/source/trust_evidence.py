"""Collects evidence for host trust: how ApplicationMasters and tasks fared, and node health."""

from collections.abc import Iterator

from fairhop.cli.command import open_store
from fairhop.conf.settings import Settings
from fairhop.formats.words import count
from fairhop.policy.trust import Fault, Trial
from fairhop.snapshot import Site
from fairhop.snapshot.read_result import ReadResult, read_each
from fairhop.trust.host_history import HostHistory
from yarn_policies.conditions import ENDED
from yarn_policies.jobs import JOBS, Outcome
from yarn_policies.rest.resource_manager import APPLICATION_ID, ResourceManager
from yarn_policies.rest.responses import app_outcome
from yarn_policies.rest.responses.app_outcome import AppOutcome
from yarn_policies.sections import NODE_MANAGERS
from yarn_policies.sections.spark import SPARK
from yarn_policies.source.slow_stages import stage_trials
from yarn_policies.source.stored_history import adopt

_BAD_STATES = ("UNHEALTHY", "LOST")


def learn(manager: ResourceManager, site: Site, settings: Settings) -> None:
    """Record new evidence in the store, and add the hosts' trust to `site`."""
    store = open_store(settings, writable=True)
    adopt(manager, store)
    host_history = HostHistory(store, site, settings)
    read = _application_masters(manager, host_history, settings)
    read.found.update([*_health(site), *_tasks(site)])
    read.update(stage_trials(manager, site, settings))
    read.gaps += site.gaps_in(JOBS, SPARK)
    host_history.add(read)
    host_history.copy_to_site()


def _application_masters(
    manager: ResourceManager, host_history: HostHistory, settings: Settings
) -> ReadResult[Trial]:
    """Read the finished attempts: one list, and a call for each application that had several."""
    read: ReadResult[Trial] = ReadResult(gaps=[*manager.router_gaps, *manager.hidden_hosts_gaps])
    listed: list[AppOutcome] = []
    with read.attempt("list the applications that have ended"):
        since = str(int(host_history.since.timestamp() * 1000))
        listed = manager.get(
            "/apps", app_outcome.outcomes, states=",".join(ENDED), finishedTimeBegin=since
        )
    if hidden := sum(not each.at for each in listed):
        who = manager.transport.user
        read.gaps.append(f"{who} may not view {count(hidden, 'application')}; use an administrator")
    known = host_history.recorded_work()
    new = {
        each.id: each
        for each in sorted(listed, key=lambda each: each.at)
        if each.is_managed
        and each.at
        and each.id not in known
        and f"master {each.id} {each.attempts}" not in host_history
        and APPLICATION_ID.fullmatch(each.id)
    }
    retried = [name for name, each in new.items() if each.attempts > 1 and not each.was_preempted]
    earlier = read_each(
        {name: name for name in retried[-settings["trust_reads"] :]},
        lambda name: manager.find(f"/apps/{name}/appattempts", app_outcome.app_attempts),
        "the attempts",
        settings["api_concurrency"],
    )
    read.gaps += earlier.gaps
    for name, last in new.items():
        if earlier.gaps and name in retried and name not in earlier.found:
            continue  # Once on record, it would not be read again.
        # YARN does not say why the earlier ones failed.
        tries = [
            (each.number, each.host, each.at or last.at, Fault.UNKNOWN)
            for each in earlier.found.get(name, ())
            if each.number < last.attempts
        ]
        for number, host, at, fault in [*tries, (last.attempts, last.host, last.at, last.fault)]:
            if host:
                trial = Trial(host, at, last.work, fault, last.user, last.name[:100], "master")
                read.found[f"master {name} {number}"] = trial
    return read


def _health(site: Site) -> Iterator[tuple[str, Trial]]:
    """Yield one failure for each day on which a host is seen UNHEALTHY or LOST."""
    states = [(node.id.rpartition(":")[0], node.state) for node in site.records(NODE_MANAGERS)]
    # A NodeManager that came back on another port leaves its old entry LOST.
    running = {host for host, state in states if state == "RUNNING"}
    for host, state in states:
        if state in _BAD_STATES and host not in running:
            key = f"health {host} {site.taken_at:%F}"
            yield key, Trial(host, site.taken_at.timestamp(), key, Fault.HOST, what="health")


def _tasks(site: Site) -> Iterator[tuple[str, Trial]]:
    """Yield the task attempts, except killed ones: those lost to a backup or were preempted.

    Spark's are left out. A driver could report any number of failures.
    """
    faults = {Outcome.SUCCEEDED: None, Outcome.FAILED: Fault.UNKNOWN}
    for job in (job for job in site.records(JOBS) if not job.spark):
        for task in (task for task in job.tasks if not task.picked):
            for attempt in (each for each in task.attempts if each.outcome in faults):
                fault = faults[attempt.outcome]
                trial = Trial(attempt.host, attempt.ended, task.id, fault, job.user, what="task")
                yield f"task {task.id} {attempt.started}", trial
