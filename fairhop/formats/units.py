"""Parses and formats durations, sizes, shares and resource amounts."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from fractions import Fraction

from fairhop.formats.words import quoted

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d+)?)\s*(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\s*"
_NUMBER = r"(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d\d?)?"
_PROCESSORS = r"[vp]?(?:cpu|gpu|core)s?|cpu[-_]?v?cores|.*/gpu"
_LONGEST = timedelta(days=36500)
_LABELS = {"cpu": "CPU", "memory_mb": "memory", "disk_gb": "disk"}
_LABELS |= {"volume_gb": "of volumes", "backup_gb": "of backups", "image_gb": "of images"}
_LABELS |= {"ports": "port", "floating_ips": "floating IP"}
_COUNTED = ("ports", "floating_ips")


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `2h`, `1h 30min`, or a bare number of seconds."""
    normal = text.strip().lower()
    if normal[-1:].isdigit() and not re.search("[a-z]", normal):
        normal += "s"
    if not re.fullmatch(f"(?:{_PART})+", normal):
        raise ValueError(f"{quoted(text)} is not a duration such as 90s, 15m, 2h or 7d")
    seconds = sum(float(n) * _SECONDS[unit[0]] for n, unit in re.findall(_PART, normal))
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"{quoted(text)} is more than a hundred years")
    return timedelta(seconds=seconds)


def parse_number(text: str) -> Fraction:
    """Read a decimal number that is not negative, exactly."""
    if not re.fullmatch(_NUMBER, text.strip()):
        raise ValueError(f"{quoted(text)} is not a number such as 8 or 0.5")
    return Fraction(text.strip())


def parse_count(text: str) -> int:
    """Read `6000`, `6,000` or `6_000`."""
    if not re.fullmatch(r"\d{1,30}|\d{1,3}([,_ ]\d{3}){1,9}", text.strip()):
        raise ValueError(f"{quoted(text)} is not a whole number of zero or more")
    return int(re.sub(r"\D", "", text))


def parse_memory(text: str) -> Fraction:
    """Read `16GB`, `512 MiB` or `1.5g` as MiB. As in Hadoop and Nova, a GB is 1,024 MB."""
    match = re.fullmatch(rf"({_NUMBER})\s*([kmgtp])(?:i?b|i)?", text.strip().lower())
    if not match:
        raise ValueError(f"{quoted(text)} is not a size with its unit, such as 512MB or 16GB")
    return Fraction(match[1]) * Fraction(1024) ** ("kmgtp".index(match[2]) - 1)


def parse_quantity(resource: str, text: str) -> tuple[Fraction, bool]:
    """Read an amount of any resource. Return it, and whether it is a size (then in MiB).

    `500m` is half a processor, as in Kubernetes, and 500 MiB of anything else, as in Hadoop.
    """
    match = re.fullmatch(rf"([-+]?)({_NUMBER})\s*([a-zA-Z]*)", text.strip())
    if not match:
        raise ValueError(f"{quoted(text)} is not an amount such as 8, 0.5 or 16GB")
    sign, number, unit = match[1], Fraction(match[2]), match[3]
    if sign == "-" and number:
        raise ValueError(f"{quoted(text)} is negative")
    if not unit:
        return number, False
    if re.fullmatch(_PROCESSORS, resource.lower()):
        if unit != "m":
            raise ValueError(f"{quoted(text)} is not a number of processors such as 2, 0.5 or 500m")
        return number / 1000, False
    if unit.lower() == "b":
        return number / 2**20, True
    return parse_memory(text.strip().lstrip("+-")), True


def parse_exact_share(text: str) -> Fraction:
    """Read `2%` or `0.02`."""
    match = re.fullmatch(rf"({_NUMBER})\s*(%?)", text.strip().lower())
    if not match:
        raise ValueError(f"{quoted(text)} is not a share such as 25% or 0.25")
    share = Fraction(match[1]) / (100 if match[2] else 1)
    if share > 1:
        hint = f"; for a percentage, write {match[1]}%" if not match[2] and share <= 100 else ""
        raise ValueError(f"{quoted(text)} is more than 100%{hint}")
    return share


def parse_share(text: str) -> float:
    """Read `2%` or `0.02` as a float."""
    return float(parse_exact_share(text))


def format_duration(duration: timedelta) -> str:
    """Format a duration, rounded down to the largest unit of which there are at least two."""
    seconds = max(0, int(duration.total_seconds()))
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"


def resource_label(resource: str) -> str:
    """Return the name that people use for a resource, such as `memory` for `memory_mb`."""
    return _LABELS.get(resource, resource)


def in_order(amounts: Mapping[str, float]) -> list[str]:
    """Return the resources in display order: CPU, memory, disk, then the others by name."""
    return [*(r for r in _LABELS if r in amounts), *sorted(amounts.keys() - _LABELS.keys())]


def format_amount(resource: str, amount: float) -> str:
    """Format an amount without its resource's name: `1.5 GiB`, `12`."""
    units = {"_mb": ["MiB", "GiB", "TiB", "PiB"], "_gb": ["GiB", "TiB", "PiB"]}
    scale = units.get(resource[-3:], [""]) if resource in _LABELS else [""]
    while amount >= 1024 and len(scale) > 1:
        amount, scale = amount / 1024, scale[1:]
    return f"{amount:,.1f}".removesuffix(".0") + f" {scale[0]}".rstrip()


def format_amounts(amounts: Mapping[str, float]) -> str:
    """Format the nonzero amounts: `2 CPU, 4 GiB memory, 40 GiB disk`."""
    held = [resource for resource in in_order(amounts) if amounts[resource]]
    plural = {r: "s" * (r in _COUNTED and amounts[r] != 1) for r in held}
    parts = [f"{format_amount(r, amounts[r])} {resource_label(r)}{plural[r]}" for r in held]
    return ", ".join(parts) or "nothing"


def sum_amounts(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Add up amounts by resource, keeping resources whose total is zero."""
    total: dict[str, int] = {}
    for part in parts:
        add_amounts(total, part)
    return total


def add_amounts(total: dict[str, int], part: Mapping[str, int]) -> None:
    """Add `part` to `total`. `Counter.update` takes more than twice as long."""
    for name, amount in part.items():
        total[name] = total.get(name, 0) + amount
