"""A real OpenStack control plane on loopback. docs/lab.md describes it."""
