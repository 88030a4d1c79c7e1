"""Hadoop YARN. The package name is reserved; it has no features yet."""
