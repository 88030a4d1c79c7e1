"""Finds the servers that another host would bring nearer their data, with the planner of moves."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from fairhop.audit import Commands, Evidence, Finding, NotChecked, Severity, Step, Subject
from fairhop.conf.settings import Settings
from fairhop.formats.words import count, some
from fairhop.policy.moves import Move, independent_moves
from nova_filters.checks.migration_steps import migration_steps, plan_step
from nova_filters.checks.owners import owner
from nova_filters.rebalance import planning
from nova_filters.rebalance.goals import LOCALITY, CloudGoals
from nova_filters.rebalance.instances import Instance
from nova_filters.rebalance.requests import BARE_METAL


def results(
    evidence: Evidence, settings: Settings, *, of_volumes: bool
) -> Iterator[Finding | NotChecked]:
    """Yield the results for the servers that have volumes, or else for those that name a place."""
    cloud, moves = evidence.derive(_nearer_hosts, settings)
    moves = [move for move in moves if _is_covered(cast(Instance, move.server), of_volumes)]
    yield from (_finding(evidence, settings, cloud, move) for move in moves)
    for reason in planning.unread_rules(cloud, [cast(Instance, m.server) for m in moves]):
        remedy = "Audit the live cloud as an administrator. A refused move harms nothing."
        yield NotChecked(reason=reason, partly=True, remedy=remedy)
    if unplaced := sum(of_volumes == (d.named is None) for d in cloud.off_topology):
        reason = f"the topology has no path to the hosts of {count(unplaced, 'server')}"
        compare = evidence.commands(settings).fairhop(
            "See which hosts the topology lacks or leaves unconnected, and add them.",
            ("topology", "check"),
            [str(Path(settings["topology_file"]).absolute())],
            expect="It names them.",
        )
        yield NotChecked(reason=reason, partly=True, steps=(compare,))
    assert cloud.distances
    if of_volumes and (unmapped := cloud.distances.unmapped_backends):
        reason = f"volume_places gives no place in the topology for {some(unmapped, limit=3)}"
        remedy = "Add each such back end to `volume_places`, with a place that the topology has."
        yield NotChecked(reason=reason, partly=True, remedy=remedy)
    if not of_volumes and (ignored := cloud.distances.ignored):
        remedy = "Add each such place to the topology, or a rule for it to `data_places`."
        yield NotChecked(reason=some(ignored, limit=3), partly=True, remedy=remedy)


def plan_all(commands: Commands) -> Step:
    """Return the step that plans every such move."""
    return plan_step(commands, LOCALITY)


def _is_covered(instance: Instance, of_volumes: bool) -> bool:
    return instance.data is not None and of_volumes == (instance.data.named is None)


def _nearer_hosts(evidence: Evidence, settings: Settings) -> tuple[CloudGoals, list[Move]]:
    """Return the moves for both checks, so that all of them fit together."""
    cloud = CloudGoals(evidence, settings, [LOCALITY])
    servers = [s for s in cloud.instances.values() if s.data and s.obstacle in (None, BARE_METAL)]
    return cloud, independent_moves(cloud.layout(servers), settings["far_hops"])


def _finding(evidence: Evidence, settings: Settings, cloud: CloudGoals, move: Move) -> Finding:
    instance = cast(Instance, move.server)
    assert instance.data
    server, data = instance.record, instance.data
    node, nearer = (cloud.hosts.nodes[host] for host in (move.source, move.target))
    hops, nearer_hops = (cloud.hops(instance, host) for host in (move.source, move.target))
    zone = f" That is in another zone, {nearer.zone}." if nearer.zone != node.zone else ""
    if instance.obstacle:
        text = f"{BARE_METAL}. Boot its replacement on the nearer node."
        steps = [Step(text, expect="The finding goes once this server is deleted.")]
    else:
        steps = migration_steps(
            evidence.commands(settings),
            server.id,
            server.status,
            f"Move it to {nearer.name} while it runs.",
            f"It is on {nearer.name}.",
            nearer.name,
        )
    return Finding(
        severity=Severity.INFO,
        subject=Subject("server", server.id, server.name),
        message=f"On {node.name} it is {hops:.3g} hops from {data.label}. {nearer.name} is "
        f"{nearer_hops:.3g}, and has room.{zone}",
        evidence={
            "host": node.name,
            "hops": hops,
            "nearer_host": nearer.name,
            "nearer_hops": nearer_hops,
            "volumes_at" if data.named is None else "data_at": data.places,
        },
        owner=owner(evidence, server.project, server.user),
        steps=tuple(steps),
    )
