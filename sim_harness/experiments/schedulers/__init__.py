"""Compares Hadoop's schedulers and speculators on unequal machines."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from fairhop.errors import FairhopError
from fairhop.formats.words import count
from fairhop.snapshot import Snapshot
from sim_harness.experiment import Outcome, TraceOnSnapshotExperiment, refuse_unused
from sim_harness.experiments.schedulers import claims, clusters, loads, results
from sim_harness.experiments.schedulers.ablations import ABLATIONS
from sim_harness.experiments.schedulers.parameters import QUICK_SIZE, SWIM_ONLY, Parameters
from sim_harness.experiments.schedulers.trials import Trials
from sim_harness.models.hadoop import JobSpec
from yarn_policies import traces
from yarn_policies.jobs import Job

_Trace = Sequence[Job | traces.SizedJob]


class Schedulers(TraceOnSnapshotExperiment[Parameters]):
    """Runs each policy on a synthetic load or a trace, on a synthetic cluster or a snapshot's."""

    title = "FIFO, Capacity, Fair, LATE and a speed-aware scheduler, on unequal nodes"
    paper = "the survey of Hadoop's task schedulers by Ma, Zhang, Li and Xia"
    parameters = Parameters
    needs: ClassVar = {"scipy": "sim"}
    trace = "a SWIM workload, or a Rumen trace"
    snapshot = "a YARN cluster"
    quick: ClassVar = {
        "policies": [
            "fifo+hadoop",
            "capacity+hadoop",
            "fair+hadoop",
            "fair+late",
            "speed-aware+informed-late",
        ],
        **QUICK_SIZE,
    }
    ablations: ClassVar = ABLATIONS

    def run(self, parameters: Parameters, seed: int) -> Outcome:
        trials = Trials(parameters, seed, clusters.synthetic(parameters))
        return Outcome(
            claims.claims(trials),
            [
                *results.tables(trials, "a synthetic load"),
                results.sharing(trials),
                results.ceiling(trials),
            ],
            results.plots(trials),
        )

    def replay(self, parameters: Parameters, seed: int, trace: Path) -> Outcome:
        recorded = self._read(trace)
        jobs = _jobs(parameters, recorded, clusters.synthetic(parameters).leaves, trace)
        cluster = clusters.synthetic(parameters, sorted({job.queue for job in jobs}))
        return _unjudged(Trials(parameters, seed, cluster, jobs), _share_of(recorded, jobs))

    def what_if(
        self, parameters: Parameters, seed: int, snapshot: Snapshot, topology: Path | None
    ) -> Outcome:
        cluster = clusters.from_snapshot(snapshot, parameters)
        load = f"a synthetic load on your {cluster.size}"
        return _unjudged(Trials(parameters, seed, cluster), load, cluster.gaps)

    def replay_on(
        self,
        parameters: Parameters,
        seed: int,
        trace: Path,
        snapshot: Snapshot,
        topology: Path | None,
    ) -> Outcome:
        cluster, recorded = clusters.from_snapshot(snapshot, parameters), self._read(trace)
        jobs, gaps = loads.in_queues(
            _jobs(parameters, recorded, cluster.leaves, trace), cluster.leaves
        )
        load = f"{_share_of(recorded, jobs)} on your {cluster.size}"
        return _unjudged(Trials(parameters, seed, cluster, jobs), load, [*cluster.gaps, *gaps])

    def _read(self, trace: Path) -> _Trace:
        """Read a trace, and refuse the parameters that only the other format has a use for."""
        recorded = traces.read(trace)
        if not isinstance(recorded[0], traces.SizedJob):
            when = "with a Rumen trace, which gives the tasks and their queues"
            refuse_unused(dict.fromkeys((*SWIM_ONLY, "queues"), when), self.changed)
        return recorded


def _jobs(p: Parameters, recorded: _Trace, queues: Sequence[str], path: Path) -> list[JobSpec]:
    jobs = [job for job in loads.from_trace(p, recorded, queues) if job.maps or job.reduces]
    if not jobs:
        raise FairhopError(f"{path} has no task that succeeded in its first jobs")
    return jobs


def _share_of(recorded: _Trace, jobs: Sequence[JobSpec]) -> str:
    return f"{len(jobs):,} of the trace's {count(len(recorded), 'job')}"


def _unjudged(trials: Trials, load_description: str, gaps: Sequence[str] = ()) -> Outcome:
    tables = list(results.tables(trials, load_description))
    return Outcome([], tables, results.plots(trials), list(gaps))
