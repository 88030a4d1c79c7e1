"""Reads a request's HostStates once for all plugins.

Nova makes them anew for each request and lists them in no order, so a loop over thousands of them
mostly waits for memory. What the plugins then compute costs less than that loop.
"""

from collections.abc import Sequence
from typing import Any

from nova_filters.analysis.node_names import IRONIC


class Candidates:
    """A list of HostStates, their names as `names_of` gives them, and all their aggregates."""

    def __init__(self, hosts: Sequence[Any]) -> None:
        names: list[str] = []
        aggregates: list[Any] = []
        for host in hosts:
            names.append(host.nodename if host.hypervisor_type == IRONIC else host.host)
            aggregates += host.aggregates
        self.hosts, self.names, self.aggregates = hosts, names, set(aggregates)


def candidates_of(request: Any, hosts: Sequence[Any]) -> Candidates:
    """Return what the last plugin read for this request, unless the list has changed since."""
    found: Candidates | None = vars(request).get("fairhop_candidates")
    if found is None or found.hosts != hosts:
        found = vars(request)["fairhop_candidates"] = Candidates(hosts)
    return found
