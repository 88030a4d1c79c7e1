"""JSON, for scripts."""

import msgspec

__all__ = ["render"]


def render(report: object) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=2).decode() + "\n"
