"""FairShareFilter and TenantSpreadFilter, against Nova's ComputeFilter."""

import contextlib
import copy
import gc
import itertools
import tempfile
import tracemalloc
import uuid
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

from benchmarks.measure import Ratio, fastest
from fairhop import facts
from fairhop.containment import file
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from nova_filters.facts import POOLS, SHARES, PoolFacts, ProjectShare, ShareFacts
from nova_filters.filters.operation import Operation
from nova_filters.offline import nova_scheduler

HOSTS, PROJECTS = 10_000, 2000


def live_hosts():
    from nova.conf import CONF

    CONF.set_override("service_down_time", 86400)  # They stay up however long the run takes.
    now = datetime.now(timezone.utc)
    hosts = [nova_scheduler.host_state(f"host-{number}") for number in range(HOSTS)]
    for host in hosts:
        host.service = {
            "disabled": False,
            "forced_down": False,
            "last_seen_up": now,
            "created_at": now,
        }
    return hosts


def contended():
    """Return shares that put project 0 over its limit, so that the filter runs every step."""
    capacity = {"cpu": 128 * HOSTS, "memory_mb": 65536 * HOSTS, "disk_gb": 1000 * HOSTS}
    share = ProjectShare(limit=1 / PROJECTS)
    projects = dict.fromkeys(map(str, range(PROJECTS)), share)
    return ShareFacts(
        capacity=capacity,
        used=capacity,
        contention=0.8,
        scarce=frozenset(),
        projects=projects,
        newcomer=share,
    )


@contextlib.contextmanager
def nova_database(operation=Operation.BOOT):
    """Stub Nova's database as in a one-cell cloud, and count the operation lookups."""
    asked = Counter()

    # Plain functions, as a Mock's list of calls would count as a filter's memory.
    def look_up(_request):
        asked["operation"] += 1
        return operation

    def out_of_reach(_request):
        return frozenset()

    with (
        mock.patch("nova_filters.filters.operation.look_up", look_up),
        mock.patch("nova_filters.scheduler.nova_db.hosts_out_of_reach", out_of_reach),
    ):
        yield asked


def run():
    yield from fair_share()
    yield from tenant_spread()


def tenant_spread():
    """Time the costliest case: an enforced quarantine and a log-only cap for all, in 20 pools."""
    from nova.scheduler import filters, weights
    from nova.scheduler.filters.compute_filter import ComputeFilter

    from nova_filters.filters import TenantSpreadFilter
    from nova_filters.weighers.steering import SteeringWeigher

    handler, hosts, request = filters.HostFilterHandler(), live_hosts(), nova_scheduler.request()
    request.project_id, request.instance_uuid = "0", str(uuid.uuid4())
    pools = PoolFacts(hosts={str(n): [host.host for host in hosts[n::20]] for n in range(20)})
    rules = (
        Rule("mallory", Mode.QUARANTINE, Size("5%"), enforce=True),
        Rule(EVERYONE, Mode.CAP, Size("25%")),
    )
    spread, stock_filter, newcomers = TenantSpreadFilter(), ComputeFilter(), itertools.count(1)

    weighed, steering = [weights.WeighedHost(host, 0) for host in hosts], SteeringWeigher()

    def known():
        fresh = copy.copy(request)  # The filters cache results on a request.
        handler.get_filtered_objects([spread], hosts, fresh)
        if steering.weigh_objects(weighed, fresh).count(0) != 0.95 * HOSTS:
            raise AssertionError("the filter did not steer the boot off the quarantine")

    def newcomer():
        request.project_id = str(next(newcomers))
        known()

    def memory_after(projects):
        for _ in range(projects):
            request.project_id = str(next(newcomers))
            spread.filter_all(hosts[:10], copy.copy(request))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, name) for name in ("facts_file", "containment_file")}
        now = datetime.now(timezone.utc)
        paths["facts_file"].write_bytes(facts.dumps("bench", now, {POOLS: pools}))
        paths["containment_file"].write_bytes(file.dumps(Policy("salt", rules)))
        with (
            nova_scheduler.configured(**paths),
            nova_database(),
        ):
            first, ours, stock = fastest(
                newcomer,
                known,
                lambda: handler.get_filtered_objects([stock_filter], hosts, request),
                repeats=10,
            )
            tracemalloc.start()
            few, many = memory_after(1000), memory_after(9000)
            tracemalloc.stop()
    for what, took in (("a known project", ours), ("a new project", first)):
        detail = f"{took * 1e3:.1f} ms / {stock * 1e3:.1f} ms"
        yield Ratio(f"TenantSpreadFilter / ComputeFilter, {what}", took / stock, 1, detail)
    detail = f"{many / 2**20:.1f} MiB"
    yield Ratio("TenantSpreadFilter's memory, 10,000 / 1,000 projects", many / few, 1.1, detail)


def fair_share():
    from nova.scheduler import filters
    from nova.scheduler.filters.compute_filter import ComputeFilter

    from nova_filters.filters import FairShareFilter

    handler, hosts, request = filters.HostFilterHandler(), live_hosts(), nova_scheduler.request()
    request.project_id, request.instance_uuid, request.num_instances = "0", str(uuid.uuid4()), 1
    request.requested_resources, request.is_bfv = [], False

    def passing(one):
        def work():
            if len(handler.get_filtered_objects([one], hosts, copy.copy(request))) != HOSTS:
                raise AssertionError("the filter dropped a host")

        return work

    with (
        tempfile.TemporaryDirectory() as folder,
        nova_scheduler.configured(facts_file=Path(folder, "facts.json")),
        mock.patch(
            "nova_filters.filters.fair_share.usage_of", return_value={"cpu": HOSTS}
        ) as usage,
        nova_database() as asked,
    ):
        published = facts.dumps("bench", datetime.now(timezone.utc), {SHARES: contended()})
        Path(folder, "facts.json").write_bytes(published)
        ours, stock = fastest(passing(FairShareFilter()), passing(ComputeFilter()), repeats=10)
    if not asked.total():
        raise AssertionError("the filter made no decision")
    yield Ratio("FairShareFilter, lookups a request", (usage.call_count + asked.total()) / 10, 2)
    detail = f"{ours * 1e3:.1f} ms / {stock * 1e3:.1f} ms"
    yield Ratio(f"FairShareFilter / ComputeFilter, {HOSTS:,} hosts", ours / stock, 1, detail)
