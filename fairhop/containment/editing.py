"""Edits the containment file atomically, one writer at a time."""

import contextlib
import fcntl
import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fairhop.containment import file
from fairhop.containment.file import RulesFile
from fairhop.errors import FairhopError
from fairhop.formats import files
from fairhop.policy.rules import Policy

_LOCK_WAIT_SECONDS = 10


def read(path: Path) -> RulesFile | None:
    """Read the containment file, or return None if it does not exist.

    Raise FairhopError if it is unreadable or invalid.
    """
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return None
    except OSError as error:
        raise FairhopError(f"cannot read {path}: {error.strerror}") from error
    if not stat.S_ISREG(mode):
        raise FairhopError(f"{path} is not a regular file")
    return file.load(path)


def edit(
    path: Path, change: Callable[[Policy], Policy], *, dry_run: bool = False
) -> tuple[RulesFile | None, RulesFile]:
    """Apply `change` to the file's policy under a lock, and return the old and new contents."""
    read(path)  # Fail before a lock file is left beside a file that is not ours.
    with contextlib.nullcontext() if dry_run else _locked(path.resolve()):
        before = read(path)
        policy = change(before.policy if before else file.new_policy())
        content = file.dumps(policy)
        if len(content) > file.MAX_BYTES:
            raise FairhopError(
                f"{path} would pass its limit of {file.MAX_BYTES // 2**20} MiB; "
                "one cap for everyone can stand for many"
            )
        file.loads(content, "the changed rules")
        if before and before.policy == policy:
            return before, before
        if not dry_run:
            files.write_atomically(path, content, private=False, keep_readers=True)
    return before, RulesFile(policy, hashlib.sha256(content).hexdigest())


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lock a file beside `path`, since `path` itself gets replaced. Readers take no lock."""
    lock = path.with_name(f".{path.name}.lock")
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    with contextlib.ExitStack() as stack:
        try:
            # Closed to others: whoever can open it can hold up a quarantine.
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o660)
            stack.callback(os.close, descriptor)
            while not _try_lock(descriptor):
                if time.monotonic() >= deadline:
                    raise FairhopError(f"another writer holds {lock}, so nothing was changed")
                time.sleep(0.02)
        except OSError as error:
            raise FairhopError(f"cannot write {path}: {error.strerror} ({lock.name})") from error
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
