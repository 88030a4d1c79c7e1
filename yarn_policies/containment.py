"""A cluster's pools, and whether its ResourceManager applies our file of rules."""

from collections import defaultdict
from collections.abc import Iterator

from fairhop.audit import Evidence
from fairhop.containment.pools import PoolReader, Pools
from fairhop.settings import Settings
from fairhop.snapshot import NODES, TENANTS, WORKLOADS
from fairhop.words import quoted
from yarn_policies import sections
from yarn_policies.sections import JAR, WORKERS

__all__ = ["ClusterPools", "applies", "jar_faults"]


class ClusterPools(PoolReader):
    needs_complete = (NODES, WORKERS, JAR)  # The jar tells how the scheduler names a node.
    sections = (
        *needs_complete,
        TENANTS,
        WORKLOADS,
        sections.APPLICATIONS,
        sections.CLUSTER,
        sections.CONTAINERS,
        sections.MANAGER_SETTINGS,
    )
    tenant_noun, workload_noun = "user", "application"

    def pools(self, evidence: Evidence, settings: Settings) -> Pools:
        with_ports = any(jar.node_names_have_ports for jar in evidence[JAR])
        names, members = {}, defaultdict(list)
        for worker in evidence[WORKERS]:
            names[worker.id] = worker.id if with_ports else worker.id.rsplit(":", 1)[0]
            if worker.state == "RUNNING":
                members[worker.partition].append(names[worker.id])
        return Pools(dict(members), names)

    def warnings(self, evidence: Evidence, pools: Pools, digest: str | None) -> Iterator[str]:
        for message, remedy in jar_faults(evidence, digest):
            yield f"{message} {remedy}"


def applies(evidence: Evidence, digest: str) -> bool:
    """Whether the ResourceManager is shown to have this very file in force."""
    return any(jar.digest == digest for jar in evidence[JAR])


def jar_faults(evidence: Evidence, digest: str | None) -> Iterator[tuple[str, str]]:
    """Each with its remedy. `digest` is that of our file, if we have one."""
    if evidence.is_complete(JAR) and not evidence[JAR]:
        yield (
            "The ResourceManager has not loaded fairhop's jar, so no rule is applied.",
            "Install the jar as docs/containment-yarn.md tells, and restart it.",
        )
    for jar in evidence[JAR]:
        file = quoted(jar.file, 200)
        if jar.problem:
            state = "keeps the rules that it had" if jar.digest else "applies no rule"
            yield (
                f"The jar has a problem, and {state}: {jar.problem.rstrip('.')}.",
                f"Mend {file} on the ResourceManager, which reads it again by itself.",
            )
        elif digest is not None and jar.digest != digest:
            state = "other rules than ours" if jar.digest else "no rule"
            yield (
                f"The ResourceManager applies {state}.",
                f"Unless the rules changed after it was read, copy our file to {file} on each "
                "ResourceManager.",
            )
