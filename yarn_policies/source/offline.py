"""What a configuration folder tells of a cluster."""

import logging
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from fairhop.snapshot import CPU, MEMORY, NODES, TENANTS, WORKLOADS, Amounts, Site
from fairhop.words import printable, quoted
from yarn_policies import conf, configuration, sections
from yarn_policies.conf import UnknownValue
from yarn_policies.queues import DEFAULT_PARTITION, Queue
from yarn_policies.scheduling import smallest_container
from yarn_policies.sections import Cluster, Configuration, NodeSize, Origin, Partition

__all__ = ["Files", "collect"]

LOG = logging.getLogger(__name__)

_RESOURCE = "yarn.nodemanager.resource."
_NODE_SIZE = {MEMORY: (f"{_RESOURCE}memory-mb", 8192), CPU: (f"{_RESOURCE}cpu-vcores", 8)}
_FLAGS = ("enable", "enabled", "enforced", "strict-resource-usage")
_DETECT = f"{_RESOURCE}detect-hardware-capabilities"
_LIVE_ONLY = (
    NODES,
    TENANTS,
    WORKLOADS,
    sections.WORKERS,
    sections.APPLICATIONS,
    sections.METERS,
    sections.JAR,
)


class Files:
    """A folder, which may hold only some of a cluster's files."""

    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        self.folder = conf.read_folder(self.path)
        self.has_capacity_queues = configuration.ROOT_QUEUES in self.folder.properties
        self._warn_of_bad_flags()

    def manager_settings(self) -> Configuration:
        kept = configuration.keep(self.folder.properties, configuration.MANAGER_KEYS, Origin.FOLDER)
        lacking = ["yarn-site.xml"]
        if self.folder.scheduler == "capacity" and not self.has_capacity_queues:
            lacking.append("capacity-scheduler.xml")
        return replace(kept, doubt=self._doubt(lacking))

    def node_settings(self) -> Configuration:
        kept = configuration.keep(self.folder.properties, configuration.NODE_KEYS, Origin.FOLDER)
        return replace(kept, doubt=self._doubt(["yarn-site.xml"]))

    def queues(self, partitions: Mapping[str, Amounts]) -> list[Queue]:
        """Raises UnknownValue if the folder does not tell them."""
        folder = self.folder
        if folder.scheduler == "capacity":
            if not self.has_capacity_queues:
                raise UnknownValue(f"{self.path} does not set {configuration.ROOT_QUEUES}")
            return conf.capacity_queues(folder.properties, partitions)
        if folder.scheduler == "fair":
            if folder.allocations is None:
                raise UnknownValue(f"the Fair Scheduler's allocation file is not in {self.path}")
            return conf.fair_queues(folder.allocations, folder.properties, partitions)
        if folder.scheduler == "fifo":
            return [Queue.of_fifo(partitions.get(DEFAULT_PARTITION, {}))]
        raise UnknownValue("the scheduler is not Capacity, Fair or FIFO")

    def _warn_of_bad_flags(self) -> None:
        """Hadoop takes the default for any other word than true and false, and says nothing."""
        properties = self.folder.properties
        keys = (*configuration.MANAGER_KEYS, *configuration.NODE_KEYS)
        for key, text in configuration.keep(properties, keys, Origin.FOLDER).values.items():
            if key.endswith(_FLAGS) and text.strip().lower() not in ("true", "false"):
                where = printable(properties.origin(key) or str(self.path))
                LOG.warning("%s: %s is %s, so its default applies", where, key, quoted(text))

    def _doubt(self, wanted: list[str]) -> str | None:
        missing = " or ".join(name for name in wanted if not (self.path / name).exists())
        return (
            f"{self.path} has no {missing}, so Hadoop's defaults are assumed" if missing else None
        )


def collect(files: Files, node_count: int | None = None) -> Site:
    site = Site(sections.PLATFORM, str(files.path), "", datetime.now(timezone.utc))
    for key in _LIVE_ONLY:
        site.put_not_configured(key, "a folder does not tell what runs; add --yarn URL")
    site.put(sections.CLUSTER, [Cluster(name=site.name, scheduler=files.folder.scheduler)])
    site.put(sections.MANAGER_SETTINGS, [files.manager_settings()])
    site.put(sections.NODE_SETTINGS, [files.node_settings()])
    capacity = {}
    try:
        # Read now, since only now can an error name its file and line.
        smallest_container(files.folder.scheduler, files.folder.properties)
        partition = _partition(files.folder, node_count)
        site.put(sections.PARTITIONS, [partition])
        capacity[partition.name] = partition.capacity
    except UnknownValue as error:
        site.put_not_configured(sections.PARTITIONS, str(error))
    try:
        site.put(sections.QUEUES, files.queues(capacity))
    except UnknownValue as error:
        site.put_not_configured(sections.QUEUES, str(error))
    return site


def _partition(folder: conf.Folder, node_count: int | None) -> Partition:
    size = {}
    for resource, (key, default) in _NODE_SIZE.items():
        amount = folder.properties.integer(key, -1)
        if amount < 0 and folder.properties.flag(_DETECT, False):
            raise UnknownValue(f"each node detects its own size, as {key} is not set")
        size[resource] = default if amount < 0 else amount
    nodes = node_count or len(folder.hosts or ())
    if not nodes:
        raise UnknownValue("the folder lists no nodes; give their number with --node-count")
    return Partition(name=DEFAULT_PARTITION, sizes=(NodeSize(nodes=nodes, capacity=size),))
