"""The limits of TenantSpreadFilter, TrustFilter and MaxHopsFilter, and how to widen each."""

import functools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fairhop import topology
from fairhop.audit import Step
from fairhop.errors import FairhopError
from fairhop.formats.shell import option
from fairhop.formats.words import code, count
from fairhop.policy.rules import Mode
from nova_filters.analysis.client_steps import openstack
from nova_filters.facts import TRUST
from nova_filters.rebalance.data import Distances
from nova_filters.rebalance.hosts import Mask
from nova_filters.rebalance.nova_rules import Rule
from nova_filters.rebalance.own_rules import Containment, HostTrust, demand_of, hop_limit_of
from nova_filters.scheduler.facts_reader import FactsReader
from nova_filters.scheduler.request_spec import (
    DEMAND_HINT,
    DEMAND_SPEC,
    MAX_HOPS_HINT,
    MAX_HOPS_SPEC,
)
from nova_filters.sections import REFUSAL_MARK
from nova_filters.source.asked_server import CREATE, RESIZE, UNSHELVE
from nova_filters.why import causes
from nova_filters.why.case import Case
from nova_filters.why.funnel import Limit
from nova_filters.why.limits import Limits

FILTERS = {
    causes.CONTAINMENT: "TenantSpreadFilter",
    causes.TRUST: "TrustFilter",
    causes.MAX_HOPS: "MaxHopsFilter",
    causes.FAIR_SHARE: "FairShareFilter",
}
# Words from each filter's reason. Nova keeps nothing else of a refusal.
_PHRASES = {
    "limited to some of the hosts": causes.CONTAINMENT,
    "has earned a trust": causes.TRUST,
    DEMAND_HINT: causes.TRUST,
    "of the data": causes.MAX_HOPS,
    "share": causes.FAIR_SHARE,
}


def refused_by(fault: str) -> str | None:
    """Return the cause, if the fault says that one of fairhop's filters refused the request."""
    reason = fault.partition(REFUSAL_MARK)[2]
    return next((cause for phrase, cause in _PHRASES.items() if phrase in reason), None)


