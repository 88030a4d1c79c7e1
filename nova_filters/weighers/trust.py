"""Weigh hosts by how far their trust falls short of the server's demand.

Hosts that meet the demand are equal, so Nova's resource weighers decide among them and the most
trusted host is not crowded. Trust is reliability earned from history, not attestation.
"""

from typing import Any

import nova.conf

from nova_filters.facts import TRUST
from nova_filters.scheduler.trust_demand import demand_of
from nova_filters.scheduler.trust_scores import trusts_of
from nova_filters.weighers.base import PenaltyWeigher

CONF = nova.conf.CONF


class TrustWeigher(PenaltyWeigher):
    """Charges a host for the amount by which its trust falls short of the demand."""

    option = "trust_weight_multiplier"

    def _penalties(self, hosts: list[Any], request: Any) -> list[float] | None:
        options = CONF.fairhop
        if not (demand := demand_of(request, options.security_demand)):
            return None
        facts = self._facts_reader.get(TRUST, options.facts_file, options.facts_max_age)
        trusts, least = trusts_of(request, hosts, facts)
        if least >= demand:
            return None
        return [demand - trust if trust < demand else 0 for trust in trusts]
