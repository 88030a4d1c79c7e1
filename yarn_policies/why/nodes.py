"""Why no node takes a request: its label, size or locality, a rule, broken nodes, or no room."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fairhop.audit import Step
from fairhop.containment.compliance import read_rules
from fairhop.formats.units import format_amounts, resource_label, sum_amounts
from fairhop.formats.words import count, some
from fairhop.policy.drf import dominant_share
from fairhop.policy.rules import Policy
from fairhop.snapshot import MEMORY, NODES, Amounts
from yarn_policies.analysis.cluster import host_of
from yarn_policies.checks.containment import lift_steps
from yarn_policies.checks.nodes import BROKEN, health_reason, nodes_in_service, repair_steps
from yarn_policies.sections import APPLICATIONS, Application, NodeManagerInfo
from yarn_policies.why import release
from yarn_policies.why.case import Case
from yarn_policies.why.obstacle import Cause, Holding, Obstacle, shortfall

_SERVED = "It gets its container there."


class _Release(NamedTuple):
    """What a node lacks, and who has that there. They must finish if they cannot release it."""

    node: str
    short: Amounts
    chosen: list[Holding]
    must_finish: bool


def has_room(case: Case, nodes: frozenset[str], size: Amounts | None = None) -> bool:
    """Return whether one of these nodes has room now for the request, or for `size`."""
    room, size = case.finder.room(nodes), size or case.size
    return room.could_hold(size) and not room.lacking(size)


def obstacles(case: Case, ahead: Sequence[Application]) -> Iterator[Obstacle]:
    """Yield the one reason why no node has room for the request, now or after those `ahead`."""
    if has_room(case, case.nodes):
        yield from _filled_by(case, ahead)
        return
    broken, pool = _broken(case), case.placement.pool(case.partition)
    can_hold = case.finder.room(case.nodes).could_hold(case.size)
    # On a busy cluster a few broken nodes are not the cause: it would wait with them too.
    if broken and (not can_hold or _would_serve_all(case, broken)):
        yield _unhealthy(case, broken)
    elif not pool:
        yield _no_nodes(case)
    elif not case.finder.room(pool).could_hold(case.size):
        yield _too_large(case, pool)
    elif has_room(case, case.asked) or (not can_hold and case.nodes != case.asked):
        yield _confined(case)
    elif case.request.only_on and (has_room(case, pool) or not can_hold):
        yield _locality(case)
    else:
        yield full(case)


def _filled_by(case: Case, ahead: Sequence[Application]) -> Iterator[Obstacle]:
    if not ahead:
        return
    free = sum_amounts(case.placement.machines[node].free for node in case.nodes)
    if short := shortfall(sum_amounts([case.size, *map(case.next_size, ahead)]), free):
        text = f"Add nodes with {format_amounts(short)}, or have that much released."
        yield Obstacle(
            cause=Cause.CLUSTER_FULL,
            message=f"Its nodes would be filled by {count(len(ahead), 'application')} ahead of it.",
            steps=(Step(text, expect=_SERVED),),
        )


def full(case: Case) -> Obstacle:
    """Return the obstacle of nodes that are full, or whose free room is in pieces."""
    machines = [case.placement.machines[node] for node in case.nodes]
    free = sum_amounts(each.free for each in machines)
    label = f" with the label {case.partition}" if case.partition else ""
    where = f"On the {count(len(machines), 'node')}{label} that it may use"
    if shortfall(case.size, free) or case.finder.is_crowded(case.nodes):
        lacking = sorted(map(resource_label, case.finder.room(case.nodes).lacking(case.size)))
        cause = Cause.CLUSTER_FULL
        message = f"{where}, too little {' and '.join(lacking) or 'room'} is left: {case.wanted}."
    else:
        cause = Cause.FRAGMENTATION
        message = f"{where}, {format_amounts(free)} is free, but {case.wanted} on one node."
    if broken := _broken(case):
        message += f" {count(len(broken), 'more node')} would help, if not UNHEALTHY or LOST."
    return _with_release(case, Obstacle(cause=cause, message=message, evidence={"free": free}))


def _with_release(case: Case, obstacle: Obstacle) -> Obstacle:
    """Add the holders of the request's nodes, and the least that they must release on one."""
    holders = case.holdings(case.finder.holders_on(case.nodes), case.nodes)
    if (best := _least_release(case)) is None:
        # The ACLs may hide those who hold the nodes.
        text = f"Have {format_amounts(case.size)} made free on one node that it may use."
        could_help = case.finder.room(case.nodes).could_hold(case.size)
        return replace(obstacle, holders=holders, steps=(Step(text, expect=_SERVED),) * could_help)
    node, short, chosen, must_finish = best
    verb = "finish, to free" if must_finish else "release"
    step = Step(
        f"Have {release.names(chosen)} {verb} {format_amounts(short)} on {node}.",
        expect=_SERVED + release.race(case.rivals("root")),
    )
    otherwise = (*obstacle.otherwise, *release.or_kill(case, chosen))
    return replace(obstacle, holders=holders, steps=(step,), otherwise=otherwise)


