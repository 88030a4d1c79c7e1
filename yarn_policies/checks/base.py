"""What YARN's checks share."""

from collections.abc import Iterable, Iterator, Mapping

from fairhop.audit import Check, Evidence, Finding, NotChecked, Subject, Table
from fairhop.words import code, shell_line
from yarn_policies.conf import Properties, UnknownValue
from yarn_policies.configuration import properties_of
from yarn_policies.sections import CLUSTER, MANAGER_SETTINGS, PLATFORM, Configuration

__all__ = [
    "Result",
    "YarnCheck",
    "cluster_subject",
    "doubts",
    "manager_properties",
    "terminate_command",
    "to_set",
]

Result = Finding | NotChecked | Table


class YarnCheck(Check):
    platform = PLATFORM
    finds_leaks = False


def cluster_subject(evidence: Evidence) -> Subject:
    name = evidence[CLUSTER][0].name
    return Subject("cluster", name, name)


def manager_properties(evidence: Evidence) -> Properties:
    if not evidence[MANAGER_SETTINGS]:
        raise UnknownValue("the ResourceManager's settings could not be read")
    return properties_of(evidence[MANAGER_SETTINGS][0])


def doubts(configurations: Iterable[Configuration]) -> Iterator[NotChecked]:
    for doubt in dict.fromkeys(each.doubt for each in configurations if each.doubt):
        yield NotChecked(reason=doubt, partly=True)


def terminate_command(application: str) -> str:
    return code(f"fairhop terminate --yarn URL {shell_line(application)} --apply")


def to_set(properties: Mapping[str, str]) -> str:
    *rest, last = (code(f"{name}={value}") for name, value in properties.items())
    return f"{', '.join(rest)} and {last}" if rest else last
