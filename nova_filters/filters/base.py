"""The base class of the filters, which limits what they may refuse and contains their errors.

A boot, a resize or an unshelve is restricted to the hosts that conform. A migration or an
evacuation is only steered to them. A rebuild in place, and any request that cannot be decided,
passes every host.
"""

import abc
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import nova.conf
from nova import exception
from nova.scheduler import filters
from oslo_config import cfg
from oslo_log import log as logging

from fairhop.errors import FairhopError
from fairhop.formats.words import count
from nova_filters.conf.option_names import warn_of_unknown_options
from nova_filters.conf.options import SCHEDULER_OPTIONS
from nova_filters.filters import operation, placement_limit
from nova_filters.filters.operation import Operation
from nova_filters.scheduler.answers import Answers, Asker, FactsSource
from nova_filters.scheduler.facts_reader import FactsReader
from nova_filters.scheduler.log_once import LogOnce
from nova_filters.scheduler.lookups import Lookups
from nova_filters.sections import REFUSAL_MARK
from nova_filters.weighers import steering

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF
CONF.register_opts(SCHEDULER_OPTIONS, group="fairhop")
CONF.register_mutate_hook(warn_of_unknown_options)


@dataclass(frozen=True)
class Decision:
    """A filter's result for one request: which hosts conform, and how strictly that applies."""

    hosts: list[Any]  # The hosts that conform.
    reason: str  # For the user, if there are none. Nova cuts it off at about 200 characters.
    enforced: bool  # If false, the decision is only logged.
    if_enforced: int | None = None  # How many hosts would conform if every rule were enforced.
    required: bool = True  # If false, even an owner's request is only steered.
    last_resort: Collection[Any] = ()  # Of the hosts that do not conform, those to take last.


class PolicyFilter(filters.BaseHostFilter, abc.ABC):  # type: ignore[misc]
    """A filter that decides for all hosts at once, which is far cheaper than a call for each."""

    # The first pass sees a multi-create whole, and later ones only the hosts that it left.
    run_filter_once_per_request = True
    steering_penalty: ClassVar[int] = 1  # Decides between hosts that fail different filters.

    def __init__(self) -> None:
        self._log = LogOnce(LOG)
        self._lookups: Asker = Lookups(lambda: CONF.fairhop.lookup_timeout.total_seconds())
        self._facts_reader: FactsSource = FactsReader()
        try:
            # `fairhop explain` and `doctor` make filters too, and schedule nothing.
            if "nova.scheduler.manager" in sys.modules:
                steering.enable()
                placement_limit.lift_when(type(self).__name__, self.needs_every_candidate)
            warn_of_unknown_options(CONF)
        except Exception as error:  # noqa: BLE001
            self._log.unexpected(f"Could not set up {type(self).__name__}", error)

    def answer_from(self, answers: Answers) -> None:
        """Look everything up in `answers`, instead of in Nova's services and the facts file."""
        self._lookups = self._facts_reader = answers

    @abc.abstractmethod
    def decide(self, hosts: list[Any], request: Any) -> Decision | None:
        """Return a Decision, or None to pass every host. Raise FairhopError if that is unknown."""

    @abc.abstractmethod
    def may_narrow(self, request: Any) -> bool:
        """Return whether the filter may pass only some hosts. This is asked before Placement is."""

    def filter_all(self, filter_obj_list: Iterable[Any], spec_obj: Any) -> list[Any]:
        """Return the hosts that pass, or raise NoValidHost with the reason if none does."""
        hosts = filter_obj_list if isinstance(filter_obj_list, list) else list(filter_obj_list)
        name = type(self).__name__
        try:
            decision = self.decide(hosts, spec_obj) if hosts else None
            if decision is None:
                return hosts
            if kept := self._apply(decision, hosts, spec_obj):
                return kept
        except (FairhopError, cfg.Error) as error:
            self._log.warning("%s passes every host: %s", name, str(error))
            return hosts
        except Exception as error:  # noqa: BLE001 - one that escapes puts the server in ERROR
            self._log.unexpected(f"{name} failed, and passes every host", error)
            return hosts
        # An empty list would tell the user only that there are not enough hosts.
        raise exception.NoValidHost(reason=f"{REFUSAL_MARK} {decision.reason}")

    def host_passes(self, host_state: Any, filter_properties: Any) -> bool:
        """Return whether one host passes. Nova requires this method but calls `filter_all`."""
        try:
            return bool(self.filter_all([host_state], filter_properties))
        except exception.NoValidHost:
            return False

    def _apply(self, decision: Decision, hosts: list[Any], request: Any) -> list[Any]:
        """Return the hosts that a decision leaves.

        The operation is looked up only if it matters.
        """
        if decision.required or decision.if_enforced is not None:
            asked = self._operation(request)
            if asked is Operation.REBUILD:
                return hosts
            if asked and asked.may_be_refused:
                self._log_decision(decision, asked, len(hosts), request.instance_uuid)
                if decision.required and decision.enforced:
                    return decision.hosts
        if decision.enforced and 0 < len(decision.hosts) < len(hosts):
            steering.avoid(request, set(hosts).difference(decision.hosts), self.steering_penalty)
        if decision.enforced and decision.last_resort:
            steering.avoid(request, decision.last_resort, self.steering_penalty)
        return hosts

    def _operation(self, request: Any) -> Operation | None:
        """Return the request's operation, or None if it is unknown. Steering is safe either way."""
        try:
            return operation.identify(request, self._lookups)
        except FairhopError as error:
            self._log.warning("%s refuses nothing: %s", type(self).__name__, str(error))
            return None

    def _log_decision(
        self, decision: Decision, asked: Operation, candidates: int, server: str
    ) -> None:
        name, what = type(self).__name__, asked.value
        if decision.if_enforced is not None:
            hosts = f"{decision.if_enforced:,} of {count(candidates, 'host')}"
            LOG.info("%s would keep this %s to %s", name, what, hosts, instance_uuid=server)
        if decision.required and not decision.hosts:
            verb = "refuses" if decision.enforced else "would refuse"
            LOG.info("%s %s this %s: %s", name, verb, what, decision.reason, instance_uuid=server)

    def needs_every_candidate(self, request: Any) -> bool:
        """Return whether to lift Placement's limit on candidates. This never raises."""
        try:
            return self.may_narrow(request)
        except (FairhopError, cfg.Error):
            return False  # `decide` meets the same problem, and it is logged there.
        except Exception as error:  # noqa: BLE001
            self._log.unexpected(f"{type(self).__name__} leaves Placement's limit on", error)
            return False
