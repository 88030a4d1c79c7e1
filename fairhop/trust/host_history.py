"""The hosts' history of outcomes, kept in the store because the platforms forget theirs."""

from datetime import datetime, timedelta

import msgspec

from fairhop.conf.settings import Settings
from fairhop.formats.units import format_duration
from fairhop.policy.trust import Trial
from fairhop.snapshot import Site
from fairhop.snapshot.read_result import ReadResult
from fairhop.store import RecordType, Store
from fairhop.trust.scores import TRIALS

_RETENTION_SCALES = 4  # Times trust_time_scale. By then an outcome weighs 2% of a new one.
_OVERLAP = timedelta(minutes=5)  # For clocks that differ, and for what was written late.


class _Progress(msgspec.Struct, frozen=True):
    tried_at: datetime
    through: datetime | None  # Every outcome before this time has been read.
    gaps: tuple[str, ...] = ()


_TRIAL = RecordType("trial", Trial)
_PROGRESS = RecordType("trial-progress", _Progress)


class HostHistory:
    """The stored outcomes of one site's hosts, and how far the platform has been read."""

    def __init__(self, store: Store, site: Site, settings: Settings) -> None:
        self._records, self._site = store.records(site.platform), site
        self._max_age: timedelta = settings["trust_max_age"]
        self._progress = self._records.get(_PROGRESS).get("latest")
        self._trials = self._records.get(_TRIAL)
        lifetime = min(_RETENTION_SCALES * settings["trust_time_scale"], timedelta(days=3650))
        self.oldest: datetime = site.taken_at - lifetime

    @property
    def since(self) -> datetime:
        """The time from which the platform's outcomes still have to be read."""
        through = self._progress and self._progress.through
        if not through or through > self._site.taken_at + _OVERLAP:  # The clock was ahead then.
            return self.oldest
        return max(through - _OVERLAP, self.oldest)

    def recorded_work(self) -> set[str]:
        """Return the ids of the work whose outcomes are stored, and need not be read again."""
        return {trial.work for trial in self._trials.values()}

    def __contains__(self, key: str) -> bool:
        return key in self._trials

    def add(self, read: ReadResult[Trial]) -> None:
        """Store new outcomes. They are keyed by id, so adding one twice is harmless.

        If `read` has gaps, `since` does not advance, so the same period is read again next time.
        """
        now, oldest = self._site.taken_at, self.oldest.timestamp()
        new = {k: t for k, t in read.found.items() if k not in self._trials and t.at >= oldest}
        # Each new outcome replaces at most one expired one, so a wrong clock cannot wipe them all.
        by_age = sorted((trial.at, key) for key, trial in self._trials.items() if trial.at < oldest)
        faded = {key for _, key in by_age[: len(new)]}
        self._records.put(_TRIAL, new, faded)
        self._trials = {key: t for key, t in (self._trials | new).items() if key not in faded}
        before = self._progress.through if self._progress else None
        before = before if before and before <= now + _OVERLAP else None
        self._progress = _Progress(now, before if read.gaps else now, tuple(read.gaps))
        self._records.put(_PROGRESS, {"latest": self._progress})

    def copy_to_site(self) -> None:
        """Copy the outcomes into the site's TRIALS section.

        A history older than `trust_max_age` fails the section instead, since all its scores would
        only drift back to the prior.
        """
        if self._progress is None:
            return
        if (age := self._site.taken_at - self._progress.tried_at) > self._max_age:
            stale = f"the hosts' history was last recorded {format_duration(age)} ago"
            self._site.put_failed(TRIALS, f"{stale}; run `fairhop trust`")
        else:
            oldest = self.oldest.timestamp()
            current = {key: trial for key, trial in self._trials.items() if trial.at >= oldest}
            ReadResult(current, list(self._progress.gaps)).save(self._site, TRIALS)
