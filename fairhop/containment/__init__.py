"""Applies `fairhop.policy.shards` to a site: the file of rules, and what they do there."""
