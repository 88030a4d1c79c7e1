"""The platform-neutral options in group [fairhop], and the types that options share."""

from datetime import timedelta
from typing import Any

from oslo_config import cfg, types

from fairhop.units import parse_duration, parse_share

__all__ = ["OPTIONS", "duration_option", "share_option"]


class _Duration(types.ConfigType):  # type: ignore[type-arg]  # Older releases are not generic.
    def __call__(self, value: Any) -> timedelta:
        return value if isinstance(value, timedelta) else parse_duration(str(value))

    def _formatter(self, value: Any) -> str:
        return str(value)


class _Share(types.ConfigType):  # type: ignore[type-arg]
    def __call__(self, value: Any) -> float:
        return parse_share(str(value))

    def _formatter(self, value: Any) -> str:
        return str(value)


def duration_option(name: str, default: str, help: str) -> cfg.Opt:
    return cfg.Opt(name, type=_Duration("duration"), default=default, help=help)


def share_option(name: str, default: str, help: str) -> cfg.Opt:
    return cfg.Opt(name, type=_Share("share"), default=default, help=help)


OPTIONS = [
    share_option(
        "dominant_share_limit",
        "50%",
        "The audit names a tenant that holds more than this share of any one resource.",
    ),
    share_option(
        "broadness_limit",
        "80%",
        "The audit names a tenant that reaches more than this share of the live hosts.",
    ),
    duration_option(
        "deletion_grace",
        "90s",
        "How long a deletion may go unanswered before it counts as stuck.",
    ),
]
