"""The defences, each as rules for the shipped shard policy."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from sim_harness.experiments.containment.late import with_late
from sim_harness.models.mapreduce import Job

CONTAINED = "contained"  # The attacker or, where costs are measured, an innocent tenant.


class Kind(enum.Enum):
    """The containment rule that a defence applies."""

    NONE = "No defence"
    CAP = "Cap on one"
    CAP_ALL = "Cap on everyone"
    QUARANTINE = "Quarantine"


_RULES = {
    Kind.CAP: (CONTAINED, Mode.CAP),
    Kind.CAP_ALL: (EVERYONE, Mode.CAP),
    Kind.QUARANTINE: (CONTAINED, Mode.QUARANTINE),
}
SIZED = tuple(_RULES)


@dataclass(frozen=True)
class Defence:
    """A containment rule with its size, and optionally a speculator for the victim."""

    kind: Kind
    size: str = ""
    # The victim's speculative execution, which goes with any kind. Called before each job starts.
    speculator: Callable[[Job], None] | None = None

    @property
    def label(self) -> str:
        """The defence's name in tables and plots."""
        words = [self.kind.value, self.size, "with LATE" if self.speculator else ""]
        return ", ".join(filter(None, words))

    def shards(self, nodes: int, seed: int, run: int) -> Shards:
        """Return the shards of a cluster of one pool.

        The salt differs by run, so that a confidence interval covers the variation of the hash.
        """
        rules = []
        if self.kind in _RULES:
            rules.append(Rule(*_RULES[self.kind], Size(self.size), enforce=True))
        policy = Policy(f"{seed}/{run}", tuple(rules))
        return Shards(policy, {"default": [f"node-{n:05}" for n in range(nodes)]})


NO_DEFENCE = Defence(Kind.NONE)
LATE = Defence(Kind.NONE, speculator=with_late)


def sized_defences(sizes: Iterable[str]) -> list[Defence]:
    """Return no defence, and then each kind of defence at each size."""
    return [NO_DEFENCE, *(Defence(kind, size) for kind in SIZED for size in sizes)]


def with_speculation(size: str) -> list[Defence]:
    """Return the defences that use LATE, which costs no nodes and so has no row for costs."""
    return [LATE, Defence(Kind.CAP, size, with_late)]
