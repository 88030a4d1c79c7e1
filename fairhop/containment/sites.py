"""The sites that `fairhop contain` has read, and the lookup of tenants and hosts in them."""

import functools
from collections.abc import Collection, Iterable

from fairhop.audit import Evidence
from fairhop.conf.settings import Settings
from fairhop.containment import pools
from fairhop.errors import FairhopError, UsageError
from fairhop.formats.words import did_you_mean, quoted, some
from fairhop.policy.rules import EVERYONE, Policy
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Site

_FORCE = "--force writes it as it is"


class SchedulerSite:
    """A site, with its nodes grouped into pools as its scheduler groups them."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self.reader = pools.reader_for(site.platform)
        self.evidence = Evidence(site, self.reader.sections, {})
        self.pools = self.reader.pools(self.evidence, settings)
        self.gaps = self.evidence.gaps(*self.reader.needs_complete, WORKLOADS, TENANTS)
        self.is_measured = self.evidence.is_complete(*self.reader.needs_complete, WORKLOADS)


def scheduler_sites(sites: Collection[Site], settings: Settings) -> list[SchedulerSite]:
    """Return a SchedulerSite for each site. They must all be of one platform."""
    if len(platforms := {site.platform for site in sites}) > 1:
        raise UsageError(f"a containment file is for one platform, not {some(platforms)}")
    return [SchedulerSite(site, settings) for site in sites]


class NameResolver:
    """Resolves the names on the command line, and refuses those that could never match.

    `warnings` collects a sentence for each name that was accepted unverified. `force` is None for a
    command without --force.
    """

    def __init__(self, sites: list[SchedulerSite], *, force: bool | None = False) -> None:
        self._sites, self._force = sites, force
        self.warnings: list[str] = []

    @functools.cached_property
    def _tenants(self) -> dict[str, str]:
        """The tenants' names by id, including deleted projects that still own servers."""
        found = {w.tenant: "" for site in self._sites for w in site.evidence[WORKLOADS]}
        return found | {t.id: t.name for site in self._sites for t in site.evidence[TENANTS]}

    def resolve_tenant(self, given: str, policy: Policy) -> tuple[str, str]:
        """Return the id that the scheduler sees, and the tenant's name if that differs."""
        if not self._sites:
            return self._resolve_without_source(given, policy)
        reader = self._sites[0].reader
        if reader.id_form is None:
            self._refuse_name_among_ids(given, policy, "keep a file for each cloud or cluster")
        if found := self.find(given):
            name = self._tenants[found]
            return found, "" if name == found else name
        unknown = f"no {reader.tenant_noun} is called {quoted(given)}"
        hint = did_you_mean(given, filter(None, self._tenants.values()))
        is_listed = all(site.evidence.is_complete(TENANTS) for site in self._sites)
        if reader.id_form is None:
            warning = f"No {reader.workload_noun} of {quoted(given)} was seen{hint}"
        elif self._force or (not is_listed and reader.id_form.fullmatch(given)):
            warning = f"{quoted(given)} is not known to be a {reader.tenant_noun}'s id"
        elif is_listed:
            raise FairhopError(unknown + hint + ("" if self._force is None else f"; {_FORCE}"))
        else:
            raise FairhopError(f"{unknown} among those that could be read{hint}; give its id")
        self.warnings.append(f"{warning}, so check the spelling.")
        return given, ""

    def find(self, given: str) -> str | None:
        """Return the id of the tenant with this id or name, or None if there is none."""
        if given in self._tenants:
            return given
        return _single_id([key for key, name in self._tenants.items() if name == given], given)

    def check_hosts(self, hosts: Iterable[str]) -> None:
        """Refuse hosts that do not exist, and warn of hosts that take no work."""
        known = {name for site in self._sites for name in site.pools.names.values()}
        working = {n for site in self._sites for pool in site.pools.members.values() for n in pool}
        is_listed = all(site.evidence.is_complete(NODES) for site in self._sites)
        idle = [host for host in hosts if host not in working] if self._sites else []
        for host in idle:
            if host not in known and is_listed and not self._force:
                hint = did_you_mean(host, known)
                raise FairhopError(f"no host is called {quoted(host)}{hint}; {_FORCE}")
        if idle:
            self.warnings.append(
                f"Not known to take work, so no part of the quarantine for now: {some(idle)}."
            )

    def _resolve_without_source(self, given: str, policy: Policy) -> tuple[str, str]:
        named = {rule.tenant: rule.name for rule in policy.rules}
        if found := _single_id([key for key, name in named.items() if name == given], given):
            return found, given
        self._refuse_name_among_ids(given, policy, "give the id, or a source to look it up in")
        if not _is_id(given):
            self.warnings.append(
                f"{quoted(given)} is written as it is. That suits a user of YARN. Nova matches "
                "only a project's id, so for a cloud give the id, or add --os-cloud."
            )
        elif given not in named and not all(map(_is_id, named.keys() - {EVERYONE})):
            self.warnings.append(
                f"{quoted(given)} looks like a project's id, but this file's rules are for names, "
                "as on YARN. Keep a file for each cloud or cluster."
            )
        return given, named.get(given, "")

    def _refuse_name_among_ids(self, given: str, policy: Policy, advice: str) -> None:
        tenants = {rule.tenant for rule in policy.rules}
        is_new_name = given not in tenants and not _is_id(given)
        if is_new_name and self._force is False and any(map(_is_id, tenants)):
            raise FairhopError(
                f"this file names projects by id, and a rule for the name {quoted(given)} "
                f"would never match; {advice}; {_FORCE}"
            )


def _is_id(text: str) -> bool:
    return any(each.id_form and each.id_form.fullmatch(text) for each in pools.readers().values())


def _single_id(ids: list[str], name: str) -> str | None:
    if len(ids) > 1:
        raise FairhopError(f"{len(ids)} tenants are called {quoted(name)}; give one of {some(ids)}")
    return ids[0] if ids else None
