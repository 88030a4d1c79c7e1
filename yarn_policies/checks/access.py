"""Who may end other users' applications."""

from collections.abc import Iterator

from fairhop.audit import Evidence, Finding, NotChecked, Severity
from fairhop.settings import Settings
from yarn_policies import configuration as keys
from yarn_policies.checks.base import (
    Result,
    YarnCheck,
    cluster_subject,
    doubts,
    manager_properties,
    to_set,
)
from yarn_policies.conf import UnknownValue, submitters
from yarn_policies.scheduling import CAPACITY_SCHEDULER
from yarn_policies.sections import CLUSTER, MANAGER_SETTINGS

__all__ = ["OpenAclsCheck"]


class OpenAclsCheck(YarnCheck):
    """Hadoop's defaults make everyone an administrator."""

    needs = (CLUSTER, MANAGER_SETTINGS)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Result]:
        manager = manager_properties(evidence)
        lists = {keys.ADMINISTRATORS: "everyone is an administrator"}
        if evidence[CLUSTER][0].scheduler == "capacity":
            lists[keys.ROOT_ADMINISTRATORS] = "everyone administers the root queue"
        reasons, mend = [], {}
        if not manager.flag(keys.ACLS_ENABLED, False):
            reasons.append("ACLs are off")
            mend[keys.ACLS_ENABLED] = "true"
        for key, meaning in lists.items():
            try:
                if submitters(None, " ", manager.text(key)).everyone:
                    reasons.append(meaning)
                    mend[key] = "yarn"
            except UnknownValue as error:
                yield NotChecked(reason=str(error), partly=True)
        if evidence[CLUSTER][0].scheduler == "fifo":
            reasons.append("under FIFO everyone administers the queue")
            mend[keys.SCHEDULER] = CAPACITY_SCHEDULER
        yield from doubts(evidence[MANAGER_SETTINGS])
        if not mend:
            return
        authentication = manager.text(keys.AUTHENTICATION, "simple").strip().lower()
        unproven = " Without Kerberos, a caller can still give any name."
        yield Finding(
            severity=Severity.WARNING,
            subject=cluster_subject(evidence),
            message=f"Any user can kill any application: {'; '.join(reasons)}.",
            evidence={"authentication": authentication, "set": mend},
            remedy=f"Set {to_set(mend)}, naming your own administrators."
            + (unproven if authentication == "simple" else ""),
        )
