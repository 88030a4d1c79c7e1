"""How a command that runs until it is stopped gets stopped."""

import contextlib
import signal
import threading
from collections.abc import Iterator

__all__ = ["stop_signal"]


@contextlib.contextmanager
def stop_signal() -> Iterator[threading.Event]:
    """The first signal lets the current run finish. A second SIGINT or SIGTERM does not wait."""
    stopping = threading.Event()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # Under nohup it stays ignored.
        before[signal.SIGHUP] = signal.SIG_DFL

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        if signal.SIGHUP in before:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A closing terminal may send two.
        # Not in the handler itself, which may have interrupted a holder of the event's lock.
        threading.Thread(target=stopping.set).start()

    for number in before:
        signal.signal(number, stop)
    try:
        yield stopping
    finally:
        restore()
