"""Reads files up to a size limit, and writes them atomically."""

import contextlib
import errno
import functools
import io
import os
import secrets
import stat
import tempfile
from pathlib import Path

from fairhop.errors import FairhopError

_PRIVATE = 0o600
_ACL = "system.posix_acl_access"


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    chunks: list[bytes] = []
    size = 0
    try:
        with path.open("rb") as file:
            stated = os.fstat(file.fileno()).st_size  # A pipe's size shows only as it is read.
            if stated > limit:
                size = limit + 1
            # A file comes as one chunk, which `join` need not copy.
            while size <= limit and (chunk := file.read(max(stated - size, 2**16))):
                chunks.append(chunk)
                size += len(chunk)
    except OSError as error:
        raise FairhopError(f"cannot read {path}: {error.strerror}") from error
    if size > limit:
        raise FairhopError(f"{path} is larger than the limit of {limit // 2**20} MiB")
    return b"".join(chunks)


def decode(raw: bytes, file: str | Path) -> str:
    """Decode UTF-8 with any line ends. `file` is the name that an error gives."""
    try:
        return io.TextIOWrapper(io.BytesIO(raw), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise FairhopError(
            f"{file}, line {line}: the encoding is not UTF-8; save it as UTF-8 "
            '(in a spreadsheet, as "CSV UTF-8"), or convert it with `iconv -f ENCODING -t UTF-8`'
        ) from error


def read_text(path: Path, limit: int) -> str:
    """Read a UTF-8 file of at most `limit` bytes."""
    return decode(read_bytes(path, limit), path)


def make_folder(path: Path, *, private: bool = False) -> None:
    """Create a directory and its parents, or raise FairhopError."""
    try:
        path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    except OSError as error:
        raise FairhopError(f"cannot make the folder {path}: {error.strerror}") from error


def create(path: Path, *, like: Path | None = None) -> None:
    """Create an empty file unless it exists: private, or with the permissions of `like`."""
    opener = functools.partial(os.open, mode=_PRIVATE)
    with contextlib.suppress(FileExistsError), open(path, "xb", opener=opener) as file:
        if like:
            _copy_access(like, file.fileno())


def check_writable(path: Path) -> None:
    """Raise FairhopError if `path` cannot be written. Call before slow or irreversible work."""
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise FairhopError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(
    path: Path, content: bytes, *, private: bool = True, keep_readers: bool = False
) -> None:
    """Replace `path`, so that a crash or a full disk leaves the old file as it was.

    A new file is closed to other users if `private`, and otherwise follows the umask. An existing
    file keeps its mode, its ACL and, where permitted, its owner and group. With `keep_readers`,
    losing the owner or group is an error unless the file is world-readable.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must not be replaced.
        else:
            _replace(path.resolve(), content, private, keep_readers)
    except OSError as error:
        raise FairhopError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, content: bytes, private: bool, keep_readers: bool) -> None:
    draft = path.with_name(f".fairhop-{secrets.token_hex(6)}.tmp")
    try:
        exists = path.exists()
        # Closed to others from the start, if the old file may have been.
        opener = functools.partial(os.open, mode=_PRIVATE if private or exists else 0o666)
        with open(draft, "xb", opener=opener) as file:
            if exists and not _copy_access(path, file.fileno()) and keep_readers:
                raise FairhopError(
                    f"cannot keep the owner and group of {path}, which the scheduler may need to "
                    "read it; run this as its owner or as root"
                )
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(model: Path, descriptor: int) -> bool:
    """Copy the owner, ACL and mode of `model`. Return whether all its readers keep access."""
    old = model.stat()
    with contextlib.suppress(OSError):  # A group member may set the group.
        os.fchown(descriptor, -1, old.st_gid)
    with contextlib.suppress(OSError):  # Only root may set the owner.
        os.fchown(descriptor, old.st_uid, -1)
    with contextlib.suppress(OSError, AttributeError):  # There is no ACL, or this is not Linux.
        os.setxattr(descriptor, _ACL, os.getxattr(model, _ACL))
    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
    new = os.fstat(descriptor)
    return (new.st_uid, new.st_gid) == (old.st_uid, old.st_gid) or bool(old.st_mode & stat.S_IROTH)
