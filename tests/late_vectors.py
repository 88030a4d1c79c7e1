"""Makes late_vectors.json, by which the jar's LATE is held to Python's.

python -m tests.late_vectors
"""

import json
import random
from pathlib import Path

from yarn_policies.speed import Finished, History, Kind, LiveLate, Report, Running, Stage

PATH = Path(__file__).with_suffix(".json")
_CASES = 400


def _stage(rng):
    """Whole seconds and coarse scores, so that many values meet a limit exactly."""
    kind = rng.choice([Kind.MAP, Kind.REDUCE])
    usual, is_sized = rng.choice([4, 20, 60]), rng.random() < 0.5

    def node():
        return rng.choice("abcd")

    def size():
        return rng.choice([0, 1, 10, 10, 10, 10, 25, 40, 90]) if is_sized else 0

    def seconds():
        return round(usual * rng.choice([0, 0.5, 1, 1, 1, 1.25, 1.5, 2, 5]))

    def running(task):
        ran, score = seconds(), rng.choice([0, 0.1, 0.125, 0.25, 1 / 3, 0.5, 0.7, 0.75, 0.95, 1])
        began = max(score - rng.choice([0, 0.03125, 0.0625, 1]), 0)
        first = Report(min(rng.choice([0, 2, 6]), ran), began) if rng.random() < 0.8 else None
        stalled = min(rng.choice([0, 0, 3, ran]), ran) if first else ran
        return Running(task, node(), ran, score, size(), rng.random() < 0.1, first, stalled)

    return Stage(
        "job",
        kind,
        [running(task) for task in range(rng.randrange(8))],
        [Finished("job", kind, node(), seconds(), size()) for _ in range(rng.choice([0, 1, 3, 8]))],
        first_reports=[
            Report(rng.choice([0, 2, 6, usual]), rng.choice([0.05, 0.1, 0.5, 0.5, 0.75, 1]))
            for _ in range(rng.randrange(4))
        ],
    )


def cases():
    rng = random.Random(0)
    for _ in range(_CASES):
        stage, patience, interval = _stage(rng), rng.choice([4, 12]), rng.choice([2, 6])
        verdict = LiveLate(History(()), patience=patience, interval=interval).judge(stage)
        yield {
            "patience": patience,
            "interval": interval,
            "reduce": stage.kind is Kind.REDUCE,
            "running": [each[1:] for each in stage.running],
            "finished": [each[2:5] for each in stage.finished],
            "firstReports": stage.first_reports,
            "backups": [[each.of.task, each.seconds_left] for each in verdict.backups],
            "slow": sorted(verdict.slow_nodes),
        }


def render():
    return "[\n" + ",\n".join(json.dumps(each, separators=(",", ":")) for each in cases()) + "\n]\n"


if __name__ == "__main__":
    PATH.write_text(render())
