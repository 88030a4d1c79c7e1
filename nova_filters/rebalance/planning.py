"""Makes a new plan, and reviews a saved one against the cloud as it is now."""

import math
import statistics
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from fairhop.audit import Evidence
from fairhop.conf.settings import Settings
from fairhop.errors import FairhopError
from fairhop.formats.words import count, some
from fairhop.policy import moves
from fairhop.policy.moves import Layout, Move
from fairhop.snapshot import Site, Status
from fairhop.snapshot.gc_tuning import infrequent_gc
from fairhop.trust import TRIALS
from nova_filters import sections
from nova_filters.rebalance.goals import CONTAINMENT, LOCALITY, TRUST, CloudGoals
from nova_filters.rebalance.instances import Instance
from nova_filters.rebalance.needs import NEEDS_COMPLETE, SECTIONS
from nova_filters.rebalance.plan import Measures, NotMovable, Plan, PlannedMove
from nova_filters.rebalance.reasons import WhyStaying, group_rules, reasons_for

_NOT_ENFORCED = "containment rules that were set without --enforce move nothing"
GOALS = (LOCALITY, CONTAINMENT, TRUST)
# Without one of these a move may be refused by Nova, or by the check just before it.
_RULE_SECTIONS = (
    *(sections.AGGREGATES, sections.CELLS, sections.HOST_MODELS, sections.HYPERVISORS),
    *(sections.BOUND_PORTS, sections.REQUEST_SPECS, sections.SERVER_GROUPS),
    *(sections.SHARED_DISKS, sections.TRAITS),
)


@infrequent_gc()
def read_cloud(
    site: Site,
    settings: Settings,
    goals: Collection[str],
    drain: Collection[str] = (),
    *,
    cold: bool = False,
) -> CloudGoals:
    """Return a site in the terms of the policy. Its hosts and servers must all have been read."""
    evidence = Evidence(site, SECTIONS, {})
    if gaps := evidence.gaps(*NEEDS_COMPLETE):
        raise FairhopError(f"cannot plan moves in {site.label}: {'; '.join(gaps)}")
    return CloudGoals(evidence, settings, goals, drain, cold=cold)


def unusable_goals(cloud: CloudGoals) -> dict[str, str]:
    """Return why each of the goals that has nothing to go by has none."""
    missing = {
        LOCALITY: "" if cloud.distances else "topology_file is not set",
        CONTAINMENT: "" if cloud.settings["containment_file"] else "containment_file is not set",
        TRUST: "" if cloud.trust.is_known else "; ".join(cloud.evidence.gaps(TRIALS)),
    }
    return {goal: missing[goal] for goal in cloud.goals if missing[goal]}


@infrequent_gc()
def make_plan(cloud: CloudGoals, max_moves: float = math.inf) -> tuple[Plan, Layout]:
    """Return a new plan, and the layout after it."""
    layout = cloud.layout()
    solution = moves.solve(layout, max_moves)
    staying = WhyStaying(cloud, layout)
    not_movable = [
        _not_movable(cloud, each, layout.host_of(each), why)
        for each in cloud.instances.values()
        if (why := staying.of(each))
    ]
    reasons = reasons_for(cloud, solution.moves)
    return _plan(cloud, layout, reasons, not_movable, round(solution.upper_bound, 2)), layout


@infrequent_gc()
def review(cloud: CloudGoals, saved: Plan) -> tuple[Plan, Layout]:
    """Return those moves of a saved plan that can be made now, and the layout after them."""
    layout, reasons, stale = cloud.layout(), [], []
    for move in saved.moves:
        if why := _why_stale(cloud, layout, move, saved.is_undo):
            known = cloud.instances.get(move.server)
            gone = NotMovable(server=move.server, name=move.name, project=move.project, reason=why)
            stale.append(_not_movable(cloud, known, layout.host_of(known), why) if known else gone)
        else:
            layout.move(cloud.instances[move.server], cloud.hosts.by_name[move.target])
            reasons.append(move.reason)
    return _plan(cloud, layout, reasons, stale, None, is_undo=saved.is_undo), layout


def misplaced(move: PlannedMove, host: str | None, is_stopped: bool) -> str | None:
    """Return how a server's host or power state differs from what a move expects, if it does."""
    if host != move.source:
        return (
            f"it is on {host} already"
            if host == move.target
            else f"it is no longer on {move.source}"
        )
    if is_stopped != move.cold:
        return f"it has been {'stopped' if is_stopped else 'started'} since the plan was made"
    return None


def broken_rule(cloud: CloudGoals, move: PlannedMove, is_undo: bool) -> str | None:
    """Return the rule that a known server's move breaks, apart from room and server groups."""
    instance, by_name = cloud.instances[move.server], cloud.hosts.by_name
    if unknown := {move.source, move.target} - by_name.keys():
        return f"there is no host {some(unknown)}"
    rules = [*cloud.required_rules(instance.request, instance.project_key, by_name[move.source])]
    rules += () if is_undo else cloud.host_rules()
    broken = (rule.otherwise for rule in rules if not rule.passes[by_name[move.target]])
    return next((f"{move.target} is {otherwise}" for otherwise in broken), None)


def read_gaps(cloud: CloudGoals) -> list[str]:
    """Return what bears on a plan and should have been read, but was not."""
    broken = (k for k in SECTIONS if cloud.evidence.status(k) in (Status.PARTIAL, Status.FAILED))
    return sorted(cloud.evidence.gaps(*broken))


