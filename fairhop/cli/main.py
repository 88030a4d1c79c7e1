"""The entry point of the `fairhop` process.

It handles Ctrl-C, a closed pipe and a lack of memory, also while the rest is being imported. So
each import is inside a function.
"""

import gc
import os
import sys
from typing import TextIO

_INTERRUPTED = 130  # As a shell reports SIGINT and SIGPIPE.
_PIPE_CLOSED = 141


def main() -> int:
    """Run the command line, and return its exit status."""
    # Each OpenBLAS thread reserves memory, and one that cannot start interrupts the process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from fairhop.cli import signals

        with signals.record_interrupts():
            status = _run()
        if status and signals.was_interrupted():
            status = _INTERRUPTED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    gc.freeze()  # Or Python would scan and free every object as it exits.
    _flush(sys.stderr)
    return status if _flush(sys.stdout) else status or _PIPE_CLOSED


def _run() -> int:
    from fairhop.cli import signals
    from fairhop.formats.exceptions import describe, traceback_text
    from fairhop.formats.redaction import passwords_in
    from fairhop.formats.words import printable

    try:
        from fairhop.cli import app

        return app.main()
    except SystemExit as exit_:
        if isinstance(exit_.code, str):
            print(f"fairhop: {printable(exit_.code)}", file=sys.stderr)
            return 1
        return exit_.code or 0
    except BrokenPipeError:
        return _PIPE_CLOSED
    except Exception as error:  # noqa: BLE001 - Python would print it unescaped
        if "--debug" in sys.argv:
            print(traceback_text(error, passwords_in(sys.argv)), file=sys.stderr)
        elif not signals.was_interrupted():
            print(f"fairhop: {printable(describe(error))}", file=sys.stderr)
        return 1


def _flush(stream: TextIO | None) -> bool:
    """Flush a standard stream. If it cannot be written, drop its output and return False."""
    if stream is None or stream.closed:
        return True
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Or Python retries at exit.
        return False
    return True
