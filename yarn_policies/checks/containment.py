"""Checks that a cluster's quarantines and caps hold, and finds the requests that they starve."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from fairhop.audit import Cause, Cost, Evidence, Finding, NotChecked, Severity, Step, Subject
from fairhop.audit.check import Unreadable
from fairhop.checks import containment
from fairhop.checks.containment import ContainmentCheck, Explanation
from fairhop.conf.settings import Settings
from fairhop.containment.compliance import Compliance
from fairhop.containment.holding import NodeHolding
from fairhop.formats.words import code, count, quoted, some
from fairhop.policy.rules import EVERYONE, Mode, Policy
from fairhop.policy.shards import Shards
from fairhop.snapshot import NODES
from yarn_policies.analysis.cluster import cluster_subject
from yarn_policies.analysis.confinement import MAKE_RULES_KNOWN
from yarn_policies.analysis.containment import ClusterPools, is_in_force, jar_faults
from yarn_policies.analysis.steps import YARN_SITE, ClusterSteps, restart_managers
from yarn_policies.checks.base import CheckOutput, owner_of
from yarn_policies.conf.configuration import CONTAINMENT_FILE
from yarn_policies.sections import (
    APPLICATIONS,
    CLUSTER,
    CONTAINERS,
    JAR,
    NODE_MANAGERS,
    PLATFORM,
    RM_SETTINGS,
    Application,
    ContainerInfo,
    JarStatus,
    PendingResourceRequest,
)
from yarn_policies.source.jar_status import JarProblem, is_misconfigured

_RELOAD = timedelta(seconds=5)  # For the jar to reload, and for the next allocate call.
_ESCAPE_CAUSES = {
    "masters": "for ApplicationMasters",
    "older": "older than the file of rules",
    "maybe_opportunistic": "perhaps opportunistic (their nodes run such)",
    "unexplained": "unexplained",
}
_MOST_LISTED = 100
_MOST_KILLED = 10
_MOST_EXEMPTED = 3
_PROCESSORS = "yarn.resourcemanager.application-master-service.processors"
_APPLIED = "The ResourceManager applies the rules."
_LOAD_RULES = Step(
    "These rules are not in force. Have the ResourceManager load them, as `yarn.containment-jar` "
    "advises.",
    expect="New containers start only where the rules allow.",
)
_LET_FINISH = Step(
    "Let those containers finish, as a rule places only new ones.",
    expect="The finding goes with the last of them.",
)
_EXPLAIN_ESCAPES = Step(
    "Some started under the rules. Unless nodes have come or gone since, read the "
    "ResourceManager's log for the jar's errors.",
    expect="The log says why the jar let them through.",
)


class _YarnContainmentCheck(ContainmentCheck):
    platform, reader, may_use = PLATFORM, ClusterPools(), ClusterPools.sections


class _ContainersCheck(_YarnContainmentCheck):
    """A containment check that explains misplaced containers one by one."""

    needs_complete = ClusterPools.needs_complete

    def explain(
        self,
        evidence: Evidence,
        settings: Settings,
        compliance: Compliance,
        misplaced: list[NodeHolding],
    ) -> Explanation:
        kinds = evidence.derive(_escape_causes, compliance)
        found: Counter[str] = Counter()
        for each in misplaced:
            found.update(kinds.get((each.workload.id, each.node_id), ["unknown"]))
        text = "Their individual containers were not read."
        if "unknown" not in found:
            parts = (
                f"{found[kind]:,} {words}" for kind, words in _ESCAPE_CAUSES.items() if found[kind]
            )
            text = f"Containers there: {', '.join(parts)}."
        steps = (_LET_FINISH, *self.alternatives(ClusterSteps(evidence, settings), misplaced))
        causes: tuple[Cause, ...] = ()
        if not is_in_force(evidence, compliance.rules.digest):
            steps = (_LOAD_RULES, *steps)
            causes = tuple(Cause("yarn.containment-jar", each.name) for each in evidence[CLUSTER])
        elif found["unexplained"]:
            steps = (_EXPLAIN_ESCAPES, *steps)
        counts = None if "unknown" in found else {kind: found[kind] for kind in _ESCAPE_CAUSES}
        return Explanation(text, steps, {"containers": counts}, causes)

    def alternatives(self, make: ClusterSteps, misplaced: list[NodeHolding]) -> Sequence[Step]:
        """Return what the operator can do instead of waiting for the containers to finish."""
        return ()


def _exempt(make: ClusterSteps, text: str, user: str, mode: Mode) -> Step:
    expect = f"The {mode.value} no longer keeps the user off any node."
    return make.fairhop(text, ("contain", "exempt", "--from", mode.value), [user], expect=expect)


def _escape_causes(evidence: Evidence, compliance: Compliance) -> dict[tuple[str, str], list[str]]:
    """Return the likeliest reason why each container escaped the rules, by application and node."""
    am_containers = {application.am_container for application in evidence[APPLICATIONS]}
    mixed = {nm.id for nm in evidence[NODE_MANAGERS] if nm.opportunistic}
    in_force = compliance.rules.written_at + _RELOAD

    def kind(container: ContainerInfo) -> str:
        if container.id in am_containers:
            return "masters"
        if container.started_at and container.started_at <= in_force:
            return "older"
        return "maybe_opportunistic" if container.node in mixed else "unexplained"

    found = defaultdict(list)
    for container in evidence[CONTAINERS]:
        found[container.application, container.node].append(kind(container))
    return found


class RulesCheck(_YarnContainmentCheck, containment.RulesCheck):
    """Lists the rules of `containment_file`, and finds a damaged file or an unusable host in it.

    The table `containment` counts the applications that are outside each rule's nodes, or would be
    if it were enforced. A host is unusable if a quarantine names it and it is unknown or takes no
    work. Severity: warning. The check is silent if `containment_file` is not set.
    """


class OutsideCheck(_ContainersCheck, containment.OutsideCheck):
    """Finds containers outside the nodes to which an enforced rule confines their user.

    `evidence.containers` counts them by likely cause: `masters` (ApplicationMasters), `older`
    (started before `containment_file` was last written, or within 5 s of that),
    `maybe_opportunistic` (on a node that runs opportunistic containers) and `unexplained`.
    Severity: warning. The file does not record when a rule began, so any change to it makes all
    running containers `older`.
    """

    def alternatives(self, make: ClusterSteps, misplaced: list[NodeHolding]) -> Sequence[Step]:
        nodes = Counter(each.workload.id for each in misplaced)
        widest = [name for name, _ in nodes.most_common(_MOST_KILLED)]
        which = "their applications" if len(nodes) > 1 else "their application"
        if len(widest) < len(nodes):
            which = f"the {len(widest)} widest of {which}, and audit again for the rest"
        return [make.kill(f"Or, if the others cannot wait, kill {which}.", names=widest)]


class InsideCheck(_ContainersCheck, containment.InsideCheck):
    """Finds other users' containers on the nodes of an enforced quarantine.

    `evidence.containers` counts them by likely cause, as for `yarn.containment-outside`. Severity:
    warning. The check is silent unless `containment_file` has an enforced quarantine.
    """

    def alternatives(self, make: ClusterSteps, misplaced: list[NodeHolding]) -> Sequence[Step]:
        # These users broke no rule, so no step kills their work.
        users = sorted({each.workload.tenant for each in misplaced})
        if len(users) > _MOST_EXEMPTED:
            return ()
        text = "Or, if {} can bear to share nodes with a quarantined user, let it stay."
        return [_exempt(make, text.format(code(user)), user, Mode.QUARANTINE) for user in users]


class JarCheck(_YarnContainmentCheck):
    """Finds a containment jar that is not loaded, or is not applying `containment_file`.

    It also reports a problem that the jar has with its own file, and any errors that it has met
    since the ResourceManager started. Severity: warning. It runs if there are rules, or if the jar
    is loaded or configured. Only the active ResourceManager is asked.
    """

    needs, needs_complete = (CLUSTER,), (JAR,)

    def is_wanted(self, evidence: Evidence, settings: Settings) -> bool:
        is_named = any(CONTAINMENT_FILE in conf.values for conf in evidence[RM_SETTINGS])
        return is_named or bool(evidence[JAR]) or super().is_wanted(evidence, settings)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[CheckOutput]:
        jar, rules, unread = next(iter(evidence[JAR]), None), None, ""
        try:
            rules = self.rules(evidence, settings)
        except Unreadable as error:  # The jar's own status can still be reported.
            unread = str(error)
        facts = {"loaded": jar is not None, "our_digest": rules.digest if rules else None}
        if jar:
            facts |= {key: getattr(jar, key) for key in ("file", "digest", "withheld", "errors")}
        make = ClusterSteps(evidence, settings)
        faults = [
            (problem.message, _jar_steps(make, jar, problem))
            for problem in jar_faults(evidence, rules.digest if rules else None)
        ]
        if jar and jar.errors:
            message = (
                f"The jar has met {count(jar.errors, 'error')} since the ResourceManager started, "
                "and scheduling went on without it each time."
            )
            expect = "The log has each error. Only a restart sets the count back."
            faults.append((message, (Step("Read the ResourceManager's log.", expect=expect),)))
        for message, steps in faults:
            yield Finding(
                severity=Severity.WARNING,
                subject=cluster_subject(evidence),
                message=message,
                evidence=facts,
                steps=steps,
            )
        if unread:
            yield NotChecked(reason=unread, remedy=MAKE_RULES_KNOWN, partly=True)
        elif jar and jar.digest and rules is None:
            yield NotChecked(
                reason=f"the ResourceManager applies {quoted(jar.file, 200)}; to judge its rules, "
                "set containment_file to that file or a copy",
                remedy="Set `containment_file` in fairhop.conf, and audit again.",
                partly=True,
            )


def _jar_steps(make: ClusterSteps, jar: JarStatus | None, problem: JarProblem) -> tuple[Step, ...]:
    if jar and not is_misconfigured(jar):
        return (Step(problem.remedy, expect=_APPLIED, file=jar.file),)
    file = f"give `{CONTAINMENT_FILE}` the absolute path of its copy of the rules"
    if jar:
        return (make.edit(YARN_SITE, file), restart_managers(_APPLIED))
    return (
        Step(
            "Build fairhop's jar with `make jar`, and copy it to share/hadoop/yarn/lib on each "
            "ResourceManager.",
            expect="Nothing changes until yarn-site.xml names it.",
        ),
        make.edit(YARN_SITE, f"set `{_PROCESSORS}=fairhop.yarn.ContainmentProcessor`, and {file}"),
        restart_managers(_APPLIED),
    )


class StarvedCheck(_ContainersCheck):
    """Finds requests with strict locality that name only nodes which the rules deny to their user.

    Such a request waits for ever. One that names no working node at all is not reported, since the
    rules are not its cause. Severity: warning, or info if the rule in `containment_file` is not
    enforced or the jar has not loaded it.
    """

    needs = (APPLICATIONS,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[CheckOutput]:
        compliance = self.compliance(evidence, settings)
        layout, places = compliance.layout, _places(evidence, compliance)
        in_force = is_in_force(evidence, compliance.rules.digest)
        make, policy = ClusterSteps(evidence, settings), compliance.rules.policy
        for application in evidence[APPLICATIONS]:
            strict = [request for request in application.requests if request.only_on]
            if not strict:
                continue
            for shards, in_force_now in ((layout.enforced, in_force), (layout.planned, False)):
                if starved := _starved(strict, shards, application.user, places):
                    named = {n for r in starved for p in r.only_on for n in places.get(p, ())}
                    hosts = {shards.nodes[position] for position in named}
                    steps = _let_in(make, policy, shards, application.user, hosts)
                    yield _starved_finding(application, starved, shards, in_force_now, tuple(steps))
                    break


def _places(evidence: Evidence, compliance: Compliance) -> dict[str, list[int]]:
    """Return the positions of the nodes that each host or rack name stands for."""
    layout, places = compliance.layout, defaultdict(list)
    for node in evidence[NODES]:
        name = layout.pools.names.get(node.id, "")
        if name in layout.positions:
            for place in (name, node.rack or ""):
                places[place].append(layout.positions[name])
    return dict(places)


def _starved(
    requests: list[PendingResourceRequest], shards: Shards, user: str, places: dict[str, list[int]]
) -> list[PendingResourceRequest]:
    """Return the requests that name some working node, but none that the user may use."""
    mask = shards.mask(user)
    asked = ((r, [n for place in r.only_on for n in places.get(place, ())]) for r in requests)
    return [request for request, positions in asked if positions and not mask[positions].any()]


def _let_in(
    make: ClusterSteps, policy: Policy, shards: Shards, user: str, hosts: set[str]
) -> Iterator[Step]:
    """Yield the steps after which a request for these hosts can be served."""
    yield Step(
        "Ask its owner to relax the request's locality, or to name other nodes.",
        expect="The request is served on the nodes that the user may use.",
    )
    yield from lift_steps(make, policy, user, in_quarantine=bool(hosts & shards.quarantine))


def lift_steps(
    make: ClusterSteps, policy: Policy, user: str, *, in_quarantine: bool
) -> Iterator[Step]:
    """Yield the steps that let a user onto other nodes, which may be `in_quarantine`.

    More than one rule can be in its way: without its own, a user comes under the cap for everyone.
    """
    tenants, start = {rule.tenant for rule in policy.rules}, "Or, if the user may have those nodes,"
    if user in tenants:
        expect = "The user's own rule no longer confines any of its applications."
        yield make.fairhop(f"{start} lift its rule.", ("contain", "lift"), [user], expect=expect)
        start = "Then"
    if EVERYONE in tenants and user not in policy.exempt.get(Mode.CAP, ()):
        yield _exempt(make, f"{start} exempt it from the cap for everyone.", user, Mode.CAP)
        start = "Then"
    if in_quarantine and user not in policy.exempt.get(Mode.QUARANTINE, ()):
        yield _exempt(make, f"{start} let it into the quarantine.", user, Mode.QUARANTINE)


def _starved_finding(
    application: Application,
    requests: list[PendingResourceRequest],
    shards: Shards,
    in_force_now: bool,
    steps: tuple[Step, ...],
) -> Finding:
    user, containers = application.user, sum(request.count or 0 for request in requests)
    places = sorted({place for request in requests for place in request.only_on})
    rule = shards.rule_for(user)
    why = f"its {rule.mode.value}" if rule else "the quarantine"
    effect = (
        "keeps it off those, so it waits for ever" if in_force_now else "would keep it off those"
    )
    return Finding(
        severity=Severity.WARNING if in_force_now else Severity.INFO,
        subject=Subject("application", application.id, application.name),
        message=f"User {user} asks for {count(containers, 'container')} on {some(places, 4)} and "
        f"nowhere else, and {why} {effect}.",
        evidence={
            "user": user,
            "containers": containers,
            "places": places[:_MOST_LISTED],
            "in_force": in_force_now,
        },
        owner=owner_of(application),
        cost=Cost(short=(user,) if in_force_now else ()),
        steps=steps,
    )
