"""The cliff application."""

import logging
import sys
import warnings
from collections.abc import Sequence

from cliff import app, command, commandmanager
from cliff.help import HelpExit

import fairhop
from fairhop import plugins
from fairhop.cli import listing, signals
from fairhop.errors import FairhopError
from fairhop.formats.exceptions import describe, is_out_of_memory, traceback_text
from fairhop.formats.redaction import passwords_in, redacted
from fairhop.formats.words import did_you_mean, printable

_OWN_PACKAGES = ("fairhop", "nova_filters", "yarn_policies", "sim_harness")


class _LazyCommands(commandmanager.CommandManager):
    """Imports only the command that runs. cliff's own imports all, and hides those that fail."""

    def load_commands(self, namespace: str) -> None:
        for name, entry in plugins.entry_points("commands").items():
            self.commands[name.replace("_", " ")] = entry


class _App(app.App):
    NAME = "fairhop"
    LOG = logging.getLogger("fairhop")
    CONSOLE_MESSAGE_FORMAT = "fairhop: %(message)s"

    def __init__(self, passwords: Sequence[str]) -> None:
        super().__init__(
            description="Puts work near its data, keeps tenants fair, and finds leaked resources.",
            version=fairhop.__version__,
            command_manager=_LazyCommands("fairhop.commands"),
            deferred_help=True,
        )
        self._passwords = passwords
        # To name the package of each command, cliff's help would read the list of files of every
        # installed package. That took a third of its time.
        command._dists_by_mods = {}  # type: ignore[assignment]
        self.parser.prog = self.NAME
        self.parser.allow_abbrev = False  # Or a command's own options could match a global one.

    def configure_logging(self) -> None:
        earlier = set(logging.getLogger().handlers)
        super().configure_logging()
        for handler in set(logging.getLogger().handlers) - earlier:
            handler.addFilter(_explain_exception)
            handler.addFilter(self._make_safe)
        # Libraries log what we then report properly, and at DEBUG whole API answers.
        logging.getLogger().setLevel(logging.WARNING if self.options.debug else logging.CRITICAL)
        for name in _OWN_PACKAGES:
            logging.getLogger(name).setLevel(logging.DEBUG)

    def _make_safe(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = printable(redacted(record.getMessage(), self._passwords)), ()
        if record.exc_info and (error := record.exc_info[1]):
            record.exc_text = traceback_text(error, self._passwords)
        return True

    def print_help_if_requested(self) -> None:
        for name, entry in plugins.entry_points("commands").items():
            is_own = entry.module.partition(".")[0] in _OWN_PACKAGES
            if self.options.deferred_help and is_own and (listed := listing.for_help(entry)):
                self.command_manager.add_command(name.replace("_", " "), listed)
        super().print_help_if_requested()

    def interact(self) -> None:
        """With no command, show the help instead of opening cliff's shell."""
        self.options.deferred_help = True
        self.print_help_if_requested()

    def run_subcommand(self, argv: list[str]) -> int:
        try:
            self.command_manager.find_command(argv)
        except ValueError:  # cliff would put its advice on stdout.
            from fairhop.cli.command import Exit

            names = [name for name, _ in self.command_manager]
            family = sorted(name for name in names if name.split()[0] == argv[0])
            hint = f" (try {', '.join(family)})" if family else did_you_mean(argv[0], names)
            self.LOG.error("no command %r%s; see `fairhop --help`", " ".join(argv[:2]), hint)
            return Exit.USAGE
        return super().run_subcommand(argv)


def _explain_exception(record: logging.LogRecord) -> bool:
    """cliff logs an exception as its text, which may be empty or many lines."""
    error = record.msg
    if not isinstance(error, Exception):
        return True
    if signals.was_interrupted():
        return False
    if not isinstance(error, FairhopError) or is_out_of_memory(error):
        record.msg = describe(error)
    return True


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command in this process, and return its exit status."""
    arguments, root = list(sys.argv[1:] if argv is None else argv), logging.getLogger()
    handlers, level = list(root.handlers), root.level
    try:
        with warnings.catch_warnings():
            if not sys.warnoptions:
                warnings.simplefilter("ignore")  # Other packages' deprecations.
            return int(_App(passwords_in(arguments)).run(arguments))
    except HelpExit:
        return 0
    finally:
        for handler in set(root.handlers) - set(handlers):
            handler.close()
        root.handlers[:] = handlers
        root.setLevel(level)
