"""Decides what is wrong with a suspect's allocation, and what it should be."""

import enum
import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from fairhop.conf.settings import Settings
from fairhop.formats.units import format_amounts, format_duration
from fairhop.formats.words import some
from fairhop.snapshot import CPU, DISK, MEMORY, Amounts
from nova_filters.resources import total
from nova_filters.sections import FINAL_STATUSES, Holding, Move, ResourceRequest, SuspectServer
from nova_filters.source.resource_requests import CPUS, PCPU, cpus, has_right_cpus, wrong_resources

Allocation = dict[str, Amounts]  # By provider.
_ENCRYPTION = "MEM_ENCRYPTION_CONTEXT"


class Fault(enum.Enum):
    """What is wrong with an allocation. A server has one fault at most."""

    MISSING = enum.auto()
    MISPLACED = enum.auto()
    EVACUATED = enum.auto()
    DOUBLED = enum.auto()
    RESIZED = enum.auto()
    WRONG_SIZE = enum.auto()


@dataclass(frozen=True)
class Diagnosis:
    """A fault, and its repair.

    - `wanted`: the right allocation. If it is None, `why_not` says why there is no repair.
    - `doubt`: why the fault is only suspected, if it is.
    - `obstacles`: why the repair cannot be made yet.
    """

    suspect: SuspectServer
    fault: Fault
    wanted: Allocation | None
    why_not: str | None
    doubt: str | None
    obstacles: tuple[str, ...]


class _NoRepairError(Exception):
    """The right allocation cannot be worked out."""


def diagnose(suspect: SuspectServer, now: datetime, settings: Settings) -> Diagnosis | None:
    """Return what is wrong with the allocation, or None if nothing is or it is too early to say."""
    fault, wait = _fault(suspect), settings["mismatch_after"]
    has_settled = suspect.changed_at + wait <= now
    if fault is None or not (
        has_settled or (fault is Fault.EVACUATED and not _unfinished(suspect))
    ):
        return None
    wanted, why_not = None, None
    try:
        wanted = _wanted(suspect)
    except _NoRepairError as error:
        why_not = str(error)
    obstacles = [f"its server changed in the last {format_duration(wait)}"] * (not has_settled)
    if hosts := hosts_with_its_guest(suspect):
        obstacles.append(f"an inventory shows its guest on {some(hosts)}")
    if wanted and (lacking := _lacking(suspect, wanted)):
        obstacles.append(f"{suspect.server.host} lacks room for {format_amounts(lacking)}")
    return Diagnosis(suspect, fault, wanted, why_not, _doubt(suspect, fault), tuple(obstacles))


def other_hosts(suspect: SuspectServer) -> list[str]:
    """Return the hosts besides its own on which the server holds something."""
    return sorted({each.other_host for each in suspect.holdings if each.other_host})


def held_in(holdings: Iterable[Holding]) -> Amounts:
    """Return the sum of some holdings."""
    return total(each.resources for each in holdings)


def hosts_with_its_guest(suspect: SuspectServer) -> list[str]:
    """Return the other hosts on which the guest may be at work, by inventories of any age."""
    server = suspect.server
    arrivals = [m.at for m in suspect.moves if m.succeeded and m.target == server.host]
    return sorted(
        copy.host
        for copy in suspect.copies
        if copy.host != server.host
        if all(copy.seen_at > at for at in (*arrivals, server.launched_at) if at)
        if copy.guest.running or not _is_seen_at_home(suspect)
    )


def _fault(suspect: SuspectServer) -> Fault | None:
    server, request, others = suspect.server, suspect.request, other_hosts(suspect)
    if not server.host:
        return Fault.MISPLACED if suspect.holdings else None
    if not suspect.provider:
        return None
    if not any(each.provider == suspect.provider for each in suspect.holdings):
        # A server that failed to build has a host, but rightly no allocation.
        never_ran = server.vm_state == "error" and not server.launched_at
        return Fault.MISPLACED if others else None if never_ran else Fault.MISSING
    if others:
        evacuations = (m for m in suspect.moves if m.type == "evacuation" and m.succeeded)
        # A host whose service was deleted goes by the name of its node.
        evacuated = {name for move in evacuations for name in (move.source, move.source_node)}
        return Fault.EVACUATED if evacuated.intersection(others) else Fault.DOUBLED
    held = held_in(suspect.holdings)
    if not request or suspect.is_bare_metal or not wrong_resources(request, held):
        return None
    last = _last_move(suspect)
    if last and last.type == "resize" and last.target in (None, last.source):
        return Fault.RESIZED
    size = request.size
    is_twice = held.get(MEMORY) == 2 * size.get(MEMORY, 0) and cpus(held) >= 2 * cpus(size)
    return Fault.DOUBLED if is_twice else Fault.WRONG_SIZE


def _last_move(suspect: SuspectServer) -> Move | None:
    return next(iter(suspect.moves), None)


def _unfinished(suspect: SuspectServer) -> Move | None:
    last = _last_move(suspect)
    return last if last and last.status not in FINAL_STATUSES else None


def _is_seen_at_home(suspect: SuspectServer) -> bool:
    server = suspect.server
    return server.host in suspect.inventoried and any(
        copy.host == server.host and (copy.guest.running or server.vm_state != "active")
        for copy in suspect.copies
    )


