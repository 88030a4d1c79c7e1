"""The live queues, with what only the configuration tells of them."""

import logging
from collections.abc import Mapping

from msgspec.structs import replace

from fairhop.errors import FairhopError
from fairhop.snapshot import Amounts
from yarn_policies import conf, configuration
from yarn_policies.conf import Properties, UnknownValue
from yarn_policies.queues import Queue
from yarn_policies.source.offline import Files

__all__ = ["completed"]

LOG = logging.getLogger(__name__)


def completed(
    live: list[Queue],
    scheduler: str,
    served: Properties | None,
    files: Files | None,
    partitions: Mapping[str, Amounts],
) -> list[Queue]:
    """Add ACLs, weights, and the queues that do not exist until someone submits to them."""
    written = {queue.path: queue for queue in _configured(scheduler, served, files, partitions)}
    parents = {queue.path for queue in live if not queue.leaf}
    queues = []
    for queue in live:
        if its := written.get(queue.path) or written.get(f"{queue.parent}.*"):
            queue = replace(
                queue,
                weight=its.weight if queue.weight is None else queue.weight,
                user_weights=its.user_weights | queue.user_weights,
                submitters=queue.submitters or its.submitters,
            )
        queues.append(queue)
    return queues + [q for q in written.values() if q.template and q.parent in parents]


def _configured(
    scheduler: str, served: Properties | None, files: Files | None, sizes: Mapping[str, Amounts]
) -> list[Queue]:
    """The files come first, since /conf can be stale after a refresh of the queues."""
    if files and files.folder.scheduler == scheduler:
        try:
            return files.queues(sizes)
        except UnknownValue as error:
            LOG.warning("The folder's queues are left out: %s", error)
    elif files:
        LOG.warning("%s is not for the %s scheduler, which is running", files.path, scheduler)
    if scheduler == "capacity" and served and configuration.ROOT_QUEUES in served:
        try:
            return conf.capacity_queues(served, sizes)
        except FairhopError as error:
            LOG.warning("The queues in the ResourceManager's /conf are left out: %s", error)
    return []
