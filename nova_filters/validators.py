"""Lets nova-api refuse a misspelt `fairhop:` extra spec, from microversion 2.86."""

from typing import Any

from nova.api.validation.extra_specs import base

__all__ = ["register"]


def register() -> list[Any]:
    return [
        base.ExtraSpecValidator(
            name="fairhop:data_location",
            description="Where the flavor's servers have their data.",
            value={
                "type": str,
                "description": "Places, addresses or URLs, with commas between them.",
                "pattern": r"\s*[^\s,]+(\s*,\s*[^\s,]+){0,15}\s*",
            },
        ),
        base.ExtraSpecValidator(
            name="fairhop:max_hops",
            description="How far from its data a new server may be.",
            value={"type": int, "description": "A number of hops.", "min": 0, "max": 255},
        ),
    ]
