"""Each node's speed, from the tasks of real jobs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fairhop.audit import Column, Table
from yarn_policies.jobs import Job, Outcome
from yarn_policies.speed import Finished, Judgement, Kind, Verdict, judge

__all__ = ["NodeSpeeds"]

_URGENCY = (Verdict.SLOW, Verdict.FAST, Verdict.ORDINARY, Verdict.UNKNOWN)
_COLUMNS = [
    Column("node", "Node", "name"),
    Column("verdict", "Verdict"),
    Column("map_speed", "Map speed", "speed"),
    Column("maps", "Maps", "number"),
    Column("reduce_speed", "Reduce speed", "speed"),
    Column("reduces", "Reduces", "number"),
    Column("confidence", "Confidence", "chance"),
]


@dataclass(frozen=True)
class NodeSpeeds:
    hosts: Sequence[str]  # All that finished a task.
    by_kind: Mapping[Kind, Mapping[str, Judgement]]

    @classmethod
    def of(cls, jobs: Iterable[Job], slow: float) -> "NodeSpeeds":
        timed = [each for job in jobs for each in _evidence(job)]
        kinds = {each.kind for each in timed}
        by_kind = {
            kind: judge((each.sample for each in timed if each.kind is kind), slow, len(kinds))
            for kind in Kind
        }
        return cls(sorted({each.node for each in timed}), by_kind)

    def judged(self, host: str, kind: Kind) -> Judgement:
        return self.by_kind[kind].get(host, Judgement(Verdict.UNKNOWN, 1, 0, 0))

    def verdict(self, host: str) -> Verdict:
        """Slow at either kind of task is slow."""
        return min((self.judged(host, kind).verdict for kind in Kind), key=_URGENCY.index)

    def overall(self, host: str) -> float | None:
        """What is sure of its speed, with each kind weighted by its tasks."""
        known = [j for kind in Kind if (j := self.judged(host, kind)).verdict != Verdict.UNKNOWN]
        tasks = sum(each.tasks for each in known)
        return sum(each.sure_speed * each.tasks for each in known) / tasks if known else None

    def table(self) -> Table:
        order = sorted(
            self.hosts, key=lambda h: (_URGENCY.index(self.verdict(h)), self.overall(h) or 1)
        )
        return Table(
            id="node-speeds",
            title="Node speeds",
            note="Against the median node, among tasks of one job, and allowing for their sizes.",
            columns=_COLUMNS,
            rows=[self._row(host) for host in order],
        )

    def _row(self, host: str) -> dict[str, object]:
        verdict = self.verdict(host)
        row: dict[str, object] = {"node": host, "verdict": verdict.value}
        judged = {kind: self.judged(host, kind) for kind in Kind}
        for kind, each in judged.items():
            row[f"{kind.value}s"] = each.tasks
            if each.tasks:
                row[f"{kind.value}_speed"] = each.speed
        if verdict in (Verdict.SLOW, Verdict.FAST):
            row["confidence"] = max(j.confidence for j in judged.values() if j.verdict is verdict)
        return row


def _evidence(job: Job) -> Iterator[Finished]:
    """Successes, and attempts that a backup overtook.

    Those would have taken longer still. Without them, the slowest nodes would leave no trace.
    """
    for task in job.tasks:
        if (success := task.success) and not task.picked:
            yield job.timed(task, success)
            for attempt in task.attempts:
                lost = attempt.outcome is Outcome.KILLED and attempt.ended >= success.ended
                if lost and attempt.started < success.started:
                    yield job.timed(task, attempt)
