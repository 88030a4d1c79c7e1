"""Filters for nova-scheduler. Add `all_filters` to `[filter_scheduler] available_filters`."""

from nova_filters.filters.fair_share import FairShareFilter

__all__ = ["FairShareFilter", "all_filters"]


def all_filters() -> list[type]:
    return [FairShareFilter]
