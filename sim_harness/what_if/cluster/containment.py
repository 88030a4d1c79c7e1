"""The containment rules of today, and with more users in quarantine."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from fairhop.audit.check import Unreadable
from fairhop.conf.settings import Settings
from fairhop.containment.compliance import read_rules
from fairhop.containment.pools import Pools
from fairhop.containment.reach import TenantReach
from fairhop.policy.rules import DEFAULT_SIZE, Mode, Policy, Rule
from fairhop.snapshot import Site
from yarn_policies.allocation import NodeSpec, Reach
from yarn_policies.analysis.cluster import host_of
from yarn_policies.sections import JAR

_NO_RULES = Policy(salt="what-if")


def todays_policy(site: Site, settings: Settings) -> tuple[Policy, list[str]]:
    """Return the rules that the ResourceManager applies, and a note if they are unknown."""
    if not (digests := {jar.digest for jar in site.records(JAR) if jar.digest}):
        return _NO_RULES, []
    try:
        rules = read_rules(settings)
    except Unreadable:
        rules = None
    if rules and rules.digest in digests:
        return rules.policy.enforced(), []
    return _NO_RULES, [
        "The ResourceManager applies containment rules, which are left out. Set "
        "`containment_file` to a copy of its file."
    ]


def with_quarantine(policy: Policy, users: Collection[str]) -> Policy:
    """Return the policy after `fairhop contain set USER --enforce` for each user."""
    rules = {rule.tenant: rule for rule in policy.rules}
    for user in users:
        if user not in rules or rules[user].mode is not Mode.QUARANTINE:
            rules[user] = Rule(user, Mode.QUARANTINE, DEFAULT_SIZE[Mode.QUARANTINE], enforce=True)
    return replace(policy, rules=tuple(rules.values()))


def reach_of(site: Site, policy: Policy, nodes: Sequence[NodeSpec]) -> Reach:
    """Return the nodes that each user may use."""
    if not policy.rules:
        return Reach()
    with_ports = any(jar.node_names_have_ports for jar in site.records(JAR))
    names = {node.id: node.id if with_ports else host_of(node.id) for node in nodes}
    members = defaultdict(list)
    for node in nodes:
        members[node.partition].append(names[node.id])
    reach, exempt = (
        TenantReach(policy, Pools(members, names)),
        policy.exempt.get(Mode.QUARANTINE, ()),
    )
    everywhere = frozenset(names)
    return Reach(
        reach.quarantine, lambda user: reach.nodes(user) or (everywhere if user in exempt else None)
    )
