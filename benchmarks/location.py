"""LocationWeigher's time and memory, against a weigher that does nothing and Nova's own."""

import copy
import functools
import random
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.measure import Ratio, fastest
from nova_filters.offline import nova_scheduler
from nova_filters.offline.nova_scheduler import objects

HOSTS_PER_RACK, RACKS_PER_REGION = 20, 25


def host_names(count: int) -> list[str]:
    return [f"host-{number}" for number in range(count)]


def topology(hosts: Sequence[str], hosts_per_rack: int = HOSTS_PER_RACK) -> str:
    lines = ["regions:"]
    for rack in range(len(hosts) // hosts_per_rack):
        if rack % RACKS_PER_REGION == 0:
            lines += [f"  region-{rack // RACKS_PER_REGION}:", "    racks:"]
        names = ", ".join(hosts[rack * hosts_per_rack : (rack + 1) * hosts_per_rack])
        lines.append(f"      rack-{rack}: {{hosts: [{names}], storage: [store-{rack}]}}")
    return "\n".join(lines)


@functools.cache
def aggregates(count: int) -> list[list[Any]]:
    """Return each rack's two aggregates. Nova keeps these from one request to the next."""
    racks = range(count // HOSTS_PER_RACK)
    zones = [objects.Aggregate(metadata={"availability_zone": str(n)}) for n in racks]
    return [
        [zones[n // RACKS_PER_REGION], objects.Aggregate(metadata={"rack": str(n)})] for n in racks
    ]


def hosts_in_aggregates(count: int) -> list[Any]:
    """Return unequally full hosts as Nova makes them for each request: new, and in no order."""
    hosts = [nova_scheduler.host_state(name) for name in host_names(count)]
    for number, host in enumerate(hosts):
        host.aggregates = list(aggregates(count)[number // HOSTS_PER_RACK])
        host.hypervisor_type = "qemu".upper()  # A string of its own, as from the database.
        host.free_ram_mb -= 1024 * (number * 7 % 60)
    random.Random(0).shuffle(hosts)
    return hosts


def timings(count: int, most: float | None) -> Iterator[Ratio]:
    from nova.scheduler import weights

    from nova_filters.weighers import LocationWeigher

    class NothingWeigher(weights.BaseHostWeigher):
        def _weigh_object(self, host_state, weight_properties):
            return 0

    ready = {name: number // HOSTS_PER_RACK % 7 for number, name in enumerate(host_names(count))}

    class ReadingWeigher(NothingWeigher):
        """The least that any such weigher does. Unequal weights also give Nova more to sort."""

        def weigh_objects(self, weighed_obj_list: list[Any], weight_properties: Any) -> list[int]:
            names, found = [], []
            for each in weighed_obj_list:
                names.append(each.obj.host)
                found += each.obj.aggregates
            return list(map(ready.__getitem__, names))

    handler, ours = weights.HostWeightHandler(), LocationWeigher()
    new_hosts = functools.partial(hosts_in_aggregates, count)

    def weighing(weighers: list[Any], stores: list[int]) -> Callable[[list[Any]], Any]:
        requests = [nova_scheduler.request(data_location=f"store-{n}") for n in stores]
        return lambda hosts: handler.get_weighed_objects(weighers, hosts, requests.pop())

    ranked = weighing([ours], [0])(new_hosts())
    if ranked[0].weight <= ranked[-1].weight:
        raise AssertionError("the weigher is neutral")
    repeats = 20
    three = (weighing([each], [0] * repeats) for each in (ours, NothingWeigher(), ReadingWeigher()))
    location, nothing, reading = fastest(*three, repeats=repeats, given=new_hosts)
    what = f"LocationWeigher / a weigher that does nothing, {count:,} hosts"
    detail = f"{location * 1e3:.1f} ms / {nothing * 1e3:.1f} ms"
    yield Ratio(what, location / nothing, most, detail)
    floor = "Its floor: reading each host's name and aggregates, and a ready weight"
    yield Ratio(floor, reading / nothing, None, f"{reading * 1e3:.1f} ms")

    stock = [each() for each in weights.all_weighers()]
    both = (weighing([ours], [1, 2, 3]), weighing(stock, [0] * 3))
    first, all_stock = fastest(*both, repeats=3, given=new_hosts)
    detail = f"{first * 1e3:.0f} ms / {all_stock * 1e3:.0f} ms"
    yield Ratio(
        f"A new data location / stock weighers, {count:,} hosts", first / all_stock, 1, detail
    )


def memory(count):
    """Return the weigher's memory use after requests for 100 places, more than it caches."""
    from nova.weights import WeighedObject

    from nova_filters.weighers import LocationWeigher

    hosts = [WeighedObject(host, 0) for host in hosts_in_aggregates(count)]
    requests = [nova_scheduler.request(data_location=f"store-{n}") for n in range(50)]
    requests += [nova_scheduler.request(data_location=f"rack-{n}") for n in range(50)]
    tracemalloc.start()
    weigher = LocationWeigher()
    for request in requests:
        weigher.weigh_objects(hosts, copy.copy(request))  # Its notes go with it.
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return kept


def run():
    kept = []
    with tempfile.TemporaryDirectory() as folder:
        for count, most in ((1000, None), (10_000, 1.15)):
            file = Path(folder, f"{count}.yaml")
            file.write_text(topology(host_names(count)))
            with nova_scheduler.configured(topology_file=file):
                yield from timings(count, most)
                kept.append(memory(count))
    detail = f"{kept[1] / 2**20:.0f} MiB / {kept[0] / 2**20:.1f} MiB"
    yield Ratio("LocationWeigher's memory, ten times the hosts", kept[1] / kept[0], 15, detail)
