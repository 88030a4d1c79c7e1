"""The check for hosts that fail more often than their peers."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from fairhop import plugins, trust
from fairhop.audit.check import Check, Evidence
from fairhop.audit.findings import Finding, NotChecked, Severity, Subject
from fairhop.audit.steps import Step
from fairhop.conf.settings import Settings
from fairhop.formats.words import percent, percent_chance
from fairhop.policy.trust import Fault
from fairhop.snapshot import NODES


class FailingHostCheck(Check):
    """Finds a host that fails more often than its peers.

    It is a warning if the host has three failures or more, fails at twice its peers' rate or more,
    and Fisher's exact test gives 95% confidence after Bonferroni's correction for the number of
    hosts. Outcomes fade with age, by `trust_time_scale`. The check needs the history that `fairhop
    trust` records, no older than `trust_max_age`, with outcomes on at least two hosts. A host
    that is disabled is left out, as it gets no more work to fail.
    """

    needs = (trust.TRIALS,)
    may_use = (NODES,)
    finds_leaks = False

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding | NotChecked]:
        trials = evidence[trust.TRIALS]
        site = trust.measure(evidence[NODES], trials, settings, evidence.now)
        if sum(bool(each.successes or each.failures) for each in site.hosts) < 2:
            learn = evidence.commands(settings).fairhop(
                "Record the hosts' successes and failures again once more work has run.",
                ["trust"],
                expect="It lists outcomes on two hosts or more.",
            )
            yield NotChecked(
                reason="not enough evidence: it takes outcomes on two hosts", steps=(learn,)
            )
            return
        failed_at: dict[str, Counter[str]] = defaultdict(Counter)
        for trial in (each for each in trials if each.fault):
            if trial.fault in (Fault.HOST, Fault.UNKNOWN):
                failed_at[trial.host][trial.what] += 1
        hosts = [(trust.host_name(node), node.enabled is False) for node in evidence[NODES]]
        disabled = {host for host, off in hosts if off} - {host for host, off in hosts if not off}
        for host, rate, peers, confidence in trust.failing_hosts(site):
            if (name := host.host) in disabled:
                continue
            yield Finding(
                severity=Severity.WARNING,
                subject=Subject("host", name, name),
                message=f"It failed {rate:.0%} of about {host.failures + host.successes:,.0f} "
                f"recent tries, where its peers failed {percent(peers)} "
                f"(confidence {percent_chance(confidence)}). Its trust is {host.trust:.2f}.",
                evidence={
                    "recent_failures": round(host.failures, 1),
                    "recent_successes": round(host.successes, 1),
                    "failure_rate": rate,
                    "peers_failure_rate": peers,
                    "confidence": confidence,
                    "trust": host.trust,
                    "last_failure": host.last_failure,
                    "failed_at": dict(failed_at[name]),
                },
                steps=(_read_log(name), *_disabling(evidence, settings, name)),
            )


def _read_log(host: str) -> Step:
    text = "Read the log of its nova-compute or NodeManager around the last failure."
    return Step(text, expect="The log names the fault.", host=host)


def _disabling(evidence: Evidence, settings: Settings, host: str) -> tuple[Step, ...]:
    """Return the steps that keep new work off a host, from the platform's plugin if it has one."""
    if platform_steps := plugins.load("disable_steps").get(evidence.platform):
        return tuple(platform_steps(evidence, settings, host))
    return (Step("Disable it until it is fixed.", expect="It gets no new work."),)
