"""Reads and writes an operator's description of their network. See docs/topology.md."""

import logging
from collections.abc import Callable
from pathlib import Path

from fairhop import files
from fairhop.errors import UsageError
from fairhop.policy.distance import Network
from fairhop.topology import _yaml_format
from fairhop.topology._builder import Builder
from fairhop.topology._tidy import tidy
from fairhop.words import quoted

__all__ = ["FORMATS", "dumps", "load"]

LOG = logging.getLogger(__name__)
FORMATS = ("yaml",)
_MAX_BYTES = 16 * 2**20


def load(path: str | Path) -> Network:
    """Read a topology file, or raise FairhopError with the line at fault."""
    builder = Builder(str(path))
    _yaml_format.read(files.read_text(Path(path), _MAX_BYTES), builder)
    return builder.network()


def dumps(network: Network, format: str, warn: Callable[[str], None] = LOG.warning) -> str:
    """Write a network in one of FORMATS. `warn` is told whatever the format cannot hold."""
    if format not in FORMATS:
        raise UsageError(f"a topology is written as {', '.join(FORMATS)}, not {quoted(format)}")
    return _yaml_format.write(tidy(network, warn), warn)
