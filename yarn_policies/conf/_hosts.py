"""The lists of nodes in a configuration folder."""

import logging
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from fairhop.files import read_text
from fairhop.words import quoted
from yarn_policies.conf import _java, _paths, _xml
from yarn_policies.conf._properties import Properties, UnknownValue

LOG = logging.getLogger(__name__)


def read_hosts(folder: Path, properties: Properties) -> tuple[str, ...] | None:
    hosts = _named_by("include-path", folder, properties) or _workers(folder)
    if not hosts:
        return None
    excluded = {host.lower() for host in _named_by("exclude-path", folder, properties)}
    distinct = {host.lower(): host for host in hosts}
    return tuple(host for name, host in distinct.items() if name not in excluded)


def _named_by(setting: str, folder: Path, properties: Properties) -> list[str]:
    try:
        reference = _java.trim(properties.text(f"yarn.resourcemanager.nodes.{setting}", ""))
    except UnknownValue:
        return []
    path = _paths.find(reference, folder)
    if reference and not path:
        LOG.warning("The list of nodes %s is not found, and is left out", quoted(reference))
    return _read(path) if path else []


def _workers(folder: Path) -> list[str]:
    for name in ("workers", "slaves"):
        hosts = _read(folder / name) if _paths.is_file(folder / name) else []
        if set(hosts) - {"localhost"}:
            return hosts
    return []


def _read(path: Path) -> list[str]:
    if path.suffix.lower() == ".xml":
        return list(_in_xml(_xml.read(path)))
    return [
        word
        for line in read_text(path, _xml.MAX_BYTES).split("\n")
        for word in takewhile(lambda word: not word.startswith("#"), line.split())
    ]


def _in_xml(element: _xml.Element) -> Iterator[str]:
    for child in element.children:
        if (element.tag, child.tag) == ("host", "name"):
            yield from _java.split(child.text)
        yield from _in_xml(child)
