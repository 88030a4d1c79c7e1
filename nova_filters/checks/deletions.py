"""Deletions that were asked for and did not happen."""

from collections.abc import Iterator
from datetime import timedelta

from fairhop.audit import Check, Evidence, Finding, Severity, Subject
from fairhop.settings import Settings
from fairhop.snapshot import TENANTS
from fairhop.units import format_duration
from nova_filters.sections import ACTIONS, PLATFORM, SERVERS
from nova_filters.source.servers import is_deleting

__all__ = ["StuckDeletionCheck"]

_CRITICAL_AFTER = timedelta(hours=2)


class StuckDeletionCheck(Check):
    """A server has been in task state `deleting` for longer than the grace."""

    platform = PLATFORM
    needs = (SERVERS, ACTIONS)
    may_use = (TENANTS,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        owners = {tenant.id: tenant.name for tenant in evidence[TENANTS]}
        # The age is the action's, because the server's `updated` moves with every retry.
        latest = {a.server: a for a in reversed(evidence[ACTIONS]) if a.name == "delete"}
        for server in filter(is_deleting, evidence[SERVERS]):
            deletion = latest.get(server.id)
            if deletion is None:
                continue
            age = evidence.now - deletion.started_at
            if age < settings["deletion_grace"]:
                continue
            lost = deletion.events == ()
            yield Finding(
                severity=Severity.CRITICAL if age >= _CRITICAL_AFTER else Severity.WARNING,
                subject=Subject("server", server.id, server.name),
                message=f"Deleted {format_duration(age)} ago, and still on {server.host}"
                + (", which never got the request." if lost else "."),
                evidence={
                    "owner": owners.get(server.project, server.project),
                    "host": server.host,
                    "request_id": deletion.request_id,
                    "age_seconds": int(age.total_seconds()),
                },
                remedy="Nova ignores a second delete. While the host's service is up, run "
                f"`openstack server set --state error {server.id}`, then delete it again."
                if lost
                else f"Look for {deletion.request_id} in nova-compute's log on {server.host}.",
            )
