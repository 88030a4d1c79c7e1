"""Weighers for nova-scheduler's `[filter_scheduler] weight_classes`."""

from nova_filters.weighers.location import LocationWeigher
from nova_filters.weighers.trust import TrustWeigher

__all__ = ["LocationWeigher", "TrustWeigher"]
