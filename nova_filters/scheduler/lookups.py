"""Time limits for the calls that a scheduler plugin makes to other services."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures import TimeoutError as FutureTimeoutError
from typing import Any, TypeVar

from fairhop.errors import FairhopError
from fairhop.http import calls

_T = TypeVar("_T")

_BACKOFF_SECONDS = 30  # After a timeout, so that a hung service does not slow every boot.
_MAX_ABANDONED = 8


def started(call: Callable[..., _T], *arguments: Any) -> Future[_T]:
    """Run a call on a thread of its own. A pool would not survive the scheduler's fork."""
    answer: Future[_T] = Future()

    def run() -> None:
        try:
            answer.set_result(call(*arguments))
        except Exception as error:  # noqa: BLE001 - the caller gets it
            answer.set_exception(error)

    threading.Thread(target=run, name="fairhop-lookup", daemon=True).start()
    return answer


class Lookups:
    """Waits for each call only as long as the timeout."""

    def __init__(
        self, timeout: Callable[[], float], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._timeout, self._clock = timeout, clock
        self._lock = threading.Lock()
        self._backoff_until: dict[str, float] = {}
        self._abandoned: Counter[str] = Counter()

    def ask(self, service: str, call: Callable[..., _T], *arguments: Any) -> _T:
        """Return `call(*arguments)`. Raise FairhopError if it fails or times out.

        After a timeout, calls to that service fail at once for a while.
        """
        seconds = self._timeout()
        late = FairhopError(f"{service} did not answer within {seconds:g} s")
        backing_off = self._clock() < self._backoff_until.get(service, float("-inf"))
        if backing_off or self._abandoned[service] >= _MAX_ABANDONED:
            raise late
        answer = started(call, *arguments)
        try:
            failure = answer.exception(seconds)
        except FutureTimeoutError:
            self._backoff_until[service] = self._clock() + _BACKOFF_SECONDS
            self._count(service, 1)
            answer.add_done_callback(lambda _: self._count(service, -1))
            raise late from None
        if failure:
            raise FairhopError(f"{service} could not be asked: {calls.cause(failure)}") from failure
        return answer.result()

    def _count(self, service: str, change: int) -> None:
        with self._lock:
            self._abandoned[service] += change
