"""A CPU-bound job with one slow node: with no speculation, Hadoop's, and LATE."""
