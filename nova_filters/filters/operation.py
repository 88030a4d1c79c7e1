"""Tells a new boot from a move. A request has no field for that."""

from typing import Any

from nova import exception, objects

__all__ = ["is_boot"]


def is_boot(request: Any) -> bool:
    """Only a server that no host has yet been chosen for has a BuildRequest.

    Nothing in the request itself will do: a boot can name its destination, a move keeps the count
    of its multi-create, and hints are the user's to set.
    """
    from nova import context  # Late, as it brings in the OpenStack SDK.

    if "instance_uuid" not in request:
        return False
    try:
        objects.BuildRequest.get_by_instance_uuid(
            context.get_admin_context(), request.instance_uuid
        )
    except exception.BuildRequestNotFound:
        return False
    return True
