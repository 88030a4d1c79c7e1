"""The planning half of `fairhop replicate`, which works on any platform."""

import argparse
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from fairhop.cli import command, trust
from fairhop.cli.command import Exit
from fairhop.cli.views.trust import plan_blocks
from fairhop.conf.settings import Settings
from fairhop.errors import UsageError
from fairhop.formats.units import parse_count, parse_memory, parse_share
from fairhop.policy.trust import parse_demand
from fairhop.report.summary import unchecked_text
from fairhop.snapshot import CPU, MEMORY, Amounts
from fairhop.trust import SiteTrust, planning
from fairhop.trust.planning import ReplicaPlan, ReplicationGoal

_MAX_COUNT = 100


@dataclass(frozen=True)
class PlanContext:
    """A plan, with the trust scores and the goal behind it, and what could not be read."""

    site: SiteTrust
    goal: ReplicationGoal
    plan: ReplicaPlan
    gaps: list[str]


def add_plan_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the sources, the goal, the size of a copy, and the output."""
    command.add_source_arguments(parser)

    def add(flag: str, parse: Any, metavar: str, default: object, help: str) -> None:
        kind = command.argument_type(parse)
        parser.add_argument(flag, type=kind, metavar=metavar, default=default, help=help)

    add("--target", parse_share, "CHANCE", 0.99, "chance that a copy succeeds (default: 99%%)")
    add("--demand", parse_demand, "0..1", 0.0, "the trust that the job asks of a host")
    add("--max-copies", at_least_one, "N", 4, "the most copies at a time (default: 4)")
    add("--failure-rate", parse_share, "SHARE", 0.0, "how often the job fails by itself")
    add("--memory", _megabytes, "SIZE", None, "the memory of one copy, such as 2GB")
    add("--vcores", at_least_one, "N", None, "the vcores of one copy")
    trust.add_weights_argument(parser)
    command.add_output_arguments(parser)


def copy_size(args: argparse.Namespace) -> Amounts:
    """Return the resources of one copy that the command line gives."""
    return {name: n for name, n in ((MEMORY, args.memory), (CPU, args.vcores)) if n}


def plan(
    args: argparse.Namespace, settings: Settings, size: Amounts, *, no_choice_on: str
) -> PlanContext:
    """Read the one site that the command line names, and plan copies of this size on it.

    On the platform `no_choice_on`, the scheduler chooses each copy's host.
    """
    if args.failure_rate == 1:
        raise UsageError("no number of copies helps a job with a --failure-rate of 100%")
    sites = command.collect(args, settings).sites
    if len(sites) != 1:
        raise UsageError(f"a plan is for one site, and this source has {len(sites)}")
    site, gaps = trust.measure(sites[0], settings)
    goal = ReplicationGoal(args.target, args.demand, args.max_copies, args.failure_rate, size)
    can_choose = sites[0].platform != no_choice_on
    return PlanContext(site, goal, planning.plan(site, goal, can_choose=can_choose), gaps)


def show_plan(args: argparse.Namespace, planned: PlanContext) -> Exit:
    """Print the plan, and return the exit status for it."""
    show(args, planned, plan_blocks(planned.plan))
    if not planned.plan.reaches_target:
        return Exit.FINDINGS
    return Exit.INCOMPLETE if planned.gaps else Exit.OK


def show(
    args: argparse.Namespace, planned: PlanContext, text: Iterable[str], **more: object
) -> None:
    """Print the plan with the keys in `more` as JSON, or the blocks in `text` as text."""
    result = msgspec.structs.asdict(planned.plan) | {"gaps": planned.gaps} | more
    command.show(args, result, itertools.chain(text, map(unchecked_text, planned.gaps)))


def at_least_one(text: str) -> int:
    """Parse a count from 1 to 100."""
    if not 1 <= (number := parse_count(text)) <= _MAX_COUNT:
        raise ValueError(f"this is from 1 to {_MAX_COUNT}, not {number:,}")
    return number


def _megabytes(text: str) -> int:
    return max(math.ceil(parse_memory(text)), 1)
