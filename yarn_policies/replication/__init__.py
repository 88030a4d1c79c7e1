"""Runs copies of an idempotent application on YARN, until one succeeds."""
