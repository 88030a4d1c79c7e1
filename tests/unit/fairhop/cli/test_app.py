import subprocess
import sys

import pytest

from fairhop import snapshot
from tests.samples import SCRIPT, small_cloud, snapshot_of


@pytest.fixture
def saved(write):
    """Saves a cloud with one deletion that has been stuck for `age` seconds."""

    def save(age, name="stuck", cell_down=False):
        cloud, project, _ = small_cloud()
        project.name = name
        cloud.delete(cloud.boot(name, project, cloud.hosts["c1"]), lost=True)
        cloud.advance(age)
        cloud.down_cells = {"cell2"} if cell_down else set()
        return write("s.json", snapshot.dumps(snapshot_of(cloud)))

    return save


@pytest.mark.parametrize(
    ("age", "cell_down", "options", "status"),
    [
        (100, False, [], 0),
        (100, False, ["--fail-on", "warning"], 3),
        (100, False, ["--fail-on", "warning", "--grace", "2m"], 0),
        (9000, False, [], 3),
        (9000, False, ["--fail-on", "never"], 0),
        (100, True, [], 4),
        (9000, True, [], 3),
    ],
)
def test_exit_status(fairhop, saved, age, cell_down, options, status):
    assert (
        fairhop("audit", "--snapshot", saved(age, cell_down=cell_down), *options).status == status
    )


def test_json_has_the_promised_keys(fairhop, saved):
    report = fairhop("audit", "--snapshot", saved(100, cell_down=True), "-f", "json").json
    promised = {
        "findings": {"check", "severity", "subject", "message", "evidence", "remedy"},
        "tenants": {"id", "name", "nodes", "broadness", "dominant_share"},
        "not_checked": {"check", "reason"},
    }
    for name, keys in promised.items():
        assert keys <= report[name][0].keys()


def test_names_are_text_in_the_page(fairhop, saved, tmp_path):
    result = fairhop("audit", "--snapshot", saved(100, SCRIPT), "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert result.out == ""
    assert page.count("<script") == 1  # Our own.
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in page


def test_names_cannot_drive_a_terminal(fairhop, saved):
    text = fairhop("audit", "--snapshot", saved(100, "[bold]a\x1b[2J\nb")).out
    assert "\x1b" not in text
    assert text.count(r"[bold]a\x1b[2J\nb") >= 2


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["audit"], 2, "name a source"),
        (["audti"], 2, "did you mean 'audit'"),
        (["sim"], 2, "sim list, sim run"),
        (["audit", "--snapshot", "absent.json"], 1, "cannot read absent.json"),
        (["sim", "run", "localty"], 2, "did you mean 'locality'"),
        (["sim", "run", "locality", "--set", "vm=1"], 2, "did you mean 'vms'"),
        (["sim", "run", "locality", "--set", "vms=0"], 2, "vms=0: expected int >= 1"),
        (["sim", "run", "locality", "--set", "multiplier=nan"], 2, "finite"),
        (["sim", "run", "locality", "--set", "vms=999"], 2, "999 VMs do not fit"),
    ],
)
def test_a_mistake_gets_one_line(fairhop, arguments, status, complaint):
    result = fairhop(*arguments)
    assert result.status == status
    assert complaint in result.error_line


def test_a_report_does_not_overwrite_its_snapshot(fairhop, saved):
    file = saved(100)
    before = file.read_bytes()
    assert fairhop("audit", "--snapshot", file, "-o", file).status == 2
    assert file.read_bytes() == before


def test_no_command_shows_the_help(fairhop):
    assert "topology hops" in fairhop().out


def test_the_scheduler_plugins_stay_light():
    # Nova imports the SDK for itself, so only what our code adds to that is counted.
    probe = """import sys, nova.scheduler.weights, nova.conf
old = set(sys.modules)
import nova_filters.weighers, nova_filters.filters
print(*set(sys.modules) - old)"""
    output = subprocess.check_output([sys.executable, "-c", probe], text=True)
    imported = set(output.splitlines()[-1].split())
    assert "fairhop" in imported
    assert not imported & {"openstack", "simpy", "matplotlib", "cliff", "rich"}
