"""Durations and amounts, as people write and read them."""

import re
from collections.abc import Mapping
from datetime import timedelta

from fairhop.words import quoted

__all__ = [
    "format_amount",
    "format_amounts",
    "format_duration",
    "in_order",
    "parse_duration",
    "parse_share",
    "resource_label",
]

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d+)?)\s*(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\s*"
_LONGEST = timedelta(days=36500)
_LABELS = {"cpu": "CPU", "memory_mb": "memory", "disk_gb": "disk"}


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `2h`, `1h 30min`, or a bare number of seconds."""
    spelled = text.strip().lower()
    if spelled[-1:].isdigit() and not re.search("[a-z]", spelled):
        spelled += "s"
    if not re.fullmatch(f"(?:{_PART})+", spelled):
        raise ValueError(f"{quoted(text)} is not a duration such as 90s, 15m, 2h or 7d")
    seconds = sum(float(n) * _SECONDS[unit[0]] for n, unit in re.findall(_PART, spelled))
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"{quoted(text)} is more than a hundred years")
    return timedelta(seconds=seconds)


def parse_share(text: str) -> float:
    """Read `2%` or `0.02`."""
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*", text)
    if not match or (share := float(match[1]) / (100 if match[2] else 1)) > 1:
        raise ValueError(f"{quoted(text)} is not a share from 0% to 100%, such as 25% or 0.25")
    return share


def format_duration(duration: timedelta) -> str:
    """Round down to the largest unit of which there are at least two."""
    seconds = max(0, int(duration.total_seconds()))
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"


def resource_label(resource: str) -> str:
    return _LABELS.get(resource, resource)


def in_order(amounts: Mapping[str, float]) -> list[str]:
    """CPU, memory and disk, then the other resources by name."""
    return [*(r for r in _LABELS if r in amounts), *sorted(amounts.keys() - _LABELS.keys())]


def format_amount(resource: str, amount: float) -> str:
    """An amount without its resource's name: `1.5 GiB`, `12`."""
    units = {"memory_mb": ["MiB", "GiB", "TiB", "PiB"], "disk_gb": ["GiB", "TiB", "PiB"]}
    scale = units.get(resource, [""])
    while amount >= 1024 and len(scale) > 1:
        amount, scale = amount / 1024, scale[1:]
    return f"{amount:,.1f}".removesuffix(".0") + f" {scale[0]}".rstrip()


def format_amounts(amounts: Mapping[str, float]) -> str:
    """`2 CPU, 4 GiB memory, 40 GiB disk`."""
    held = [resource for resource in in_order(amounts) if amounts[resource]]
    parts = [f"{format_amount(r, amounts[r])} {resource_label(r)}" for r in held]
    return ", ".join(parts) or "nothing"
