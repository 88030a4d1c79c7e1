"""Which slow modules each kind of command may import. benchmarks/commands.py has the times."""

import subprocess
import sys

import pytest

from fairhop import plugins, snapshot
from fairhop.cli import listing
from tests.samples import ROOT, small_cloud, snapshot_of

SLOW = {
    *("jinja2", "keystoneauth1", "matplotlib", "msgspec", "networkx", "nova", "numpy"),
    *("openstack", "oslo_config", "oslo_utils", "psutil", "requests", "rich", "scipy", "simpy"),
    *("sqlalchemy", "yaml", "nova_filters.checks", "yarn_policies.checks"),
}
AUDIT = {"msgspec", "oslo_config", "nova_filters.checks"}
# The scan reads a file of every installed package.
PROBE = """import importlib.metadata, sys
importlib.metadata.packages_distributions = lambda: sys.exit("it scanned every package")
from fairhop.cli.main import main
status = main()
print(*sys.modules)
sys.exit(status)"""


def slow_imports(*arguments):
    command = [sys.executable, "-c", PROBE, *map(str, arguments)]
    return SLOW.intersection(subprocess.check_output(command, text=True).splitlines()[-1].split())


@pytest.fixture
def audit(write):
    saved = write("cloud.json", snapshot.dumps(snapshot_of(small_cloud()[0])))

    def arguments(options=""):
        conf = write("fairhop.conf", f"[fairhop]\n{options}")
        return "audit", "--snapshot", saved, "--config-file", conf

    return arguments


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--help", set()),
        ("audit --help", {"msgspec"}),
        ("usage --help", {"msgspec"}),
        ("broadness --nodes 10 --containers 5 -f json", {"msgspec"}),
    ],
)
def test_help_and_arithmetic(words, expected):
    assert slow_imports(*words.split()) == expected


def test_an_audit_imports_the_library_of_its_own_format_only(audit):
    assert slow_imports(*audit(), "-f", "json") == AUDIT
    assert slow_imports(*audit(), "-f", "html") == AUDIT | {"jinja2"}


def test_the_table_of_racks_needs_no_paths(audit):
    arguments = audit(f"topology_file = {ROOT / 'etc/topology.yaml'}")
    assert slow_imports(*arguments, "-f", "json") == AUDIT | {"yaml"}


@pytest.mark.parametrize("module", ["scheduler.locator", "cinder_scheduler.scores"])
def test_a_scheduler_imports_networkx_before_its_first_request(module):
    probe = f"import sys, nova_filters.{module}; sys.exit('networkx' not in sys.modules)"
    assert subprocess.call([sys.executable, "-c", probe]) == 0


def test_the_help_shows_what_each_command_would_say_of_itself():
    for entry in plugins.entry_points("commands").values():
        listed, real = listing.for_help(entry), entry.load()
        assert listed(None, None).get_description() == real(None, None).get_description()


def test_the_checks_that_an_audit_does_not_import_are_for_the_other_platform():
    platforms = {"nova_filters": "openstack", "yarn_policies": "yarn", "fairhop": None}
    for entry in plugins.entry_points("checks").values():
        assert entry.load().platform == platforms[entry.module.partition(".")[0]]
