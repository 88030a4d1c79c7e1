"""The experiment's parameters. The paper gives only the number and size of the VMs."""

from collections.abc import Collection
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

_OWN_CLOUD = ("servers", "server_vcpus", "server_memory", "server_disk_gb", "data_at", "site")

_Count = Annotated[int, Meta(ge=1, le=100)]
_Servers = Annotated[int, Meta(ge=1, le=100_000)]
_Rate = Annotated[float, Meta(ge=0.1, le=1e6)]
_Delay = Annotated[float, Meta(ge=0, le=1e4)]
_Multiplier = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Parameters(msgspec.Struct, frozen=True):
    """The parameters of the locality experiment."""

    # The paper's example.
    vms: Annotated[int, Meta(ge=1, le=1000)] = 6
    data_region: Literal["R1", "R2", "R3", "R4"] = "R3"
    racks_per_region: _Count = 2
    hosts_per_rack: _Count = 2
    max_load: Annotated[float, Meta(ge=0, le=1)] = 0.7  # Each host starts up to this full.
    multiplier: float | None = None  # None: the weigher's default.
    trials: Annotated[int, Meta(ge=2)] = 200

    # TeraGen and TeraSort: ordinary values for branch offices, none of them fitted.
    wan_mbit: _Rate = 100
    wan_rtt_ms: _Delay = 20
    host_mbit: _Rate = 1000
    uplink_mbit: _Rate = 10_000  # Of a rack, and of a storage node.
    storage_mb_s: _Rate = 200  # A storage node's disks, for all its volumes together.
    task_mb_s: _Rate = 40  # What one vCPU generates, maps or reduces.
    slots: _Count = 2  # The tasks that a data node runs at once: one for each vCPU.
    job_seconds: _Delay = 15  # To start and end a job.
    replicas: Annotated[int, Meta(ge=1, le=2)] = 2  # Two data nodes can hold no more.
    sweep: bool = True

    # The large cloud.
    large_racks_per_region: _Count = 10
    large_hosts_per_rack: _Count = 25
    large_servers: _Servers = 400
    multipliers: tuple[_Multiplier, ...] = (0.01, 0.1, 0.3, 1)  # Tried as well as `multiplier`.

    # The operator's own cloud.
    servers: _Servers = 20
    server_vcpus: Annotated[int, Meta(ge=1, le=10_000)] = 2
    server_memory: str = "4GB"
    server_disk_gb: Annotated[int, Meta(ge=0, le=1_000_000)] = 40
    data_at: tuple[str, ...] = ()  # Empty: each storage node in turn.
    site: str | None = None  # Which region, if the snapshot has several.

    def unused(self, inputs: Collection[str]) -> dict[str, str]:
        """Return each parameter that has no effect, and when."""
        if "snapshot" not in inputs:
            return dict.fromkeys(_OWN_CLOUD, "without --snapshot")
        others = set(self.__struct_fields__) - {*_OWN_CLOUD, "multiplier"}
        return dict.fromkeys(others, "with --snapshot")

    def has_defaults(self, *names: str) -> bool:
        """Return whether these parameters have their default values."""
        return all(getattr(self, name) == getattr(Parameters(), name) for name in names)
