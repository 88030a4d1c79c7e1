"""Hadoop's version numbers, to which vendors append their own."""

import re

__all__ = ["is_before"]


def is_before(version: str | None, major: int, minor: int) -> bool:
    """An unknown version is taken to be a recent one."""
    match = re.match(r"(\d{1,9})\.(\d{1,9})", version or "")
    return match is not None and (int(match[1]), int(match[2])) < (major, minor)
