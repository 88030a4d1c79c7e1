"""Reads group [fairhop] once, at startup, into plain values that the rest of the code receives."""

import copy
import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairhop import plugins
from fairhop.errors import FairhopError
from fairhop.formats.words import did_you_mean

if TYPE_CHECKING:  # Imported late, to keep `fairhop --help` quick.
    from fairhop.conf.conf_files import ConfFiles


LOG = logging.getLogger(__name__)

Settings = Mapping[str, Any]

DEFAULT_FILE = Path("/etc/fairhop/fairhop.conf")
# A key of Settings that is no option. It maps --config-file, --store and --grace to their values,
# if the command line gave them, so that a remedy's commands can repeat them.
COMMAND_LINE = "command_line"
# Another. A command that advises no move and seeks no leak sets it, to spare the site those calls.
SKIP_MOVES = "skip_moves"
# Another. A command that judges or saves what applications do inside their containers sets it. For
# any other, no Spark driver is asked.
READ_SPARK = "read_spark"
# Two more, from the reaper's --reason and --no-notices.
REASON, NO_NOTICES = "reason", "no_notices"
# And the id that `fairhop why` asks about, in lower case.
WHY = "why"
# And a timedelta, for which to read the servers or applications that have ended, for `what-if`.
HISTORY = "history"
# And a dict, from a command that runs until it is stopped. A source keeps in it what it has read,
# so that a later round asks only for what has changed.
EARLIER_ROUNDS = "earlier_rounds"
_GROUP = "fairhop"


def store_location(settings: Settings, *, existing: bool = False) -> str | None:
    """Return the store's path or URL. With `existing`, return None for a missing default store."""
    if settings["store"]:
        return str(settings["store"])
    default = default_store()
    return None if existing and not default.exists() else str(default)


def default_store() -> Path:
    """Return the path of the current user's default SQLite store."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(state, "fairhop/store.db")


def defaults(**overrides: Any) -> Settings:
    """Return the default of every installed option, ignoring all configuration files."""
    return {**_convert({}, "defaults"), **overrides}


def load(path: Path | None = None) -> Settings:
    """Read `path`, or else the default file if there is one."""
    if path is None and not DEFAULT_FILE.exists():
        return defaults()
    from fairhop.conf import conf_files

    path = path or DEFAULT_FILE
    sections = conf_files.parse(path)
    groups = [values for name, values in sections.items() if name.strip().lower() == _GROUP]
    if not groups:
        LOG.warning("%s has no [%s] section, so the defaults apply", path, _GROUP)
    # In fairhop's own file a name may be in any case, and `$name` is not substituted.
    written = {key.lower(): values[-1] for group in groups for key, values in group.items()}
    _refuse_unknown(written, str(path))
    for name, value in written.items():
        conf_files.check_lines(value, f"{path}: [{_GROUP}] {name}")
    return _convert(written, str(path))


def from_conf(conf: "ConfFiles") -> Settings:
    """Return group [fairhop] of a service's files, read with the options of `list_opts`."""
    check_names(conf)
    return {name: conf.value(_GROUP, option) for name, option in _options().items()}


def without_secrets(settings: Settings) -> Settings:
    """Return the settings with each option that may hold a password unset."""
    secret = {name for name, option in _options().items() if option.secret}
    return {
        name: None if name in secret else value
        for name, value in settings.items()
        if name != COMMAND_LINE
    }


def list_opts() -> list[tuple[str, list[Any]]]:
    """Return the options for oslo-config-generator."""
    options = [copy.copy(option) for option in _options().values()]
    for option in options:
        option.mutable = False  # Only Nova rereads its files on SIGHUP.
    return [(_GROUP, options)]


def check_names(conf: "ConfFiles") -> None:
    """Raise if group [fairhop] has an unknown option."""
    _refuse_unknown(conf.sections.get(_GROUP, {}), conf.origin)


def _options() -> dict[str, Any]:
    return {opt.dest: opt for group in plugins.load("options").values() for opt in group}


def _convert(written: Mapping[str, str], origin: str) -> Settings:
    settings = {}
    for name, option in _options().items():
        value = written.get(name) or option.default
        try:
            settings[name] = None if value is None else option.type(value)
        except ValueError as error:
            raise FairhopError(f"{origin}: [{_GROUP}] {name}: {error}") from error
    return settings


def _refuse_unknown(written: Collection[str], origin: str) -> None:
    """Raise for an unknown option, so that a misspelt limit is not silently ignored."""
    known = _options()
    for name in written:
        if name not in known:
            hint = did_you_mean(name, known)
            raise FairhopError(f"{origin}: [{_GROUP}] has no option {name!r}{hint}")
