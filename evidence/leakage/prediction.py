"""The `vm-leakage` experiment's model, set to the lab's parameters."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from evidence.leakage.cases import Case
from sim_harness.experiments.vm_leakage.parameters import HOUR, Control, Parameters
from sim_harness.experiments.vm_leakage.simulation import simulate
from sim_harness.experiments.vm_leakage.world import Link

_SEEDS = range(120)
_LOSSY = (Link.FROM_USER, Link.TO_USER, Link.TO_NODE)
# The reaper sees a leak half an interval late, on average. It then tags, stops and deletes an
# unclaimed server in three runs.
_RUNS_TO_SEE, _RUNS_TO_DELETE_UNCLAIMED = 0.5, 2.5


class Prediction(NamedTuple):
    """The means over many seeds. `late` is in the last third of the run."""

    unserved: float
    late_unserved: float
    late_orphans: float


def predict(lab: Mapping[str, float], case: Case) -> Prediction:
    """Simulate one case."""
    whole, control = _parameters(lab), Control.BOTH if case.has_reaper else Control.NONE
    # With the same seed, a shorter run is the beginning of the longer one.
    early = replace(whole, hours=round(whole.hours * 2 / 3))
    wholes, earlies = (
        [simulate(p, control, case.loss, seed, _LOSSY) for seed in _SEEDS] for p in (whole, early)
    )
    unserved, early_unserved = (sum(r.counters.unserved for r in rs) for rs in (wholes, earlies))
    served, early_served = (sum(r.counters.served for r in rs) for rs in (wholes, earlies))
    late_unserved, late_served = unserved - early_unserved, served - early_served
    return Prediction(
        unserved / (unserved + served),
        late_unserved / (late_unserved + late_served),
        fmean(vms.running - vms.held for run in wholes for vms in run.hourly[early.hours :]),
    )


def _parameters(lab: Mapping[str, float]) -> Parameters:
    def seconds(name: str) -> float:
        return lab[name] * lab["speed_up"]

    interval = seconds("reap_interval")
    return Parameters(
        hours=round(seconds("seconds") / HOUR),
        users=int(lab["users"]),
        clusters=1,
        min_vms=1,
        max_vms=1,
        headroom=lab["capacity"] / (lab["users"] * lab["hold"] / (lab["hold"] + lab["think"])),
        hold_hours=seconds("hold") / HOUR,
        think_hours=seconds("think") / HOUR,
        request_attempts=int(lab["request_attempts"]),
        request_pause_seconds=seconds("request_pause"),
        boot_seconds=seconds("boot"),
        describe_seconds=seconds("poll"),
        describe_attempts=int(lab["polls"]),
        terminate_attempts=int(lab["delete_attempts"]),
        acknowledge="receipt",  # Nova answers a delete before the compute has it.
        claim_window_seconds=seconds("claim_window") + _RUNS_TO_DELETE_UNCLAIMED * interval,
        reply_timeout_seconds=seconds("grace") + _RUNS_TO_SEE * interval,
        resend_seconds=interval,
        cluster_persist_seconds=seconds("seconds"),  # The reaper never gives up.
    )
