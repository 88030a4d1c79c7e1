"""fairhop's own topology format."""

import re

from fairhop import yaml_text
from fairhop.policy.distance import Kind, Network
from fairhop.words import did_you_mean, quoted
from fairhop.yaml_text import Value

_VERSION = "1"
_BACKBONE = "(backbone)"  # No place of the operator's can have this name.
_NAME = re.compile(r"[\w/][\w.:@#/+-]{0,254}")
_MACHINES = {"hosts": Kind.HOST, "storage": Kind.STORAGE}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def parse(text: str, file: str) -> Network:
    document = yaml_text.parse(text, file)
    _check_version(document)
    keys = ("version", "regions", "racks", "routers", "links", "backbone")
    top = document.fields("a topology", keys)
    builder = _Builder(_BACKBONE if _has_backbone(top) else None)
    if "regions" in top:
        builder.add_regions(top["regions"])
    if "racks" in top:
        builder.add_racks(top["racks"], builder.root)
    if "routers" in top:
        for router in top["routers"].items("routers"):
            builder.add(router, Kind.ROUTER, None)
    if "links" in top:
        for link in top["links"].items("links"):
            builder.add_link(link)
    if Kind.HOST not in builder.places.values():
        document.fail("the topology has no hosts")
    return Network(builder.places, builder.links)


def _check_version(document: Value) -> None:
    """First of all, since a later version may have keys that would read as typos."""
    for key, value in document.pairs("`version: 1` and then regions or racks"):
        if key.text("a key").lower() == "version":
            version = value.text("a version").removesuffix(".0")
            if version != _VERSION:
                value.fail(f"this fairhop reads version {_VERSION}, not {quoted(version)}")


def _has_backbone(top: dict[str, Value]) -> bool:
    if "backbone" not in top:
        return True
    word = top["backbone"].text("true or false").lower()
    if word not in _SWITCHES:
        top["backbone"].fail(f"backbone is true or false, not {quoted(word)}")
    return _SWITCHES[word]


class _Builder:
    def __init__(self, root: str | None) -> None:
        self.root = root
        self.places: dict[str, Kind] = {root: Kind.ROUTER} if root else {}
        self.links: list[tuple[str, str]] = []
        self._declared: dict[str, tuple[str, int]] = {}

    def add(self, value: Value, kind: Kind, uplink: str | None) -> str:
        name = value.text(f"the name of a {kind.value}")
        if not _NAME.fullmatch(name):
            value.fail(
                f"{quoted(name)} is not a name: use letters, digits and . _ - : / @ # +, "
                "and write several names as [a, b]"
            )
        if name.lower() in ("racks", *_MACHINES) and kind.forwards:
            value.fail(f"`{name}:` stands where the name of a {kind.value} belongs; indent it more")
        if name.lower() in self._declared:
            first, line = self._declared[name.lower()]
            value.fail(
                f"{name!r} is already a {self.places[first].value}, on line {line}; "
                "every name must be unique"
            )
        self._declared[name.lower()] = (name, value.line)
        self.places[name] = kind
        if uplink:
            self.links.append((name, uplink))
        return name

    def add_regions(self, regions: Value) -> None:
        for key, body in regions.pairs("regions"):
            region = self.add(key, Kind.REGION, self.root)
            fields = body.fields(f"region {region}", ("racks", *_MACHINES))
            if "racks" in fields:
                self.add_racks(fields.pop("racks"), region)
            self._add_machines(fields, region)

    def add_racks(self, racks: Value, uplink: str | None) -> None:
        for key, body in racks.pairs("racks"):
            rack = self.add(key, Kind.RACK, uplink)
            fields = body.fields(f"rack {rack}", _MACHINES) if body.is_mapping else {"hosts": body}
            self._add_machines(fields, rack)

    def _add_machines(self, fields: dict[str, Value], switch: str) -> None:
        for key, machines in fields.items():
            for machine in machines.items(key):
                if machine.content is not None:
                    self.add(machine, _MACHINES[key], switch)

    def add_link(self, link: Value) -> None:
        ends = [self._resolve(end) for end in link.items("two places")]
        if len(ends) != 2 or ends[0] == ends[1]:
            link.fail("a link joins two different places, as in `- [east, west]`")
        self.links.append((ends[0], ends[1]))

    def _resolve(self, end: Value) -> str:
        name = end.text("the name of a place")
        if name.lower() not in self._declared:
            end.fail(f"no place is called {quoted(name)}{did_you_mean(name, self.places)}")
        return self._declared[name.lower()][0]