def _doubt(suspect: SuspectServer, fault: Fault) -> str | None:
    """Return why the record, and not the allocation, may be what is wrong."""
    server = suspect.server
    if not server.host or _is_seen_at_home(suspect):
        return None
    if move := _unfinished(suspect):
        return f"its last {move.type} is still {move.status}"
    if fault in (Fault.RESIZED, Fault.WRONG_SIZE):
        return None
    # A live migration that fails at its end leaves the guest on the target, and not the record.
    for move in recent_moves(suspect):
        left_home = move.target not in (None, server.host) and move.status != "reverted"
        if left_home and move.at >= (server.launched_at or move.at):
            return f"a {move.type} may have left its guest on {move.target}"
    return None


def recent_moves(suspect: SuspectServer) -> list[Move]:
    """Return the moves back to the last that succeeded. A failed retry proves nothing."""
    failed = itertools.takewhile(lambda move: not move.succeeded, suspect.moves)
    return list(suspect.moves[: len(list(failed)) + 1])


def _wanted(suspect: SuspectServer) -> Allocation:
    """Return the allocation without the other hosts' part, and with the wrong amounts changed."""
    server, request, own = suspect.server, suspect.request, suspect.provider
    if not (server.host and own):
        return {}
    if server.vm_state == "error":
        raise _NoRepairError("its server is in ERROR, so its host and its flavor are in doubt")
    kept = [each for each in suspect.holdings if not each.other_host]
    away = [each for each in suspect.holdings if each.other_host]
    wanted = {each.provider: dict(each.resources) for each in kept}
    if own not in wanted:
        wanted[own] = _start(suspect, held_in(kept), away)
    if request and not suspect.is_bare_metal:
        held = total(wanted.values())
        for resource in wrong_resources(request, held):
            amounts = _cpus(suspect, request, held) if resource == CPU else request.size
            for name in CPUS if resource == CPU else (resource,):
                _set(suspect, wanted, name, amounts.get(name, 0))
    if unoffered := wanted[own].keys() - suspect.room.keys():
        raise _NoRepairError(f"{server.host} does not offer {some(unoffered)}")
    return {provider: amounts for provider, amounts in wanted.items() if amounts}


def _start(suspect: SuspectServer, kept: Amounts, away: list[Holding]) -> Amounts:
    """Return the amounts to begin with, on a host where the server holds nothing."""
    request = suspect.request
    if suspect.is_bare_metal:
        raise _NoRepairError("it is bare metal, whose node Nova reserves while it is in use")
    if request is None:
        raise _NoRepairError("policy hides its flavor's extra specs")
    if any(each.is_nested for each in away):
        raise _NoRepairError("it holds devices, and only Nova can choose them on another host")
    if away:  # That shows what the image and the flavor asked for together.
        return {name: n for name, n in away[0].resources.items() if name not in kept}
    if request.has_devices:
        raise _NoRepairError("it asks for devices or bandwidth, which only Nova can choose")
    if request.cpu_policy is None and _ENCRYPTION in suspect.room:
        raise _NoRepairError("its image is unknown, and may ask for memory encryption")
    # With or without a root disk, as is likelier.
    return {DISK: request.size[DISK]} if DISK in request.size and DISK not in kept else {}


def _cpus(suspect: SuspectServer, request: ResourceRequest, held: Amounts) -> Amounts:
    if request.cpu_policy == "explicit":
        return request.size
    if request.cpu_policy == "mixed":
        halves = {name: held.get(name, 0) // 2 for name in CPUS}
        if not has_right_cpus(request, halves):
            raise _NoRepairError("its CPUs are mixed, and only Nova can divide them")
        return halves
    offered = [name for name in CPUS if name in suspect.room]
    asked = {"dedicated": [PCPU], "shared": [CPU]}.get(request.cpu_policy or "")
    likely = asked or [name for name in CPUS if name in held]
    classes = [name for name in likely if name in offered] or offered
    if len(classes) != 1:
        raise _NoRepairError("its image is unknown, and decides whether its CPUs are dedicated")
    return {classes[0]: cpus(request.size) + (classes == [PCPU] and request.isolates_emulator)}


def _set(suspect: SuspectServer, wanted: Allocation, resource: str, amount: int) -> None:
    """Change the amount of a resource, on the provider that gives it."""
    holders = [amounts for amounts in wanted.values() if resource in amounts]
    if len(holders) > 1:
        raise _NoRepairError(f"several providers give it {resource}")
    if not holders and amount and resource not in (*CPUS, MEMORY, DISK):
        raise _NoRepairError(f"it lacks {resource}, whose provider only Nova can choose")
    holder = holders[0] if holders else wanted[suspect.provider or ""]
    holder.pop(resource, None)
    if amount:
        holder[resource] = amount


def _lacking(suspect: SuspectServer, wanted: Allocation) -> Amounts:
    """Return what the repair would add on the server's host, beyond what is free there."""
    now = held_in(each for each in suspect.holdings if each.provider == suspect.provider)
    return dict(Counter(wanted.get(suspect.provider or "")) - Counter(now) - Counter(suspect.room))
