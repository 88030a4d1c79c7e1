"""Converts a region's projects, usage and failed boots into the fairness policy's input."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from fairhop.audit import Commands, Evidence, NotChecked, Step, Subject
from fairhop.checks.decayed_shares import assess_with_decay
from fairhop.checks.fairness import Advice, PoolShares, SiteShares, TenantInfo
from fairhop.conf.settings import Settings
from fairhop.containment.reach import Area, TenantReach
from fairhop.formats.shell import option
from fairhop.formats.units import add_amounts, format_amounts, format_duration, resource_label
from fairhop.formats.words import quoted, some
from fairhop.history.past_use import PastUse, past_use
from fairhop.policy.fairness import ParentQueue, Pool, Request, Schedulable
from fairhop.policy.room import Machine
from fairhop.snapshot import CPU, MEMORY, NODES, TENANTS, WORKLOADS, Amounts, Node, NodeKind, Tenant
from nova_filters.analysis.client_steps import cloud_of, openstack
from nova_filters.analysis.containment import enforced_reach
from nova_filters.analysis.project_names import USE_ID_HINT, ids_by_name
from nova_filters.resources import class_of, total
from nova_filters.sections import FAILED_BOOTS, FailedBoot

_MAX_DEPTH = 16  # Keystone's own limit is 5.
_QUOTAS = {"--cores": (CPU, "PCPU"), "--ram": (MEMORY,)}


class CloudSharing(SiteShares):
    """How a region's capacity is shared among its projects.

    The pool has the hosts that take work and the sharing providers, but no bare metal. A
    quarantine's hosts form a second pool.
    """

    def __init__(
        self, evidence: Evidence, settings: Settings, reach: TenantReach | None = None
    ) -> None:
        """Assess the pools. `reach` defaults to that of the enforced containment rules."""
        self.projects = {tenant.id: tenant for tenant in evidence[TENANTS]}
        self._weights, self.unknown_weights = _weights(self.projects, settings)
        self._evidence, self._settings = evidence, settings
        past, self.no_decay = past_use(evidence, settings)
        self._past_use = self._with_parents(past) if past else None
        pooled = [n for n in evidence[NODES] if n.kind in (NodeKind.HOST, NodeKind.SHARED)]
        self._enabled = [node for node in pooled if node.takes_work]
        # Releasing what is on a disabled or down host would make room for nobody.
        self.outside, _ = _usage_by_project(evidence, {n.id for n in pooled if not n.takes_work})
        self._unmet_boots = _unmet_boots(evidence, settings)
        self._shared = [_machine(node) for node in self._enabled if node.kind is NodeKind.SHARED]
        extra = max(self._shared, key=lambda each: sum(each.free.values()), default=Machine({}, {}))
        self._hosts = {n.id: _machine(n) for n in self._enabled if n.kind is NodeKind.HOST and n.up}
        machines = {
            node: Machine({**extra.capacity, **h.capacity}, {**extra.free, **h.free}, h.max_unit)
            for node, h in self._hosts.items()
        }
        self._reach = reach or enforced_reach(evidence, settings)
        views = [self._view(area) for area in self._reach.areas(machines, evidence[WORKLOADS])]
        unknown = some([quoted(name) for name in self.unknown_weights])
        caveat = NotChecked(
            reason=f"fair_share_weights names no known project or domain id: {unknown}"
            f"{USE_ID_HINT}",
            remedy="In `fair_share_weights`, replace each such key with the id that was meant, or "
            "remove it.",
        )
        super().__init__(views, [caveat] if unknown else [], self._reach.unknown_reason)

    def _view(self, area: Area) -> PoolShares:
        """Assess one pool. The sharing providers count only outside the quarantine."""
        evidence, settings = self._evidence, self._settings
        nodes = [n for n in self._enabled if (n.id in self._reach.quarantine) == area.is_quarantine]
        holds, smallest = _usage_by_project(evidence, {node.id for node in nodes})
        capacity = total(node.capacity or {} for node in nodes)
        hosts, shared = [self._hosts[node] for node in area.machines], self._shared
        requests = {
            p: _requests(its) for p, its in self._unmet_boots.items() if area.takes_demand_of(p)
        }
        # A project that has a weight keeps its share even while it is idle.
        named = [p for p in self._weights if p in self.projects and area.takes_demand_of(p)]
        if area.is_quarantine:
            extra = {r for each in shared for r in each.capacity} - capacity.keys()
            requests, shared = {p: _without(extra, its) for p, its in requests.items()}, []
        schedulables = {}
        for project in [*holds, *requests, *named]:
            weight = self._weights.get(project, 1)
            schedulable = Schedulable(
                project, holds.get(project, {}), requests.get(project, ()), weight
            )
            schedulable = area.confined(schedulable)
            if schedulable.holds or schedulable.requests or project in named:
                schedulables[project] = schedulable
        pool = Pool(
            capacity=capacity,
            free=total(each.free for each in (*hosts, *shared)),
            machines=list(area.machines.values()),
            members=self._tree(schedulables) if settings["fair_share_hierarchy"] else schedulables,
        )
        contention = settings["fair_share_contention"]
        assessment, decay = assess_with_decay(pool, contention, self._past_use)
        return PoolShares(
            subject=Subject("cloud", evidence.site_name, evidence.site_name),
            name="",
            assessment=assessment,
            members={
                project: TenantInfo(
                    self._subject(project),
                    why=_describe_latest_boot(self._unmet_boots.get(project), evidence.now),
                )
                for project in schedulables
            },
            hosts=hosts,
            smallest=smallest,
            is_quarantine=area.is_quarantine,
            decay=decay,
        )

    def advise(self, view: PoolShares, name: str) -> Advice:
        share_status = view.assessment.share_statuses[name]
        excess = share_status.excess
        keep = Counter(
            {r: amount - excess[r] for r, amount in share_status.schedulable.holds.items()}
        )
        keep.update(self.outside.get(name))  # A quota counts that too.
        for other in self.views:
            if other is not view and name in other.assessment.share_statuses:
                keep.update(other.assessment.share_statuses[name].schedulable.holds)
        commands = self._evidence.commands(self._settings)
        limits = list(_limit_steps(commands, name, share_status.contended, keep))
        release = openstack(
            commands,
            f"Ask its owners to release {format_amounts(excess)}. These are its servers.",
            ("server", "list", "--all-projects", "--long", *option("--project", name)),
            expect="The finding goes once that is released.",
        )
        return Advice((release, *limits), {"commands": [step.command for step in limits]})

    def _subject(self, project: str) -> Subject:
        known = self.projects.get(project)
        return Subject("tenant", project, known.name if known else project)

    def _tree(
        self, schedulables: Mapping[str, Schedulable]
    ) -> dict[str, Schedulable | ParentQueue]:
        """Nest the projects as in Keystone.

        A parent competes with its children as one more child.
        """
        lineages = {project: list(self._ancestors(project))[::-1] for project in schedulables}
        parents = {ancestor for lineage in lineages.values() for ancestor in lineage}
        root: dict[str, Schedulable | ParentQueue] = {}
        inside: dict[str, dict[str, Schedulable | ParentQueue]] = {}
        for project, schedulable in schedulables.items():
            members = root
            for ancestor in lineages[project] + [project] * (project in parents):
                if ancestor not in inside:
                    inside[ancestor] = {}
                    members[f"{ancestor}/"] = ParentQueue(
                        inside[ancestor], self._weights.get(ancestor, 1)
                    )
                members = inside[ancestor]
            own = replace(schedulable, weight=1) if project in parents else schedulable
            members[project] = own
        return root

    def _with_parents(self, past: PastUse) -> dict[str, float]:
        """Return the past use of each project, and of each parent as `_tree` names it."""
        found = defaultdict(float, past.tenants)
        for project, share in past.tenants.items():
            for parent in (project, *self._ancestors(project)):
                found[f"{parent}/"] += share
        return dict(found)

    def _ancestors(self, project: str) -> Iterator[str]:
        """Yield a project's parent, its parent's parent and so on, up to its domain."""
        for _ in range(_MAX_DEPTH):
            known = self.projects.get(project)
            if known is None or known.parent is None:
                return
            project = known.parent
            yield project


def _limit_steps(
    commands: Commands, project: str, contended: Collection[str], keep: Counter[str]
) -> Iterator[Step]:
    """Yield the steps that stop a project from holding more than `keep` of what is contended."""
    expect = "Nova refuses its boots and resizes beyond that. Its servers keep running."
    quotas = [
        word
        for flag, resources in _QUOTAS.items()
        if set(resources) & set(contended)
        for word in (flag, str(sum(keep[resource] for resource in resources)))
    ]
    if quotas:
        limited = {r: keep[r] for group in _QUOTAS.values() for r in group if r in contended}
        yield openstack(
            commands,
            f"Stop it growing: lower its quota to its entitlement, {format_amounts(limited)}. Note "
            "the present quota first, to restore it later. FairShareFilter does this without one.",
            # Without --force, Nova refuses a quota that is below what is in use.
            ("quota", "set", "--force", *quotas),
            [project],
            expect=f"{expect} A Nova with unified limits ignores this quota.",
        )
    region = cloud_of(commands).region
    # Nova reads only the limits of its own region.
    scope = (*(option("--region", region) if region else ()), *option("--project", project))
    for resource in contended:
        if not any(resource in resources for resources in _QUOTAS.values()):
            yield openstack(
                commands,
                f"Limit its {resource_label(resource)} to its entitlement. This needs Nova's "
                "unified limits, with a registered limit for that resource.",
                (
                    "limit",
                    "create",
                    "--service",
                    "nova",
                    *scope,
                    "--resource-limit",
                    str(keep[resource]),
                ),
                [f"class:{class_of(resource)}"],
                expect=expect,
            )


def _weights(
    projects: Mapping[str, Tenant], settings: Settings
) -> tuple[dict[str, float], list[str]]:
    """Return fair_share_weights by id, and its keys that match nothing. An id wins over a name."""
    written = settings["fair_share_weights"]
    ids = projects.keys() | {project.parent for project in projects.values()}
    named = ids_by_name(projects.values())
    by_name = {named[key]: written[key] for key in written if key in named and key not in ids}
    unknown = written.keys() - ids - named.keys()
    return by_name | {key: written[key] for key in written if key in ids}, sorted(unknown)


def _machine(node: Node) -> Machine:
    return Machine.using(node.capacity or {}, node.used or {}, node.max_unit)


def _usage_by_project(evidence: Evidence, pooled: set[str]) -> tuple[dict[str, Amounts], Amounts]:
    """Return what each project holds on these nodes, and the smallest server size.

    That size has the least amount of each resource that every server uses.
    """
    holds: dict[str, Amounts] = defaultdict(dict)
    on_hosts = []
    for workload in evidence[WORKLOADS] if pooled else ():
        for node, size in workload.holds.items():
            if size and node in pooled:
                add_amounts(holds[workload.tenant], size)
                if MEMORY in size:
                    on_hosts.append(size)
    least = {r: min(size.get(r, 0) for size in on_hosts) for r in (on_hosts or [{}])[0]}
    return dict(holds), {r: n for r, n in least.items() if n}


def _unmet_boots(evidence: Evidence, settings: Settings) -> dict[str, list[FailedBoot]]:
    """Return each project's recent boots that found no host.

    Retries of one server name count once, and not at all if a retry found a host.
    """
    horizon = evidence.now - settings["unmet_demand_window"]
    tried = sorted((b for b in evidence[FAILED_BOOTS] if b.at >= horizon), key=lambda b: b.at)
    latest = {(boot.project, boot.name): boot for boot in tried}
    for workload in evidence[WORKLOADS] if latest else ():
        boot = latest.get((workload.tenant, workload.name))
        if boot and workload.holds and workload.created_at and workload.created_at >= boot.at:
            del latest[workload.tenant, workload.name]
    unmet = defaultdict(list)
    for boot in latest.values():
        if not (boot.refused or boot.special):
            unmet[boot.project].append(boot)
    return unmet


def _requests(boots: list[FailedBoot]) -> list[Request]:
    """Return one request for each size of boot, since a multi-create fails as a whole."""
    sizes = Counter(frozenset(boot.size.items()) for boot in boots)
    return [Request(dict(sorted(size)), count, failed=True) for size, count in sizes.items()]


def _without(resources: set[str], requests: list[Request]) -> list[Request]:
    return [
        replace(each, size={r: n for r, n in each.size.items() if r not in resources})
        for each in requests
    ]


def _describe_latest_boot(boots: list[FailedBoot] | None, now: datetime) -> str:
    if not boots:
        return ""
    last = max(boots, key=lambda boot: boot.at)
    return f"Its boot of {quoted(last.name)} found no host {format_duration(now - last.at)} ago."
