"""Copies of tasks on YARN nodes that kill containers, against the success that was predicted."""
