"""Reads files as people save them, and writes files whole or not at all."""

import codecs
import errno
import functools
import os
import secrets
import stat
import tempfile
from pathlib import Path

from fairhop.errors import FairhopError

__all__ = ["check_writable", "decode", "make_folder", "read_bytes", "read_text", "write_atomically"]


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    chunks: list[bytes] = []
    size = 0
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:  # A pipe's size shows only as it is read.
                size = limit + 1
            while size <= limit and (chunk := file.read(2**24)):
                chunks.append(chunk)
                size += len(chunk)
    except OSError as error:
        raise FairhopError(f"cannot read {path}: {error.strerror}") from error
    if size > limit:
        raise FairhopError(f"{path} is larger than the limit of {limit // 2**20} MiB")
    return b"".join(chunks)


def decode(raw: bytes) -> str:
    """Decode UTF-8, UTF-16 with its mark, or else what Windows saves as "ANSI"."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def read_text(path: Path, limit: int) -> str:
    """Read a hand-written file, whatever its encoding and line ends."""
    return decode(read_bytes(path, limit)).replace("\r\n", "\n").replace("\r", "\n")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FairhopError(f"cannot make the folder {path}: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """For before long work, or work that cannot be undone."""
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise FairhopError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: Path, content: bytes, *, keep_readers: bool = False) -> None:
    """Replace `path`, so that a crash or a full disk leaves the old file as it was.

    It keeps its mode and, if we may set them, its owner and group. With `keep_readers` it is an
    error to lose those, unless anyone may read it.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must not be replaced.
        else:
            _replace(path.resolve(), content, keep_readers)
    except OSError as error:
        raise FairhopError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, content: bytes, keep_readers: bool) -> None:
    draft = path.with_name(f".fairhop-{secrets.token_hex(6)}.tmp")
    try:
        old = path.stat() if path.exists() else None
        # Closed to others from the start, if the old file may have been.
        opener = functools.partial(os.open, mode=0o600 if old else 0o666)
        with open(draft, "xb", opener=opener) as file:
            if old and not _copy_access(file.fileno(), old) and keep_readers:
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


def _copy_access(descriptor: int, old: os.stat_result) -> bool:
    """Whether all who could read the old file can read the new one."""
    try:
        os.fchown(descriptor, old.st_uid, old.st_gid)
    except OSError:
        return bool(old.st_mode & stat.S_IROTH)
    finally:
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
    return True
