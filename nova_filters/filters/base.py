"""What makes a filter safe: it judges new boots only, and passes every host when it cannot tell."""

import abc
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import nova.conf
from nova import exception
from nova.scheduler import filters
from oslo_config import cfg
from oslo_log import log as logging

from fairhop.errors import FairhopError
from nova_filters.filters import operation
from nova_filters.log_once import LogOnce
from nova_filters.lookups import Lookups
from nova_filters.option_names import warn_of_unknown_options
from nova_filters.options import SCHEDULER_OPTIONS
from nova_filters.sections import REFUSAL_MARK

__all__ = ["BootFilter", "Verdict"]

LOG = logging.getLogger(__name__)
CONF = nova.conf.CONF
CONF.register_opts(SCHEDULER_OPTIONS, group="fairhop")
CONF.register_mutate_hook(warn_of_unknown_options)


@dataclass(frozen=True)
class Verdict:
    hosts: list[Any]  # Those that a boot may use.
    reason: str  # For the user, if there are none. Nova cuts it off at about 200 characters.
    enforced: bool  # Else it is only logged.
    trial: str | None = None  # What else it would do, if all its rules were enforced.


class BootFilter(filters.BaseHostFilter, abc.ABC):  # type: ignore[misc]
    """Overrides `filter_all`, which is far cheaper than a call for each host."""

    # The first pass sees a multi-create whole, and later ones only the hosts that it left.
    run_filter_once_per_request = True

    def __init__(self) -> None:
        self._log = LogOnce(LOG)
        self._lookups = Lookups(lambda: CONF.fairhop.lookup_timeout.total_seconds())
        try:
            warn_of_unknown_options(CONF)
        except Exception as error:  # noqa: BLE001
            self._log.unexpected("Could not check fairhop's configuration", error)

    @abc.abstractmethod
    def judge(self, hosts: list[Any], request: Any) -> Verdict | None:
        """None if it has no objection. Raise FairhopError if it cannot tell."""

    def filter_all(self, filter_obj_list: Iterable[Any], spec_obj: Any) -> list[Any]:
        hosts = list(filter_obj_list)
        verdict = self._verdict_on_boot(hosts, spec_obj) if hosts else None
        if verdict is None:
            return hosts
        name, instance = type(self).__name__, spec_obj.instance_uuid
        if verdict.trial:
            LOG.info("%s would %s", name, verdict.trial, instance_uuid=instance)
        if not verdict.hosts:
            verb = "refuses" if verdict.enforced else "would refuse"
            LOG.info("%s %s this boot: %s", name, verb, verdict.reason, instance_uuid=instance)
            if verdict.enforced:
                # An empty list would tell the user only that there are not enough hosts.
                raise exception.NoValidHost(reason=f"{REFUSAL_MARK} {verdict.reason}")
        return verdict.hosts if verdict.enforced else hosts

    def host_passes(self, host_state: Any, filter_properties: Any) -> bool:
        """Nova requires this method but calls `filter_all`."""
        verdict = self._verdict_on_boot([host_state], filter_properties)
        return verdict is None or not verdict.enforced or bool(verdict.hosts)

    def _verdict_on_boot(self, hosts: list[Any], request: Any) -> Verdict | None:
        name = type(self).__name__
        try:
            verdict = self.judge(hosts, request)
            # Asked last, as it costs a query.
            if verdict and self._lookups.ask("the API database", operation.is_boot, request):
                return verdict
        except (FairhopError, cfg.Error) as error:
            self._log.warning("%s passes every host: %s", name, str(error))
        except Exception as error:  # noqa: BLE001 - one that escapes puts the server in ERROR
            self._log.unexpected(f"{name} failed, and passes every host", error)
        return None
