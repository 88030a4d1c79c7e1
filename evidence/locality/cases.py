"""What is run, and how the lab's sizes and speeds stand to the simulator's."""

from dataclasses import dataclass

from sim_harness.experiments.locality import model_cloud
from sim_harness.experiments.locality.configurations import AWARE, STOCK
from sim_harness.experiments.locality.jobs import TERAGEN, TERASORT
from sim_harness.experiments.locality.parameters import Parameters

MODEL = Parameters()
# So data moves in a tenth of the time that it would take at full size.
DATA_DIVISOR, SPEED_DIVISOR = 50, 5
SERVERS = ("master", "worker1", "worker2")
EMPTY_GB = 0.005  # So little that a job's time is its fixed cost.


@dataclass(frozen=True)
class Case:
    """One job on one scheduler's placement. The size and speed are those that it stands for."""

    job: str
    gigabytes: float
    scheduler: str
    wan_mbit: float = MODEL.wan_mbit

    def __str__(self) -> str:
        return f"{self.job}, {self.gigabytes:g} GB, {self.scheduler}, {self.wan_mbit:g} Mbit/s"

    @property
    def lab_gigabytes(self) -> float:
        """How much data the lab's job has."""
        return self.gigabytes / DATA_DIVISOR


FULL = [
    Case(job, gigabytes, scheduler)
    for job, gigabytes in ((TERAGEN, 1), (TERAGEN, 3), (TERASORT, 1))
    for scheduler in (STOCK, AWARE)
] + [Case(TERAGEN, 3, STOCK, wan_mbit=MODEL.host_mbit)]
QUICK = [Case(TERAGEN, 0.25, STOCK), Case(TERAGEN, 0.25, AWARE), Case(TERASORT, 0.25, STOCK)]


def cloud() -> model_cloud.ModelCloud:
    """Return the experiment's cloud, without its topology file."""
    with model_cloud.build(
        MODEL.racks_per_region, MODEL.hosts_per_rack, MODEL.data_region
    ) as built:
        return built
