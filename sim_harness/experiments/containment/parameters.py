"""The experiment's parameters. The cluster, the attacks and the job's times are yarn-dos's."""

from typing import Annotated

import msgspec
from msgspec import Meta

from fairhop.policy.rules import Size
from sim_harness.experiments.yarn_dos.scenarios import Parameters as DosParameters

FITTED = DosParameters()

_Runs = Annotated[int, Meta(ge=5, le=100_000)]
_Masters = Annotated[int, Meta(ge=0, le=1000)]  # No scenario's attacker has fewer containers.


class Parameters(msgspec.Struct, frozen=True):
    """The parameters of the containment experiment."""

    scenarios: tuple[Annotated[int, Meta(ge=2, le=6)], ...] = (2, 3, 5)
    sizes: tuple[str, ...] = ("5%", "10%", "25%", "50%")
    runs: _Runs = 12  # Each has its own salt, and one wide job or several small ones.
    claim_runs: _Runs = 100  # For the cases whose slowdown a claim compares with 1.2.
    time_limit: Annotated[float, Meta(ge=1)] = FITTED.time_limit
    small_maps: Annotated[int, Meta(ge=1, le=10_000)] = 16
    small_reduces: Annotated[int, Meta(ge=0, le=10_000)] = 4

    # The attacker's ApplicationMasters that may land on any node. fairhop's jar keeps them in
    # the shard, and a plain blacklist does not.
    masters_outside: _Masters = 0
    master_counts: tuple[_Masters, ...] = (0, 1, 10, 100)
    kill_times: tuple[Annotated[float, Meta(gt=0, le=1000)], ...] = (1, 4, 16)

    price_runs: _Runs = 10
    tenants: Annotated[int, Meta(ge=2, le=100)] = 10
    replicas: Annotated[int, Meta(ge=1, le=10)] = 3
    load: Annotated[float, Meta(ge=0.05, lt=1)] = 0.8
    queue_nodes: Annotated[int, Meta(ge=20, le=1000)] = 100
    queue_window: Annotated[float, Meta(ge=10, le=1000)] = 50  # In mean task times.

    def __post_init__(self) -> None:
        for name in ("scenarios", "sizes", "master_counts", "kill_times"):
            values = getattr(self, name)
            if not values or len(set(values)) < len(values):
                raise ValueError(f"{name} needs at least one value, and none twice")
        for size in self.sizes:
            try:
                Size(size)
            except ValueError as error:
                raise ValueError(f"sizes: {error}") from error
