"""Evaluates every rule of a service, with and without its file in etc/policy, as it would."""

import importlib.metadata
import itertools

import pytest
from oslo_config import cfg
from oslo_policy import policy

from tests.samples import ROOT

READER = ("reader", "fairhop-reader")
_ROLES = (
    ("admin", "manager", "member", "reader"),
    ("admin",),
    ("manager", "member", "reader"),
    ("member", "reader"),
    ("reader",),
    ("service",),
    ("other",),
    ("fairhop-reader",),
    (),
)
_SCOPES = {
    "project": {"project_id": "own", "project_domain_id": "own"},
    "domain": {"domain_id": "own"},
    "system": {"system_scope": "all"},
}
_OWNER_KEYS = (
    "project_id",
    "user_id",
    "domain_id",
    "target.domain_id",
    "target.domain.id",
    "target.project.id",
    "target.project.domain_id",
)


def registered(service):
    (entry,) = importlib.metadata.entry_points(group="oslo.policy.policies", name=service)
    return list(entry.load()())


class Service:
    def __init__(self, name, defaults, *, overridden, new_defaults=True, enforce_scope=True):
        conf = cfg.ConfigOpts()
        conf([], default_config_files=[], default_config_dirs=[])
        file = ROOT / f"etc/policy/{name}.yaml"
        self.enforcer = policy.Enforcer(conf, policy_file=str(file) if overridden else "absent")
        conf.set_override("enforce_new_defaults", new_defaults, group="oslo_policy")
        self.enforcer.suppress_deprecation_warnings = True
        self.enforcer.register_defaults(defaults)
        self.enforcer.load_rules()
        self._name, self._enforce_scope = name, enforce_scope
        self.calls = {rule.name: rule for rule in defaults if getattr(rule, "operations", None)}

    def _passes(self, rule, whose, token):
        return self.enforcer.rules[rule](dict.fromkeys(_OWNER_KEYS, whose), token, self.enforcer)

    def token(self, roles, scope="project", is_admin=None):
        token = {"roles": list(roles), "user_id": "own", "project_id": None, **_SCOPES[scope]}
        token |= {"is_admin": is_admin, "token": {"project": {"domain": {"id": "own"}}}}
        if self._name == "nova" and is_admin is None:  # As its RequestContext does.
            token["is_admin"] = self._passes("context_is_admin", token["project_id"], token)
        return token

    def allowed(self, roles, scope="project", is_admin=None):
        """(rule, whose object it is asked of) for each call that passes."""
        token = self.token(roles, scope, is_admin)
        # Not through the option: oslo.policy 6 has none, but older services run without scopes.
        in_scope = (
            name
            for name, rule in self.calls.items()
            if not self._enforce_scope or scope in (rule.scope_types or [scope])
        )
        asked = itertools.product(in_scope, ("own", "another's"))
        return {(rule, whose) for rule, whose in asked if self._passes(rule, whose, token)}


class PolicyFileTests:
    """A subclass names its `service`, and the rules that the reader `gains` in some release."""

    service = ""
    gains = frozenset()

    def defaults(self):
        return registered(self.service)

    def may_gain(self, roles, scope):
        """Whether this other caller is let in where only some releases' defaults would do so."""
        return False

    @pytest.fixture(params=itertools.product([True, False], repeat=2), ids=str)
    def stock_and_ours(self, request):
        mode = dict(zip(("new_defaults", "enforce_scope"), request.param, strict=True))
        return [Service(self.service, self.defaults(), overridden=o, **mode) for o in (False, True)]

    def test_other_callers_are_allowed_what_they_were(self, stock_and_ours):
        for roles, scope in itertools.product(_ROLES, _SCOPES):
            before, after = (each.allowed(roles, scope) for each in stock_and_ours)
            assert before <= after, (roles, scope)
            extra = self.gains if self.may_gain(roles, scope) else set()
            assert {rule for rule, _ in after - before} <= extra, (roles, scope)

    def test_the_role_takes_nothing_away_and_adds_only_its_reads(self, stock_and_ours):
        for roles, scope in itertools.product(_ROLES, _SCOPES):
            before, after = (each.allowed([*roles, *READER], scope) for each in stock_and_ours)
            assert before <= after, (roles, scope)
            assert {rule for rule, _ in after - before} <= self.gains, (roles, scope)

    def test_the_reader_gains_exactly_these_reads(self):
        stock, ours = (
            Service(self.service, self.defaults(), overridden=each, enforce_scope=False)
            for each in (False, True)
        )
        gained = {rule for rule, _ in ours.allowed(READER) - stock.allowed(READER)}
        assert gained == self.gains & ours.calls.keys()
        for rule in gained:
            assert any("GET" in each["method"] for each in ours.calls[rule].operations), rule

    def test_every_rule_that_the_file_refers_to_exists(self):
        assert Service(self.service, self.defaults(), overridden=True).enforcer.check_rules()
