"""What the topology commands that write a file share."""

import contextlib
from pathlib import Path

from fairhop.errors import UsageError

__all__ = ["refuse_to_overwrite"]


def refuse_to_overwrite(source: str, output: Path | None) -> None:
    with contextlib.suppress(OSError):
        if output and output.is_file() and output.samefile(source):
            raise UsageError(f"-o {output} would overwrite the topology that is being read")
