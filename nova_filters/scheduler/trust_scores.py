"""Looks up the trust that a request's candidates have earned."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from nova_filters.facts import TrustFacts
from nova_filters.scheduler.candidates import candidates_of
from nova_filters.scheduler.once import once


def trusts_of(request: Any, hosts: Sequence[Any], facts: TrustFacts) -> tuple[list[float], float]:
    """Return each host's trust, and the least of them. The filter and the weigher share these."""
    candidates = candidates_of(request, hosts)

    def look_up() -> tuple[list[float], float]:
        trusts = list(map(facts.hosts.get, candidates.names, repeat(facts.newcomer)))
        return trusts, min(trusts, default=1)

    return once(candidates, "trusts", look_up)
