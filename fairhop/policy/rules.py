"""The containment rules. `shards` applies them, and needs NumPy, which is slow to import."""

import enum
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

EVERYONE = "*"

_SIZE = re.compile(r"([0-9]{1,6})|([0-9]{1,3}(?:\.[0-9]{1,4})?)%")


class Mode(str, enum.Enum):
    """The way in which a rule confines a tenant."""

    QUARANTINE = "quarantine"
    CAP = "cap"


@dataclass(frozen=True)
class Size:
    """A number of nodes in each pool ("3") or a share of it ("2.5%"). Raises ValueError."""

    text: str

    def __post_init__(self) -> None:
        match = _SIZE.fullmatch(self.text)
        if not match or not (int(match[1]) if match[1] else 0 < Fraction(match[2]) <= 100):
            raise ValueError(
                f"{self.text[:40]!r} is neither a number of nodes, such as 3, nor a share of "
                "them above 0 and up to 100%, such as 5%"
            )

    def of(self, nodes: int) -> int:
        """Return the number of nodes in a pool of this size. A share is rounded up."""
        if self._millionths is None:
            return min(int(self.text), nodes)
        return -(-self._millionths * nodes // 10**6)

    @functools.cached_property
    def _millionths(self) -> int | None:
        return int(Fraction(self.text[:-1]) * 10**4) if self.text.endswith("%") else None


# A narrow cap crowds its tenant's load, and does more harm than none.
DEFAULT_SIZE = {Mode.QUARANTINE: Size("5%"), Mode.CAP: Size("25%")}


@dataclass(frozen=True)
class Rule:
    """A quarantine or a cap for one tenant."""

    tenant: str  # EVERYONE means a cap for each tenant that has no rule of its own.
    mode: Mode
    size: Size
    hosts: tuple[str, ...] = ()  # A quarantine's nodes, in the pools that have any of these.
    enforce: bool = False  # If False, schedulers only log what the rule would do.
    name: str = ""  # This and `reason` are only displayed.
    reason: str = ""


@dataclass(frozen=True)
class Policy:
    """The containment rules, their exemptions, and the salt of the hash."""

    salt: str = field(repr=False)  # Keeps a tenant from working out who shares its nodes.
    rules: tuple[Rule, ...] = ()  # At most one for a tenant.
    # The tenants that are exempt from the cap on EVERYONE, or need not avoid the quarantine.
    exempt: Mapping[Mode, frozenset[str]] = field(default_factory=dict)

    def enforced(self) -> "Policy":
        """Return this policy without the rules that are only logged."""
        return replace(self, rules=tuple(rule for rule in self.rules if rule.enforce))
