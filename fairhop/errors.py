"""Errors that are the user's to mend, and so are shown as one line without a traceback."""

__all__ = ["FairhopError", "UsageError"]


class FairhopError(Exception):
    """The command could not run. The message names the cause."""


class UsageError(FairhopError):
    """The command line is wrong."""
