"""Trust: a host's reliability, computed from its history. It is not an attestation.

    trust = recency weight * exp(-time since its last success / time scale)
          + success weight * success rate
          + utilisation weight * utilisation

is equation 1 of the grid replication paper. The weights, the time scale, the decay of old
outcomes, the prior and the rules of blame are ours. Times are in seconds.
"""

import enum
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_DAY = 86400
# The most unproven failures that count, for one tenant on one host. A tenant that can choose a
# host must not be able to ruin its score.
_MAX_UNPROVEN = 3
_MIN_FAILURES = 3


def parse_demand(text: str) -> float:
    """Read a security demand."""
    try:
        demand = float(text)
    except ValueError:
        demand = math.nan
    if not 0 <= demand <= 1 or "_" in text:
        raise ValueError(f"a demand is a number from 0 to 1, such as 0.8, not {text[:40]!r}")
    return demand


@dataclass(frozen=True)
class Weights:
    """The weights of the three terms of trust.

    The success rate dominates, because the other two are also low on a healthy host that is idle.
    """

    recency: float = 0.1
    success: float = 0.85
    utilisation: float = 0.05

    def __post_init__(self) -> None:
        parts = (self.recency, self.success, self.utilisation)
        if not all(0 <= part <= 1 for part in parts):
            raise ValueError(f"each weight must be from 0 to 1, and these are {self}")
        if not math.isclose(sum(parts), 1, abs_tol=1e-6):
            raise ValueError(f"the weights must sum to 1, and {self} sum to {sum(parts):g}")

    def __str__(self) -> str:
        return f"{self.recency:g}, {self.success:g}, {self.utilisation:g}"


def parse_weights(text: str) -> Weights:
    """Read `0.1, 0.85, 0.05`."""
    try:
        recency, success, utilisation = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(
            "the weights are three numbers, for recency, success and utilisation, such as "
            f"{Weights()}; not {text[:40]!r}"
        ) from None
    return Weights(recency, success, utilisation)


class Fault(str, enum.Enum):
    """Who caused a failure, according to the platform."""

    HOST = "host"
    USER = "user"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Trial:
    """One attempt to run some work on one host."""

    host: str
    at: float
    work: str  # The same for every attempt of one server, application or task.
    fault: Fault | None = None  # None if it succeeded.
    tenant: str = ""
    like: str = ""  # Groups a tenant's work that should succeed or fail alike. May be empty.
    what: str = ""  # For display: build, migration, and so on.
    is_slow: bool = False  # Its failure is that it ran slowly, by its tenant's own report.


@dataclass
class HostRecord:
    """A host's successes and failures, with each count decayed by age."""

    successes: float = 0
    failures: float = 0
    excused: float = 0  # Failures that are not held against it.
    last_success: float | None = None
    last_failure: float | None = None


class Score(NamedTuple):
    """A host's trust, and the three terms that it is computed from."""

    trust: float
    recency: float
    success_rate: float
    utilisation: float | None


@dataclass(frozen=True)
class TrustModel:
    """The parameters of the trust score."""

    weights: Weights = field(default_factory=Weights)
    time_scale: float = 7 * _DAY  # Recency and an outcome's weight decay to 1/e in this time.
    prior: float = 0.9  # The success rate of a host with no history.
    prior_weight: float = 5  # The number of outcomes that the prior counts as.

    def __post_init__(self) -> None:
        if not (self.time_scale > 0 and self.prior_weight > 0 and 0 <= self.prior <= 1):
            raise ValueError(
                "the time scale and the prior's weight must be above 0, the prior 0 to 1"
            )

    def decay(self, age: float) -> float:
        """Return the weight, from 1 down to 0, of an outcome of this age."""
        return math.exp(-age / self.time_scale) if age > 0 else 1.0

    def score(self, record: HostRecord, now: float, utilisation: float | None) -> Score:
        """Score a host. If its utilisation is unknown, the other two terms share that weight."""
        outcomes = record.successes + record.failures + self.prior_weight
        rate = (record.successes + self.prior * self.prior_weight) / outcomes
        recency = 0 if record.last_success is None else self.decay(now - record.last_success)
        weights = self.weights
        earned = weights.recency * recency + weights.success * rate
        if utilisation is None:
            known = weights.recency + weights.success
            return Score(min(earned / known, 1) if known else rate, recency, rate, None)
        utilisation = min(max(utilisation, 0), 1)
        return Score(min(earned + weights.utilisation * utilisation, 1), recency, rate, utilisation)


