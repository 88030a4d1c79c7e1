"""Ends leaks, on any platform. docs/reaper.md explains why it can be left running."""
