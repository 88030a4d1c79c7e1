"""Checks for creation orphans: servers whose owner never learnt that they exist."""

import itertools
from collections.abc import Iterator
from datetime import timedelta

from fairhop.audit import Cause, Evidence, Finding, NotChecked, Step
from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.formats.words import count
from fairhop.policy.orphans import ClaimStatus, judge_claim
from fairhop.snapshot import TENANTS, Tenant
from nova_filters.analysis.client_steps import openstack
from nova_filters.analysis.project_names import is_service_project
from nova_filters.checks.leak_kinds import UNCLAIMED
from nova_filters.checks.reaper_steps import ReapableCheck, reap_steps
from nova_filters.checks.server_check import ServerCheck, ServerIndex, age
from nova_filters.sections import (
    API_HOSTS,
    CLAIMED_TAG,
    CLAIMING_TAGS,
    SERVERS,
    SIGHTINGS,
    UNCLAIMED_TAG,
    Server,
)

_RETRY_WINDOW = timedelta(minutes=10)  # Longer than a client's time-out and its retries.
_ASK = "Ask its creator whether it is wanted, and to delete it if not."


def _claim_steps(
    evidence: Evidence, settings: Settings, server: Server, question: str = _ASK
) -> list[Step]:
    """Return the steps that ask for a server's claim, and record it."""
    ask = Step(question, expect="The finding goes once the server is claimed or deleted.")
    if not server.can_be_tagged:
        return [ask]
    tag = openstack(
        evidence.commands(settings),
        "If it is wanted, claim it for them.",
        ("server", "set", "--tag", CLAIMED_TAG),
        [server.id],
        expect="The finding goes.",
        version=("compute", "2.26"),
    )
    return [ask, tag]


def _retried(server: Server) -> list[Cause]:
    return [Cause("openstack.duplicate-server", server.id)]


def _belongs_to_service(server: Server, index: ServerIndex, settings: Settings) -> bool:
    tenant = index.tenants.get(server.project)
    return bool(
        server.managed_by
        or server.user in settings["service_users"]
        or is_service_project(tenant or Tenant(id=server.project, name=""), settings)
    )


def _never_shown(evidence: Evidence) -> list[Server]:
    """Return the servers with no record that their project has shown them or acted on them."""
    return evidence.narrowed(SERVERS, SIGHTINGS).derive(_without_sighting)


def _without_sighting(evidence: Evidence) -> list[Server]:
    shown = {sighting.server for sighting in evidence[SIGHTINGS] if not sighting.listed_only}
    return [server for server in evidence[SERVERS] if server.id not in shown]


class _ClaimCheck(ServerCheck):
    needs_complete = (SIGHTINGS, API_HOSTS)
    needs = (SERVERS, TENANTS)

    def claim_statuses(
        self, evidence: Evidence, settings: Settings
    ) -> Iterator[tuple[Server, ClaimStatus]]:
        """Yield each server that needs a claim and was never shown, with its claim's status."""
        index = evidence.derive(ServerIndex)
        listed = {sighting.server for sighting in evidence[SIGHTINGS] if sighting.listed_only}
        since = max(host.since for host in evidence[API_HOSTS])
        through = min(evidence.now, *(host.through for host in evidence[API_HOSTS]))
        for server in _never_shown(evidence):
            tenant = index.tenants.get(server.project)
            # The owner of a disabled project cannot sign in to claim anything.
            if not (tenant and tenant.enabled and server.launched_at) or server.is_soft_deleted:
                continue
            if _belongs_to_service(server, index, settings):
                continue
            acted = any(
                action.project == server.project and action.name != "create"
                for action in index.histories.get(server.id, ())
            )
            tagged = not CLAIMING_TAGS.isdisjoint(server.tags)
            claim = judge_claim(
                created=server.created_at.timestamp(),
                booted=server.launched_at.timestamp(),
                now=through.timestamp(),
                claimed=acted or tagged,
                listed=server.id in listed,
                watched_since=since.timestamp(),
                window=settings["claim_window"].total_seconds(),
            )
            yield server, claim