def records(trials: Iterable[Trial], model: TrustModel, now: float) -> dict[str, HostRecord]:
    """Return each host's record.

    A failure that the platform does not explain is blamed on the host in two cases: the same work
    succeeded on another host, which counts once; or it failed on this host alone, and similar work
    succeeded on another. So work that fails everywhere counts against no host.

    A tenant's reports of slowness count against a host once, or as often as all other tenants'
    together. So one tenant's word cannot ruin a score.
    """
    newest_first = sorted(trials, key=lambda trial: -trial.at)
    passed, failed = _hosts_of_unexplained(newest_first)
    like_passed = defaultdict(set)
    for trial in newest_first:
        if trial.like and not trial.fault:
            like_passed[trial.tenant, trial.like].add(trial.host)
    unproven: Counter[tuple[str, str]] = Counter()
    repeats: Counter[tuple[str, str]] = Counter()
    believed = _believed([trial for trial in newest_first if trial.is_slow])

    def is_blamed(trial: Trial) -> bool:
        if trial.fault is not Fault.UNKNOWN:
            return trial.fault is Fault.HOST
        if hosts := passed.get(trial.work):
            repeats[trial.work, trial.host] += 1
            return trial.host not in hosts and repeats[trial.work, trial.host] == 1
        elsewhere = any(host != trial.host for host in like_passed[trial.tenant, trial.like])
        if len(failed[trial.work]) > 1 or not elsewhere:
            return False
        unproven[trial.host, trial.tenant] += 1
        return unproven[trial.host, trial.tenant] <= _MAX_UNPROVEN

    found: dict[str, HostRecord] = defaultdict(HostRecord)
    for trial in newest_first:
        record, weight = found[trial.host], model.decay(now - trial.at)
        if not trial.fault:
            record.successes += weight
            record.last_success = trial.at if record.last_success is None else record.last_success
        elif trial in believed if trial.is_slow else is_blamed(trial):
            record.failures += weight
            record.last_failure = trial.at if record.last_failure is None else record.last_failure
        else:
            record.excused += weight
    return dict(found)


def _hosts_of_unexplained(trials: list[Trial]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Return where each work with an unexplained failure has succeeded, and where it has failed."""
    failures = (trial for trial in trials if trial.fault)
    unexplained = {trial.work for trial in failures if trial.fault is Fault.UNKNOWN}
    passed: dict[str, set[str]] = defaultdict(set)
    failed: dict[str, set[str]] = defaultdict(set)
    for trial in trials:
        if trial.work in unexplained:
            (failed if trial.fault else passed)[trial.work].add(trial.host)
    return passed, failed


def _believed(newest_first: list[Trial]) -> set[Trial]:
    """Return the reports of slowness that count against their hosts."""
    reports: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in newest_first:
        reports[trial.host, trial.tenant].append(trial)
    in_all = Counter(trial.host for trial in newest_first)
    return {t for (host, _), own in reports.items() for t in own[: max(in_all[host] - len(own), 1)]}


def cluster_trust(trusts: Mapping[str, float], powers: Mapping[str, float]) -> float | None:
    """Return the mean trust weighted by computing power (equation 2), or None without power."""
    total = sum(powers.get(host, 0) for host in trusts)
    if not total:
        return None
    return sum(trust * powers.get(host, 0) for host, trust in trusts.items()) / total


def excess_failures(by_host: Mapping[str, HostRecord]) -> dict[str, float]:
    """Return, for each host with a few failures, the confidence that it fails more than the rest.

    This is Fisher's exact test on the decayed counts, with Bonferroni's correction for the hosts.
    """
    counts = {host: (round(r.failures), round(r.successes)) for host, r in by_host.items()}
    failures, successes = (sum(pair[n] for pair in counts.values()) for n in (0, 1))

    def tail(failed: int, tried: int) -> float:
        whole = _log_choose(failures + successes, tried)
        return sum(
            math.exp(_log_choose(failures, n) + _log_choose(successes, tried - n) - whole)
            for n in range(failed, min(failures, tried) + 1)
        )

    return {
        host: max(0.0, 1 - len(counts) * tail(failed, failed + passed))
        for host, (failed, passed) in counts.items()
        if failed >= _MIN_FAILURES
    }


def _log_choose(total: int, chosen: int) -> float:
    """Return the log of a binomial coefficient. `math.comb` is too slow for a large site."""
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
