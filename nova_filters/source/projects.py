"""Projects, from Keystone."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from fairhop.snapshot import Tenant
from fairhop.snapshot.reading import Reading, read_each
from nova_filters.api import shapes
from nova_filters.api.client import IDENTITY, Reader, path
from nova_filters.sections import MissingProject

__all__ = ["read_missing_projects", "read_projects"]


def read_projects(api: Reader) -> Reading[Tenant]:
    projects: Reading[Tenant] = Reading()
    with projects.attempt("list projects"):
        query: dict[str, str] = {}
        while True:
            page = api.get(IDENTITY, "/projects", shapes.Projects, **query)
            known = len(projects.found)
            projects.found.update(_tenants(page.projects))
            if not page.links.next or len(projects.found) == known:
                break
            query = dict(parse_qsl(urlsplit(page.links.next).query))
        if page.truncated and page.projects:
            projects.gaps.append(f"Keystone cut its list of projects off at {len(projects.found)}")
    return projects


def read_missing_projects(
    api: Reader,
    owners: Iterable[str],
    projects: Reading[Tenant],
    remembered: Mapping[str, MissingProject],
    now: datetime,
) -> Reading[MissingProject]:
    """Ask by id for each owner that the list lacks: a list may be cut short, or see one domain."""

    def ask(project: str) -> MissingProject | None:
        if detail := api.find(
            IDENTITY, path("projects", project), shapes.ProjectDetail, subject=project
        ):
            projects.found.update(_tenants([detail.project]))
            return None
        earlier = remembered.get(project, MissingProject(id=project, since=now, times=0))
        return replace(earlier, times=earlier.times + 1)

    unlisted = {owner: owner for owner in owners if owner not in projects.found}
    return read_each(unlisted, ask, "the project record", workers=1)


def _tenants(projects: Iterable[shapes.Project]) -> dict[str, Tenant]:
    return {
        each.id: Tenant(id=each.id, name=each.name, enabled=each.enabled, parent=each.parent_id)
        for each in projects
    }
