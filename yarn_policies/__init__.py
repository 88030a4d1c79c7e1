"""Hadoop YARN: its REST client, configuration, source, checks and reaper target."""
