"""The time that all six plugins add to Nova's own filtering and weighing."""

import gc
import itertools
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from unittest import mock

from nova.scheduler import filters, weights

from benchmarks.filters import HOSTS, contended, nova_database
from benchmarks.location import host_names, hosts_in_aggregates, topology
from benchmarks.measure import Ratio
from fairhop import facts
from fairhop.containment import file
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from nova_filters.facts import POOLS, SHARES, TRUST, PoolFacts, TrustFacts
from nova_filters.filters import all_filters
from nova_filters.filters.operation import Operation
from nova_filters.offline import nova_scheduler
from nova_filters.weighers import LocationWeigher, TrustWeigher
from nova_filters.weighers.steering import SteeringWeigher

HINTS = {"security_demand": "0.5", "max_hops": "60"}  # Every host meets them.

ROUNDS = 11


def write_files(
    folder: str | Path, names: Sequence[str], hosts_per_rack: int = 20
) -> dict[str, Any]:
    pools = min(20, len(names) // 6)  # In a smaller pool, a cap would leave out no host.
    sections = {
        SHARES: contended(),
        POOLS: PoolFacts(hosts={str(n): names[n::pools] for n in range(pools)}),
        TRUST: TrustFacts(
            hosts={name: 0.6 + n / 3 / HOSTS for n, name in enumerate(names)}, newcomer=0.7
        ),
    }
    rules = (Rule("mallory", Mode.QUARANTINE, Size("5%")), Rule(EVERYONE, Mode.CAP, Size("25%")))
    contents = {
        "facts_file": facts.dumps("bench", datetime.now(timezone.utc), sections),
        "containment_file": file.dumps(Policy("salt", rules)),
        "topology_file": topology(names, hosts_per_rack).encode(),
    }
    for name, content in contents.items():
        Path(folder, f"{name}.yaml").write_bytes(content)
    return {name: Path(folder, f"{name}.yaml") for name in contents}


class NothingFilter(filters.BaseHostFilter):
    def filter_all(self, filter_obj_list: list[Any], spec_obj: Any) -> list[Any]:
        return filter_obj_list


class ZerosWeigher(weights.BaseHostWeigher):
    def weigh_objects(self, weighed_obj_list: list[Any], weight_properties: Any) -> list[int]:
        return [0] * len(weighed_obj_list)

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> int:
        return 0


@dataclass
class Case:
    """Plugins, and a request for which they drop no host. That would save the weighers work."""

    filters: Sequence[Any] = ()
    weighers: Sequence[Any] = ()
    hints: dict[str, str] = field(default_factory=HINTS.copy)
    operation: Operation = Operation.BOOT
    gap: float = 0  # The best host must lead the worst by this much, or a weigher was neutral.


def timed_pass(stock: Case, added: Case) -> tuple[float, float]:
    """Return the time of one pass before each handler reaches the added plugins, and after.

    The second includes the handlers' own work for each of them, and the final sort.
    """
    hosts, now = hosts_in_aggregates(HOSTS), datetime.now(timezone.utc)
    for host in hosts:
        host.service = {"disabled": False, "forced_down": False}
        host.service |= {"last_seen_up": now, "created_at": now}
    request = nova_scheduler.request(data_location="store-0", **added.hints)
    request.project_id, request.instance_uuid, request.num_instances = "0", str(uuid.uuid4()), 1
    request.requested_resources, request.is_bfv = [], False
    marks = []

    def marked(first: Sequence[Any], then: Sequence[Any]) -> Iterator[Any]:
        yield from first
        marks.append(time.perf_counter())
        yield from then

    filtering, weighing = filters.HostFilterHandler(), weights.HostWeightHandler()
    with nova_database(added.operation):
        gc.collect()
        marks.append(time.perf_counter())
        hosts = filtering.get_filtered_objects(marked(stock.filters, added.filters), hosts, request)
        marks.append(time.perf_counter())
        hosts = weighing.get_weighed_objects(marked(stock.weighers, added.weighers), hosts, request)
        marks.append(time.perf_counter())
    if len(hosts) != HOSTS or hosts[0].weight - hosts[-1].weight < added.gap:
        raise AssertionError("a filter dropped hosts, or a weigher was neutral")
    spans = [end - start for start, end in itertools.pairwise(marks)]
    return spans[0] + spans[2], spans[1] + spans[3]


def cases() -> list[tuple[str, float | None, Case]]:
    ours = (
        [kind() for kind in all_filters()],
        [LocationWeigher(), TrustWeigher(), SteeringWeigher()],
    )
    nothing = [NothingFilter()] * 4
    # In a migration the filters drop no host, so the weighers get those that fail them.
    moving = Case(*ours, {"security_demand": "0.75", "max_hops": "3"}, Operation.MIGRATION, 1e9)
    return [
        (f"What all six plugins add to a pass, {HOSTS:,} hosts", 0.04, Case(*ours, gap=20)),
        ("Its floor: four filters and a weigher do nothing", None, Case(nothing, [ZerosWeigher()])),
        ("The same for a migration in which three weighers charge", None, moving),
        ("Its floor: three weighers do nothing", None, Case(nothing, [ZerosWeigher()] * 3)),
    ]


def run() -> Iterator[Ratio]:
    enabled = nova_scheduler.CONF.filter_scheduler.enabled_filters
    stock = Case(
        [kind() for kind in filters.all_filters() if kind.__name__ in enabled],
        [kind() for kind in weights.all_weighers()],
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        nova_scheduler.configured(**write_files(folder, host_names(HOSTS))),
        mock.patch("nova_filters.filters.fair_share.usage_of", return_value={"cpu": HOSTS}),
        mock.patch("nova_filters.scheduler.log_once.LogOnce.warning") as gave_up,
        mock.patch("nova_filters.scheduler.log_once.LogOnce.unexpected", new=gave_up),
    ):
        rows = cases()
        each_round = [Case(), *(case for _, _, case in rows)]
        rounds = [[timed_pass(stock, case) for case in each_round] for _ in range(ROUNDS + 1)]
    if gave_up.called:
        raise AssertionError(f"a plugin stayed neutral: {gave_up.call_args}")
    alone, *with_added = zip(*rounds[1:], strict=True)  # The first round reads the files.
    sorting = statistics.median(after / before for before, after in alone)  # Stock Nova sorts too.
    whole = statistics.median(map(sum, alone))
    for (what, most, _), passes in zip(rows, with_added, strict=True):
        with_sort = statistics.median(after / before for before, after in passes)
        share, longer = (with_sort - sorting) / (1 + sorting), min(map(sum, passes))
        detail = f"{share * whole * 1e3:.0f} ms / {whole * 1e3:.0f} ms"
        detail += f"; the best whole passes differ by {longer / min(map(sum, alone)) - 1:.1%}"
        yield Ratio(what, share, most, detail)
