"""TrustFilter and TrustWeigher, against Nova's RAMWeigher."""

import copy
import tempfile
import uuid
from datetime import datetime, timezone
from pathlib import Path

from benchmarks.filters import nova_database
from benchmarks.location import hosts_in_aggregates
from benchmarks.measure import Ratio, fastest
from fairhop import facts
from nova_filters.facts import TRUST, TrustFacts
from nova_filters.offline import nova_scheduler

HOSTS = 10_000


def run():
    """Time both plugins on hosts of distinct trust, half of which are below the demand."""
    from nova.scheduler import filters, weights
    from nova.scheduler.weights.ram import RAMWeigher

    from nova_filters.filters import TrustFilter
    from nova_filters.weighers import TrustWeigher

    hosts, request = hosts_in_aggregates(HOSTS), nova_scheduler.request(security_demand="0.5")
    request.instance_uuid = str(uuid.uuid4())
    scores = TrustFacts(hosts={host.host: n / HOSTS for n, host in enumerate(hosts)}, newcomer=0.7)
    host_filter, weigher, ram = TrustFilter(), TrustWeigher(), RAMWeigher()
    filtering, weighing = filters.HostFilterHandler(), weights.HostWeightHandler()

    def filter_():
        if (
            len(filtering.get_filtered_objects([host_filter], hosts, copy.copy(request)))
            != HOSTS // 2
        ):
            raise AssertionError("the filter did not halve the hosts")

    def weigh():
        if weighing.get_weighed_objects([weigher], hosts, copy.copy(request))[-1].weight >= 0:
            raise AssertionError("the weigher is neutral")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "facts.json")
        path.write_bytes(facts.dumps("bench", datetime.now(timezone.utc), {TRUST: scores}))
        with nova_scheduler.configured(facts_file=path), nova_database():
            *ours, stock = fastest(
                filter_,
                weigh,
                lambda: weighing.get_weighed_objects([ram], hosts, request),
                repeats=10,
            )
    for name, took in zip(("TrustFilter", "TrustWeigher"), ours, strict=True):
        detail = f"{took * 1e3:.1f} ms / {stock * 1e3:.1f} ms"
        yield Ratio(f"{name} / RAMWeigher, {HOSTS:,} hosts", took / stock, 1, detail)
