"""A deployment's scheduler options, and how they are applied to the Nova in this process."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from oslo_config import cfg

from fairhop.conf.settings import Settings, check_names
from fairhop.errors import FairhopError
from fairhop.policy.rules import Policy
from nova_filters.conf.nova_conf import OUR_FILTERS, NovaConf
from nova_filters.conf.options import SCHEDULER_OPTIONS
from nova_filters.offline import nova_scheduler
from nova_filters.offline.inventories import RATIOS, RESERVED

CONF = nova_scheduler.CONF

_Name = tuple[str | None, str]  # A group, or None for [DEFAULT], and an option.

OUR_PLUGINS = (
    *("MaxHopsFilter", "FairShareFilter", "TenantSpreadFilter", "TrustFilter"),
    *("LocationWeigher", "TrustWeigher"),
)

DEFAULT_ZONE: _Name = (None, "default_schedule_zone")

_ZONES = (DEFAULT_ZONE[1], "default_availability_zone")
# They are set as the rest of their groups are, but nothing offline reads them.
_UNREAD = re.compile(
    r"workarounds\.(?!disable_fallback_pcpu_query)"
    r"|scheduler\.(max_attempts|workers|discover_hosts)"
    r"|filter_scheduler\.(pci_in_placement|track_instance_changes)"
)
_SCHEDULER = "filter_scheduler"
_GROUPS = ("fairhop", _SCHEDULER, "scheduler", "metrics", "workarounds")
_ALWAYS_UP: dict[_Name, Any] = {
    (None, "service_down_time"): 10**9
}  # However long a simulation takes.


@dataclass(frozen=True)
class SchedulerConf:
    """How nova-scheduler and `fairhop publish` are set up. What is not given has Nova's default."""

    settings: Settings  # For the publishers.
    options: Mapping[_Name, Any]
    # The text of the files' options that neither Nova nor fairhop has. A user's class may.
    foreign: Mapping[_Name, Sequence[str]] = field(default_factory=dict)
    written: Mapping[_Name, Sequence[str]] = field(default_factory=dict, repr=False)  # All of them.
    of_hosts: Mapping[str, float] = field(default_factory=dict)  # Ratios and reserved amounts.
    containment: Policy | None = None  # Rules to use instead of those of containment_file.
    publish_every: timedelta = timedelta(minutes=2)  # As in fairhop-publish.service.

    @classmethod
    def read(cls, settings: Settings, nova_files: Sequence[Path] = ()) -> "SchedulerConf":
        """Take the plugins' options from `settings`, and then everything from Nova's files."""
        ours = [option.dest for option in SCHEDULER_OPTIONS]
        options: dict[_Name, Any] = {("fairhop", name): settings[name] for name in ours}
        if not nova_files:
            return cls(settings, options)
        conf = NovaConf(nova_files)
        check_names(conf.files)
        options |= {
            (group, name): value
            for group in _GROUPS
            for name, value in conf.written(group).items()
            if group != "fairhop" or name in ours
        }
        options |= {(None, name): value for name, value in conf.written("DEFAULT", _ZONES).items()}
        written = {
            (None if group == "DEFAULT" else group, name): values
            for group, its in conf.files.sections.items()
            for name, values in its.items()
        }
        foreign = {k: v for k, v in written.items() if not conf.has_option(k[0] or "DEFAULT", k[1])}
        of_hosts = conf.written("DEFAULT", (*RATIOS.values(), *RESERVED.values()))
        return cls(settings, options, foreign, written, of_hosts)

    @property
    def plugin_options(self) -> dict[str, Any]:
        """The values of the group [fairhop]."""
        return {name: value for (group, name), value in self.options.items() if group == "fairhop"}

    def value(self, group: str, name: str) -> Any:
        """Return an option's value."""
        return self.options[group, name] if (group, name) in self.options else CONF[group][name]

    def host_value(self, name: str) -> float:
        """Return the value of one of nova-compute's ratios or reserved amounts. Unset is 0."""
        return self.of_hosts.get(name, CONF[name]) or 0

    def applies(self, option: _Name) -> bool:
        """Return whether a written option counts. A user's classes must have been loaded."""
        group, name = option
        if option in self.foreign:
            return name in (getattr(CONF, group, ()) if group else CONF)
        if group is None and name in self.of_hosts:
            return True
        return option in self.options and not _UNREAD.match(f"{group}.{name}")

    def with_options(self, group: str = "fairhop", /, **values: Any) -> "SchedulerConf":
        """Return a copy in which these options of one group are set."""
        changed: dict[_Name, Any] = {(group, name): value for name, value in values.items()}
        return dataclasses.replace(self, options={**self.options, **changed})

    def with_plugins(self, *names: str) -> "SchedulerConf":
        """Return a copy that also enables these filters and weighers of fairhop's."""
        weighers = [f"nova_filters.weighers.{name}" for name in names if name.endswith("Weigher")]
        added = {
            "available_filters": [OUR_FILTERS],
            "enabled_filters": [name for name in names if not name.endswith("Weigher")],
            "weight_classes": weighers,
        }
        lists = {n: [*dict.fromkeys([*self.value(_SCHEDULER, n), *v])] for n, v in added.items()}
        return self.with_options(_SCHEDULER, **lists)

    def applied(self) -> contextlib.AbstractContextManager[None]:
        """Set the options of Nova and of fairhop's plugins in this process."""
        # A filter of ours may add to weight_classes, which must not outlast this.
        conf = self.with_options(
            _SCHEDULER, weight_classes=self.value(_SCHEDULER, "weight_classes")
        )
        return nova_scheduler.overridden({**conf.options, **_ALWAYS_UP})

    @contextlib.contextmanager
    def foreign_applied(self) -> Iterator[None]:
        """Set those of the other options that a user's class has registered by now."""
        with contextlib.ExitStack() as stack:
            for (group, name), values in self.foreign.items():
                try:
                    is_list = isinstance((CONF[group] if group else CONF)[name], list)
                    value = ",".join(values) if is_list else values[-1]
                    stack.enter_context(nova_scheduler.overridden({(group, name): value}))
                except (cfg.NoSuchOptError, cfg.NoSuchGroupError):
                    continue
                except ValueError as error:
                    raise FairhopError(f"[{group or 'DEFAULT'}] {name}: {error}") from error
            yield
