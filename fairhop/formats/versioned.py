"""Reads the JSON files that fairhop stores. Each starts with its `format` and `version`."""

from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec

from fairhop.errors import FairhopError
from fairhop.formats import files, json_text

_T = TypeVar("_T")


class Header(msgspec.Struct):
    """The two keys that identify a stored file."""

    format: str = ""
    version: int = 0


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """One kind of stored file."""

    name: str  # The value of its `format` key.
    version: int
    noun: str  # For messages, such as "snapshot".
    command: str  # The command that writes such a file.
    max_bytes: int

    @property
    def header(self) -> dict[str, object]:
        """The keys with which a new file starts."""
        return {"format": self.name, "version": self.version}

    def load(self, path: str | Path, kind: type[_T]) -> _T:
        """Read a file of this format as `kind`, or raise FairhopError."""
        return self.decode(files.read_bytes(Path(path), self.max_bytes), path, kind)

    def decode(self, raw: bytes, file: str | Path, kind: type[_T]) -> _T:
        """Like `load`, for content that is already read. `file` is the name that errors give."""
        # A large file is nearly always ASCII, and a decoded copy would double its memory.
        content = raw if raw.isascii() else files.decode(raw, file).encode()
        try:
            # The header comes first: a later version's keys could be refused as unknown.
            if not content.startswith(self._compact_start):
                self._check(json_text.decode(content, Header), file)
            return json_text.decode(content, kind)
        except (msgspec.DecodeError, RecursionError) as error:
            self.fail(file, error)

    @property
    def _compact_start(self) -> bytes:
        """How a snapshot starts as fairhop writes it. To decode its header would scan it all."""
        return msgspec.json.encode(self.header).removesuffix(b"}") + b","

    def is_format_of(self, raw: bytes, file: str | Path) -> bool:
        """Return whether a file's header names this format, in any version."""
        try:
            return json_text.decode(files.decode(raw, file).encode(), Header).format == self.name
        except (msgspec.DecodeError, RecursionError):
            return False

    def fail(self, file: str | Path, problem: object) -> NoReturn:
        """Raise FairhopError for a file whose content is invalid."""
        raise FairhopError(f"{file} is not a valid {self.noun}: {problem}")

    def _check(self, header: Header, file: str | Path) -> None:
        if header.format != self.name:
            raise FairhopError(f"{file} is not a {self.noun}; `{self.command}` writes one")
        if header.version != self.version:
            raise FairhopError(
                f"{file} has version {header.version}, and this fairhop reads version "
                f"{self.version}; upgrade fairhop"
            )
