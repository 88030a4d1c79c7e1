"""The stages of a deleted project's server: mark, wait, make an image if asked, delete."""

import contextlib
import functools

from fairhop.reaper.target import Plan, Unknown
from fairhop.reaper.undo import UNDONE
from fairhop.store import Case
from nova_filters.api.client import NotInCatalog
from nova_filters.project_resources import GlanceImage, Resource
from nova_filters.reaper import staging
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps, backup_name
from nova_filters.sections import KEEP_TAG, PLATFORM, Server
from nova_filters.source import resource_types as types


def marks_of(context: Context, server: Server) -> staging.Marks:
    """Return the server's tags as marks."""
    add, remove = (functools.partial(f, server) for f in (context.steps.tag, context.steps.untag))
    return staging.Marks(server.tags, server.can_be_tagged, add, remove)


def plan(context: Context, case: Case, server: Server) -> Plan | Unknown:
    """Return the next stage. The volumes are spared, so that each goes through its own stages."""
    steps = context.steps
    delete = [*(steps.spare_volume(server, each) for each in server.doomed_volumes)]
    backups = staging.Backups(
        functools.partial(read_images, context, server.id),
        lambda: [steps.make_image(server, backup_name(server.id))],
        lambda: None if server.can_be_tagged else f"it is {server.status}, so can have no backup",
        lambda failed: ResourceSteps(context.api, steps, failed).delete(),
    )
    # One that boots from a volume, or never ran, has no disk of its own to save.
    has_disk = bool(server.image and server.launched_at)
    marks = marks_of(context, server)
    delete += steps.delete(server)
    after = [] if staging.is_marking(case) else _kept_dependents(context, server)
    return staging.plan(
        context, case, marks, delete, after=after, backups=backups if has_disk else None
    )


def _kept_dependents(context: Context, server: Server) -> list[str]:
    """Return the ports and the shelve image that are to stay, and that Nova would delete."""
    held: list[Resource] = []
    with contextlib.suppress(NotInCatalog):
        held += types.PORTS.read(context.api, device_id=server.id)
    if "shelved" in (server.vm_state or ""):
        held += (
            i for i in types.IMAGES.read(context.api, instance_uuid=server.id) if i.has_shelve_name
        )
    undone = context.store.records(PLATFORM).get(UNDONE)
    kept = (each for each in held if KEEP_TAG in each.marks or each.id in undone)
    return [f"{each.noun} {each.id}, which is kept" for each in kept]


def read_images(context: Context, server: str) -> list[GlanceImage]:
    """Return the images that the reaper made of a server."""
    found = types.IMAGES.read(context.api, name=backup_name(server))
    return [each for each in found if each.server == server and each.project == context.project]
