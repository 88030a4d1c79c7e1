"""Loads entry-point plugins. fairhop's own packages register the same way as third parties."""

import functools
import importlib.util
from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint
from typing import Any

import stevedore

from fairhop.errors import FairhopError


@functools.cache
def entry_points(kind: str) -> Mapping[str, EntryPoint]:
    """Return the entry points of the group `fairhop.KIND` by name, and import none of them."""
    # stevedore caches the list on disk, which saves reading the metadata of every package.
    manager: stevedore.ExtensionManager[Any] = stevedore.NamedExtensionManager(
        f"fairhop.{kind}", names=[]
    )
    return {each.name: each for each in sorted(manager.list_entry_points(), key=lambda e: e.name)}


class _Plugins(Mapping[str, Any]):
    """Plugins by name. Each is imported when it is first looked up."""

    def __init__(self, entries: Mapping[str, EntryPoint]) -> None:
        self._entries = entries
        self._loaded: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._loaded:
            entry = self._entries[name]
            try:
                self._loaded[name] = entry.load()
            except Exception as error:
                # Skipping a broken check would make an audit look cleaner than the cloud is.
                raise FairhopError(f"cannot load {name} ({entry.value}): {error}") from error
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


@functools.cache
def load(kind: str) -> Mapping[str, Any]:
    """Return the plugins of the entry-point group `fairhop.KIND`, by name.

    Looking one up imports it, and raises FairhopError if that fails.
    """
    return _Plugins(entry_points(kind))


def missing_module(module: str, extra: str) -> str | None:
    """Return how to install an optional module, starting with "needs", or None if it is there."""
    if importlib.util.find_spec(module) is None:
        return f"needs {module}: `pip install {module}`, or fairhop's [{extra}] extra"
    return None
