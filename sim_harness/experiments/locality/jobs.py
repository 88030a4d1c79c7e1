"""TeraGen and TeraSort on a master node and its DataNodes, whose volumes are on one storage node.

Amounts are in MB, and rates in MB a second.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import networkx as nx
import simpy

from fairhop.policy.distance import Kind
from sim_harness.experiments.locality.model_cloud import ModelCloud
from sim_harness.experiments.locality.parameters import Parameters
from sim_harness.models.links import SharedLinks

TERAGEN, TERASORT = "TeraGen", "TeraSort"

_BLOCK_MB = 128
_TASK_SECONDS = 2  # To start a JVM.
_TASK_ROUND_TRIPS = 10  # To the master node, to launch a task and commit it.
_WINDOW_MB = 4  # What one stream may have in flight.
MBIT_PER_MB = 8 * 2**20 / 1e6

_Link = tuple[str, str]  # One direction of a link.
_Steps = Generator[simpy.Event, Any, None]


@dataclass(frozen=True)
class Cost:
    """What one job took."""

    seconds: float
    wan_mb: float  # Counted once for each link between regions that it crossed.


class Testbed:
    """The cloud's links at the speeds that the parameters give. One job runs on them at a time."""

    def __init__(self, cloud: ModelCloud, p: Parameters) -> None:
        self.p, self.storage = p, cloud.data
        self.disks = (cloud.data, "disks")
        self.capacity = {self.disks: p.storage_mb_s}
        self._graph = nx.Graph([link[:2] for link in cloud.network.links])
        self.wan: set[_Link] = set()
        for link in self._graph.to_directed().edges:
            kinds = {cloud.network.places[end] for end in link}
            mbit = p.host_mbit if Kind.HOST in kinds else p.uplink_mbit
            if kinds == {Kind.REGION}:
                mbit = p.wan_mbit
                self.wan.add(link)
            self.capacity[link] = mbit / MBIT_PER_MB
        self.route = cache(self._shortest_path)
        self._costs: dict[tuple[object, ...], Cost] = {}

    def _shortest_path(self, start: str, end: str) -> list[_Link]:
        return list(pairwise(nx.shortest_path(self._graph, start, end)))

    def round_trip(self, route: Sequence[_Link]) -> float:
        """Return a route's round-trip time in seconds. Only links between regions count."""
        return sum(link in self.wan for link in route) * self.p.wan_rtt_ms / 1000

    def run(self, job: str, gigabytes: float, hosts: Sequence[str]) -> Cost:
        """Return the job's cost with its master node on the first host, DataNodes on the rest."""
        master, *datanodes = hosts
        delays = tuple(self.round_trip(self.route(host, master)) for host in datanodes)
        # Racks and hosts are all alike, so most placements repeat an earlier one.
        key = (job, gigabytes, delays, self._shape(datanodes))
        if key not in self._costs:
            run = _Job(self, datanodes, delays, gigabytes * 1024)
            run.env.run(run.env.process({TERAGEN: run.teragen, TERASORT: run.terasort}[job]()))
            self._costs[key] = Cost(self.p.job_seconds + run.env.now, run.wan_mb)
        return self._costs[key]

    def _shape(self, hosts: Sequence[str]) -> tuple[tuple[object, ...], ...]:
        """Return the hosts' routes to the storage node, with each region's links renumbered."""
        numbers: dict[_Link, int] = {}
        return tuple(
            tuple(
                link if link in self.wan else numbers.setdefault(link, len(numbers))
                for link in self.route(host, self.storage)
            )
            for host in hosts
        )


class _Job:
    def __init__(
        self, testbed: Testbed, datanodes: Sequence[str], delays: Sequence[float], megabytes: float
    ) -> None:
        self.env = simpy.Environment()
        self.wan_mb = 0.0
        self._links = SharedLinks(self.env, testbed.capacity)
        self._testbed, self._datanodes, self._megabytes = testbed, datanodes, megabytes
        self._delays = delays  # Each DataNode's round trip to the master node.
        self._slots = [*range(len(datanodes))] * testbed.p.slots  # The DataNode of each slot.
        self._mapped = [0.0] * len(datanodes)

    def teragen(self) -> _Steps:
        yield self.env.all_of([self.env.process(self._generate(slot)) for slot in self._slots])

    def terasort(self) -> _Steps:
        file = self._megabytes / len(self._slots)  # TeraGen wrote one from each slot.
        sizes = [min(_BLOCK_MB, file - n * _BLOCK_MB) for n in range(math.ceil(file / _BLOCK_MB))]
        blocks = (size for size in sizes for _ in self._slots)
        yield self.env.all_of([self.env.process(self._map(slot, blocks)) for slot in self._slots])
        yield self.env.all_of([self.env.process(self._reduce(slot)) for slot in self._slots])

    def _generate(self, datanode: int) -> _Steps:
        yield self._launch(datanode)
        yield self._write(datanode, self._testbed.p.replicas)

    def _map(self, datanode: int, blocks: Iterator[float]) -> _Steps:
        """Map blocks until none is left. The output stays on the VM's own disk."""
        testbed = self._testbed
        route = [testbed.disks, *testbed.route(testbed.storage, self._datanodes[datanode])]
        for block in blocks:
            yield self._launch(datanode)
            yield self._stream(block, route, testbed.p.task_mb_s)
            self._mapped[datanode] += block

    def _reduce(self, datanode: int) -> _Steps:
        yield self._launch(datanode)
        here = self._datanodes[datanode]
        yield self.env.all_of(
            [
                self._stream(mapped / len(self._slots), self._testbed.route(host, here))
                for host, mapped in zip(self._datanodes, self._mapped, strict=True)
            ]
        )
        yield self._write(datanode, replicas=1)  # TeraSort's default for its output.

    def _launch(self, datanode: int) -> simpy.Event:
        return self.env.timeout(_TASK_SECONDS + _TASK_ROUND_TRIPS * self._delays[datanode])

    def _write(self, datanode: int, replicas: int) -> simpy.Event:
        """Write a slot's share through an HDFS pipeline, whose stages move as one flow."""
        testbed = self._testbed
        holders = [self._datanodes[(datanode + n) % len(self._datanodes)] for n in range(replicas)]
        route = [link for pair in pairwise(holders) for link in testbed.route(*pair)]
        for holder in holders:
            route += [*testbed.route(holder, testbed.storage), testbed.disks]
        return self._stream(self._megabytes / len(self._slots), route, testbed.p.task_mb_s)

    def _stream(self, amount: float, route: list[_Link], limit: float = math.inf) -> simpy.Event:
        if round_trip := self._testbed.round_trip(route):
            limit = min(limit, _WINDOW_MB / round_trip)
        self.wan_mb += amount * sum(link in self._testbed.wan for link in route)
        return self._links.transfer(amount, route, limit)
