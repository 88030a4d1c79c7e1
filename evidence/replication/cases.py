"""The rules that are compared, and the nodes that they are compared on."""

from typing import NamedTuple


class Rule(NamedTuple):
    """What `fairhop replicate` is asked for."""

    name: str
    target: float
    max_copies: int
    rounds: int = 1


# No chance reaches a target of 100%, so such a rule always runs its `max_copies`.
ONE = Rule("One copy", 1, 1)
TWO = Rule("Two copies", 1, 2)
BY_TRUST = Rule("Copies by trust", 0.95, 4)
RULES = (ONE, TWO, BY_TRUST)
# The work from which trust is earned: one copy at a time, until one succeeds.
HISTORY = Rule("History", 1, 1, rounds=8)

# The share of its containers that each node kills. A seed decides which node has which.
FAILURE_RATES = (0.02, 0.05, 0.1, 0.3, 0.5, 0.7)
