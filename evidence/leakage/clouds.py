"""A small cloud inside the lab: one project, whose quota is its capacity, with its own losses."""

import math
import random
import threading
import uuid
from datetime import datetime, timezone

from evidence.leakage import tally
from evidence.leakage.cases import FROM_API, TO_API, TO_COMPUTE, Case, Setup
from evidence.leakage.losses import Losses
from evidence.leakage.users import Diary, User
from evidence.results import Run
from tests.live.cloud_lab import guests, layout, seed
from tests.live.cloud_lab.client import Client
from tests.live.cloud_lab.databases import sql
from tests.live.cloud_lab.lossy_proxy import REQUEST, LossyProxy

_SERVERS = """
SELECT i.uuid, i.created_at, i.deleted_at, MIN(a.start_time) FROM {0}.instances i
LEFT JOIN {0}.instance_actions a ON a.instance_uuid = i.uuid AND a.project_id != i.project_id
    AND a.action IN ('stop', 'delete')
WHERE i.project_id = %s GROUP BY i.uuid, i.created_at, i.deleted_at
"""
_ALLOCATED = """
SELECT DISTINCT a.consumer_id FROM placement.allocations a
JOIN placement.consumers c ON c.uuid = a.consumer_id
JOIN placement.projects p ON p.id = c.project_id WHERE p.external_id = %s
"""


class Cloud:
    """One run of one case. Clouds with the same `number` have the same users and the same luck."""

    def __init__(self, admin: Client, case: Case, setup: Setup, number: int) -> None:
        self.case, self._setup, self._seed = case, setup, number
        self.name = f"leakage-{uuid.uuid4().hex[:8]}"
        self.project: str = seed.add_project(admin, self.name)
        quota = {"quota_set": {"instances": setup.capacity}}
        admin.compute.put(f"/os-quota-sets/{self.project}", json=quota)
        self.losses, self._diary = Losses(case.loss, number), Diary()
        self.proxy = LossyProxy(
            lambda way, method: self.losses.survives(TO_API if way == REQUEST else FROM_API, method)
        )

    def user(self, number: int, image: str, stopping: threading.Event) -> User:
        """Return a user who has signed in, and from now on calls Nova through the proxy."""
        client = Client(self.name)
        client.compute.get("/flavors/tiny")
        client.session.session.trust_env = False
        client.session.session.proxies = {"http": self.proxy.url}
        rng = random.Random(f"{self._seed} user {number}")
        return User(client, image, self._setup, self._diary, rng, stopping)

    def orphans(self) -> set[str]:
        """Return the unwanted servers that still have a record, an allocation or a guest."""
        servers = self._servers()
        there = {server.id for server in servers if server.deleted == math.inf}
        there |= {consumer for (consumer,) in sql(_ALLOCATED, self.project)}
        there |= {server.id for server in servers} & set(guests.everywhere())
        return {each for each in there if self._diary.wanted_until.get(each) != math.inf}

    def has_settled(self) -> bool:
        """Return whether no orphan is left that Nova or the reaper should yet remove."""
        if self.case.loss and not self.case.has_reaper:
            return True
        return self.orphans() <= self._diary.deletes_unanswered

    def result(self, start: float, end: float) -> Run:
        """Return the figures of a run from `start` to `end`, and of its last third."""
        servers, wanted, late = self._servers(), self._diary.wanted_until, end - (end - start) / 3
        requests = [(at, served) for at, served in self._diary.requests if at <= end]
        values = {
            "requests": len(requests),
            "unserved": sum(not served for _, served in requests),
            "late_requests": sum(at >= late for at, _ in requests),
            "late_unserved": sum(at >= late and not served for at, served in requests),
            "late_orphans": tally.mean_orphans(servers, wanted, late, end),
            "servers": len(servers),
            "never_heard_of": sum(server.id not in wanted for server in servers),
            "reaped": sum(tally.reaped_at(server, wanted) < math.inf for server in servers),
            "harmed": len(tally.harmed(servers, wanted)),
            "orphans_left": len(self.orphans()),
        }
        return Run(self.case.name, values | self.losses.counts(TO_API, FROM_API, TO_COMPUTE))

    def _servers(self) -> list[tally.Server]:
        return [
            tally.Server(server, *map(_seconds, times))
            for cell in ("cell0", *layout.CELLS)
            for server, *times in sql(_SERVERS.format(cell), self.project)
        ]


def _seconds(moment: datetime | None) -> float:
    return moment.replace(tzinfo=timezone.utc).timestamp() if moment else math.inf
