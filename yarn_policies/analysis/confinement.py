"""Works out which nodes each user may use under the containment rules in force."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fairhop.audit import Evidence
from fairhop.audit.check import Unreadable
from fairhop.conf.settings import Settings
from fairhop.containment.compliance import read_rules
from fairhop.containment.reach import TenantReach
from fairhop.formats.words import quoted
from fairhop.policy.rules import EVERYONE, Mode, Policy
from fairhop.policy.shards import Shards
from fairhop.snapshot import CPU, NODES, Status
from yarn_policies.analysis.containment import ClusterPools, is_in_force
from yarn_policies.queues import DEFAULT_PARTITION
from yarn_policies.sections import JAR, NODE_MANAGERS, PARTITIONS, JarStatus, NodeSize, Partition

MAKE_RULES_KNOWN = (
    "Set `containment_file` to a readable copy of the rules that the ResourceManager applies, and "
    "audit as a user who may read its /jmx."
)


def reach_in_force(evidence: Evidence, settings: Settings) -> TenantReach:
    """Return the nodes that users may use under the rules that the ResourceManager applies.

    Those rules are known only if the jar has loaded the same file as `containment_file`.
    """
    if evidence.status(JAR) in (Status.PARTIAL, Status.FAILED):
        return TenantReach.unknown("; ".join(evidence.gaps(JAR)))
    if not any(jar.digest for jar in evidence[JAR]):
        return TenantReach()
    try:
        rules = read_rules(settings)
    except Unreadable as error:
        return TenantReach.unknown(str(error))
    if rules is None or not is_in_force(evidence, rules.digest):
        return TenantReach.unknown(
            "in fairhop.conf, set containment_file to the file that the ResourceManager applies, "
            f"{quoted(evidence[JAR][0].file, 200)}, or to a copy"
        )
    return TenantReach(rules.policy.enforced(), ClusterPools().pools(evidence, settings))


def may_confine(jars: Iterable[JarStatus], user: str, settings: Settings) -> bool:
    """Return False if the jar is known to keep a user from no node. This needs no list of nodes."""
    if not (digests := {jar.digest for jar in jars if jar.digest}):
        return False
    try:
        rules = read_rules(settings)
    except Unreadable:
        return True
    if rules is None or digests != {rules.digest}:
        return True
    enforced = rules.policy.enforced().rules
    return any(r.tenant in (user, EVERYONE) or r.mode is Mode.QUARANTINE for r in enforced)


@dataclass(frozen=True)
class AllowedNodes:
    """The NodeManagers that one user may use."""

    mode: Mode | None  # None if the user only avoids the quarantine, or is exempt.
    partitions: tuple[Partition, ...]  # Each with only the user's nodes.
    nodes: int
    shared_nodes: int  # How many of `nodes` are outside the quarantine.


class Confinement:
    """The enforced containment rules, applied to a cluster's running NodeManagers."""

    @classmethod
    def in_force(cls, evidence: Evidence, settings: Settings) -> "Confinement | None":
        """Return the confinement, or None unless the jar is shown to apply an enforced rule."""
        if not (evidence[JAR] and evidence.is_complete(*ClusterPools.needs_complete)):
            return None
        rules = read_rules(settings)
        if not (rules and is_in_force(evidence, rules.digest) and rules.policy.enforced().rules):
            return None
        return cls(evidence, settings, rules.policy.enforced())

    def __init__(self, evidence: Evidence, settings: Settings, policy: Policy) -> None:
        pools = ClusterPools().pools(evidence, settings)
        self._shards = Shards(policy, pools.members)
        named = {rule.tenant for rule in policy.rules}.union(*policy.exempt.values())
        self.users = sorted(named - {EVERYONE})

        positions = {name: n for n, name in enumerate(self._shards.nodes)}
        capacity = {node.id: node.capacity or {} for node in evidence[NODES]}
        labels = {partition.name for partition in evidence[PARTITIONS]}
        running = [nm for nm in evidence[NODE_MANAGERS] if nm.state == "RUNNING"]
        # Nodes of one label and size are one kind, so that each user costs only a bincount.
        kinds: dict[tuple[str, tuple[tuple[str, int], ...]], int] = {}
        kind_of = []
        for nm in running:
            # Only the Capacity Scheduler takes notice of labels.
            label = nm.partition if nm.partition in labels else DEFAULT_PARTITION
            size = {CPU: nm.vcores} | capacity.get(nm.id, {})
            kind_of.append(kinds.setdefault((label, tuple(sorted(size.items()))), len(kinds)))
        self._kinds, self._kind_of = list(kinds), np.array(kind_of, int)
        self._position_of = np.array([positions[pools.names[nm.id]] for nm in running], int)
        quarantined = self._shards.quarantine
        self._is_shared = np.array([pools.names[nm.id] not in quarantined for nm in running], bool)
        self.shared_nodes = int(self._is_shared.sum())

    def allowed_nodes(self, user: str | None) -> AllowedNodes:
        """Return a user's nodes. None stands for any user without its own rule or exemption."""
        tenant = EVERYONE if user is None else user
        mask, rule = self._shards.mask(tenant)[self._position_of], self._shards.rule_for(tenant)
        sizes = defaultdict(list)
        counts = np.bincount(self._kind_of[mask], minlength=len(self._kinds)).tolist()
        for (label, size), nodes in zip(self._kinds, counts, strict=True):
            if nodes:
                sizes[label].append(NodeSize(nodes=nodes, capacity=dict(size)))
        return AllowedNodes(
            mode=rule.mode if rule else None,
            partitions=tuple(Partition(name=label, sizes=tuple(s)) for label, s in sizes.items()),
            nodes=int(mask.sum()),
            shared_nodes=int((mask & self._is_shared).sum()),
        )
