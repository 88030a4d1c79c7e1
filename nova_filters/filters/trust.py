"""Keep a new server off the hosts that have earned less trust than it demands.

It does nothing until there is a demand: the extra spec `fairhop:security_demand`, else
`[fairhop] security_demand`, or a higher `security_demand` hint. Trust is reliability earned from
history, not attestation.
"""

from typing import Any

import nova.conf

from nova_filters.demand import BadDemand, demand_of
from nova_filters.facts import TRUST
from nova_filters.filters.base import BootFilter, Verdict
from nova_filters.published import Published

__all__ = ["TrustFilter"]

CONF = nova.conf.CONF


class TrustFilter(BootFilter):
    def __init__(self) -> None:
        super().__init__()
        self._published = Published()

    def judge(self, hosts: list[Any], request: Any) -> Verdict | None:
        options = CONF.fairhop
        try:
            demand = demand_of(request, options.security_demand)
        except BadDemand as error:  # To ignore it would pass for having met it.
            return Verdict([], str(error), enforced=True)
        if not demand:
            return None
        facts = self._published.get(TRUST, options.facts_file, options.facts_max_age)
        trust, newcomer = facts.hosts.get, facts.newcomer
        trusted = [host for host in hosts if trust(host.host, newcomer) >= demand]
        if len(trusted) == len(hosts):
            return None
        best = 0 if trusted else max(trust(host.host, newcomer) for host in hosts)
        reason = f"no host with room has earned a trust of {demand:g}; the best has {best:.3f}."
        return Verdict(trusted, reason, enforced=True)
