"""Rechecks a leaked volume, port or image, and plans its repair or its deletion."""

from collections.abc import Mapping
from datetime import timedelta

from fairhop.audit import Check, Finding
from fairhop.reaper.target import (
    Ended,
    Leftover,
    NoLeak,
    Notice,
    Observation,
    Plan,
    Present,
    Unknown,
)
from fairhop.store import Case
from nova_filters import project_resources as held
from nova_filters.checks import attachments, deleted_projects, images, ports, stuck_volumes
from nova_filters.checks import leak_kinds as kinds
from nova_filters.checks.resource_check import GOES_AFTER, IS_MARKED
from nova_filters.project_resources import MARKED_TAG, Resource
from nova_filters.reaper import resource_recheck, resource_undo, staging, volume_backups
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps
from nova_filters.reaper.stages import DELETE
from nova_filters.reaper.temporary_volumes import SOURCES, TemporaryVolumes
from nova_filters.sections import KEEP_TAG
from nova_filters.source.resource_types import BY_NOUN

_CHECKS: Mapping[str, tuple[type[Check], ...]] = {
    kinds.DELETED_PROJECT_DATA: (
        deleted_projects.DeletedProjectVolumeCheck,
        deleted_projects.DeletedProjectImageCheck,
    ),
    kinds.DELETED_PROJECT_NETWORK: (deleted_projects.DeletedProjectNetworkCheck,),
    kinds.MISBOUND_PORT: (ports.MisboundPortCheck,),
    kinds.STALE_ATTACHMENT: (attachments.StaleAttachmentCheck, attachments.VolumeMismatchCheck),
    kinds.STALE_PORT: (ports.StalePortCheck,),
    kinds.STUCK_VOLUME: (stuck_volumes.StuckVolumeCheck,),
    kinds.UNUSABLE_IMAGE: (images.UnusableImageCheck,),
}
_OF_DELETED_PROJECTS = (kinds.DELETED_PROJECT_DATA, kinds.DELETED_PROJECT_NETWORK)
_REPAIR = "repair"
_NOTHING_LOST = "Nothing of yours is deleted, and you need do nothing."
_FAR_OFF = timedelta(minutes=10)

reverse = resource_undo.reverse


def look(context: Context, case: Case) -> Observation:
    """Return the next stage for the resource, or what became of it."""
    if finding := _waiting_finding(context, case):
        return Present(finding, Plan(DELETE, [], after=["the end of its wait"]))
    kind = BY_NOUN[case.subject.kind]
    if not context.audited.is_complete(kind.section):  # A 404 may only mean that it is hidden.
        return Unknown(context.audited.section(kind.section).gaps[0])
    resource = kind.find(context.api, case.subject.id)
    seen = _observe(context, case, resource)
    if case.subject.kind in SOURCES and case.stage == staging.BACKUP:
        return _with_clean_up(seen, TemporaryVolumes(context, case.subject.id))
    return seen


def _with_clean_up(seen: Observation, temporary: TemporaryVolumes) -> Observation:
    """Have the subject's temporary volumes deleted before its case leaves the backup's stage."""
    match seen:
        case Ended() if steps := temporary.delete():
            return Leftover("its temporary volume remains", Plan(staging.BACKUP, steps))
        case NoLeak(reason, undo):
            return NoLeak(reason, [*undo, *temporary.delete()])
        case Present(finding, plan, undo):
            if plan.stage == DELETE and (first := temporary.delete_when_settled()):
                if isinstance(first, Unknown):
                    return first
                plan = Plan(staging.BACKUP, first)
            return Present(finding, plan, [*undo, *temporary.delete()])
    return seen


def _observe(context: Context, case: Case, resource: Resource | None) -> Observation:
    if resource is None:
        return Ended(f"the {case.subject.kind} is gone")
    steps = ResourceSteps(context.api, context.steps, resource)
    if case.stage == DELETE and resource.status == "deleting":
        retry = Plan(DELETE, steps.delete()) if _may_retry(context, case, resource) else None
        return Leftover("it is being deleted", retry)
    if resource.is_busy:
        return Unknown(f"it is {resource.status}")
    marks = staging.Marks(resource.marks, steps.can_be_marked, steps.mark, steps.unmark)
    return staging.cancellation(context, case, marks) or _judge(
        context, case, resource, steps, marks
    )


