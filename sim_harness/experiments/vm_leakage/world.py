"""The state that the users and controllers of one run share."""

import enum
import random
from collections.abc import Collection, Generator
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import simpy

from sim_harness.experiments.vm_leakage.ledger import Ledger
from sim_harness.experiments.vm_leakage.parameters import Control, Parameters

_T = TypeVar("_T")
Steps: TypeAlias = Generator[simpy.Event, Any, _T]


class Link(enum.Enum):
    """The way that a message goes."""

    FROM_USER = enum.auto()
    TO_USER = enum.auto()
    CONTROLLERS = enum.auto()  # Either way between the cloud's controller and a cluster's.
    TO_NODE = enum.auto()
    FROM_NODE = enum.auto()


EVERY_LINK = tuple(Link)


@dataclass
class World:
    """One run's parameters, clock and ledger, and a network that loses messages."""

    p: Parameters
    control: Control
    loss: float
    rng: random.Random
    lossy: Collection[Link] = EVERY_LINK
    env: simpy.Environment = field(default_factory=simpy.Environment)
    ledger: Ledger = field(default_factory=Ledger)

    def delivers(self, link: Link, for_control: bool = False) -> bool:
        """Send one message over one link, and return whether it arrived.

        It takes no time: latency is nothing beside the timeouts, and an event for each of
        millions of messages would make the sweep many times slower.
        """
        counters = self.ledger.counters
        counters.messages += 1
        if for_control:
            counters.control_messages += 1
        return not (self._is_lost() and link in self.lossy)

    def delivers_confirmation(self, link: Link) -> bool:
        """Send the answer to a request for VMs, whose loss makes creation orphans."""
        return self.delivers(link)

    def _is_lost(self) -> bool:
        return self.rng.random() < self.loss