def _least_release(case: Case) -> _Release | None:
    """Return the node that lacks least, what it lacks, and who has that there."""
    on: dict[str, list[Holding]] = defaultdict(list)
    for each in case.finder.holders_on(case.nodes):
        for node, amounts in case.finder.holds[each.id].items():
            on[node].append((each, case.counted(amounts)))
    options = []
    for node in sorted(case.nodes & on.keys()):
        short = shortfall(case.size, case.placement.machines[node].free)
        others = [each for each in on[node] if each[0].id != case.app.id]
        if chosen := release.fewest(release.without_masters(others, {node}), short):
            options.append(_Release(node, short, chosen, must_finish=False))
        elif chosen := release.fewest(others, short):
            options.append(_Release(node, short, chosen, must_finish=True))

    def cost(option: _Release) -> tuple[float, ...]:
        _, short, chosen, must_finish = option
        total = sum((each.holds or {}).get(MEMORY, 0) for each, _ in chosen)
        return must_finish, dominant_share(short, case.size)[1], len(chosen), -total

    return min(options, key=cost, default=None)


def _broken(case: Case) -> list[tuple[NodeManagerInfo, Amounts]]:
    """Return the UNHEALTHY and LOST nodes that could serve the request, with their sizes."""
    nodes, places, found = {n.id: n for n in case.evidence[NODES]}, set(case.request.only_on), []
    if case.finder.reach.nodes(case.app.user) is not None:
        return []  # A rule gives its user running nodes in place of those that are out.
    sizes = {n.id: dict(its) for n in nodes.values() if (its := n.capacity) and any(its.values())}
    largest = max(sizes.values(), key=lambda size: size.get(MEMORY, 0), default=case.size)
    for nm in nodes_in_service(case.evidence):
        if nm.state not in BROKEN or (node := nodes.get(nm.id)) is None:
            continue
        size = sizes.get(nm.id, largest)  # A lost node may be listed with no size.
        is_named = not places or not places.isdisjoint((nm.id, host_of(nm.id), node.rack))
        is_ours = case.placement.partition(nm.partition) == case.partition
        if is_named and is_ours and not shortfall(case.size, size):
            found.append((nm, size))
    return found


def _would_serve_all(case: Case, broken: Sequence[tuple[NodeManagerInfo, Amounts]]) -> bool:
    """Return whether these nodes are known to have room for all that is waited for."""
    if not case.evidence.is_complete(APPLICATIONS) or any(each.is_hidden for each in case.placed):
        return False
    own = case.counted(case.app.pending or {})
    others = (case.counted(each.pending or {}) for each in case.placed if each.id != case.app.id)
    wanted = sum_amounts([own, shortfall(case.size, own), *others])
    return not shortfall(wanted, sum_amounts(size for _, size in broken))


def _unhealthy(case: Case, broken: Sequence[tuple[NodeManagerInfo, Amounts]]) -> Obstacle:
    ids, (first, _) = [nm.id for nm, _ in broken], broken[0]
    found = _with_release(case, Obstacle(cause=Cause.UNHEALTHY_NODES, message=""))
    more = f" UNHEALTHY or LOST as well: {some(ids[1:], limit=3)}." if ids[1:] else ""
    return replace(
        found,
        message=f"No running node that it may use has room, and {case.wanted}. The node "
        f"{first.id} could give it that, but is {first.state}. {health_reason(first)}{more}",
        evidence={"nodes": ids},
        steps=repair_steps(case.make, first)[:1],
        otherwise=tuple(map(_as_alternative, found.steps)),
    )


