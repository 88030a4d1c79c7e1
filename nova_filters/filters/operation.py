"""Identifies the operation that a scheduling request is for. A RequestSpec has no such field."""

import enum
from typing import Any

from nova import objects

from fairhop.errors import FairhopError
from nova_filters.scheduler import nova_db
from nova_filters.scheduler.answers import Asker
from nova_filters.scheduler.once import once


class Operation(enum.Enum):
    """A reason for which Nova asks the scheduler for a host."""

    BOOT = "boot"
    RESIZE = "resize"
    UNSHELVE = "unshelve"
    MIGRATION = "migration"  # Live or cold.
    EVACUATION = "evacuation"
    REBUILD = "rebuild"  # In place.

    @property
    def may_be_refused(self) -> bool:
        """Return whether an owner asks for this operation, rather than an operator."""
        return self in (Operation.BOOT, Operation.RESIZE, Operation.UNSHELVE)


def identify(request: Any, lookups: Asker) -> Operation:
    """Return the request's operation, or raise FairhopError. One lookup serves all filters."""
    found = once(request, "operation", lambda: lookups.ask(nova_db.DATABASE, look_up, request))
    if found is None:
        raise FairhopError("the server's task state does not tell why it is being scheduled")
    return found


def look_up(request: Any) -> Operation | None:
    """Read the operation from the task state, which nova-api saves before scheduling.

    The request alone is not enough: a boot can name its destination, a move keeps the count of its
    multi-create, and the user sets the hints.
    """
    from nova.compute import task_states  # Late, as these bring in the OpenStack SDK.
    from nova.scheduler import utils

    # Not by its BuildRequest: a multi-create goes by its first server, which its owner can delete.
    if not nova_db.has_cell(request.instance_uuid):
        return Operation.BOOT
    with nova_db.cell_of(request.instance_uuid) as cell:
        server = objects.Instance.get_by_uuid(cell, request.instance_uuid, ["flavor"])
    match server.task_state:
        case task_states.RESIZE_PREP if server.flavor.id != request.flavor.id:
            return Operation.RESIZE
        case task_states.RESIZE_PREP | task_states.MIGRATING:
            return Operation.MIGRATION
        case task_states.UNSHELVING:
            return Operation.UNSHELVE
        case task_states.REBUILDING:
            in_place = utils.request_is_rebuild(request) and request.force_hosts
            return Operation.REBUILD if in_place else Operation.EVACUATION
    return None
