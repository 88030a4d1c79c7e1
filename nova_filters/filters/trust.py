"""Keep a server off the hosts that have earned less trust than it demands.

It does nothing until there is a demand: the extra spec `fairhop:security_demand`, else
`[fairhop] security_demand`, or a higher `security_demand` hint. Trust is reliability earned from
history, not attestation.
"""

from typing import Any

import nova.conf

from nova_filters.facts import TRUST, TrustFacts
from nova_filters.filters import operation
from nova_filters.filters.base import Decision, PolicyFilter
from nova_filters.filters.operation import Operation
from nova_filters.scheduler.trust_demand import InvalidDemand, demand_of, flavor_demand
from nova_filters.scheduler.trust_scores import trusts_of

CONF = nova.conf.CONF


class TrustFilter(PolicyFilter):
    """Passes the hosts whose trust meets the request's security demand."""

    def may_narrow(self, request: Any) -> bool:
        if not (demand := demand_of(request, CONF.fairhop.security_demand)):
            return False
        facts = self._facts()
        return min([*facts.hosts.values(), facts.newcomer]) < demand

    def decide(self, hosts: list[Any], request: Any) -> Decision | None:
        try:
            demand = demand_of(request, CONF.fairhop.security_demand)
        except InvalidDemand as error:
            # An existing server keeps its hints, so a refusal would leave it shelved for good.
            if operation.identify(request, self._lookups) is Operation.BOOT:
                return Decision([], str(error), enforced=True)  # Or the demand would seem met.
            self._log.warning("TrustFilter ignores %s", str(error))
            demand = flavor_demand(request, CONF.fairhop.security_demand)
        if not demand:
            return None
        trusts, least = trusts_of(request, hosts, self._facts())
        if least >= demand:
            return None
        trusted = [host for host, trust in zip(hosts, trusts, strict=True) if trust >= demand]
        best = max(trusts)
        reason = f"no host with room has earned a trust of {demand:g}; the best has {best:.3f}."
        return Decision(trusted, reason, enforced=True)

    def _facts(self) -> TrustFacts:
        return self._facts_reader.get(TRUST, CONF.fairhop.facts_file, CONF.fairhop.facts_max_age)
