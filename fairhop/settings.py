"""Reads group [fairhop] once, at the edge. Everything below gets plain values."""

import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from fairhop import files, plugins
from fairhop.errors import FairhopError
from fairhop.words import did_you_mean

__all__ = ["DEFAULT_FILE", "Settings", "check_names", "defaults", "load", "store_location"]

LOG = logging.getLogger(__name__)

Settings = Mapping[str, Any]

DEFAULT_FILE = Path("/etc/fairhop/fairhop.conf")
_GROUP = "fairhop"
_MAX_BYTES = 2**20


def store_location(settings: Settings, *, existing: bool = False) -> str | None:
    """Where the store is. With `existing`, the default one counts only if it is there."""
    if settings["store"]:
        return str(settings["store"])
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    default = state / "fairhop/store.db"
    return None if existing and not default.exists() else str(default)


def defaults(**overrides: Any) -> Settings:
    """Every installed option at its default, whatever files this machine has."""
    return {**_convert({}, "defaults"), **overrides}


def load(path: Path | None = None) -> Settings:
    """Read `path`, or else the default file if there is one."""
    if path is None and not DEFAULT_FILE.exists():
        return defaults()
    path = path or DEFAULT_FILE
    written = _read_group(path)
    if written is None:
        LOG.warning("%s has no [%s] section, so the defaults apply", path, _GROUP)
    return _convert(written or {}, str(path))


def check_names(path: Path) -> None:
    """Raise if group [fairhop] of a service's configuration file has an unknown option."""
    _refuse_unknown(_read_group(path) or {}, _options(), str(path))


def _options() -> dict[str, Any]:
    return {opt.dest: opt for group in plugins.load("options").values() for opt in group}


def _read_group(path: Path) -> dict[str, str] | None:
    from oslo_config import cfg, iniparser  # Late, to keep `fairhop --help` quick.

    sections: dict[str, dict[str, list[str]]] = {}
    lines = files.read_text(path, _MAX_BYTES).split("\n")
    try:
        # oslo.config's own parser, fed by us because it cannot read a BOM or UTF-16.
        iniparser.BaseParser.parse(cfg.ConfigParser(str(path), sections), lines)
    except iniparser.ParseError as error:
        raise FairhopError(f"{path}, line {error.lineno}: {error.msg}") from error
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
