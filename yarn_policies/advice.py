"""The settings that would hold a user to its entitlement. They are shown, and never applied."""

import math
from xml.sax.saxutils import escape, quoteattr

from fairhop.audit.fairness import Advice, View
from fairhop.policy.drf import dominant_share
from fairhop.snapshot import CPU, MEMORY
from fairhop.words import code
from yarn_policies.checks.base import to_set
from yarn_policies.queues import Queue

__all__ = ["for_party"]

_REFRESH = "then run `yarn rmadmin -refreshQueues`"


def for_party(scheduler: str | None, queue: Queue | None, view: View, name: str) -> Advice:
    if queue is None or scheduler not in ("capacity", "fair"):
        return Advice("Only the Capacity and Fair schedulers can limit a user.", {})
    standing = view.assessment.standings[name]
    neighbours = [rival for rival in standing.rivals if view.members[rival].queue == queue.path]
    advise = _for_capacity if scheduler == "capacity" else _for_fair
    return advise(queue, view, name, bool(neighbours))


def _for_capacity(queue: Queue, view: View, name: str, within_queue: bool) -> Advice:
    prefix, assessment = f"yarn.scheduler.capacity.{queue.path}.", view.assessment
    room = queue.rooms.get(view.name)
    guaranteed = dominant_share(room.guaranteed if room else {}, assessment.pool.capacity)[1]
    mend = {}
    if within_queue:
        users = sum(member.queue == queue.path for member in view.members.values())
        mend[f"{prefix}minimum-user-limit-percent"] = str(max(100 // users, 1))
        mend[f"{prefix}ordering-policy"] = "fair"
    elif guaranteed:
        factor = assessment.standings[name].entitlement / guaranteed
        mend[f"{prefix}user-limit-factor"] = f"{max(math.floor(factor * 100 + 1e-6), 1) / 100:g}"
    preempt = {"yarn.resourcemanager.scheduler.monitor.enable": "true"}
    if within_queue:
        preempt[
            "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled"
        ] = "true"
    limit = f"In capacity-scheduler.xml set {to_set(mend)}, {_REFRESH}. " if mend else ""
    xml = [
        f"<property><name>{escape(key)}</name><value>{escape(value)}</value></property>"
        for key, value in mend.items()
    ]
    return Advice(
        f"{limit}To take back what it holds, set in yarn-site.xml {to_set(preempt)}.",
        {"set": mend, "xml": xml},
    )


def _for_fair(queue: Queue, view: View, name: str, within_queue: bool) -> Advice:
    if within_queue:
        inner = ['<rule name="specified" create="false"/>']
        if queue.path == "root.default":  # Else what names no queue would be sent to a parent.
            inner.append('<rule name="default" queue="root.default"/>')
        rules = [f'<rule name="nestedUserQueue">{rule}</rule>' for rule in inner]
        last = f" Put `{rules[1]}` in place of the `default` rule." if rules[1:] else ""
        return Advice(
            "Fair shares a queue among applications, not users. To give each user a queue, in the "
            f'allocation file add `type="parent"` to this one, and put `{rules[0]}` first in '
            f"`queuePlacementPolicy`.{last} It takes effect once the queue is empty.",
            {"xml": rules},
        )
    standings = view.assessment.standings
    own = [
        standings[n]
        for n, member in view.members.items()
        if member.queue == queue.path and n in standings
    ]
    most = {
        resource: sum(s.party.holds.get(resource, 0) - s.excess.get(resource, 0) for s in own)
        for resource in (MEMORY, CPU)
    }
    xml = f"<maxResources>{most[MEMORY]} mb, {most[CPU]} vcores</maxResources>"
    for part in reversed(queue.path.split(".")[1:]):
        xml = f"<queue name={quoteattr(part)}>{xml}</queue>"
    return Advice(
        f"Merge {code(xml)} into the allocation file. To take back what it holds, set "
        "`yarn.scheduler.fair.preemption=true` and a `defaultFairSharePreemptionTimeout`.",
        {"xml": [xml]},
    )
