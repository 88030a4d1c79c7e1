"""Runs TeraGen and TeraSort on a cluster whose network is the model cloud's, and checks them."""

import itertools
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from evidence.locality.cases import DATA_DIVISOR, MODEL, SERVERS, SPEED_DIVISOR
from sim_harness.experiments.locality.jobs import MBIT_PER_MB, TERAGEN, TERASORT, Testbed
from sim_harness.experiments.locality.model_cloud import ModelCloud
from tests.live.processes import LabError
from tests.live.shaped_links import ShapedLinks
from tests.live.yarn_lab import layout
from tests.live.yarn_lab.on_volumes import WORKERS, Cluster

_PACKAGE = "org.apache.hadoop.examples.terasort"
_ROW_BYTES = 100
_SAMPLED_ROWS = 100_000 // DATA_DIVISOR  # TeraSort's default, to scale.
_WRITE_CACHE = 2**29 / DATA_DIVISOR  # Linux's fifth of the memory that is free in a 4 GB server.

_Link = tuple[str, str]


@dataclass(frozen=True)
class _Data:
    folder: str
    checksum: int


class Jobs:
    """Starts the cluster. A `wan_mbit` is the simulator's, and None lifts every limit."""

    def __init__(self, cloud: ModelCloud, net: ShapedLinks, cluster: Cluster) -> None:
        self._cloud, self._net, self._cluster = cloud, net, cluster
        self._testbed = Testbed(cloud, MODEL)
        self._numbers = itertools.count()
        self._generated: dict[float, _Data] = {}
        net.lay(self._testbed.capacity)
        for probe in ("sender", "receiver"):
            net.add_machine(probe)
        cluster.start(net, self._testbed.disks[1])
        for volume in cluster.volumes.values():
            volume.limit_write_cache(_WRITE_CACHE)

    def link_mbit(self, link: _Link, wan_mbit: float, seconds: float) -> tuple[float, float]:
        """Return a link's limit, and what TCP gets through it."""
        rates = self._rates(wan_mbit)
        self._net.shape(rates)
        self._net.plug({"sender": link[0], "receiver": link[1]})
        measured = self._net.throughput("sender", "receiver", seconds)
        return rates[link] / 2**20 * MBIT_PER_MB, measured / 2**20 * MBIT_PER_MB

    def run(
        self, job: str, gigabytes: float, hosts: Sequence[str], wan_mbit: float | None
    ) -> dict[str, float]:
        """Run a job with cold caches. TeraSort sorts the last TeraGen's output of its size."""
        net, size = self._net, gigabytes * 2**30
        net.shape(None)
        for volume in self._cluster.volumes.values():
            volume.empty_cache()
        net.plug(dict(zip(SERVERS, hosts, strict=True)))
        rates = self._rates(wan_mbit) if wan_mbit else {}
        net.shape(rates)

        output = f"{self._cluster.uri}/{next(self._numbers)}"
        start, before = time.monotonic(), net.sent()
        {TERAGEN: self._generate, TERASORT: self._sort}[job](gigabytes, output)
        sent = {link: total - before[link] for link, total in net.sent().items()}
        seconds = time.monotonic() - start

        net.shape(None)
        if over := [link for link, rate in rates.items() if sent[link] > 1.02 * rate * seconds]:
            raise LabError(f"{over[0]} carried more than its limit allows")
        disks = self._testbed.disks
        written, read = sent[disks], sent[disks[::-1]]
        if written < 0.9 * size or (job == TERASORT and read < 0.9 * size):
            raise LabError(f"{job} of {size:.0f} bytes wrote {written} and read {read} on volumes")
        if job == TERASORT:
            self._validate(output, self._generated[gigabytes].checksum)
        return {"seconds": seconds, "wan_mb": sum(sent[link] for link in self._testbed.wan) / 2**20}

    def _rates(self, wan_mbit: float) -> Mapping[_Link, float]:
        capacity = Testbed(self._cloud, msgspec.structs.replace(MODEL, wan_mbit=wan_mbit)).capacity
        return {
            way: rate * 2**20 / SPEED_DIVISOR
            for link, rate in capacity.items()
            for way in (link, link[::-1])
        }

    def _generate(self, gigabytes: float, output: str) -> None:
        logged = self._cluster.run(
            f"{_PACKAGE}.{TERAGEN}",
            f"-Dmapreduce.job.maps={len(WORKERS)}",
            f"-Ddfs.replication={MODEL.replicas}",
            round(gigabytes * 2**30 / _ROW_BYTES),
            output,
        )
        self._generated[gigabytes] = _Data(output, int(re.findall(r"CHECKSUM=(\d+)", logged)[0]))

    def _sort(self, gigabytes: float, output: str) -> None:
        self._cluster.run(
            f"{_PACKAGE}.{TERASORT}",
            f"-Dmapreduce.job.reduces={len(WORKERS)}",
            f"-Dmapreduce.terasort.partitions.sample={_SAMPLED_ROWS}",
            self._generated[gigabytes].folder,
            output,
        )

    def _validate(self, output: str, checksum: int) -> None:
        """TeraValidate lists each row that is out of order, and the sum of the rows' checksums."""
        folder = layout.STATE / f"validated-{next(self._numbers)}"
        in_one_jvm = "-Dmapreduce.framework.name=local"
        self._cluster.run(f"{_PACKAGE}.TeraValidate", in_one_jvm, output, folder.as_uri())
        report = (folder / "part-r-00000").read_text()
        if report.split() != ["checksum", f"{checksum:x}"]:
            raise LabError(f"TeraGen's checksum was {checksum:x}, and TeraValidate says: {report}")
