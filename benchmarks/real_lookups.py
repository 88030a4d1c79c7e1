"""What all six plugins add to a request in the lab's nova-scheduler, with their real lookups.

Boots are made through nova-api and left waiting. Each is then put to a stock scheduler and to one
with the plugins, in turn. Each volume is new to the scheduler, as it is in a real boot.
"""

import contextlib
import multiprocessing
import signal
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

from benchmarks.all_plugins import HINTS, write_files
from benchmarks.measure import Ratio
from tests.live.cloud_lab import conductor, lab, layout, more_hosts, services
from tests.live.cloud_lab.client import Client
from tests.live.cloud_lab.databases import sql
from tests.live.cloud_lab.scheduler import SCHEDULER_CONF
from tests.live.processes import LabError

BOOTS = 32  # Of each kind. The first warms the schedulers up, and the last is for the counts.
MANY_HOSTS = 1000  # As many as Placement offers by default.
BOOTS_ON_MANY = 22  # Each then takes seconds.
STOCK, OURS = "scheduler-stock", "scheduler-fairhop"
DATA, NEAR = "store-1", {"c3", "c4"}
# One each for the project's use, the cells and the operation; then the volume and its back end.
MOST_LOOKUPS = {"no volume": 3, "a boot volume": 5}
_NEEDED = {"mariadb", "cell1-wire", "cell2-wire", "epmd", "rabbitmq"}
_NEEDED |= {"keystone", "placement", "cinder-api"}

# Takes a scheduler and a server, and returns the seconds that the request took.
Schedule = Callable[[str, str], float]


def waiting_boots() -> dict[str, list[str]]:
    """Return boots of each kind that wait for a host. Stop the services that they do not need."""
    lab.processes.stop("conductor-cell1", "nova-scheduler", *layout.HOSTS, sig=signal.SIGKILL)
    tenant = Client("tenant-a")
    quota = {"quota_set": {"volumes": BOOTS}}
    Client().volume.put(f"/os-quota-sets/{tenant.project_id}", json=quota)

    def plain(_: int) -> str:
        return tenant.create("plain", hints=HINTS | {"data_location": DATA})

    def from_volume(_: int) -> str:
        root = {"boot_index": 0, "source_type": "volume", "destination_type": "volume"}
        mapping = [root | {"uuid": tenant.new_volume()}]
        return tenant.create("rooted", hints=HINTS, imageRef="", block_device_mapping_v2=mapping)

    with ThreadPoolExecutor(4) as pool:
        made = [list(pool.map(make, range(BOOTS))) for make in (plain, from_volume)]
    lab.processes.stop(*lab.processes.running().keys() - _NEEDED, sig=signal.SIGKILL)
    return dict(zip(MOST_LOOKUPS, made, strict=True))


@contextlib.contextmanager
def schedulers(hosts: Sequence[str]) -> Iterator[None]:
    """Run a stock scheduler, and one whose plugins all have something to judge."""
    options = write_files(layout.ETC, hosts, hosts_per_rack=2)
    options |= {"volume_places": f"@ceph={DATA},@second={DATA}", "lookup_timeout": "30s"}
    plugins = SCHEDULER_CONF.read_text().partition("[fairhop]")[0]
    lines = "".join(f"{name} = {value}\n" for name, value in options.items())
    settings = {STOCK: "", OURS: f"{plugins}[fairhop]\n{lines}"}
    for name, more in settings.items():
        usual = f"[DEFAULT]\nhost = {name}\nservice_down_time = 86400\n"  # No compute reports.
        (layout.ETC / f"{name}.conf").write_text(usual + more)
        command = ["nova-scheduler", *services.config_files("nova", name)]
        lab.processes.start(name, command, services.ENV)
    try:
        lab.processes.wait_for(lambda: all(map(conductor.is_listening, settings)), "the schedulers")
        yield
    finally:
        lab.processes.stop(*settings, sig=signal.SIGKILL)


