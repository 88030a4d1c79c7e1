"""Nova's weight handler on bare HostStates."""

import copy

from nova.scheduler import weights

from nova_filters.weighers import LocationWeigher


class Weighers:
    """All of Nova's stock weighers, with or without LocationWeigher."""

    def __init__(self, *, location_aware):
        stock = sorted(weights.all_weighers(), key=lambda weigher: weigher.__name__)
        self._weighers = [each() for each in [*stock, *[LocationWeigher] * location_aware]]

    def rank(self, hosts, spec):
        """Return Nova's WeighedHost for each host, best first."""
        spec = copy.copy(spec)  # The scheduler has its own, on which the plugins keep notes.
        return list(weights.HostWeightHandler().get_weighed_objects(self._weighers, hosts, spec))
