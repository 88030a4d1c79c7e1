"""Reads an operator's description of their network. docs/topology.md gives the format."""

from pathlib import Path

from fairhop import files
from fairhop.policy.distance import Network
from fairhop.topology import _yaml_format

__all__ = ["load"]

_MAX_BYTES = 16 * 2**20


def load(path: str | Path) -> Network:
    """Read a topology file, or raise FairhopError with the line at fault."""
    return _yaml_format.parse(files.read_text(Path(path), _MAX_BYTES), str(path))
