"""The audit's checks on a YARN cluster. docs/yarn-audit.md describes them."""
