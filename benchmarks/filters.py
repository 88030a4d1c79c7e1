import tempfile
import uuid
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

from benchmarks.measure import Ratio, fastest
from fairhop import facts
from nova_filters.facts import SHARES, ProjectShare, Shares
from sim_harness import nova_scheduler

HOSTS, PROJECTS = 10_000, 2000


def live_hosts():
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
    """Project 0 is over its share, so that the filter goes all the way to its verdict."""
    capacity = {"cpu": 128 * HOSTS, "memory_mb": 65536 * HOSTS, "disk_gb": 1000 * HOSTS}
    share = ProjectShare(limit=1 / PROJECTS)
    projects = dict.fromkeys(map(str, range(PROJECTS)), share)
    shares = Shares(
        capacity=capacity,
        used=capacity,
        contention=0.8,
        scarce=frozenset(),
        projects=projects,
        newcomer=share,
    )
    return facts.dumps("bench", datetime.now(timezone.utc), {SHARES: shares})


def run():
    from nova.scheduler import filters
    from nova.scheduler.filters.compute_filter import ComputeFilter

    from nova_filters.filters import FairShareFilter

    handler, hosts, request = filters.HostFilterHandler(), live_hosts(), nova_scheduler.request()
    request.project_id, request.instance_uuid, request.num_instances = "0", str(uuid.uuid4()), 1
    request.requested_resources, request.is_bfv = [], False

    def passing(one):
        def work():
            if len(handler.get_filtered_objects([one], hosts, request)) != HOSTS:
                raise AssertionError("the filter dropped a host")

        return work

    with (
        tempfile.TemporaryDirectory() as folder,
        nova_scheduler.configured(facts_file=Path(folder, "facts.json")),
        mock.patch("nova_filters.filters.fair_share._usage", return_value={"cpu": HOSTS}) as usage,
        mock.patch("nova_filters.filters.operation.is_boot", return_value=True) as is_boot,
    ):
        Path(folder, "facts.json").write_bytes(contended())
        ours, stock = fastest(passing(FairShareFilter()), passing(ComputeFilter()), repeats=10)
    if not is_boot.call_count:
        raise AssertionError("the filter reached no verdict")
    yield Ratio(
        "FairShareFilter, lookups a request", (usage.call_count + is_boot.call_count) / 10, 2
    )
    detail = f"{ours * 1e3:.1f} ms / {stock * 1e3:.1f} ms"
    yield Ratio(f"FairShareFilter / ComputeFilter, {HOSTS:,} hosts", ours / stock, 1, detail)
