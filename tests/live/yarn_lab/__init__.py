"""Real Hadoop YARN on loopback. docs/lab.md describes it."""
