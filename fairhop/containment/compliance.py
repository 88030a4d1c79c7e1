"""Compares a site's workloads with the containment rules, once for all the audit's checks."""

import functools
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from fairhop.audit import Evidence
from fairhop.audit.check import Unreadable
from fairhop.conf.settings import Settings
from fairhop.containment import editing
from fairhop.containment.file import RulesFile
from fairhop.containment.holding import NodeHolding
from fairhop.containment.pools import PoolReader
from fairhop.errors import FairhopError
from fairhop.policy.rules import Mode


@dataclass(frozen=True)
class ConfiguredRules(RulesFile):
    """The contents of `containment_file`, and the time of its last change."""

    written_at: datetime


def read_rules(settings: Settings) -> ConfiguredRules | None:
    """Read `containment_file`, or return None if the option is unset or the file is absent.

    Raise Unreadable if the file is unreadable or invalid.
    """
    if not settings["containment_file"]:
        return None
    path = Path(settings["containment_file"])
    try:
        if (saved := editing.read(path)) is None:
            return None
        written_at = datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)
    except (FairhopError, OSError) as error:
        raise Unreadable(str(error)) from error
    return ConfiguredRules(saved.policy, saved.digest, written_at)


class Compliance:
    """The workloads of one site that run where the rules do not allow them."""

    def __init__(
        self, evidence: Evidence, reader: PoolReader, rules: ConfiguredRules, settings: Settings
    ) -> None:
        from fairhop.containment.layout import PoolLayout  # A site without rules needs no NumPy.

        self.rules = rules
        self.layout = PoolLayout(evidence, reader.pools(evidence, settings), rules.policy)

    def name(self, tenant: str) -> str:
        """Return a tenant's name, or its id if the name is unknown."""
        return self.layout.tenant_names.get(tenant, tenant)

    @functools.cached_property
    def outside(self) -> dict[str, list[NodeHolding]]:
        """The holdings outside their tenant's nodes, by rule. Rules that only log count too."""
        layout = self.layout
        found: dict[str, list[NodeHolding]] = defaultdict(list)
        for enforced, shards in layout.variants.items():
            for tenant, holdings in layout.holdings.items():
                rule = shards.rule_for(tenant)
                if rule and rule.enforce == enforced:
                    mask = shards.mask(tenant)
                    found[rule.tenant] += (
                        each
                        for each in holdings
                        if each.position is None or not mask[each.position]
                    )
        return dict(found)

    @functools.cached_property
    def inside(self) -> list[NodeHolding]:
        """The holdings in the enforced quarantine of tenants that should avoid it."""
        shards = self.layout.enforced
        closed, exempt = shards.quarantine, self.rules.policy.exempt.get(Mode.QUARANTINE, ())
        return [
            each
            for tenant, holdings in self.layout.holdings.items()
            if tenant not in exempt
            and not ((rule := shards.rule_for(tenant)) and rule.mode is Mode.QUARANTINE)
            for each in holdings
            if each.node in closed
        ]
