"""Talks to OpenStack's REST APIs."""