def lookups(schedule: Schedule, scheduler: str, server: str) -> Counter[str]:
    """Count one request's queries and calls, in the logs of the services that answered them."""

    def calls() -> Counter[str]:
        placement, cinder = (lab.processes.log_file(name) for name in ("placement", "cinder-api"))
        return Counter(
            Placement=placement.read_text().count('"GET /'),
            Cinder=cinder.read_text().count("] GET http"),
        )

    before = calls()
    sql("TRUNCATE mysql.general_log")
    sql("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = 1")
    schedule(scheduler, server)
    sql("SET GLOBAL general_log = 0")
    ((queries,),) = sql(
        "SELECT COUNT(*) FROM mysql.general_log WHERE user_host RLIKE '^(nova_api|cell[12])' "
        "AND argument RLIKE '(?s)^SELECT.*FROM'"
    )
    return calls() - before + Counter({"Nova's databases": queries})


def compare(schedule: Schedule, what: str, servers: list[str], most: int) -> Iterator[Ratio]:
    stock, ours = [], []
    for number, server in enumerate(servers[1:-1]):
        turns = [(STOCK, stock), (OURS, ours)]
        for scheduler, times in turns if number % 2 else reversed(turns):
            times.append(schedule(scheduler, server))
    added = [one - other for one, other in zip(ours, stock, strict=True)]
    low, middle, high = (1e3 * each for each in statistics.quantiles(added, n=4))
    whole = 1e3 * statistics.median(stock)
    detail = f"{middle:.0f} ms (quartiles {low:.0f} and {high:.0f}) / {whole:.0f} ms"
    detail += f"; the best requests differ by {1e3 * (min(ours) - min(stock)):.0f} ms"
    yield Ratio(f"What the plugins add to a real request, {what}", middle / whole, None, detail)

    of_stock = lookups(schedule, STOCK, servers[-1])
    more = lookups(schedule, OURS, servers[-1]) - of_stock
    if of_stock.total() > 20:
        raise AssertionError(f"the stock scheduler asks about each host: {of_stock}")
    if more.total() < most:
        raise AssertionError(f"the plugins left out a lookup: {more}")
    detail = ", ".join(f"{count} in {service}" for service, count in more.items())
    yield Ratio(f"Their lookups, {what}", more.total(), most, detail)


def measure(caller: Executor, hosts: Sequence[str], boots: dict[str, list[str]]) -> Iterator[Ratio]:
    admin = Client()

    def schedule(scheduler: str, server: str) -> float:
        host, seconds = caller.submit(conductor.select_destination, scheduler, server).result()
        admin.placement.delete(f"/allocations/{server}")
        if scheduler == OURS and host not in NEAR:
            raise AssertionError(f"the plugins chose {host}, which is not beside the data")
        return seconds

    with schedulers(hosts):
        for name in (STOCK, OURS):  # Once it has answered, it listens for the reports too.
            schedule(name, boots["no volume"][0])
        caller.submit(conductor.report_servers, hosts).result()
        for kind, servers in boots.items():
            for name in (STOCK, OURS):
                schedule(name, servers[0])
            what = f"{len(hosts):,} hosts, {kind}"
            yield from compare(schedule, what, servers, MOST_LOOKUPS[kind])
    for line in lab.processes.log_file(OURS).read_text().splitlines():
        if "WARNING nova_filters" in line or "ERROR nova_filters" in line:
            raise AssertionError(f"a plugin stayed neutral: {line}")


def run() -> Iterator[Ratio]:
    if lab.processes.running():
        raise LabError("this benchmark needs a lab of its own: run `make lab-down` first")
    fresh = multiprocessing.get_context("spawn")
    with (
        lab.running(stand_ins=True),
        ProcessPoolExecutor(1, fresh, conductor.connect) as caller,
    ):
        boots = waiting_boots()
        yield from measure(caller, layout.HOSTS, boots)
        copies = more_hosts.copy_c1(MANY_HOSTS - len(layout.HOSTS))
        fewer = {kind: servers[:BOOTS_ON_MANY] for kind, servers in boots.items()}
        yield from measure(caller, [*layout.HOSTS, *copies], fewer)
