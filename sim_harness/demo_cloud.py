"""The demo's cloud: twelve hosts, a few ordinary tenants, and planted problems."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sim_harness.cloud import ModelCloud
from sim_harness.cloud.records import Project, Server

__all__ = ["Problem", "build"]

_HISTORY = timedelta(days=9)


@dataclass(frozen=True)
class Problem:
    story: str
    check: str  # The check that should find it, and the id that it should name.
    subject: str


class _Scene:
    def __init__(self, start: datetime) -> None:
        self.cloud = ModelCloud(start)
        hosts = [
            self.cloud.add_host(f"compute-{n:02}", 32, 131072, 2000, cell=f"cell{1 + n // 7}")
            for n in range(1, 13)
        ]
        self._hosts = itertools.cycle(hosts)

    def boot(self, project: Project, name: str, vcpus: int = 4, memory_gb: int = 8) -> Server:
        self.cloud.advance(600)
        return self.cloud.boot(name, project, next(self._hosts), vcpus, memory_gb * 1024, 40)

    def tenant(self, name: str, servers: int, vcpus: int, memory_gb: int) -> Project:
        project = self.cloud.add_project(name)
        for number in range(1, servers + 1):
            self.boot(project, f"{name}-{number}", vcpus, memory_gb)
        return project

    def plant(self, end: datetime) -> Iterator[Problem]:
        cloud = self.cloud
        self.tenant("web-shop", 7, 4, 8)
        self.tenant("billing", 3, 8, 16)
        ci = self.tenant("ci", 5, 16, 8)
        yield Problem(
            "Project analytics has taken more than half of the memory.",
            "tenant.dominant-share",
            self.tenant("analytics", 11, 16, 80).id,
        )
        yield Problem(
            "Project probe keeps one tiny server on every host.",
            "tenant.broadness",
            self.tenant("probe", 12, 1, 1).id,
        )
        runner = self.boot(ci, "ci-runner-4711", 16, 8)
        cloud.now = end - timedelta(hours=26)
        cloud.lose_delete(runner)
        yield Problem(
            "Yesterday the message that should have deleted ci-runner-4711 was lost.",
            "openstack.stuck-deletion",
            runner.id,
        )
        cloud.now = end


def build(now: datetime) -> tuple[ModelCloud, list[Problem]]:
    now = now.replace(microsecond=0)
    scene = _Scene(now - _HISTORY)
    return scene.cloud, list(scene.plant(now))