class UnclaimedServerCheck(_ClaimCheck, ReapableCheck):
    """Finds a server that its project has never shown, listed, tagged or acted on.

    That is how a lost response to a create request looks, `claim_window` after the boot. It needs
    the middleware on every host in `api_hosts`; a server from before a gap in their recording is
    not checked. Servers of disabled projects and of services (`service_projects`, `service_users`,
    Octavia, Heat, Trove) are left out. The leak is only ever suspected, so it is info. With
    `--enable unclaimed`, in `unclaimed_projects`, the reaper tags, stops and then deletes it.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding | NotChecked]:
        unknown = 0
        for server, claim in self.claim_statuses(evidence, settings):
            unknown += claim is ClaimStatus.UNKNOWN
            if claim is ClaimStatus.UNCLAIMED:
                yield self._finding(server, evidence, settings)
        if unknown:
            since = max(host.since for host in evidence[API_HOSTS])
            yield NotChecked(
                reason=f"{count(unknown, 'server')} with no claim on record predate "
                f"{since:%Y-%m-%d %H:%M:%S %Z}, since when every API host has been recording",
                partly=True,
                remedy="Such a server is checked once its project shows it, acts on it or tags it "
                f"`{CLAIMED_TAG}`. Keep the middleware recording on every API host, since each "
                "break moves that time.",
            )

    def _finding(self, server: Server, evidence: Evidence, settings: Settings) -> Finding:
        opted_in = server.project in settings["unclaimed_projects"]
        protections = [] if opted_in else ["its project is not in unclaimed_projects"]
        if server.vm_state not in ("active", "stopped") and UNCLAIMED_TAG not in server.tags:
            protections.append(f"in {server.status} it cannot be marked and stopped first")
        return evidence.derive(ServerIndex).finding(
            server,
            settings,
            kind=UNCLAIMED,
            confirmed=False,  # A healthy server that nobody has looked at is unclaimed too.
            opted_in=opted_in,
            since=server.created_at,
            protections=protections,
            message=f"In the {format_duration(age(evidence, server.created_at))} since it was "
            "created, its project has never shown, listed or acted on it.",
            evidence={"host": server.host, "user_id": server.user},
            first_steps=_claim_steps(evidence, settings, server),
            removal_steps=reap_steps(
                evidence.commands(settings),
                server.id,
                UNCLAIMED,
                "Have the reaper take it through its next stage: it tags it, stops it "
                f"{format_duration(settings['unclaimed_stop_after'])} later, and deletes it "
                f"{format_duration(settings['unclaimed_delete_after'])} after that.",
                check="Or, if nobody answers, see what the reaper would do next.",
                expect="It says when the next stage is due; repeat it then, until it says ENDED. "
                "A claim before the delete undoes the stages at the next run.",
            ),
            caused_by=_retried(server),
        )


class ListedOnlyCheck(_ClaimCheck):
    """Finds a server that its project has only ever seen in a list of servers.

    A dashboard lists orphans too, so a list is no claim. It has the same needs and exceptions as
    `openstack.unclaimed-server`. The leak is only ever suspected, so it is info, and the reaper
    does not act.
    """

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        for server, claim in self.claim_statuses(evidence, settings):
            if claim is ClaimStatus.LISTED_ONLY:
                yield evidence.derive(ServerIndex).finding(
                    server,
                    settings,
                    kind=None,
                    confirmed=False,
                    since=server.created_at,
                    message="Its project has only ever listed it among other servers.",
                    evidence={"host": server.host, "user_id": server.user},
                    first_steps=_claim_steps(evidence, settings, server),
                    caused_by=_retried(server),
                )


class DuplicateServerCheck(ServerCheck):
    """Finds a server that its user asked for again within ten minutes, as a retrying client does.

    Both must be active, with the same project, user, name, flavor and image. The earlier one is
    reported, unless it has been claimed, belongs to a service, or came from the same multi-create.
    The leak is only ever suspected, so it is info, and the reaper does not act.
    """

    may_use = (*ServerCheck.may_use, SIGHTINGS)

    def run(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        index = evidence.derive(ServerIndex)
        unclaimed = {server.id for server in _never_shown(evidence)}
        names = {server.name for server in _never_shown(evidence)}
        alike: dict[tuple[str, ...], list[Server]] = {}
        for server in evidence[SERVERS]:
            if server.name in names and server.vm_state == "active" and not server.task_state:
                key = (server.project, server.user, server.name, server.flavor, server.image)
                alike.setdefault(key, []).append(server)
        for group in (group for group in alike.values() if len(group) > 1):
            for first, second in itertools.pairwise(sorted(group, key=lambda s: s.created_at)):
                gap = second.created_at - first.created_at
                # The reader role sees no reservation, but Nova numbers a multi-create's names.
                together = first.reservation and first.reservation == second.reservation
                if together or gap > _RETRY_WINDOW:
                    continue
                if first.id not in unclaimed or not CLAIMING_TAGS.isdisjoint(first.tags):
                    continue
                if not _belongs_to_service(first, index, settings):
                    yield index.finding(
                        first,
                        settings,
                        kind=None,
                        confirmed=False,
                        since=first.created_at,
                        message=f"Its user asked for the same server again {format_duration(gap)} "
                        "later, as a client does that never got the first answer.",
                        evidence={
                            "host": first.host,
                            "user_id": first.user,
                            "repeated_as": second.id,
                        },
                        first_steps=_claim_steps(
                            evidence,
                            settings,
                            first,
                            "Ask its creator whether both are wanted, and if not to delete this.",
                        ),
                    )
