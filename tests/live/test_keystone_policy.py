"""etc/policy against the defaults that the installed Keystone registers. It needs no lab."""

from tests.policies import PolicyFileTests


class TestKeystone(PolicyFileTests):
    service = "keystone"
    gains = frozenset(
        f"identity:{rule}"
        for rule in ("get_domain", "get_project", "list_domains", "list_projects")
    )
