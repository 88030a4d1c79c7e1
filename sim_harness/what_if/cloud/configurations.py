"""How the scheduler is set up on each side, and where its hosts are."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from fairhop import topology
from fairhop.conf.settings import Settings
from fairhop.containment import editing
from fairhop.errors import FairhopError
from fairhop.formats.words import first_few
from fairhop.policy.distance import Kind, Network
from fairhop.policy.rules import DEFAULT_SIZE, Mode, Policy, Rule
from nova_filters.conf.options import SCHEDULER_OPTIONS
from nova_filters.offline.scheduler_options import SchedulerConf
from sim_harness.what_if.simulator import Question


@dataclass(frozen=True)
class Configuration:
    """One side's scheduler options, and the topology that they name."""

    scheduler: SchedulerConf
    network: Network | None

    @property
    def settings(self) -> Settings:
        """fairhop's settings, with the plugins' options as this side has them."""
        own = {o.dest: self.scheduler.value("fairhop", o.dest) for o in SCHEDULER_OPTIONS}
        return {**self.scheduler.settings, **own}

    def with_quarantine(self, projects: Sequence[str], salt: str) -> "Configuration":
        """Return a copy that enforces a quarantine, as `fairhop contain set` would make it.

        `salt` picks the hosts, unless there is a containment file already.
        """
        file = self.settings["containment_file"]
        policy = saved.policy if file and (saved := editing.read(Path(file))) else Policy(salt)
        rules = {rule.tenant: rule for rule in policy.rules}
        for project in projects:
            new = Rule(project, Mode.QUARANTINE, DEFAULT_SIZE[Mode.QUARANTINE])
            old = rules.get(project, new)
            rules[project] = replace(old if old.mode is Mode.QUARANTINE else new, enforce=True)
        contained = replace(self.scheduler, containment=replace(policy, rules=(*rules.values(),)))
        return replace(self, scheduler=contained.with_plugins("TenantSpreadFilter"))

    @contextlib.contextmanager
    def with_hosts(self, names: Sequence[str], beside: str | None) -> Iterator["Configuration"]:
        """Yield a copy whose topology has these hosts too. LocationWeigher reads it from a file."""
        if not (network := beside_host(self.network, names, beside)) or network is self.network:
            yield self
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "topology.graphml")
            path.write_text(topology.dumps(network, "graphml"), encoding="utf-8")
            yield Configuration(self.scheduler.with_options(topology_file=str(path)), network)


def beside_host(network: Network | None, names: Sequence[str], host: str | None) -> Network | None:
    """Return a topology with new hosts that are linked as `host` is, if it has that host."""
    if not (network and names and host and (place := network.find(host))):
        return network
    uplinks = [(b if a == place else a, cost) for a, b, cost in network.links if place in (a, b)]
    links = [(name, switch, cost) for name in names for switch, cost in uplinks]
    places = network.places | dict.fromkeys(names, Kind.HOST)
    return Network(places, [*network.links, *links], network.aliases)


def read_both(question: Question) -> tuple[Configuration, Configuration]:
    """Return today's configuration and the changed one."""
    scenario, read = question.scenario, SchedulerConf.read
    before = read(question.settings, scenario.current_nova_conf)
    after = read(question.settings, scenario.nova_conf) if scenario.nova_conf else before
    files = [each.value("fairhop", "topology_file") for each in (before, after)]
    if given := scenario.topology:  # It stands for today's file, which is on the controller.
        is_changed = scenario.current_nova_conf and files[1] not in (files[0], str(given))
        files = [str(given), files[1] if is_changed else str(given)]
    networks = {file: _network(file) for file in dict.fromkeys(files)}
    return _configuration(before, files[0], networks), _configuration(after, files[1], networks)


def file_names(paths: Sequence[Path]) -> str:
    """Return the names of some files, for a sentence."""
    return first_few([path.name for path in paths], 3)


def _configuration(
    conf: SchedulerConf, file: str | None, networks: Mapping[str | None, Network | None]
) -> Configuration:
    # The Replay says when to publish.
    scheduler = replace(conf.with_options(topology_file=file), publish_every=timedelta.max)
    return Configuration(scheduler, networks[file])


def _network(file: str | None) -> Network | None:
    if file and not Path(file).exists():
        raise FairhopError(f"there is no topology file {file}; give a copy with --topology")
    return topology.load(file) if file else None