def _as_alternative(step: Step) -> Step:
    return Step(f"Or {step.text[0].lower()}{step.text[1:]}", expect=step.expect)


def _no_nodes(case: Case) -> Obstacle:
    label, machines = case.partition, case.placement.machines
    if not label:
        start = Step("Start a NodeManager, or take the label off one.", expect=_SERVED)
        message = "It asks for a node without a label, and none is running."
        return Obstacle(cause=Cause.LABEL_NO_NODES, message=message, steps=(start,))
    resubmit = Step("Submit it again with another label, or none.", expect="It is served there.")
    obstacle = Obstacle(
        cause=Cause.LABEL_NO_NODES,
        message=f"It asks for the label {label}, which no running node has.",
        evidence={"label": label},
        steps=(resubmit,),
    )
    spare = [
        node
        for node in sorted(case.finder.within_rules(case.app.user, case.placement.pool("")))
        if not shortfall(case.size, machines[node].free)
    ]
    if not spare:
        return obstacle
    node = max(spare, key=lambda each: machines[each].free[MEMORY])
    step = case.make.yarn(
        f"If {node} is fit for that label, give it the label. It then leaves its partition.",
        *("rmadmin", "-replaceLabelsOnNode", f"{node}={label}"),
        expect=_SERVED,
    )
    return replace(obstacle, steps=(step,), otherwise=(_as_alternative(resubmit),))


def _too_large(case: Case, pool: frozenset[str]) -> Obstacle:
    sizes = (dict(case.placement.machines[node].capacity) for node in sorted(pool))
    nearest = min(sizes, key=lambda size: dominant_share(shortfall(case.size, size), case.size)[1])
    fitting = {r: min(n, nearest.get(r, 0)) for r, n in case.size.items()}
    return Obstacle(
        cause=Cause.CONTAINER_SIZE,
        message=f"No running node is large enough, even if empty: {case.wanted}, and the nearest "
        f"has {format_amounts(nearest)}.",
        evidence={"largest": nearest},
        steps=(
            Step(
                f"Submit it again with containers of at most {format_amounts(fitting)}.",
                expect="They fit on such a node, once it has that much free.",
            ),
        ),
        otherwise=(Step(f"Or add a node with {format_amounts(case.size)}.", expect=_SERVED),),
    )


def _confined(case: Case) -> Obstacle:
    reach, user = case.finder.reach, case.app.user
    own, is_quarantined = reach.nodes(user), reach.is_quarantined(user)
    outside = case.asked - reach.quarantine
    is_kept_out = not is_quarantined and outside != case.asked and not has_room(case, outside)
    cause = Cause.QUARANTINE if is_quarantined or is_kept_out else Cause.CAP
    if is_kept_out:
        rule = f"The user {user} is kept off {count(len(reach.quarantine), 'node')} in quarantine"
    else:
        rule = f"A {cause.value} confines the user {user} to {count(len(own or ()), 'node')}"
    rules = read_rules(case.settings)
    policy = rules.policy.enforced() if rules else Policy("")
    obstacle = Obstacle(
        cause=cause,
        message=f"{rule}. No node that it may use has room, and {case.wanted}.",
        evidence={"nodes": sorted(reach.quarantine if is_kept_out else own or ())},
        otherwise=tuple(lift_steps(case.make, policy, user, in_quarantine=is_kept_out)),
    )
    return _with_release(case, obstacle)


def _locality(case: Case) -> Obstacle:
    places = some(case.request.only_on, limit=3)
    if case.finder.room(case.nodes).could_hold(case.size):
        problem = "where there is no room"
    else:
        problem = "where no running node is large enough" if case.nodes else "where no node runs"
    relax = Step(
        "Or have its owner relax the request's locality.", expect="It is served on another node."
    )
    obstacle = Obstacle(
        cause=Cause.LOCALITY,
        message=f"It insists on {places}, {problem}, and {case.wanted}.",
        evidence={"only_on": list(case.request.only_on)},
        otherwise=(relax,),
    )
    return _with_release(case, obstacle)
