"""How a command that runs until it is stopped gets stopped."""

import contextlib
import signal
import threading
from collections.abc import Iterator

__all__ = ["stop_signal"]


@contextlib.contextmanager
def stop_signal() -> Iterator[threading.Event]:
    """The first SIGINT or SIGTERM lets the current run finish. A second one does not wait."""
    stopping = threading.Event()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        # Not in the handler itself, which may have interrupted a holder of the event's lock.
        threading.Thread(target=stopping.set).start()

    for number in before:
        signal.signal(number, stop)
    try:
        yield stopping
    finally:
        restore()
