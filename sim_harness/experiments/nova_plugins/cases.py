"""For each plugin, the load that it is meant for and the options that turn it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fairhop.policy.rules import Mode, Policy, Rule, Size

RACKS = ("rack-0", "rack-1", "rack-2", "rack-3")
LARGEST, *OTHERS = PROJECTS = ("largest", "second", "third", "fourth")
MAX_HOPS = 2  # From a host to the storage node in its rack.
DEMAND = 0.7


@dataclass(frozen=True)
class Case:
    """One plugin, and the load on which it is compared with stock Nova."""

    plugin: str
    busy: float  # The share of the cloud that the load would fill, if nothing were refused.
    largest: float = 0.25  # The share of the boots that come from the largest project.
    in_first_rack: float = 0.25  # The share of the boots whose data is in the first rack.
    # A quarter of the hosts have been failing builds. Every other one has since been repaired.
    has_failures: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    containment: Policy | None = None


_QUARANTINE = Policy("model", (Rule(LARGEST, Mode.QUARANTINE, Size("10%"), enforce=True),))

LOCATION = Case("LocationWeigher", busy=0.6, in_first_rack=0.7)
HOP_LIMIT = Case("MaxHopsFilter", busy=0.6, in_first_rack=0.7, options={"max_hops": MAX_HOPS})
TRUST_WEIGHT = Case(
    "TrustWeigher", busy=0.5, has_failures=True, options={"security_demand": DEMAND}
)
TRUST_LIMIT = Case("TrustFilter", busy=1.1, has_failures=True, options={"security_demand": DEMAND})
FAIR_SHARE = Case("FairShareFilter", busy=1.8, largest=0.75, options={"fair_share_enforce": True})
SPREAD = Case("TenantSpreadFilter", busy=0.6, largest=0.4, containment=_QUARANTINE)
CASES = (LOCATION, HOP_LIMIT, TRUST_WEIGHT, TRUST_LIMIT, FAIR_SHARE, SPREAD)
