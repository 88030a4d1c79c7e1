"""The sections that a plan of moves reads. A check can declare them without loading the planner."""

from typing import Any

from fairhop.snapshot import NODES, TENANTS, WORKLOADS, SectionKey
from fairhop.trust import TRIALS
from nova_filters import sections
from nova_filters.project_resources import VOLUMES

NEEDS_COMPLETE = (NODES, sections.SERVERS, WORKLOADS)
SECTIONS: tuple[SectionKey[Any], ...] = (
    *NEEDS_COMPLETE,
    *(sections.AGGREGATES, sections.CELLS, sections.HOST_MODELS, sections.HYPERVISORS),
    *(sections.SHARED_DISKS, sections.TRAITS, TRIALS),
    *(sections.BOUND_PORTS, sections.IMAGES, sections.REQUEST_SPECS, sections.SERVER_GROUPS),
    *(TENANTS, VOLUMES),
)
