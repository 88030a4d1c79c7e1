"""Runs each job under each speculator, on equal nodes and with one at a quarter of the speed."""

import contextlib
import itertools
import math
import statistics
import sys

from evidence.results import Results, Run, in_rounds
from evidence.stragglers.cases import JOBS, Job
from tests.live.processes import LabError
from tests.live.yarn_lab import full, lab, layout, throttled

_ON = {"mapreduce.map.speculative": "true"}
_SPECULATORS = {"none": {}, "hadoop": _ON, "late": _ON | throttled.LATE}
_HOSTS = list(layout.NODES.values())
_SLOW_HOST = _HOSTS[3]
_FULL = {"rounds": 3, "cores": 0.25, "slow_speed": 0.25}
# The slow node all but stands still, so that its task loses however busy the machine is.
_QUICK = {"rounds": 1, "cores": 1, "slow_speed": 0.01}
_QUICK_JOB = JOBS["short"]._replace(hashes=100)
_TRIES = 4
# The lab's tasks report twice a second. This is Hadoop's default.
_REPORTS = {"mapreduce.task.progress-report.interval": "6000"}


def measure(quick: bool) -> Results:
    """Run the cases. The quick form has only LATE with a slow node, in a full lab that is up."""
    chosen, jobs = (_QUICK, [_QUICK_JOB]) if quick else (_FULL, [*JOBS.values()])
    cases = [("slow", "late")] if quick else [*itertools.product(("slow", "equal"), _SPECULATORS)]
    with contextlib.ExitStack() as stack:
        if not (quick and lab.current() == full.setup()):
            stack.enter_context(full.running(throttled.setup()))
        nodes = stack.enter_context(throttled.Nodes())
        parameters, runs = chosen | {"nodes": len(_HOSTS)}, []
        if not quick:
            nodes.run({}, maps=len(_HOSTS), hashes=1)  # The daemons are slow at their first job.
        for job in jobs:
            runner = _Runner(job, nodes, chosen)
            parameters |= runner.calibrate(1 if quick else len(_HOSTS))
            runs += [runner.run(*case) for case in in_rounds(cases, int(chosen["rounds"]))]
    return Results(parameters, runs)


class _Runner:
    """Runs the cases of one job."""

    def __init__(self, job: Job, nodes: throttled.Nodes, chosen: dict[str, float]) -> None:
        self._job, self._nodes, self._chosen = job, nodes, chosen
        self._name, self._maps = job.name, job.waves * len(_HOSTS)

    def calibrate(self, maps: int) -> dict[str, float]:
        """Return what the simulator needs, from a run on equal nodes that counts for no case."""
        outcome = self._run(1, {}, maps)
        seconds = [each.seconds for each in outcome.attempts]
        return {
            f"{self._name}_hashes": self._job.hashes,
            f"{self._name}_task_seconds": statistics.geometric_mean(seconds),
            f"{self._name}_noise": statistics.pstdev(map(math.log, seconds)),
            f"{self._name}_overhead_seconds": outcome.seconds - max(seconds),
        }

    def run(self, cluster: str, speculator: str) -> Run:
        """Run one case, and check that its quotas and its speculator were in force."""
        speed = self._chosen["slow_speed"] if cluster == "slow" else 1
        before = self._nodes.throttled_periods(_SLOW_HOST)
        outcome = self._run_evenly(speed, _SPECULATORS[speculator])
        if self._nodes.throttled_periods(_SLOW_HOST) == before:
            raise LabError(f"no task met the quota of {_SLOW_HOST}")
        for name, sign in (("late", "LATE speculates"), ("hadoop", "DefaultSpeculator: JOB_CR")):
            if (sign in outcome.master_log) != (speculator == name):
                raise LabError(f"the ApplicationMaster's speculator was not {speculator}")
        lost = [each for each in outcome.attempts if not each.has_won]
        values = {
            "seconds": outcome.seconds,
            "wasted": sum(each.seconds for each in lost),
            "backups": len(outcome.attempts) - self._maps,
            "lost_on_slow_node": sum(each.host == _SLOW_HOST for each in lost),
        }
        case = f"{self._name} {cluster} {speculator}"
        print(f"  {case}: {values}", file=sys.stderr)
        return Run(case, values)

    def _run_evenly(self, speed: float, settings: dict[str, str]) -> throttled.Outcome:
        # With two slots, a node whose heartbeat is late can lose its map to another.
        for _ in range(_TRIES):
            outcome = self._run(speed, settings, self._maps)
            on_slow = sum(each.is_first and each.host == _SLOW_HOST for each in outcome.attempts)
            if on_slow == 1 or self._job.waves > 1:
                return outcome
            print(f"  {_SLOW_HOST} did not get exactly one map: running again", file=sys.stderr)
        raise LabError(f"YARN never gave {_SLOW_HOST} exactly one map")

    def _run(self, speed: float, settings: dict[str, str], maps: int) -> throttled.Outcome:
        for host in _HOSTS:
            self._nodes.limit(host, self._chosen["cores"] * (speed if host == _SLOW_HOST else 1))
        return self._nodes.run(
            _REPORTS | settings, maps=maps, hashes=self._job.hashes, own_cores=self._job.slots > 1
        )
