"""Projects, from Keystone."""

from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from fairhop.snapshot import Tenant
from nova_filters.api import shapes
from nova_filters.api.client import IDENTITY, Reader
from nova_filters.source.reading import Reading

__all__ = ["read_projects"]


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


def _tenants(projects: Iterable[shapes.Project]) -> dict[str, Tenant]:
    return {
        each.id: Tenant(id=each.id, name=each.name, enabled=each.enabled, parent=each.parent_id)
        for each in projects
    }