def _waiting_finding(context: Context, case: Case) -> Finding | None:
    """Return the audit's finding if the next stage is far off, to spare a week of calls."""
    finding = context.findings.get((case.subject.id, case.kind))
    is_waiting = case.stage_done and not (case.attempts or case.cancelling)
    if not (is_waiting and finding and finding.leak and case.next_at - context.now() > _FAR_OFF):
        return None
    is_as_left = finding.leak.confirmed and not finding.leak.protections
    return finding if is_as_left and finding.evidence.get(IS_MARKED) else None


def _may_retry(context: Context, case: Case, resource: Resource) -> bool:
    """Return whether a delete seems lost, and the guards would still allow it."""
    waited = context.now() - (resource.updated_at or case.stage_since)
    is_allowed = case.kind in context.settings["reap_kinds"] and KEEP_TAG not in resource.marks
    return is_allowed and waited >= context.settings["mismatch_after"]


def _judge(
    context: Context, case: Case, resource: Resource, steps: ResourceSteps, marks: staging.Marks
) -> Observation:
    site = resource_recheck.reread(
        context, resource, with_project=case.kind in _OF_DELETED_PROJECTS
    )
    found = context.find_again(case, site, _CHECKS[case.kind])
    if isinstance(found, NoLeak):
        if case.stage == _REPAIR:
            return Ended(
                "it is no longer a leak" + f", and is {resource.status}" * bool(resource.status)
            )
        return NoLeak(found.reason, marks.undo())
    if isinstance(found, Unknown):
        return found
    assert found.leak
    if staging.has_lapsed(case, found.leak):
        return staging.PROOF_LAPSED
    plan = _repair(case, resource, found, steps) or _stage(
        context, case, resource, found, steps, marks
    )
    return plan if isinstance(plan, Unknown) else Present(found, plan, marks.undo())


def _repair(case: Case, resource: Resource, found: Finding, steps: ResourceSteps) -> Plan | None:
    """Return the plan for a leak that takes no stages, or None if it is to be staged."""
    match case.kind, resource:
        case kinds.STALE_ATTACHMENT, _:
            action, todo = "detached", steps.delete_attachments(found.evidence[attachments.STALE])
        case kinds.STUCK_VOLUME, _:
            status = found.evidence[stuck_volumes.BECOMES]
            if status == stuck_volumes.DELETED:
                return Plan(DELETE, steps.delete(), notice=Notice("deleted", "It was asked for."))
            action, todo = f"set to {status}", [steps.set_status(status)]
        case kinds.MISBOUND_PORT, held.Port() as port:
            action = "bound on its server's host"
            todo = steps.rebind(port, found.evidence[ports.RIGHT_HOST])
        case kinds.STALE_PORT, held.FloatingIp() as address:
            action, todo = "taken off its port", [steps.disassociate(address)]
        case kinds.STALE_PORT, held.Port() as port if ports.is_owners_own(port):
            # Its owner may have named it since it was marked.
            unmark = [steps.unmark(MARKED_TAG)] * (MARKED_TAG in port.marks)
            action, todo = "freed for another server", [steps.unbind(port), *unmark]
        case _:
            return None
    return Plan(_REPAIR, todo, notice=Notice(action, _NOTHING_LOST))


def _stage(
    context: Context,
    case: Case,
    resource: Resource,
    found: Finding,
    steps: ResourceSteps,
    marks: staging.Marks,
) -> Plan | Unknown:
    after = found.evidence.get(GOES_AFTER, ())
    stale = found.evidence.get(attachments.STALE)
    if stale and not (after or staging.is_marking(case)):
        return Plan(staging.DETACH, steps.delete_attachments(stale))
    backups = volume_backups.of(context, resource)
    return staging.plan(context, case, marks, steps.delete(), after=after, backups=backups)
