"""Checks for servers that nobody can be waiting for."""

from collections.abc import Iterator

from msgspec.structs import replace

from fairhop.audit import Evidence, Finding
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.snapshot import NODES, WORKLOADS
from nova_filters.checks.host_steps import host_down
from nova_filters.checks.leak_kinds import DELETED_PROJECT, DELETED_PROJECT_DATA, STUCK_BUILD
from nova_filters.checks.missing_project import absence_of, emptying_steps
from nova_filters.checks.reaper_steps import ReapableCheck, reap_steps
from nova_filters.checks.server_check import ServerCheck, ServerIndex, age, unsettled_servers
from nova_filters.project_resources import MARKED_TAG
from nova_filters.sections import MISSING_PROJECTS, SERVERS

_IN_STAGES = "See what emptying its project in stages would destroy. With --apply, that takes it."


class StuckBuildCheck(ServerCheck, ReapableCheck):
    """Finds a server in BUILD that no host has begun to build, because the message was lost.

    It is reported after `stuck_build_after`; Nova's `instance_build_timeout` sees only servers that
    have a host. The leak is confirmed if its allocated host is down or has no build that it could
    be queued behind: a warning, and critical after two hours. It is info if that host is busy but
    has built a later server. The reaper deletes it with `--enable stuck-build`.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        index = evidence.derive(ServerIndex)
        for server in (server for server in unsettled_servers(evidence) if server.awaits_host):
            # Not `updated`: for a server that was never updated, Nova gives the present time.
            waited = age(evidence, server.created_at)
            if waited < settings["stuck_build_after"]:
                continue
            queued = index.is_queued(server)
            if not queued or index.was_overtaken(server):
                yield index.finding(
                    server,
                    settings,
                    kind=STUCK_BUILD,
                    # What was not read may be the builds that it is queued behind.
                    confirmed=not queued and evidence.is_complete(SERVERS, WORKLOADS, NODES),
                    since=server.created_at,
                    message=f"It has been in BUILD for {format_duration(waited)}, and no host "
                    "has taken it up.",
                    evidence={"task_state": server.task_state},
                    removal_steps=reap_steps(
                        evidence.commands(settings),
                        server.id,
                        STUCK_BUILD,
                        "Have the reaper delete it, and tell its owner to boot it again.",
                        check="Confirm that it is not queued behind other builds on its host.",
                    ),
                    caused_by=map(host_down, sorted(index.allocated_hosts(server))),
                )


class DeletedProjectCheck(ServerCheck, ReapableCheck):
    """Finds a server whose project has been deleted from Keystone.

    The leak is confirmed once three runs of `fairhop reap`, spanning `project_gone_after`, got a
    404 for the project's id. Then it is a warning, and critical after two hours; until then it is
    info. The reaper deletes the server with `--enable deleted-project`, unless it is locked,
    shelved, or would take a volume with it. With `--enable deleted-project-data` it marks any of
    them, and deletes it after `leak_delete_after`. Its volumes then go through their own stages.
    With `leak_backup`, only that kind deletes a server.
    """

    needs_complete = (MISSING_PROJECTS,)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        missing = {project.id: project for project in evidence[MISSING_PROJECTS]}
        for server in evidence[SERVERS] if missing else ():
            project = missing.get(server.project)
            if project is None or server.vm_state is None or server.is_soft_deleted:
                continue
            absence, commands = absence_of(project, evidence, settings), evidence.commands(settings)
            wants_stages = DELETED_PROJECT_DATA in settings["reap_kinds"] or settings["leak_backup"]
            is_staged = wants_stages or MARKED_TAG in server.tags
            emptying = emptying_steps(commands, settings, project.id, absence)
            removal = "Have the reaper delete it, with its disks."
            alone = reap_steps(commands, server.id, DELETED_PROJECT, removal, check=absence.check)
            keeps_data = server.locked or server.doomed_volumes or "shelved" in server.vm_state
            in_stages = replace(emptying[0], text=_IN_STAGES)
            yield evidence.derive(ServerIndex).finding(
                server,
                settings,
                kind=DELETED_PROJECT_DATA if is_staged else DELETED_PROJECT,
                confirmed=absence.is_confirmed,
                since=project.since,
                message=absence.message,
                evidence={
                    "host": server.host,
                    "answers": project.times,
                    "keystone_404_since": project.since,
                },
                first_steps=[in_stages] if keeps_data and not is_staged else [],
                removal_steps=emptying if is_staged else alone,
            )
