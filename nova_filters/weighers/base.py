"""The base class of the weighers, which charge hosts a penalty or else stay neutral."""

import abc
import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import nova.conf
from nova.scheduler import weights
from oslo_config import cfg
from oslo_log import log as logging

from fairhop.errors import FairhopError
from nova_filters.conf.option_names import warn_of_unknown_options
from nova_filters.conf.options import MAX_MULTIPLIER, SCHEDULER_OPTIONS
from nova_filters.scheduler.answers import Answers, FactsSource
from nova_filters.scheduler.candidates import Candidates, candidates_of
from nova_filters.scheduler.facts_reader import FactsReader
from nova_filters.scheduler.log_once import LogOnce

CONF = nova.conf.CONF
CONF.register_opts(SCHEDULER_OPTIONS, group="fairhop")
CONF.register_mutate_hook(warn_of_unknown_options)

# Nova adds nothing for an empty list. For zeros it would build a log entry for every host, even
# with debug logging off.
NEUTRAL: Sequence[float] = ()


class PenaltyWeigher(weights.BaseHostWeigher, abc.ABC):  # type: ignore[misc]
    """A weigher whose multiplier is the price of a penalty of one."""

    # With Nova's per-request bounds, a penalty's worth would depend on the worst candidate.
    # With these it leaves the weights as they are.
    minval, maxval = 0, 1
    option: ClassVar[str]  # Names the multiplier, in [fairhop] and in an aggregate's metadata.

    def __init__(self) -> None:
        self._log = LogOnce(logging.getLogger(type(self).__module__))
        self._facts_reader: FactsSource = FactsReader()
        self._multiplier = 0.0
        with self._startup_check():
            warn_of_unknown_options(CONF)

    def answer_from(self, answers: Answers) -> None:
        """Look everything up in `answers`, instead of in Nova's services and the facts file."""
        self._facts_reader = answers

    @contextlib.contextmanager
    def _startup_check(self) -> Iterator[None]:
        """Contain any exception from a check of the configuration that is made at start-up."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self._log.unexpected("Could not check fairhop's configuration", error)

    @abc.abstractmethod
    def _penalties(self, hosts: list[Any], request: Any) -> list[float] | None:
        """Return each host's penalty, or None to stay neutral. Raise FairhopError if unknown."""

    def weigh_objects(
        self, weighed_obj_list: Sequence[Any], weight_properties: Any
    ) -> Sequence[float]:
        """Return each host's penalty times its multiplier. Stay neutral if anything goes wrong."""
        name = type(self).__name__
        try:
            # Read once a request, not once a host: oslo.config is slow.
            self._multiplier = self._parse_multiplier(CONF.fairhop[self.option])
            hosts = [each.obj for each in weighed_obj_list]
            penalties = self._penalties(hosts, weight_properties)
            if penalties and any(penalties):
                return self._costs(candidates_of(weight_properties, hosts), penalties)
        except (FairhopError, cfg.Error) as error:
            self._log.warning("%s stays neutral: %s", name, str(error))
        except Exception as error:  # noqa: BLE001 - one that escapes puts the server in ERROR
            self._log.unexpected(f"{name} failed, and stays neutral", error)
        return NEUTRAL

    def weight_multiplier(self, host_state: Any) -> float:
        """Return -1, as `weigh_objects` has applied the host's own multiplier."""
        return -1

    def _costs(self, candidates: Candidates, penalties: list[float]) -> list[float]:
        usual = self._multiplier
        # Each aggregate is read once a request, not once a host: Nova's fields are slow.
        overrides = {a: m for a in candidates.aggregates if (m := self._override(a)) is not None}
        if not overrides:
            return [usual * penalty for penalty in penalties]
        costs = []
        for host, penalty in zip(candidates.hosts, penalties, strict=True):
            least = math.inf
            for aggregate in host.aggregates:
                # The smallest wins, as it does for Nova's own weighers.
                if aggregate in overrides and overrides[aggregate] < least:
                    least = overrides[aggregate]
            costs.append((usual if least == math.inf else least) * penalty)
        return costs

    def _override(self, aggregate: Any) -> float | None:
        try:
            text = aggregate.metadata.get(self.option)
        except Exception as error:  # noqa: BLE001
            self._log.unexpected("Could not read a host's aggregates", error)
            return None
        return None if text is None else self._parse_multiplier(text)

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> int:
        """Return no penalty. Nova requires this method but calls `weigh_objects`."""
        return 0

    def _parse_multiplier(self, multiplier: str | float) -> float:
        try:
            number = float(multiplier)
        except ValueError:
            number = math.nan
        if abs(number) <= MAX_MULTIPLIER:  # NaN fails this too; it would poison every score.
            return number
        self._log.warning("Ignoring %s=%s: not a usable number", self.option, multiplier)
        return self._multiplier
