"""The ways to make room on one host: moving servers off it, a higher ratio, or shelving."""

import math
from collections.abc import Iterator, Sequence

from fairhop.audit import Step
from fairhop.audit.why import Holder
from fairhop.errors import FairhopError
from fairhop.formats.shell import option
from fairhop.formats.units import format_amounts, resource_label
from fairhop.formats.words import code, count, first_few
from fairhop.snapshot import CPU, DISK, MEMORY, NODES, WORKLOADS, Amounts, Node, NodeKind
from nova_filters.analysis.client_steps import openstack, shelve
from nova_filters.rebalance import goals, needs
from nova_filters.rebalance.requests import state_obstacle
from nova_filters.resources import class_of
from nova_filters.sections import BOUND_PORTS, HYPERVISORS, REQUEST_SPECS, SERVERS
from nova_filters.source.asked_server import UNRESERVED
from nova_filters.why.case import Case
from nova_filters.why.room import NO_SERVER, Room, fewest_to_free

SECTIONS = (*needs.SECTIONS, UNRESERVED)
_RATIO_OPTIONS = {CPU: "cpu", MEMORY: "ram", DISK: "disk"}
_MOST_MOVES = 3
_NAMED_SERVERS = 3


def make_room(case: Case, room: Room, host: int, name: str) -> Iterator[list[Step]]:
    """Yield each way to give a host what it lacks, the least harmful first."""
    lacks, holders = room.lacks(host), room.holders(host)
    free = f"Free {format_amounts(lacks)} on {name}"
    ratios = [_ratio_step(case, room.provider(host, r), r, n) for r, n in lacks.items()]
    servers = {each.id: each for each in idle_servers(case, holders)}
    # A move leaves a shared disk as full as it was.
    is_local = all(room.provider(host, resource).kind is NodeKind.HOST for resource in lacks)
    if is_local and (moves := _moves(case, servers, lacks, free)):
        yield moves
    if all(ratios):
        yield [step for step in ratios if step]
    if chosen := fewest_to_free({id: each.holds for id, each in servers.items()}, lacks):
        yield [shelve_step(case, f"{free}.", [servers[id] for id in chosen])]
    else:
        yield [Step(f"{free}, or add a host.", expect=f"{name} has room for it.")]


def leak_steps(case: Case, holders: Sequence[Holder]) -> Iterator[Step]:
    """Yield a step if something that is no server holds what is lacking."""
    if others := sum(each.name == NO_SERVER for each in holders):
        yield case.commands.fairhop(
            f"See whether the {count(others, 'holder')} that Nova does not list leaked.",
            ("audit",),
            expect="A leaked allocation is a finding, with the steps that free it.",
        )


def idle_servers(case: Case, holders: Sequence[Holder]) -> list[Holder]:
    """Return the holders that are other servers, can be shelved, and are not kept or busy."""
    ids = {each.id for each in holders} - {case.server.id, *_never_shelved(case)}
    idle = {
        s.id for s in case.evidence[SERVERS] if s.id in ids and not state_obstacle(s, cold=True)
    }
    return [each for each in holders if each.id in idle]


def shelve_step(case: Case, lead: str, servers: Sequence[Holder]) -> Step:
    """Return the step that shelves servers, and so frees all that they hold."""
    names = first_few([each.name for each in servers], _NAMED_SERVERS)
    return shelve(
        case.commands,
        f"{lead} With the owner's consent, shelve {names}. That stops a server, and keeps only its "
        "root disk and its volumes.",
        [each.id for each in servers],
    )


def _never_shelved(case: Case) -> Iterator[str]:
    """Yield the servers that Nova can neither shelve nor move: bare metal, or with a TPM."""
    metal = {node.id for node in case.evidence[NODES] if node.kind is NodeKind.BARE_METAL}
    yield from (each.id for each in case.evidence[WORKLOADS] if not metal.isdisjoint(each.holds))
    for spec in case.evidence[REQUEST_SPECS]:
        if "hw:tpm_version" in spec.extra_specs or "hw_tpm_version" in (
            spec.image_properties or {}
        ):
            yield from spec.servers


def _ratio_step(case: Case, node: Node, resource: str, lacks: int) -> Step | None:
    if resource not in _RATIO_OPTIONS or not (unreserved := _unreserved(case, node, resource)):
        return None
    capacity = (node.capacity or {})[resource]
    # Above what is needed: Placement keeps a ratio in single precision.
    ratio = (math.floor(100 * (capacity + lacks) / unreserved) + 1) / 100
    label, setting = resource_label(resource), code(f"{_RATIO_OPTIONS[resource]}_allocation_ratio")
    risk = f" If the guests then use all their {label}, some fail."
    wanted = f"{class_of(resource)}:allocation_ratio={ratio:g}"
    return openstack(
        case.commands,
        f"Raise the allocation ratio of {label} on {node.name} from {capacity / unreserved:.3g} to "
        f"{ratio:g}.{risk * (resource != CPU and ratio > 1)}",
        ("resource", "provider", "inventory", "set", "--amend", "--resource", wanted),
        [node.id],
        expect=f"It shows the new ratio. If the host's nova.conf sets {setting}, change that too, "
        "or Nova puts the old one back.",
    )


def _unreserved(case: Case, node: Node, resource: str) -> float | None:
    for each in case.evidence[UNRESERVED]:
        if each.node == node.id:
            return each.amounts.get(resource)
    # A snapshot has the ratio of CPU alone.
    ratio = next((h.cpu_ratio for h in case.evidence[HYPERVISORS] if h.id == node.id), None)
    return (node.capacity or {})[CPU] / ratio if ratio and resource == CPU else None


def _moves(case: Case, servers: dict[str, Holder], lacks: Amounts, lead: str) -> list[Step]:
    """Return a few live migrations that free enough, by the rules of `fairhop rebalance`."""
    if not (servers and case.evidence.is_complete(*needs.NEEDS_COMPLETE)):
        return []
    try:
        cloud = goals.CloudGoals(case.evidence, case.settings, goals=())
    except FairhopError:  # The rules that bind a move are not all known.
        return []
    instances = (cloud.instances.get(id) for id in servers)
    movable = {each: servers[each.id].holds for each in instances if each and not each.obstacle}
    layout = cloud.layout(list(movable))
    while chosen := fewest_to_free(movable, lacks):
        layout.take_back(0)
        for each in chosen:
            if (host := layout.best_host(each, layout.destinations(each))) is None:
                del movable[each]
                break
            layout.move(each, host)
        else:
            break
    if not 0 < len(chosen) <= _MOST_MOVES:
        return []
    unless = "" if case.evidence.is_complete(BOUND_PORTS) else ", unless it has a passthrough port"
    steps: list[Step] = []
    for move in layout.moves:
        server, target = servers[move.server.id], cloud.hosts.names[move.target]
        steps.append(
            openstack(
                case.commands,
                f"{'Also' if steps else f'{lead}:'} move {server.name} to {target}{unless}.",
                ("server", "migrate", "--live-migration", "--wait", *option("--host", target)),
                [server.id],
                expect=f"It runs on {target}.",
                version=("compute", "2.68"),
            )
        )
    return steps
