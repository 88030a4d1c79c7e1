"""Compares what-if's prediction for a trace of boots with what a real Nova did with them."""

import random
from dataclasses import dataclass
from datetime import datetime, timezone

from fairhop import facts
from fairhop.conf import settings
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.publish import publish
from nova_filters.facts import POOLS
from sim_harness.what_if.cloud import CloudSimulator
from sim_harness.what_if.scenario import Scenario
from sim_harness.what_if.simulator import Question

PROJECTS = ("tenant-a", "tenant-b")
FLAVORS = {"1x256": (1, 256), "4x512": (4, 512), "2x1024": (2, 1024), "6x4096": (6, 4096)}
STOCK = "[filter_scheduler]\n"
# No API shows a host's failed builds. A finished build counts as I/O until the host's next report,
# and none shows when that is.
SPREADING = f"{STOCK}build_failure_weight_multiplier = 0\nio_ops_weight_multiplier = 0\n"
PACKING = f"""{SPREADING}ram_weight_multiplier = -2
cpu_weight_multiplier = -1
available_filters = nova.scheduler.filters.all_filters
available_filters = nova_filters.filters.all_filters
enabled_filters = ComputeFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,
    MaxHopsFilter,TenantSpreadFilter
weight_classes = nova.scheduler.weights.all_weighers,nova_filters.weighers.LocationWeigher
[fairhop]
lookup_timeout = 30s
facts_max_age = 1h
topology_file = {{topology}}
facts_file = {{folder}}/facts.json
containment_file = {{folder}}/containment.json
"""
_HINTS = (
    *({}, {}, {}),
    *({"data_location": place} for place in ("east-store", "west-store", "north")),
    {"data_location": "east-store", "max_hops": "2"},
)


@dataclass(frozen=True)
class Boot:
    project: str
    flavor: str
    hints: dict
    in_group: bool  # Its project's anti-affinity group.


@dataclass(frozen=True)
class Agreement:
    boots: int
    refused: int  # By Nova.
    # With each server put where Nova put it, if that is among the predicted best.
    wrong_refusals: list
    wrong_hosts: list
    without_a_tie: int
    # With what-if's own way of breaking ties.
    free_refused: int
    free_same_refusals: int
    free_same_hosts: int


def mixed_boots(count, seed):
    """The first three cannot all keep apart in a quarantine of two hosts."""
    rng = random.Random(seed)
    return [Boot("tenant-b", "1x256", {}, in_group=True)] * 3 + [
        Boot(
            rng.choices(PROJECTS, (2, 1))[0],
            rng.choice(list(FLAVORS)),
            rng.choice(_HINTS),
            in_group=number % 11 == 0,
        )
        for number in range(3, count)
    ]


def write_plugin_files(folder, site, quarantined):
    """Write the pools, and a quarantine of two hosts."""
    pools = publish(site, settings.defaults(), only=POOLS).contents
    (folder / "facts.json").write_bytes(facts.dumps("lab", datetime.now(timezone.utc), pools))
    rule = Rule(quarantined, Mode.QUARANTINE, Size("2"), ("c3", "c5"), enforce=True)
    (folder / "containment.json").write_bytes(file.dumps(Policy("salt", (rule,))))


def compare(site, conf, boots, real_hosts, folder, seconds_apart=0):
    """`site` is from before the boots. A real host is None for a boot that Nova refused."""
    rows = ["time,project,flavor,lifetime,hints,group,policy"]
    for number, boot in enumerate(boots):
        hints = " ".join(f"{key}={value}" for key, value in boot.hints.items())
        group = "apart,anti-affinity" if boot.in_group else ","
        rows.append(f"{number * seconds_apart:.1f},{boot.project},{boot.flavor},,{hints},{group}")
    (folder / "boots.csv").write_text("\n".join(rows))
    (folder / "what-if.conf").write_text(conf)
    scenario = Scenario(trace=folder / "boots.csv", nova_conf=(folder / "what-if.conf",))
    simulator = CloudSimulator(Question(site, scenario, settings.defaults()))
    followed, free = _predict(simulator, real_hosts), _predict(simulator)
    pairs = list(enumerate(zip(followed, real_hosts, strict=True)))
    free_pairs = [
        (own[0] if own else None, real) for own, real in zip(free, real_hosts, strict=True)
    ]
    return Agreement(
        boots=len(boots),
        refused=real_hosts.count(None),
        wrong_refusals=[(n, best, real) for n, (best, real) in pairs if bool(best) != bool(real)],
        wrong_hosts=[
            (n, best, real) for n, (best, real) in pairs if best and real not in (None, *best)
        ],
        without_a_tie=sum(len(best) == 1 for best in followed),
        free_refused=free.count([]),
        free_same_refusals=sum(own is real is None for own, real in free_pairs),
        free_same_hosts=sum(bool(own) and own == real for own, real in free_pairs),
    )


def _predict(simulator, follow=None):
    """Return each boot's best hosts, the chosen one first. After a miss, nothing is corrected."""
    found = []
    with simulator.open_side(simulator.demand(1), 1, changed=True) as side:
        for number, (server, outcome) in enumerate(side.replay.play(side.boots)):
            found.append(outcome.tied[0] if outcome.hosts else [])
            if follow and follow[number] in found[-1]:
                side.scheduler.cloud.move(server, follow[number])
    return found
