"""Reads group [fairhop] once, at the edge. Everything below gets plain values."""

import copy
import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from fairhop import files, plugins
from fairhop.errors import FairhopError
from fairhop.words import did_you_mean

__all__ = [
    "DEFAULT_FILE",
    "Sections",
    "Settings",
    "check_names",
    "default_store",
    "defaults",
    "from_sections",
    "list_opts",
    "load",
    "read_sections",
    "store_location",
]

LOG = logging.getLogger(__name__)

Settings = Mapping[str, Any]
Sections = dict[str, dict[str, list[str]]]  # Each option with all its values, in order.

DEFAULT_FILE = Path("/etc/fairhop/fairhop.conf")
_GROUP = "fairhop"
_MAX_BYTES = 2**20


def store_location(settings: Settings, *, existing: bool = False) -> str | None:
    """Where the store is. With `existing`, the default one counts only if it is there."""
    if settings["store"]:
        return str(settings["store"])
    default = default_store()
    return None if existing and not default.exists() else str(default)


def default_store() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(state, "fairhop/store.db")


def defaults(**overrides: Any) -> Settings:
    """Every installed option at its default, whatever files this machine has."""
    return {**_convert({}, "defaults"), **overrides}


def load(path: Path | None = None) -> Settings:
    """Read `path`, or else the default file if there is one."""
    if path is None and not DEFAULT_FILE.exists():
        return defaults()
    path = path or DEFAULT_FILE
    sections = read_sections(path)
    if _group(sections) is None:
        LOG.warning("%s has no [%s] section, so the defaults apply", path, _GROUP)
    return from_sections(sections, str(path))


def from_sections(sections: Sections, origin: str) -> Settings:
    return _convert(_group(sections) or {}, origin)


def list_opts() -> list[tuple[str, list[Any]]]:
    """For oslo-config-generator."""
    options = [copy.copy(option) for option in _options().values()]
    for option in options:
        option.mutable = False  # Only Nova rereads its files on SIGHUP.
    return [(_GROUP, options)]


def check_names(path: Path) -> None:
    """Raise if group [fairhop] of a service's configuration file has an unknown option."""
    _refuse_unknown(_group(read_sections(path)) or {}, _options(), str(path))


def _options() -> dict[str, Any]:
    return {opt.dest: opt for group in plugins.load("options").values() for opt in group}


def read_sections(path: Path) -> Sections:
    """Any service's configuration file, as it is written."""
    from oslo_config import cfg, iniparser  # Late, to keep `fairhop --help` quick.

    sections: Sections = {}
    lines = files.read_text(path, _MAX_BYTES).split("\n")
    try:
        # oslo.config's own parser, fed by us because it cannot read a byte-order mark.
        iniparser.BaseParser.parse(cfg.ConfigParser(str(path), sections), lines)
    except iniparser.ParseError as error:
        raise FairhopError(f"{path}, line {error.lineno}: {error.msg}") from error
    return sections


def _group(sections: Sections) -> dict[str, str] | None:
    groups = [values for name, values in sections.items() if name.strip().lower() == _GROUP]
    if not groups:
        return None
    return {key.lower(): values[-1] for group in groups for key, values in group.items()}


def _convert(written: Mapping[str, str], origin: str) -> Settings:
    options = _options()
    _refuse_unknown(written, options, origin)
    settings = {}
    for name, option in options.items():
        value = written.get(name) or option.default
        try:
            settings[name] = None if value is None else option.type(value)
        except ValueError as error:
            raise FairhopError(f"{origin}: [{_GROUP}] {name}: {error}") from error
    return settings


def _refuse_unknown(written: Collection[str], known: Collection[str], origin: str) -> None:
    """A misspelt limit must not pass for one that is in force."""
    for name in written:
        if name not in known:
            hint = did_you_mean(name, known)
            raise FairhopError(f"{origin}: [{_GROUP}] has no option {name!r}{hint}")
