"""Builds the remedy for a broad user: a quarantine, by the jar or by a node partition."""

import re
from collections.abc import Iterator, Mapping, Sequence

from fairhop.audit import Evidence, Step
from fairhop.checks.containment import is_quarantined
from fairhop.checks.fairness import Advice
from fairhop.conf.settings import Settings
from fairhop.containment.advice import ALREADY_QUARANTINED, quarantine_steps
from fairhop.formats.units import sum_amounts
from fairhop.formats.words import code, count
from fairhop.policy.rules import Size
from yarn_policies import partition_recipe
from yarn_policies.analysis.cluster import host_of, manager_properties
from yarn_policies.analysis.steps import CAPACITY_FILE, YARN_SITE, ClusterSteps, format_properties
from yarn_policies.conf import configuration as keys
from yarn_policies.conf.hadoop import UnknownValue
from yarn_policies.conf.versions import is_before
from yarn_policies.queues import DEFAULT_PARTITION
from yarn_policies.sections import (
    APPLICATIONS,
    CLUSTER,
    NODE_MANAGERS,
    PARTITIONS,
    QUEUES,
    RM_SETTINGS,
)

SECTIONS = (APPLICATIONS, CLUSTER, NODE_MANAGERS, PARTITIONS, QUEUES, RM_SETTINGS)

_PARTITION_SIZE = Size("5%")
# rmadmin splits its list of nodes at spaces, commas and equals signs, and has no quoting.
_PLAIN_HOST = re.compile(r"\w[\w.-]*")
_NOBODY_YET = Step(
    "No single user is meant, so there is nobody to quarantine with fairhop's jar yet. Once one "
    "does harm, `yarn.broad-overuse` gives the commands.",
    expect="A quarantined user reaches only a few nodes, which the others avoid.",
)
_TURN_LABELS_ON = (
    f"set `{keys.LABELS_ENABLED}=true`, and give `yarn.node-labels.fs-store.root-dir` a folder "
    "that lasts"
)


def advise(
    evidence: Evidence, settings: Settings, user: str | None, then: Sequence[Step] = ()
) -> Advice:
    """Return how to quarantine a user. If `user` is None, no step has a command for one.

    The steps in `then` follow the jar's, before the longer way without it.
    """
    if is_quarantined(evidence, settings, user):
        return Advice((ALREADY_QUARANTINED, *then), {})
    why = "Or keep it from the others: quarantine it with fairhop's jar."
    with_jar = quarantine_steps(evidence, settings, user, why) if user else (_NOBODY_YET,)
    if evidence[CLUSTER][0].scheduler in ("fair", "fifo"):  # These have no node partitions.
        return Advice((*with_jar, *then), {})
    partition = _Partition(evidence, settings, user)
    steps = (*with_jar, *then, *partition.steps())
    return Advice(steps, {"partition_recipe": partition.recipe})


