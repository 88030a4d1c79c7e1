"""`fairhop topology ...`, one command to a module."""

from fairhop.cli.topology.hops import HopsCommand

__all__ = ["HopsCommand"]
