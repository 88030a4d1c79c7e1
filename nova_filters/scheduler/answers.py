"""What stands in for the services and files that a plugin reads, when it runs outside Nova."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Protocol, TypeVar

from fairhop.facts import FactKey
from fairhop.policy.rules import Policy
from nova_filters.scheduler.locator import Volumes

_T = TypeVar("_T")


class Asker(Protocol):
    """Makes calls to other services, as Lookups does."""

    def ask(self, service: str, call: Callable[..., _T], *arguments: Any) -> _T:
        """Return the result of `call(*arguments)`, or raise FairhopError."""


class FactsSource(Protocol):
    """Gives the published facts, as FactsReader does."""

    def get(self, key: FactKey[_T], path: str | None, max_age: timedelta) -> _T:
        """Return one section, or raise FairhopError."""


class Answers(Asker, FactsSource, Volumes, Protocol):
    """Everything that a plugin looks up."""

    containment: Policy | None  # If None, the rules are those of containment_file.
