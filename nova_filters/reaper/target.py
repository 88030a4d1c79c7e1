"""The reaper's target for OpenStack: finds leaks, and passes each case to the code for its kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Protocol

from fairhop import audit
from fairhop.audit import Finding, Owner, Report, Subject
from fairhop.conf.settings import Settings
from fairhop.errors import FairhopError
from fairhop.formats.words import quoted
from fairhop.history.recording import record_in_passing
from fairhop.reaper.target import (
    Observation,
    Present,
    Reversal,
    SentStep,
    Target,
    Unknown,
    only_match,
)
from fairhop.snapshot import Site, Snapshot
from fairhop.store import Case, Store
from nova_filters.api.client import ApiError, Transport
from nova_filters.checks import leak_kinds
from nova_filters.reaper import resources, servers, stray_allocations, wrong_allocations
from nova_filters.reaper.context import Context, Handler
from nova_filters.reaper.steps import StepFactory
from nova_filters.sections import PLATFORM, SERVERS
from nova_filters.source import stored_history
from nova_filters.source.addresses import read_addresses
from nova_filters.source.collector import collect
from nova_filters.source.host_ids import HostNamingReader
from nova_filters.source.rounds import rounds_of
from nova_filters.source.shared_disk import pool_shared_disks

_HANDLERS: Mapping[str, Handler] = {
    **dict.fromkeys(leak_kinds.OF_RESOURCES, resources),
    leak_kinds.STRAY_ALLOCATION: stray_allocations,
    leak_kinds.WRONG_ALLOCATION: wrong_allocations,
}
_SIGHTINGS_KEPT = timedelta(days=7)  # After a server has gone.


class Cloud(Transport, Protocol):
    """A Transport that also identifies its region and its user."""

    name: str
    from_variables: bool
    is_reader: bool
    region: str
    identity: str
    user: str
    project: str

    @property
    def clock_skew(self) -> timedelta | None:
        """Return how far the cloud's clock is ahead of ours, or None if that is unknown."""


class OpenStackTarget(Target):
    """One OpenStack region, as the reaper sees it and acts on it."""

    platform = scope = PLATFORM  # A store serves one region.

    def __init__(
        self,
        cloud: Cloud,
        store: Store,
        settings: Settings,
        now: Callable[[], datetime] = lambda: datetime.now(timezone.utc),
    ) -> None:
        self._cloud, self._store, self._settings, self._now = cloud, store, settings, now
        self._api = HostNamingReader(cloud)
        self.identity, self.user = cloud.identity, cloud.user
        self._site = Site(PLATFORM, cloud.name, cloud.region, now())
        self._past = stored_history.StoredHistory()
        self._rounds = rounds_of(settings, cloud.identity, cloud.user)
        self._findings: dict[tuple[str, str | None], Finding] = {}

    def clock_skew(self) -> timedelta | None:
        return self._cloud.clock_skew

    def survey(self) -> Report:
        cloud, now = self._cloud, self._now()
        self._api = HostNamingReader(cloud)  # It remembers each host's nodes, which may change.
        self._past = stored_history.load(self._store, self._settings)
        self._site = collect(
            cloud,
            cloud.name,
            cloud.region,
            self._settings,
            now,
            self._past,
            for_leaks=True,
            from_variables=cloud.from_variables,
            is_reader=cloud.is_reader,
            rounds=self._rounds,
        )
        report = audit.run(Snapshot([self._site]), self._settings, audit.leak_checks())
        self._findings = {(f.subject.id, f.leak.kind): f for f in report.findings if f.leak}
        return report

    def remember(self) -> None:
        stored_history.save(self._store, self._site, self._past, self._settings)
        self._forget_old_sightings(self._site.taken_at)
        record_in_passing(self._store, self._site, self._settings, _with_shared_disks)

    def resolve(self, name: str) -> Subject:
        known = self._site.records(SERVERS)
        matches = [server for server in known if server.id == name.lower()]
        if not matches and not self._site.is_complete(SERVERS):
            gaps = "; ".join(self._site.section(SERVERS).gaps)
            raise FairhopError(f"cannot tell which server {quoted(name)} is: {gaps}")
        matches = matches or [s for s in known if s.name == name and not s.is_soft_deleted]
        if not matches:
            raise FairhopError(f"no server has the id or name {quoted(name)}")
        return only_match(name, [Subject("server", each.id, each.name) for each in matches])

    def look(self, case: Case) -> Observation:
        if not (handler := _handler(case.subject, case.kind)):
            return Unknown(f"this fairhop does not know cases of kind {case.kind}")
        try:
            seen = handler.look(self._context(), case)
        except ApiError as error:
            seen = Unknown(str(error))
        if not _agrees(seen, self._findings.get((case.subject.id, case.kind))):
            self._rounds.forget(case.subject.id)
        return seen

    def reverse(self, subject: Subject, kind: str, sent: Sequence[SentStep]) -> Reversal:
        if self._cloud.is_reader:
            raise FairhopError("an undo needs an administrator's credentials, not the reader role")
        if not (handler := _handler(subject, kind)):
            return super().reverse(subject, kind, sent)
        return handler.reverse(self._context(for_undo=True), subject, sent)

    def addresses(self, owner: Owner) -> list[str]:
        return read_addresses(self._api, owner.project_id, owner.creator)

    def _context(self, *, for_undo: bool = False) -> Context:
        return Context(
            api=self._api,
            steps=StepFactory(self._cloud, must_exist=for_undo),
            user=self.user,
            project=self._cloud.project,
            store=self._store,
            settings=self._settings,
            now=self._now,
            audited=self._site,
            past=self._past,
            findings=self._findings,
        )

    def _forget_old_sightings(self, now: datetime) -> None:
        if not self._past.sightings or not self._site.is_complete(SERVERS):
            return
        keep = {server.id for server in self._site.records(SERVERS)}
        horizon = (now - _SIGHTINGS_KEPT).timestamp()
        keep |= {sight[0] for sight, at in self._past.sightings.items() if at > horizon}
        if gone := {sight[0] for sight in self._past.sightings} - keep:
            self._store.sightings.forget(gone)


def _handler(subject: Subject, kind: str) -> Handler | None:
    return servers if subject.kind == "server" and kind in servers.KINDS else _HANDLERS.get(kind)


def _agrees(seen: Observation, audited: Finding | None) -> bool:
    """Return whether a recheck gives the guards the same grounds as the audit did."""
    leaks = (seen.finding.leak, audited.leak) if isinstance(seen, Present) and audited else ()
    return len({(x.confirmed, x.protections, x.obstacles) for x in leaks if x}) == 1


def _with_shared_disks(site: Site) -> Site:
    """Return a copy, as the cases need each allocation where Placement has it."""
    pool_shared_disks(pooled := replace(site, sections=dict(site.sections)))
    return pooled