class OwnFilters:
    """Judges the hosts as fairhop's filters do, from the files that these settings name."""

    sections = (*Containment.sections, *HostTrust.sections, *Distances.sections)

    def __init__(self, case: Case, limits: Limits) -> None:
        self._case, self._hosts, self._last_host = case, limits.hosts, limits.last_host
        self.refused_by = refused_by(case.failure.fault)
        # Only the fault about a demand that is no number names the hint or the extra spec.
        self.is_invalid = bool(self.refused_by) and DEMAND_HINT in case.failure.fault
        self.gap: str | None = None  # Why the filter that refused it cannot be judged now.

    def all(self) -> Iterator[Limit]:
        """Yield the limits. Only the filter that refused the request is known to be on."""
        if self._case.failure.action not in (CREATE, RESIZE, UNSHELVE):
            return
        makers = {
            causes.CONTAINMENT: self._containment_rule,
            causes.TRUST: self._trust_rule,
            causes.MAX_HOPS: self._hop_rule,
        }
        for cause, make in makers.items():
            try:
                if rule := make():
                    yield Limit(cause, rule, "" if cause == self.refused_by else FILTERS[cause])
            except FairhopError as error:
                if cause == self.refused_by:
                    self.gap = f"cannot judge the hosts as {FILTERS[cause]} does: {error}"

    def widen(self, cause: str, host: int, alike: Mask) -> list[Step]:
        """Return the least change to one of these limits that admits `host`, or one `alike`."""
        if cause == causes.CONTAINMENT:
            return [self._widen_containment(host, alike)]
        if cause == causes.TRUST:
            best = math.floor(self._trust[alike].max() * 1000) / 1000
            return self._loosen(DEMAND_SPEC, DEMAND_HINT, f"{best:g}")
        return self._loosen(MAX_HOPS_SPEC, MAX_HOPS_HINT, str(math.ceil(self._hops[alike].min())))

    @functools.cached_property
    def _containment(self) -> Containment:
        case = self._case
        if not case.settings["containment_file"]:
            raise FairhopError("containment_file is not set")
        running = [] if self._last_host is None else [(case.server.project, self._last_host)]
        return Containment(case.evidence, case.settings, self._hosts, running)

    def _containment_rule(self) -> Rule | None:
        rules, project = self._containment, self._case.server.project
        if not rules.rule_for(project):  # Other projects are only steered off the quarantine.
            return None
        return Rule(rules.describe(project), rules.allowed(project, self._last_host))

    def _widen_containment(self, host: int, alike: Mask) -> Step:
        rules, project, names = self._containment, self._case.server.project, self._hosts.names
        rule, fairhop = rules.rule_for(project), self._case.commands.fairhop
        words, expect = ("contain", "set", "--enforce"), "It lists the project's hosts."
        if rule and rule.mode is Mode.QUARANTINE:
            own = np.flatnonzero(rules.allowed(project, None)).tolist()
            hosts = option("--hosts", ",".join(names[each] for each in sorted({*own, host})))
            text = f"Add {names[host]} to the quarantine, which other projects then avoid."
            return fairhop(text, (*words, *hosts), [project], expect=expect)
        if nodes := rules.least_cap(project, alike):
            text = f"Raise the project's cap to {count(nodes, 'host')} in each pool."
            return fairhop(text, (*words, "--cap", "--nodes", str(nodes)), [project], expect=expect)
        text = f"No cap gives the project {names[host]}. See the rules, and lift one."
        return fairhop(text, ("contain", "show"), expect=expect)

    @functools.cached_property
    def _trust(self) -> NDArray[np.float64]:
        """Each host's trust: as it is published for the scheduler, or else from the store."""
        evidence, settings = self._case.evidence, self._case.settings
        try:
            facts = FactsReader().get(TRUST, settings["facts_file"], settings["facts_max_age"])
        except FairhopError:
            if not (measured := HostTrust(evidence, settings, self._hosts)).is_known:
                raise
            return measured.scores
        return np.array([facts.hosts.get(name, facts.newcomer) for name in self._hosts.names])

    def _trust_rule(self) -> Rule:
        if not (demand := demand_of(self._case.request, self._case.settings)):
            raise FairhopError("its flavor, its hints and security_demand show no valid demand")
        return Rule(f"trusted less than its demand of {demand:g}", self._trust >= demand)

    @functools.cached_property
    def _hops(self) -> NDArray[np.float64]:
        case = self._case
        if not (file := case.settings["topology_file"]):
            raise FairhopError("topology_file is not set")
        distances = Distances(case.evidence, case.settings, self._hosts, topology.load(file))
        flavor_first = hop_limit_of(case.request, case.settings)[1]
        if not (data := distances.of(case.server, case.request, flavor_first=flavor_first)):
            raise FairhopError("neither a hint nor its flavor names the place of its data")
        # The filter passes a host whose distance is unknown.
        known = [distances.reaches(data, host) for host in range(len(self._hosts.names))]
        return np.where(known, distances.hops(data), 0)

    def _hop_rule(self) -> Rule:
        if (limit := hop_limit_of(self._case.request, self._case.settings)[0]) is None:
            raise FairhopError("its flavor, its hints and max_hops show no limit")
        return Rule(f"more than {count(limit, 'hop')} from its data", self._hops <= limit)

    def _loosen(self, spec: str, name: str, value: str) -> list[Step]:
        """Return a step for the hint, and one for the flavor or the option, where each is tighter.

        `name` is that of both the hint and the option.
        """
        case, steps = self._case, []
        expect, sign = "The filter passes a host.", 1 if name == DEMAND_HINT else -1

        def is_tighter(given: object) -> bool:
            try:
                return given is not None and sign * float(str(given)) > sign * float(value)
            except ValueError:
                return False

        if is_tighter(case.request.hint(name)):
            steps.append(Step(f"Create it with {code(f'--hint {name}={value}')}.", expect=expect))
        of_flavor, setting = case.request.spec.extra_specs.get(spec), f"{spec}={value}"
        if is_tighter(of_flavor) and case.is_boot:
            text = "Loosen its flavor, for every new server of that flavor."
            words = ("flavor", "set", "--property", setting)
            steps.append(openstack(case.commands, text, words, [case.server.flavor], expect=expect))
        elif is_tighter(of_flavor):
            text = f"It keeps its flavor's extra specs. Create a new server with {code(setting)}."
            steps.append(Step(text, expect=expect))
        elif of_flavor is None and is_tighter(case.settings[name]):
            text = f"Set {code(f'[fairhop] {name} = {value}')} for nova-scheduler, and restart it."
            steps.append(Step(text, expect=expect, file="nova.conf"))
        return steps
