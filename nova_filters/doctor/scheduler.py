"""What nova-scheduler's configuration files say, read without Nova."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oslo_config import types

from fairhop import settings
from fairhop.errors import FairhopError
from fairhop.settings import Sections

__all__ = ["OUR_FILTERS", "STOCK_FILTERS", "STOCK_WEIGHERS", "Scheduler", "read"]

STOCK_WEIGHERS = "nova.scheduler.weights.all_weighers"
STOCK_FILTERS = "nova.scheduler.filters.all_filters"
OUR_FILTERS = "nova_filters.filters.all_filters"


@dataclass(frozen=True)
class Scheduler:
    origin: str
    sections: Sections

    @property
    def weighers(self) -> list[str]:
        return self._list("weight_classes", [STOCK_WEIGHERS])

    @property
    def available_filters(self) -> list[str]:
        """Unlike the other two, this option is repeated, and a comma separates nothing."""
        return self._values("filter_scheduler", "available_filters") or [STOCK_FILTERS]

    @property
    def enabled_filters(self) -> list[str]:
        """Of Nova's default, which differs by release, only what it always has."""
        return self._list("enabled_filters", ["ComputeFilter"])

    @property
    def max_placement_results(self) -> int:
        text = (self._values("scheduler", "max_placement_results") or ["1000"])[-1]
        if not text.isdecimal():
            raise FairhopError(f"{self.origin}: max_placement_results is not a number: {text!r}")
        return int(text)

    def loads(self, plugin: str) -> bool:
        ours = (name for name in self.weighers if name.startswith("nova_filters."))
        return plugin in self.enabled_filters or any(name.endswith(f".{plugin}") for name in ours)

    def unheeded(self, plugin: str) -> str | None:
        """The option that names a plugin in vain: misplaced, misspelt or overridden."""
        for group, options in self.sections.items():
            for name, values in options.items():
                if any(plugin in value for value in values):
                    return f"[{group}] {name}"
        return None

    def _values(self, group: str, option: str) -> list[str]:
        return self.sections.get(group, {}).get(option, [])

    def _list(self, option: str, default: list[str]) -> list[str]:
        values = self._values("filter_scheduler", option)
        return types.List()(values[-1]) if values else default


def read(paths: Sequence[Path]) -> Scheduler:
    """A later file wins, and a folder stands for its *.conf, as with Nova's --config-dir."""
    merged: Sections = {}
    for file in _files(paths):
        for group, options in settings.read_sections(file).items():
            for name, values in options.items():
                merged.setdefault(group.lower(), {}).setdefault(name, []).extend(values)
    return Scheduler(", ".join(map(str, paths)), merged)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from sorted(path.glob("*.conf")) if path.is_dir() else [path]
