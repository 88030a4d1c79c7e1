"""Checks for servers that were deleted and are still there."""

import abc
from collections.abc import Iterator, Sequence

from fairhop.audit import Commands, Evidence, Finding, Step
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from nova_filters.analysis.client_steps import openstack
from nova_filters.checks.delete_history import Deletion
from nova_filters.checks.host_steps import host_down
from nova_filters.checks.leak_kinds import ADMIN_DELETION, DELETION
from nova_filters.checks.reaper_steps import ReapableCheck, reap_steps, terminate_steps
from nova_filters.checks.server_check import ServerCheck, ServerIndex, age, unsettled_servers
from nova_filters.sections import ACTIONS, SERVERS, Server

_Steps = tuple[Sequence[Step], Sequence[Step]]  # The first steps, and those that remove the server.


def _ask_then_terminate(commands: Commands, server: Server) -> _Steps:
    """Return the steps for a server that its owner may want after all."""
    history = openstack(
        commands,
        "See what was last done to it, and ask its owner whether it is wanted.",
        ("server", "event", "list", "--long"),
        [server.id],
        expect="It lists the actions, the newest first. If the server is wanted, stop here.",
    )
    return [history], terminate_steps(commands, server.id)


class _DeletionCheck(ServerCheck):
    needs = (SERVERS, ACTIONS)
    timeout_option = "deletion_grace"

    @abc.abstractmethod
    def steps(self, commands: Commands, server: Server, deletion: Deletion, kind: str) -> _Steps:
        """Return the steps that finish a deletion which is still pending."""

    @abc.abstractmethod
    def cause(self, server: Server, deletion: Deletion) -> str | None:
        """Return why the server is still there, or None if another check covers that cause."""

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        index = evidence.derive(ServerIndex)
        for server in unsettled_servers(evidence):
            if not (server.is_deleting or server.vm_state == "error"):
                continue
            deletion = index.deletion(server)
            if deletion is None:
                continue
            # A server that was restored after its delete, and later failed, is just in ERROR.
            if deletion.followed_by and not (server.is_deleting or deletion.has_failed):
                continue
            waited = age(evidence, deletion.asked_at)
            if waited >= settings[self.timeout_option] and (cause := self.cause(server, deletion)):
                who = "Its owner" if deletion.by_owner else "An administrator"
                message = f"{who} deleted it {format_duration(waited)} ago, but {cause}."
                yield self._finding(evidence, server, deletion, message, settings)

    def _finding(
        self,
        evidence: Evidence,
        server: Server,
        deletion: Deletion,
        message: str,
        settings: Settings,
    ) -> Finding:
        index, commands = evidence.derive(ServerIndex), evidence.commands(settings)
        later = deletion.followed_by
        kind = DELETION if deletion.by_owner else ADMIN_DELETION
        if deletion.is_pending:
            first, removal = self.steps(commands, server, deletion, kind)
        else:
            message += " It may have been used since."
            first, removal = _ask_then_terminate(commands, server)
        waits_for_host = index.host_is_down(server) and server.is_deleting
        return index.finding(
            server,
            settings,
            kind=kind,
            confirmed=deletion.is_pending,
            since=deletion.asked_at,
            owner_asked=deletion.by_owner and deletion.is_pending and later is None,
            protections=[f"a {later.name} action came after the delete"] if later else [],
            message=message,
            evidence={
                "host": server.host,
                "task_state": server.task_state,
                "request_id": deletion.attempts[0].request_id,
                "asked_at": deletion.asked_at,
                "asked_by": deletion.attempts[-1].user,
                "attempts": len(deletion.attempts),
            },
            first_steps=first,
            removal_steps=removal,
            caused_by=[host_down(server.host or "")] * waits_for_host,
        )


class StuckDeletionCheck(_DeletionCheck, ReapableCheck):
    """Finds a server whose delete never reached its host, or was cut short when nova-compute died.

    The leak is confirmed if the server is still deleting after `deletion_grace`: a warning, and
    critical after two hours. It is only suspected (info) if its state was reset since, or if after
    `hung_deletion_after` Nova has no record of who asked. The reaper resets and deletes the server;
    it needs `--enable admin-deletion` if another project's token asked. A server that had another
    action after the delete is only reported.
    """

    def steps(self, commands: Commands, server: Server, deletion: Deletion, kind: str) -> _Steps:
        removal = "Nova ignores a second delete, so have the reaper reset the server and delete it."
        return (), reap_steps(commands, server.id, kind, removal)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        yield from super().run(evidence, settings)
        index = evidence.derive(ServerIndex)
        for server in unsettled_servers(evidence) if evidence.is_complete(ACTIONS) else ():
            since = server.updated_at or server.created_at
            unexplained = server.is_deleting and not index.deletion(server)
            if unexplained and age(evidence, since) >= settings["hung_deletion_after"]:
                first, removal = _ask_then_terminate(evidence.commands(settings), server)
                yield index.finding(
                    server,
                    settings,
                    kind=None,
                    confirmed=False,
                    since=since,
                    message="Nova says that it is being deleted, but has no record of who asked.",
                    evidence={"host": server.host, "task_state": server.task_state},
                    first_steps=first,
                    removal_steps=removal,
                    caused_by=[host_down(server.host or "")] * index.host_is_down(server),
                )

    def cause(self, server: Server, deletion: Deletion) -> str | None:
        if deletion.is_running or deletion.has_failed:
            return None
        if deletion.was_interrupted:
            return f"nova-compute on {server.host} stopped in the middle of that"
        if not server.is_deleting:
            return "its state has since been reset to ERROR"
        never_received = deletion.attempts[0].events == ()
        return f"{server.host} never got the request" if never_received else "it is still there"


class FailedDeletionCheck(_DeletionCheck, ReapableCheck):
    """Finds a server whose host tried to destroy the guest, and failed.

    It is reported after `deletion_grace`. The guest runs on, so the leak is confirmed only while
    the server is still deleting, or is in the ERROR that a failed terminate set within the last 7
    days and Nova has not updated it after the first 15 minutes. Then it is a warning, critical
    after two hours, and the reaper keeps trying (with `--enable admin-deletion`, if another
    project's token asked). Otherwise it is info.
    """

    def steps(self, commands: Commands, server: Server, deletion: Deletion, kind: str) -> _Steps:
        fix = Step(
            f"Find request {deletion.attempts[0].request_id} in nova-compute's log, and fix what "
            "made it fail.",
            expect="The log has the hypervisor's error.",
            host=server.host,
        )
        removal = "Have the reaper delete it again. It keeps trying until the server is gone."
        return [fix], reap_steps(commands, server.id, kind, removal)

    def cause(self, server: Server, deletion: Deletion) -> str | None:
        failed = deletion.has_failed and not deletion.is_running
        return f"{server.host} failed to destroy the guest" if failed else None


class HungDeletionCheck(_DeletionCheck):
    """Finds a server whose host began to destroy the guest, and has not finished.

    The delete's event must still be open after `hung_deletion_after`. It is a warning, and critical
    after two hours. No API call helps, so the reaper waits until the delete has failed: fix the
    hypervisor, or restart its nova-compute.
    """

    timeout_option = "hung_deletion_after"

    def steps(self, commands: Commands, server: Server, deletion: Deletion, kind: str) -> _Steps:
        fix = Step(
            "Fix the hypervisor, or restart nova-compute. No API call can finish this, so do not "
            "reset the server's state.",
            expect="nova-compute finishes the delete.",
            host=server.host,
        )
        return [fix], ()

    def cause(self, server: Server, deletion: Deletion) -> str | None:
        return f"{server.host} has not finished destroying it" if deletion.is_running else None