class _Partition:
    """The alternative to the jar: a queue for one user, confined to nodes with their own label."""

    def __init__(self, evidence: Evidence, settings: Settings, user: str | None) -> None:
        self._evidence, self._user, self._make = evidence, user, ClusterSteps(evidence, settings)
        queues, version = evidence[QUEUES], evidence[CLUSTER][0].version
        own = _own_queue(evidence, user)
        self._queue, self._is_new = own or partition_recipe.free_queue(queues), own is None
        in_use = {partition.name for partition in evidence[PARTITIONS]}
        self._label = partition_recipe.free_label(self._queue, queues, in_use)
        cluster = sum_amounts(partition.capacity for partition in evidence[PARTITIONS])
        self.recipe = partition_recipe.recipe(
            self._queue, self._label, queues=queues, cluster=cluster, version=version
        )
        self._is_mode_known = is_before(version, 3, 4) or any(
            each.legacy_mode is not None for each in queues
        )

    def steps(self) -> Iterator[Step]:
        """Yield the steps that make the partition, and confine the queue to it."""
        make, queue = self._make, code(self._queue)
        what = f"a new queue, {queue}," if self._is_new else f"its queue, {queue},"
        why = f"Or, in place of the jar, confine {what} to a node partition by all later steps."
        if not self._has_labels():
            yield make.edit(YARN_SITE, _TURN_LABELS_ON, why)
            yield from make.load([keys.LABELS_ENABLED], "The ResourceManager takes node labels.")
            why = ""
        yield from self._label_nodes(why)
        of_label = {n: value for n, value in self.recipe.items() if "node-label" in n}
        rest = {n: value for n, value in self.recipe.items() if n not in of_label}
        yield make.edit(CAPACITY_FILE, _set(of_label), "Give the queue that partition.")
        yield make.edit(CAPACITY_FILE, _set(rest) + self._vectors(), "Keep it off the other nodes.")
        yield from make.load(self.recipe, f"New containers in {queue} start only on those nodes.")
        who = "the user" if self._user else "any user that does harm"
        yield Step(
            f"With the queues' ACLs, let {who} submit only to {queue}. Keep every other label "
            "exclusive.",
            expect="Its applications are refused in every other queue.",
        )

    def _has_labels(self) -> bool:
        try:
            return manager_properties(self._evidence).flag(keys.LABELS_ENABLED, False)
        except UnknownValue:
            return False

    def _label_nodes(self, why: str) -> Iterator[Step]:
        label, taken = self._label, "Other queues get no new container on those nodes."
        if not (hosts := self._hosts() if self._user else []):
            text = f"{why} Give a few nodes the exclusive label `{label}`."
            yield Step(text.strip(), expect=taken)
            return
        yield self._make.yarn(
            f"{why} Add the partition's label.".strip(),
            *("rmadmin", "-addToClusterNodeLabels", f"{label}(exclusive=true)"),
            expect="The cluster has the label, and no node has it yet.",
        )
        yield self._make.yarn(
            f"Give it to the {count(len(hosts), 'node')} with the fewest containers.",
            *("rmadmin", "-replaceLabelsOnNode", " ".join(f"{host}={label}" for host in hosts)),
            expect=taken,
        )

    def _hosts(self) -> list[str]:
        """Return the emptiest few hosts that have no label, unless no other would be left."""
        managers = sorted(self._evidence[NODE_MANAGERS], key=lambda nm: (nm.containers, nm.id))
        free = (n for n in managers if (n.state, n.partition) == ("RUNNING", DEFAULT_PARTITION))
        hosts = list(filter(_PLAIN_HOST.fullmatch, dict.fromkeys(host_of(nm.id) for nm in free)))
        return hosts[: _PARTITION_SIZE.of(len(hosts))] if len(hosts) > 1 else []

    def _vectors(self) -> str:
        maximum = self.recipe[f"{keys.CAPACITY_PREFIX}{self._queue}.maximum-capacity"]
        if self._is_mode_known or maximum != "0":
            return ""
        return (
            f". If `legacy-queue-mode.enabled` is false, write {partition_recipe.NO_CONTAINER} for "
            "the maximum"
        )


def _set(properties: Mapping[str, str]) -> str:
    short = {name.removeprefix(keys.CAPACITY_PREFIX): value for name, value in properties.items()}
    return f"with `{keys.CAPACITY_PREFIX}` before each name, set {format_properties(short)}"


def _own_queue(evidence: Evidence, user: str | None) -> str | None:
    """Return a leaf queue that only this user may submit to and uses, if there is one.

    The recipe confines a whole queue, so it must not name one that others depend on.
    """
    others = {each.queue for each in evidence[APPLICATIONS] if each.user != user}
    for queue in evidence[QUEUES]:
        acl, names = queue.submitters, {queue.path, queue.path.rpartition(".")[2]}
        is_for_user = acl and not acl.everyone and not acl.groups and acl.users == (user,)
        is_static_leaf = queue.leaf and not (queue.template or queue.dynamic)
        if is_static_leaf and is_for_user and not names & others:
            return queue.path
    return None
