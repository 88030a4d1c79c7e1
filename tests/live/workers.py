"""Processes that run one fairhop command after another, so that Python starts only once."""

import contextlib
import io
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from fairhop.cli.app import main


class Ended(NamedTuple):
    status: int
    out: str
    err: str


@contextlib.contextmanager
def pool(size, **environment):
    """Enter this before starting a thread, since it forks. The workers get no OS_* variable."""
    forking = multiprocessing.get_context("fork")
    executor = ProcessPoolExecutor(size, forking, _set_environment, (environment,))
    try:
        executor.submit(int).result()
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def fairhop(words):
    """Run a command that prints JSON. Only a process's main thread can, as it takes signals."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([*words, "--format=json"])
    return Ended(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def _set_environment(environment):
    for name in [name for name in os.environ if name.startswith("OS_")]:
        del os.environ[name]
    os.environ.update(environment)
