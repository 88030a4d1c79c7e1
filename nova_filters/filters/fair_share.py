"""Keep a project within its share of a contended cloud.

By default a boot that would take it further is only logged. Set `[fairhop] fair_share_enforce` to
refuse it. The shares come from `fairhop publish`, and the project's use from Placement.
"""

from typing import Any

import nova.conf

from fairhop.policy import admission
from fairhop.snapshot import Amounts
from fairhop.units import resource_label
from fairhop.words import percent
from nova_filters.facts import SHARES
from nova_filters.filters.base import BootFilter, Verdict
from nova_filters.published import Published
from nova_filters.resources import neutral

__all__ = ["FairShareFilter"]

CONF = nova.conf.CONF


class FairShareFilter(BootFilter):
    def __init__(self) -> None:
        super().__init__()
        self._published = Published()

    def judge(self, hosts: list[Any], request: Any) -> Verdict | None:
        options = CONF.fairhop
        shares = self._published.get(SHARES, options.facts_file, options.facts_max_age)
        project = shares.projects.get(request.project_id, shares.newcomer)
        if project.limit is None:
            return None
        holds = self._lookups.ask("Placement", _usage, request.project_id)
        limits = admission.Limits(
            capacity=shares.capacity,
            used_by_others={r: max(n - project.holds.get(r, 0), 0) for r, n in shares.used.items()},
            contention=shares.contention,
            scarce=shares.scarce,
            share=project.limit,
        )
        excess = admission.excess(limits, holds, _size(request), request.num_instances)
        if excess is None:
            return None
        reason = (
            f"the cloud is short of {resource_label(excess.contended[0])}, and this would take "
            f"the project to {percent(excess.share)} of all {resource_label(excess.resource)}, "
            f"past its share of {percent(project.limit)}. Ask for less, or delete servers."
        )
        return Verdict([], reason, options.fair_share_enforce)


# These import late, as Nova's modules bring in the OpenStack SDK.
def _size(request: Any) -> Amounts:
    from nova.scheduler import utils

    return neutral(utils.ResourceRequest.from_request_spec(request).merged_resources())


def _usage(project: str) -> Amounts:
    from nova import context
    from nova.scheduler.client import report

    client = report.report_client_singleton()
    return neutral(client.get_usages_counts_for_limits(context.get_admin_context(), project))
