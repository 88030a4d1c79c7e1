"""A user of real Nova, who behaves as in the VM leakage paper."""

import math
import random
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from keystoneauth1 import exceptions

from evidence.leakage.cases import Setup
from tests.live.cloud_lab.client import Client
from tests.live.processes import LabError


@dataclass
class Diary:
    """What the users of one cloud know."""

    requests: list[tuple[float, bool]] = field(default_factory=list)  # Its end, and if served.
    wanted_until: dict[str, float] = field(default_factory=dict)  # By the server's id.
    deletes_unanswered: set[str] = field(default_factory=set)


@dataclass
class User:
    """Thinks, asks for a server, holds it and deletes it, until `stopping` is set."""

    client: Client
    image: str
    setup: Setup
    diary: Diary
    rng: random.Random
    stopping: threading.Event

    def run(self) -> None:
        """A server that the user holds at the end stays wanted."""
        while not self._is_stopped_within(self.setup.think):
            server = self._request()
            self.diary.requests.append((time.time(), server is not None))
            if self._is_stopped_within(self.setup.hold if server else 0):
                return
            if server:
                self._delete(server)

    def _is_stopped_within(self, mean_seconds: float) -> bool:
        return self.stopping.wait(mean_seconds * self.rng.expovariate(1))

    def _request(self) -> str | None:
        """Nova cannot tell a retry from a new request, so a lost answer leaves an orphan."""
        body = {"name": "work", "flavorRef": "tiny", "imageRef": self.image, "networks": "none"}
        for attempt in range(self.setup.request_attempts):
            if attempt and self.stopping.wait(self.setup.request_pause):
                break
            answer = self._call("POST", "/servers", (202, 403), json={"server": body})
            if answer is not None and answer.ok:
                server: str = answer.json()["server"]["id"]
                self.diary.wanted_until[server] = math.inf
                if self._becomes_active(server):
                    return server
                self._delete(server)
        return None

    def _becomes_active(self, server: str) -> bool:
        """Showing the server is also what claims it."""
        for _ in range(self.setup.polls):
            time.sleep(self.setup.poll)
            answer = self._call("GET", f"/servers/{server}", (200, 404))
            if answer is not None:
                status = answer.json()["server"]["status"] if answer.ok else "DELETED"
                if status != "BUILD":
                    return status == "ACTIVE"
        return False

    def _delete(self, server: str) -> None:
        self.diary.wanted_until[server] = time.time()
        for _ in range(self.setup.delete_attempts):
            if self._call("DELETE", f"/servers/{server}", (204, 404)) is not None:
                return
        self.diary.deletes_unanswered.add(server)

    def _call(self, method: str, path: str, expected: tuple[int, ...], **more: Any) -> Any:
        """Return Nova's answer, or None if a message was lost or the call is worth another try."""
        try:
            answer = self.client.compute.request(path, method, raise_exc=False, **more)
        except exceptions.ConnectFailure:
            return None
        if answer.status_code == 409 or answer.status_code >= 500:
            return None
        if answer.status_code not in expected:
            raise LabError(f"{method} {path} gave {answer.status_code}: {answer.text}")
        return answer
