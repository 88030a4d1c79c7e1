"""`fairhop topology ...`, one command to a module."""
