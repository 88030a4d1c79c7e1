"""Weighers for nova-scheduler's `[filter_scheduler] weight_classes`."""

from nova_filters.weighers.location import LocationWeigher

__all__ = ["LocationWeigher"]