def unread_rules(cloud: CloudGoals, moving: Sequence[Instance]) -> Iterator[str]:
    """Yield each cause for which Nova may yet refuse to move one of these servers."""
    if moving and (gaps := cloud.evidence.gaps(*_RULE_SECTIONS)):
        yield f"Nova may refuse some moves, as {'; '.join(gaps)}"
    if cloud.evidence.is_complete(sections.REQUEST_SPECS):
        if any(each.request.spec.hints is None for each in moving):
            yield (
                "Nova shows scheduler hints and image properties only from release 31 on, and "
                "one may make it refuse a move"
            )
        elif unknown := sum(each.request.image_properties is None for each in moving):
            yield (
                f"the image properties of {count(unknown, 'moving server')} are not known, as the "
                "volumes were not read, and one may make Nova refuse a move"
            )


def _not_located(cloud: CloudGoals) -> Iterator[str]:
    if LOCALITY not in cloud.goals or not (distances := cloud.distances):
        return
    for gap in distances.volume_gaps:
        yield f"only hints and flavors say where data is: {gap}"
    if backends := distances.unmapped_backends:
        yield f"volume_places gives no place in the topology for {some(backends, limit=3)}"
    if distances.ignored:
        yield some(distances.ignored, limit=3)
    if cloud.off_topology:
        yield f"the topology has no path to the hosts of {count(len(cloud.off_topology), 'server')}"


def _why_stale(cloud: CloudGoals, layout: Layout, move: PlannedMove, is_undo: bool) -> str | None:
    if (instance := cloud.instances.get(move.server)) is None:
        return "it is gone, or on no host"
    host = cloud.hosts.names[layout.host_of(instance)]
    why = misplaced(move, host, instance.is_stopped) or instance.obstacle
    if why := why or broken_rule(cloud, move, is_undo):
        return why
    target = cloud.hosts.by_name[move.target]
    for rule in group_rules(layout, (group for group in instance.groups if not group.is_soft)):
        if not rule.passes[target]:
            return f"{move.target} is {rule.otherwise}"
    has_room = layout.has_room(instance, np.array([target]))[0]
    return None if has_room else f"{move.target} is short of room"


def _plan(
    cloud: CloudGoals,
    layout: Layout,
    reasons: list[str],
    not_movable: list[NotMovable],
    upper_bound: float | None,
    *,
    is_undo: bool = False,
) -> Plan:
    unusable, rules = unusable_goals(cloud), cloud.settings["containment_file"]
    moving = [cast(Instance, move.server) for move in layout.moves]
    return Plan(
        site=cloud.evidence.site_name,
        taken_at=cloud.evidence.now,
        goals=[goal for goal in cloud.goals if goal not in unusable],
        drain=list(cloud.drain),
        is_undo=is_undo,
        containment_file=str(Path(rules).absolute()) if rules else None,
        moves=[_planned(cloud, *each) for each in zip(layout.moves, reasons, strict=True)],
        not_movable=not_movable,
        before=_measure(cloud, [(each, each.host) for each in cloud.instances.values()]),
        after=_measure(cloud, [(each, layout.host_of(each)) for each in cloud.instances.values()]),
        gain=round(moves.total_gain(layout.moves), 2),
        upper_bound=upper_bound,
        not_checked=[
            *(f"the goal {goal} is left out, as {why}" for goal, why in unusable.items()),
            *(gap for gap in read_gaps(cloud) if gap not in unusable.values()),
            *(
                [_NOT_ENFORCED]
                if CONTAINMENT in cloud.goals and cloud.containment.only_logs
                else ()
            ),
            *_not_located(cloud),
            *unread_rules(cloud, moving),
        ],
    )


def _planned(cloud: CloudGoals, move: Move, reason: str) -> PlannedMove:
    instance = cast(Instance, move.server)
    return PlannedMove(
        server=instance.id,
        name=instance.record.name,
        project=instance.record.project,
        source=cloud.hosts.names[move.source],
        target=cloud.hosts.names[move.target],
        reason=reason,
        cold=instance.is_stopped,
        copies_gb=round(instance.copies_gb, 2),
        gain=round(float(move.gain), 2),
    )


def _not_movable(cloud: CloudGoals, instance: Instance, host: int, reason: str) -> NotMovable:
    record, name = instance.record, cloud.hosts.names[host]
    return NotMovable(
        server=record.id, name=record.name, project=record.project, host=name, reason=reason
    )


def _measure(cloud: CloudGoals, placed: list[tuple[Instance, int]]) -> Measures:
    hosts = np.array([host for _, host in placed], np.intp)
    located = [(each, host) for each, host in placed if each.data]
    against = (not cloud.is_contained(*each) for each in placed)
    return Measures(
        mean_hops=round(statistics.fmean(cloud.hops(*each) for each in located), 3)
        if located
        else None,
        far_from_data=sum(cloud.is_far(*each) for each in located) if located else None,
        against_containment=sum(against) if cloud.containment.has_rules else None,
        on_failing_hosts=int(cloud.trust.failing[hosts].sum()) if cloud.trust.is_known else None,
        on_drained_hosts=int(cloud.drained[hosts].sum()) if cloud.drain else None,
    )
