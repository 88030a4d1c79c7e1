"""The paper's example: six VMs for data in R3, on a cloud of four regions."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta

from fairhop import topology
from fairhop.errors import UsageError
from sim_harness.experiment import Basis, Claim, Experiment, Outcome, Plot, Table

__all__ = ["Locality", "Parameters"]

_REGIONS = ("R1", "R2", "R3", "R4")
_PUBLISHED_DEFAULT = {"R1": 0, "R2": 1, "R3": 3, "R4": 2}
_VM = {"vcpus": 2, "memory_mb": 4096, "disk_gb": 40}  # The paper's Table II.
_VMS_PER_HOST = 16


class Parameters(msgspec.Struct, frozen=True):
    vms: Annotated[int, Meta(ge=1, le=1000)] = 6
    data_region: Literal["R1", "R2", "R3", "R4"] = "R3"
    # The paper gives none of the rest.
    racks_per_region: Annotated[int, Meta(ge=1, le=100)] = 2
    hosts_per_rack: Annotated[int, Meta(ge=1, le=100)] = 2
    max_load: Annotated[float, Meta(ge=0, le=1)] = 0.7  # Each host starts up to this full.
    multiplier: float | None = None  # None: the weigher's default.
    trials: Annotated[int, Meta(ge=1)] = 200


@dataclass
class _Placements:
    """The hosts that each trial chose."""

    stock: list[list[str]] = field(default_factory=list)
    aware: list[list[str]] = field(default_factory=list)
    aware_without_hint: list[list[str]] = field(default_factory=list)
    aware_when_short: list[list[str]] = field(default_factory=list)


class Locality(Experiment[Parameters]):
    title = "Placing a virtual Hadoop cluster near its data"
    paper = (
        "“Data Location Aware Scheduling for Virtual Hadoop Cluster Deployment on Private Cloud "
        "Computing Environment” by Thaha, Amin, Kannan and Ahmad"
    )
    parameters = Parameters
    quick: ClassVar = {"trials": 20}
    needs: ClassVar = {"nova": "nova"}

    def run(self, parameters: Parameters, seed: int) -> Outcome:
        p = parameters
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "topology.yaml")
            hosts = _write_topology(file, p)
            hops = topology.load(file).hops_from([_storage(p.data_region)])
            placed = _run_trials(file, hosts, p, np.random.default_rng(seed))
        split = {"Stock Nova": _split(placed.stock), "With LocationWeigher": _split(placed.aware)}
        mean_hops = [
            fmean(hops[host] for trial in trials for host in trial)
            for trials in (placed.stock, placed.aware)
        ]
        rows: list[list[float | str]] = [
            [name, *(round(shares[region], 2) for region in _REGIONS), round(distance, 2)]
            for (name, shares), distance in zip(split.items(), mean_hops, strict=True)
        ]
        return Outcome(
            _paper_claims(placed, p) + _our_claims(placed, p),
            [Table("Mean VMs in each region", ["Scheduler", *_REGIONS, "Hops to data"], rows)],
            [
                Plot(
                    "placement",
                    f"Where {p.vms} VMs for data in {p.data_region} land, over {p.trials} clouds "
                    "with random load.",
                    lambda figure: _draw(figure, split, placed, hops, p),
                )
            ],
        )


def _storage(region: str) -> str:
    return f"{region}-storage"


def _region(host: str) -> str:
    return host.partition("-")[0]


def _write_topology(file: Path, p: Parameters) -> list[str]:
    """Regions in a chain, so that each has a next nearest. Returns the hosts."""
    racks = {
        f"{region}-rack{r}": [f"{region}-rack{r}-host{h}" for h in range(p.hosts_per_rack)]
        for region in _REGIONS
        for r in range(p.racks_per_region)
    }
    regions = {
        region: {
            "storage": [_storage(region)],
            "racks": {rack: hosts for rack, hosts in racks.items() if _region(rack) == region},
        }
        for region in _REGIONS
    }
    links = [list(pair) for pair in pairwise(_REGIONS)]
    file.write_text(yaml.safe_dump({"backbone": False, "regions": regions, "links": links}))
    return [host for hosts in racks.values() for host in hosts]


def _run_trials(
    file: Path, names: list[str], p: Parameters, rng: np.random.Generator
) -> _Placements:
    from sim_harness import nova_scheduler as nova

    def cloud(loads: Mapping[str, int]) -> list[Any]:
        hosts = [
            nova.host_state(name, memory_mb=_VMS_PER_HOST * _VM["memory_mb"]) for name in loads
        ]
        for host, running in zip(hosts, loads.values(), strict=True):
            host.free_ram_mb -= running * _VM["memory_mb"]
            host.free_disk_mb -= running * _VM["disk_gb"] * 1024
            host.vcpus_used = running * _VM["vcpus"]
        return hosts

    plain = nova.request(*_VM.values())
    hinted = nova.request(*_VM.values(), data_location=_storage(p.data_region))
    tuning = {} if p.multiplier is None else {"location_weight_multiplier": p.multiplier}
    placed = _Placements()
    with nova.configured(topology_file=file, **tuning):
        stock, aware = nova.Scheduler(location_aware=False), nova.Scheduler(location_aware=True)
        for _ in range(p.trials):
            # Shuffled, since Nova breaks a tie by the order of the hosts.
            order = [names[index] for index in rng.permutation(len(names))]
            loads = {name: int(rng.integers(int(p.max_load * _VMS_PER_HOST) + 1)) for name in order}
            placed.stock.append(stock.place(cloud(loads), hinted, p.vms))
            if len(placed.stock[-1]) < p.vms:
                raise UsageError(f"{p.vms} VMs do not fit; lower vms or max_load, or add hosts")
            placed.aware.append(aware.place(cloud(loads), hinted, p.vms))
            placed.aware_without_hint.append(aware.place(cloud(loads), plain, p.vms))
            home = [name for name in order if _region(name) == p.data_region]
            short = loads | dict.fromkeys(home, _VMS_PER_HOST) | {home[0]: _VMS_PER_HOST - 1}
            placed.aware_when_short.append(aware.place(cloud(short), hinted, p.vms))
    return placed


def _split(trials: list[list[str]]) -> dict[str, float]:
    total = Counter(_region(host) for trial in trials for host in trial)
    return {region: total[region] / len(trials) for region in _REGIONS}


def _paper_claims(placed: _Placements, p: Parameters) -> list[Claim]:
    stock, aware = _split(placed.stock), _split(placed.aware)
    as_published = fmean(_split([trial]) == _PUBLISHED_DEFAULT for trial in placed.stock)
    return [
        Claim(
            id="aware-keeps-together",
            statement="Location-aware placement puts every VM in the data's region.",
            published="6 of 6",
            measured=f"{aware[p.data_region]:.3g} of {p.vms}",
            basis=Basis.PREDICTED,
            holds=aware[p.data_region] == p.vms,
        ),
        Claim(
            id="default-scatters",
            statement="The default scheduler leaves at most half of them there.",
            published="3 of 6",
            measured=f"{stock[p.data_region]:.3g} of {p.vms}",
            basis=Basis.PREDICTED,
            holds=stock[p.data_region] <= p.vms / 2,
        ),
        Claim(
            id="default-split",
            statement="The default scheduler puts one in R2, three in R3 and two in R4.",
            published="its one example",
            measured=f"{as_published:.1%} of trials",
            basis=Basis.PREDICTED,
            holds=as_published > 0.5,
            known_gap="The split depends on the hosts' load, which the paper does not give.",
        ),
    ]


def _our_claims(placed: _Placements, p: Parameters) -> list[Claim]:
    home = _REGIONS.index(p.data_region)

    def spills_next_door(trial: list[str]) -> bool:
        steps = [abs(_REGIONS.index(_region(host)) - home) for host in trial]
        return steps == [0] + [1] * (p.vms - 1)

    pairs = zip(placed.stock, placed.aware_without_hint, strict=True)
    tallies = {
        "spills-to-nearest": (
            "With room for one VM in the data's region, the rest go to the next nearest.",
            sum(map(spills_next_door, placed.aware_when_short)),
        ),
        "neutral-without-hint": (
            "Without a hint, every VM goes to the host that stock Nova picks.",
            sum(stock == ours for stock, ours in pairs),
        ),
    }
    return [
        Claim(
            id=name,
            statement=statement,
            published=None,
            measured=f"{met} of {p.trials} trials",
            basis=Basis.OURS,
            holds=met == p.trials,
        )
        for name, (statement, met) in tallies.items()
    ]


def _draw(
    figure: Any,
    split: Mapping[str, Mapping[str, float]],
    placed: _Placements,
    hops: Mapping[str, int],
    p: Parameters,
) -> None:
    by_region, by_hops = figure.subplots(1, 2)
    for offset, (name, shares), trials in zip(
        (-0.2, 0.2), split.items(), (placed.stock, placed.aware), strict=True
    ):
        bars = by_region.bar(np.arange(len(shares)) + offset, shares.values(), 0.4, label=name)
        by_region.bar_label(bars, fmt="%.1f")
        tally = Counter(hops[host] for trial in trials for host in trial)
        heights = [100 * n / tally.total() for n in tally.values()]
        by_hops.bar_label(by_hops.bar([h + offset for h in tally], heights, 0.4), fmt="%.0f%%")
    labels = [f"{region} (data)" if region == p.data_region else region for region in _REGIONS]
    by_region.set_xticks(range(len(labels)), labels)
    by_region.set(xlabel="Region", ylabel="VMs (mean)")
    by_hops.set(xlabel="Hops to the data", ylabel="Share of VMs (%)")
    by_hops.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=2)
