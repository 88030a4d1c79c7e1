"""Reverses what the reaper did to a volume, a port or an image."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import msgspec

from fairhop.audit import Subject
from fairhop.reaper.target import Reversal, SentStep, Step
from nova_filters.api.client import VOLUME
from nova_filters.project_resources import MARKED_TAG, Backup, Resource
from nova_filters.reaper import resource_steps
from nova_filters.reaper.context import Context
from nova_filters.reaper.resource_steps import ResourceSteps
from nova_filters.reaper.steps import DELETE_IT
from nova_filters.reaper.temporary_volumes import SOURCES, TemporaryVolumes
from nova_filters.reaper.volume_backups import read_backups
from nova_filters.source import resource_types as types

# Compute hosts write to the store too, so a journalled value may set nothing but these.
_FIELDS = ("device_id", "device_owner", "binding:host_id", "port_id", "fixed_ip_address")
_UPDATES = (
    resource_steps.UNBIND,
    resource_steps.REBIND,
    resource_steps.ACTIVATE,
    resource_steps.DISASSOCIATE,
)


def reverse(context: Context, subject: Subject, sent: Sequence[SentStep]) -> Reversal:
    """Return the steps that put back what is still as the reaper left it."""
    reversal = _reverse(context, subject, sent)
    if subject.kind not in SOURCES:
        return reversal
    clean_up = TemporaryVolumes(context, subject.id).delete()
    return Reversal([*reversal.steps, *clean_up], reversal.lost)


def _reverse(context: Context, subject: Subject, sent: Sequence[SentStep]) -> Reversal:
    kind = types.BY_NOUN[subject.kind]
    item = kind.find_raw(context.api, subject.id)
    if item is None or getattr(item, "status", "") == "deleting":
        return _after_delete(context, subject, sent)
    resource = kind.convert(item)
    steps = ResourceSteps(context.api, context.steps, resource)
    back = [steps.unmark(MARKED_TAG)] * (MARKED_TAG in resource.marks)
    lost = []
    for each in {step.name: step for step in sent}.values():
        if subject.kind == "trunk" and each.name in _UPDATES:
            lost.append("Its parent port was freed.")
        elif each.name == resource_steps.DISASSOCIATE and not _port_exists(context, each):
            lost.append("The port that it was on is gone.")
        elif each.name in _UPDATES or each.name == resource_steps.SET_STATUS:
            undone = _put_back(steps, resource, msgspec.to_builtins(item), each)
            back += undone if isinstance(undone, list) else []
            lost += [undone] if isinstance(undone, str) else []
        elif each.name.startswith(resource_steps.DELETE_ATTACHMENT):
            lost.append("Its attachment was deleted. Its data is whole, and it can be attached.")
        elif each.name.startswith("remove its ") and subject.kind == "router":
            lost.append("Its routes or interfaces were removed. Add them again by hand.")
    return Reversal(back, lost)


def _port_exists(context: Context, sent: SentStep) -> bool:
    return types.PORTS.find(context.api, sent.detail["before"]["port_id"]) is not None


def _put_back(
    steps: ResourceSteps, resource: Resource, now: dict[str, Any], sent: SentStep
) -> list[Step] | str:
    """Return the step that puts old values back, or a sentence if they have changed since."""
    before, after = sent.detail["before"], sent.detail["after"]
    if sent.name == resource_steps.SET_STATUS:
        step = steps.set_status(before["status"])
        step = dataclasses.replace(step, name=f"set it back to {before['status']}")
    else:
        before = {key: value for key, value in before.items() if key in _FIELDS}
        step = steps.update(f"put back its {', '.join(before)}", before, after)

    def has(values: dict[str, Any]) -> bool:
        return all(
            (now[key] or None) == (value or None) for key, value in values.items() if key in now
        )

    if has(before):
        return []
    return (
        [step] if has(after) else f"The {resource.noun} has changed since, so it is left as it is."
    )


def _after_delete(context: Context, subject: Subject, sent: Sequence[SentStep]) -> Reversal:
    if not any(step.name == DELETE_IT for step in sent):
        return Reversal(lost=[f"Someone else has deleted the {subject.kind} since."])
    backups = read_backups(context, subject.id) if subject.kind in SOURCES else []
    if not (whole := [each for each in backups if each.status == "available"]):
        return Reversal(lost=[f"The {subject.kind} was deleted, and there is no backup of it."])
    restore = _restore(context, whole[0], f"restored-{subject.id}", sent)
    lost = f"The {subject.kind} was deleted. Its data comes back under a new id, in your project."
    return Reversal([restore], [lost])


def _restore(context: Context, backup: Backup, name: str, sent: Sequence[SentStep]) -> Step:
    target, body = types.BACKUPS.path(backup.id, "restore"), {"restore": {"name": name}}
    journalled = (step.detail.get(resource_steps.ENCRYPTED_TYPE) for step in reversed(sent))
    if volume_type := next(filter(None, journalled), None):
        volume = {"name": name, "backup_id": backup.id, "volume_type": volume_type}
        target, body = "/volumes", {"volume": volume}
    what = f"restore its backup to a new volume, {name}"
    return context.steps.request(what, "POST", VOLUME, target, body, must_exist=True)
