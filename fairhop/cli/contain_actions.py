"""The actions of the `fairhop contain` commands."""

import argparse
import logging
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from fairhop.cli import command
from fairhop.cli.command import Exit
from fairhop.cli.views import containment
from fairhop.conf.settings import Settings
from fairhop.containment import editing, journal, sites, status
from fairhop.containment.file import RulesFile
from fairhop.errors import FairhopError, UsageError
from fairhop.formats.words import did_you_mean, quoted
from fairhop.policy.rules import DEFAULT_SIZE, EVERYONE, Mode, Policy, Rule, Size
from fairhop.snapshot import Site
from fairhop.snapshot.source import Confirmation

LOG = logging.getLogger(__name__)


class _Session:
    """One `fairhop contain` command: its file, the sites that it read, and its messages.

    The sites are read before the file is locked, since reading them can take minutes.
    """

    def __init__(self, args: argparse.Namespace) -> None:
        settings = command.read_settings(args)
        self._args, self._settings = args, settings
        if not (named := args.file or settings["containment_file"]):
            raise UsageError("name the file of rules with --file, or set containment_file")
        self.path, self._configured = Path(named), Path(settings["containment_file"] or named)
        if args.output and args.output.resolve() == self.path.resolve():
            raise UsageError(f"-o {args.output} would overwrite the rules")
        self.saved = editing.read(self.path)
        self._sources = command.requested_sources(args)
        read = _read_sites(args, settings) if self._sources else []
        self.sites = sites.scheduler_sites(read, settings)
        self.names = sites.NameResolver(self.sites, force=getattr(args, "force", None))
        self.messages: list[str] = []
        self.only: set[str] | None = None

    def existing_policy(self) -> Policy:
        """Return the file's policy, or raise FairhopError if the file does not exist."""
        if self.saved is None:
            raise FairhopError(f"{self.path} does not exist; `fairhop contain set` writes it")
        return self.saved.policy

    def change(self, change: Callable[[Policy], Policy]) -> Exit:
        """Apply `change` to the file, journal it, ask the scheduler to confirm, and report."""
        dry_run = self._args.dry_run
        before, after = editing.edit(self.path, change, dry_run=dry_run)
        if dry_run:
            salt = "" if before else " A new file gets a new salt, and so other nodes than these."
            self.messages.insert(0, f"Dry run: {self.path} is not written.{salt} Otherwise:")
        elif before is None:
            self.messages.insert(0, f"Made the new file {self.path}.")
        if self.path.resolve() != self._configured.resolve():
            self.names.warnings.append(f"{self.path} is not containment_file, {self._configured}.")
        is_journalled = dry_run or after == before or self._journal(before, after)
        for line in self.messages:
            LOG.info("%s", line)
        for line in self.names.warnings:
            LOG.warning("%s", line)
        answer = None if dry_run else self._ask_scheduler(after.digest)
        if answer and not answer.is_loaded and is_journalled:
            is_journalled = self._journal(before, after, unconfirmed=True)
        # What was read before the change says nothing of the file as it is now.
        earlier = Confirmation(None, self.earlier_confirmation(after.policy).warnings)
        exit_status = self.report(after.policy, answer or earlier)
        has_enforced_rules = any(each.policy.enforced().rules for each in (before, after) if each)
        is_unconfirmed = answer is not None and not answer.is_loaded and has_enforced_rules
        return Exit.INCOMPLETE if is_unconfirmed or not is_journalled else exit_status

    def earlier_confirmation(self, policy: Policy) -> Confirmation:
        """Return what the sites said about the file as it was when they were read."""
        return status.confirmation_in(self.sites, self.saved.digest if self.saved else None, policy)

    def report(self, policy: Policy, confirmation: Confirmation) -> Exit:
        """Print the status of `policy`."""
        shown = status.build(self.path, policy, self.sites, confirmation, self.only)
        command.show(self._args, shown, containment.blocks(shown))
        return Exit.OK if shown.complete else Exit.INCOMPLETE

    def _journal(
        self, before: RulesFile | None, after: RulesFile, *, unconfirmed: bool = False
    ) -> bool:
        """Journal a change that is already written, so that a store outage cannot delay it."""
        try:
            store = command.open_store(self._settings, writable=True)
            journal.record(
                store, self.path, before.policy if before else None, after, unconfirmed=unconfirmed
            )
        except FairhopError as error:
            self.names.warnings.append(f"The change is written, but not journalled: {error}.")
            return False
        return True

    def _ask_scheduler(self, digest: str) -> Confirmation | None:
        for source in self._sources:
            if answer := source.confirm_rules(self._args, self._settings, digest):
                if answer.is_loaded:
                    LOG.info("The scheduler reports that it has loaded the file.")
                else:
                    LOG.warning("The file is written, but the scheduler has not confirmed it.")
                return answer
        return None

    def resolve_tenant(self, given: str, policy: Policy) -> tuple[str, str]:
        """Return a tenant's id and name. A space at one end is a slip, unless a site has it too."""
        is_forced = getattr(self._args, "force", False)
        if given != given.strip() and not (is_forced or self.names.find(given)):
            raise UsageError(f"{quoted(given)} has a space at one end")
        return self.names.resolve_tenant(given, policy)

    def find_among(self, given: str, tenants: Collection[str], policy: Policy) -> str | None:
        """Return the id in `tenants` that `given` means, or None.

        The file's own ids and names come before the site's, so that a mistaken entry can be
        removed.
        """
        if given in tenants:
            return given
        named = [r.tenant for r in policy.rules if r.name == given and r.tenant in tenants]
        found = named[0] if len(named) == 1 else self.names.find(given)
        return found if found in tenants else None


