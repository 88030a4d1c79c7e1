"""Places three servers with Nova's handlers each round, and runs the jobs there."""

import sys
from statistics import fmean

import msgspec

from evidence.locality import cases
from evidence.locality.cases import EMPTY_GB, MODEL, SERVERS, Case
from evidence.locality.jobs import Jobs
from evidence.results import Results, Run, in_rounds
from sim_harness.experiments.locality import model_cloud, trials
from sim_harness.experiments.locality.configurations import AWARE, STOCK
from sim_harness.experiments.locality.jobs import TERAGEN, TERASORT, Testbed
from tests.live.processes import LabError
from tests.live.shaped_links import ShapedLinks
from tests.live.yarn_lab.on_volumes import WORKERS, Cluster

_SEED = 1  # The experiment's default, so the rounds have its first clouds.
_ROUNDS = 3
_UNSHAPED_GB = 0.125  # In the lab.


def measure(quick: bool) -> Results:
    """Run every case once a round. The quick form does not time the empty and unshaped jobs."""
    chosen, rounds = (cases.QUICK, 1) if quick else (cases.FULL, _ROUNDS)
    with model_cloud.build(
        MODEL.racks_per_region, MODEL.hosts_per_rack, MODEL.data_region
    ) as cloud:
        placed = trials.place(cloud, msgspec.structs.replace(MODEL, trials=rounds), _SEED)
    placements = {STOCK: placed.stock_hadoop, AWARE: placed.aware_hadoop}
    runs = []
    with ShapedLinks() as net, Cluster() as cluster:
        jobs = Jobs(cloud, net, cluster)
        parameters = _link_speeds(jobs, cloud, chosen, quick)
        if not quick:
            parameters |= _job_speeds(jobs, placements[AWARE][0])
        print(parameters, file=sys.stderr)
        for number, case in enumerate(in_rounds(chosen, rounds)):
            hosts = placements[case.scheduler][number // len(chosen)]
            values = jobs.run(case.job, case.lab_gigabytes, hosts, case.wan_mbit)
            print(f"{case}, on {' '.join(hosts)}: {values}", file=sys.stderr)
            where = dict(zip(SERVERS, map(cloud.hosts.index, hosts), strict=True))
            runs.append(Run(str(case), values | where))
    return Results(parameters, runs)


def _link_speeds(
    jobs: Jobs, cloud: model_cloud.ModelCloud, chosen: list[Case], quick: bool
) -> dict[str, float]:
    """Measure one link of each kind."""
    testbed = Testbed(cloud, MODEL)
    host, uplink, wan, *_ = testbed.route(cloud.hosts[0], cloud.data)
    usual = {"host": host, "uplink": uplink, "storage": testbed.disks}
    links = {name: (link, MODEL.wan_mbit) for name, link in usual.items()}
    links |= {f"wan_{case.wan_mbit:g}": (wan, case.wan_mbit) for case in chosen}
    speeds = {}
    for name, (link, wan_mbit) in links.items():
        limit, measured = jobs.link_mbit(link, wan_mbit, seconds=0.2 if quick else 1)
        if not quick and not 0.8 * limit < measured < 1.1 * limit:
            raise LabError(f"{link} is set to {limit:.0f} Mbit/s, and carries {measured:.0f}")
        speeds[f"{name}_mbit"] = measured
    return speeds


def _job_speeds(jobs: Jobs, hosts: list[str]) -> dict[str, float]:
    """Measure each job's fixed cost, and how fast one of its tasks is on links with no limit."""

    def seconds(gigabytes: float) -> dict[str, float]:
        return {job: jobs.run(job, gigabytes, hosts, None)["seconds"] for job in passes}

    passes = {TERAGEN: 1, TERASORT: 2}  # TeraSort maps the data, and then reduces it.
    empty = EMPTY_GB / cases.DATA_DIVISOR
    jobs.run(TERAGEN, empty, hosts, None)  # The daemons are slow at their first job.
    first, unshaped, second = seconds(empty), seconds(_UNSHAPED_GB), seconds(empty)
    speeds = {}
    for job, count in passes.items():
        fixed = fmean([first[job], second[job]])
        if unshaped[job] <= fixed:
            raise LabError(f"an empty {job} was no faster than a large one; the machine is busy")
        speeds[f"{job.lower()}_seconds"] = fixed
        each_mb = count * _UNSHAPED_GB * 1024 / len(WORKERS)
        speeds[f"{job.lower()}_task_mb_s"] = each_mb / (unshaped[job] - fixed)
    return speeds