def _read_sites(args: argparse.Namespace, settings: Settings) -> list[Site]:
    try:
        return command.collect(args, settings).sites
    except UsageError:
        raise
    except FairhopError as error:
        advice = "nothing was changed; in an emergency, leave the source out"
        raise FairhopError(f"{error} ({advice})") from error


def set_rule(args: argparse.Namespace) -> Exit:
    """Run `fairhop contain set`."""
    given = EVERYONE if args.everyone else args.tenant
    mode = Mode.CAP if args.cap else Mode.QUARANTINE
    if given.lower() in ("all", "everyone") and not args.force:
        raise UsageError(f"for every tenant use --everyone; for one called {given}, add --force")
    if given == EVERYONE and not args.cap:
        raise UsageError("only a cap can be for everyone; add --cap")
    if args.hosts and args.cap:
        raise UsageError("only a quarantine can name its hosts; leave out --cap or --hosts")
    try:
        size = None if args.nodes is None else Size(args.nodes.strip())
    except ValueError as error:
        raise UsageError(f"--nodes: {error}") from error
    session = _Session(args)
    session.names.check_hosts(args.hosts or ())

    def change(policy: Policy) -> Policy:
        tenant, name = (given, "") if given == EVERYONE else session.resolve_tenant(given, policy)
        rules = {rule.tenant: rule for rule in policy.rules}
        old = rules.get(tenant)
        # Omitted options keep their values, so that a rule is enforced just as it was tried out.
        base = old if old and old.mode is mode else Rule(tenant, mode, DEFAULT_SIZE[mode])
        new = rules[tenant] = replace(
            base,
            size=size or base.size,
            hosts=tuple(dict.fromkeys(args.hosts or (() if size else base.hosts))),
            enforce=args.enforce,
            name=name or (old.name if old else ""),
            reason=(old.reason if old else "") if args.reason is None else args.reason,
        )
        session.only = {tenant}
        session.messages += containment.describe_change(old, new)
        return replace(policy, rules=tuple(rules.values()))

    return session.change(change)


def lift(args: argparse.Namespace) -> Exit:
    """Run `fairhop contain lift`."""
    given, session = EVERYONE if args.everyone else args.tenant, _Session(args)
    session.existing_policy()

    def change(policy: Policy) -> Policy:
        rules = {rule.tenant: rule for rule in policy.rules}
        if (tenant := session.find_among(given, rules, policy)) is None:
            if sum(rule.name == given for rule in policy.rules) > 1:
                raise FairhopError(f"several rules have the name {quoted(given)}; give the id")
            hint = did_you_mean(given, (rule.name or rule.tenant for rule in policy.rules))
            raise FairhopError(f"{session.path} has no rule for {quoted(given)}{hint}")
        session.messages.append(f"Lifted the {containment.describe_rule(rules.pop(tenant))}.")
        if EVERYONE in rules and tenant not in policy.exempt.get(Mode.CAP, ()):
            session.messages.append("The cap for everyone now applies to it.")
        return replace(policy, rules=tuple(rules.values()))

    return session.change(change)


def exempt(args: argparse.Namespace) -> Exit:
    """Run `fairhop contain exempt`."""
    if args.tenant == EVERYONE:
        raise UsageError("to exempt everyone, lift the rule")
    mode, session = Mode(args.mode), _Session(args)
    what = "the cap for everyone" if mode is Mode.CAP else "avoiding the quarantine"

    def change(policy: Policy) -> Policy:
        exempted = policy.exempt.get(mode, frozenset())
        if args.remove:
            if (tenant := session.find_among(args.tenant, exempted, policy)) is None:
                raise FairhopError(f"{quoted(args.tenant)} is not exempt from {what}")
            exempted -= {tenant}
        else:
            tenant = session.resolve_tenant(args.tenant, policy)[0]
            exempted |= {tenant}
        session.messages.append(f"{tenant} is {'no longer ' * args.remove}exempt from {what}.")
        if not args.remove and any(rule.tenant == tenant for rule in policy.rules):
            session.messages.append(
                "Its own rule still holds; `fairhop contain lift` removes that."
            )
        return replace(policy, exempt={**policy.exempt, mode: exempted})

    return session.change(change)


def show(args: argparse.Namespace) -> Exit:
    """Run `fairhop contain show`."""
    session = _Session(args)
    policy = session.existing_policy()
    if args.tenant is not None:
        named = {rule.tenant: rule.name for rule in policy.rules}
        tenant = session.find_among(args.tenant, named, policy)
        if tenant is None and session.sites and args.tenant != EVERYONE:
            tenant = session.resolve_tenant(args.tenant, policy)[0]
        if tenant not in named:
            hint = did_you_mean(args.tenant, (name or key for key, name in named.items()))
            LOG.warning("%s has no rule of its own%s", quoted(args.tenant), hint)
        session.only = {tenant or args.tenant}
    return session.report(policy, session.earlier_confirmation(policy))
