"""Whatever a tenant's name, output has no control characters, and its commands paste safely."""

import csv
import html
import io
import json
import logging
import re
import subprocess
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhop import snapshot
from fairhop.formats import shell, words
from fairhop.formats.terminal import paragraph, table
from fairhop.policy.distance import Kind
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Node, NodeKind, Site, Tenant, Workload
from fairhop.topology import place_names
from nova_filters.scheduler.log_once import LogOnce
from tests.samples import NOW, small_cloud, snapshot_of

HOSTILE = "a\x1b[31m\u202eb\x9b\x7f\u2066c"
SCRIPTS = ["Стойка", "שלום", "山田\u3000太郎", "می\u200cخواهم", "👩\u200d🔬"]  # noqa: RUF001
AWKWARD = [
    *("etl`nightly", "`a``b`", "it's  $HOME", "a. Then b", "a;=b;echo c;=", "-x y", "<b>&amp;"),
    *(HOSTILE, "tab\t'\\;=`x`", "long " * 30 + "name", *SCRIPTS),
]


def shell_words(command):
    """Return the arguments into which bash splits `command`."""
    script = f"printf '%s\\0' {command}"
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True, env={})
    return printed.stdout.decode().split("\0")[:-1]


def raw_controls(text):
    return {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} - set("\r\n\ufeff")


@pytest.fixture
def audit_of_user(fairhop, write):
    """Return a function that audits a cloud with one tenant on every host."""

    def run(name, format):
        site, size = Site("openstack", "cloud", "", NOW), {"memory_mb": 1024}
        hosts = [f"n{number}" for number in range(4)]
        live = {"kind": NodeKind.HOST, "enabled": True, "up": True, "used": size}
        site.put(NODES, [Node(id=h, name=h, capacity={"memory_mb": 65536}, **live) for h in hosts])
        site.put(TENANTS, [Tenant(id=name, name=name)])
        holds = dict.fromkeys(hosts, size)
        site.put(WORKLOADS, [Workload(id="w", name="w", tenant=name, state="RUNNING", holds=holds)])
        saved = write("cluster.json", snapshot.dumps(snapshot.Snapshot([site])))
        return fairhop("audit", "--snapshot", saved, "-f", format).out

    return run


def commands(out, format):
    if format == "html":
        marked = re.findall("<code>(.*?)</code>", out)
        found = [html.unescape(re.sub("</?span.*?>", "", each)) for each in marked]
    else:
        lines = out.split("\n")
        if format == "json":
            lines = [each["remedy"] for each in json.loads(out)["findings"]]
        elif format == "csv":
            lines = [row["remedy"] for row in csv.DictReader(io.StringIO(out))]
        found = [code for line in lines for _, code in words.split_code(line) if code]
        if format == "text":
            found += [line.lstrip(" ") for line in lines]
    return [each for each in found if each.startswith("fairhop contain set")]


@pytest.mark.parametrize("name", AWKWARD, ids=ascii)
def test_a_pasted_command_names_its_user(audit_of_user, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    tail = ["--", name] if name.startswith("-") else [name]
    for format in ("text", "html", "csv", "json"):
        found = commands(audit_of_user(name, format), format)
        assert found, format
        for command in found:
            assert shell_words(command)[-len(tail) :] == tail, format


@pytest.mark.parametrize("format", ["text", "html", "csv", "json", "prometheus"])
def test_control_characters_are_escaped_and_other_scripts_are_kept(audit_of_user, format):
    out = audit_of_user(HOSTILE, format)
    assert (raw_controls(out), "u202e" in out) == (set(), True)
    name = " ".join(SCRIPTS)
    assert name in audit_of_user(name, format)


def test_a_joiner_cannot_disguise_a_latin_name():
    assert words.printable("admin\u200d") == "admin\\u200d"


@pytest.mark.parametrize(
    "command",
    [
        *(f"audit -f {format}" for format in ("text", "html", "csv", "json", "prometheus")),
        *(f"{name} -f {format}" for name in ("doctor", "trust") for format in ("text", "json")),
        *("explain --flavor large -f text", "explain --flavor large -f json", "snapshot"),
    ],
)
def test_no_command_prints_a_raw_control(fairhop, write, command):
    cloud, project, _ = small_cloud()
    project.name = HOSTILE
    cloud.add_flavor("large", 1, 512)
    cloud.add_flavor(HOSTILE, 1, 512, {"fairhop:security_demand": HOSTILE})
    cloud.delete(cloud.boot(HOSTILE, project, cloud.add_host(HOSTILE)), lost=True)
    cloud.advance(9000)
    saved = write("cloud.json", snapshot.dumps(snapshot_of(cloud)))
    result = fairhop(*command.split(), "--snapshot", saved)
    assert (raw_controls(result.out + result.err), "u202e" in result.out) == (set(), True), result
    if command == "snapshot":
        assert json.loads(result.out) == json.loads(saved.read_text())


def test_a_log_line_is_escaped(fairhop, write):
    saved = write("cloud.json", snapshot.dumps(snapshot_of(small_cloud()[0])))
    result = fairhop("publish", "--snapshot", saved, "-o", saved.with_name(HOSTILE))
    assert (raw_controls(result.err), "u202e" in result.err) == (set(), True)


@pytest.mark.parametrize("width", range(80, 141, 6))
def test_a_command_is_whole_at_any_width(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    command = f"`openstack quota set --force --cores 96 -- {'f' * 32}`"
    for before in range(40):
        lines = paragraph(f"{'so ' * before}run {command}. {'And so on. ' * 20}", 2).split("\n")
        assert sum(command in line for line in lines) == 1
        assert max(map(len, lines)) <= width


@settings(max_examples=40)
@given(st.lists(st.text(st.sampled_from("a `'\"\\$;\n\x1b\u200d\u202eé*")), max_size=4))
def test_any_words_come_back_from_a_sentence(given_words):
    line = shell.shell_line("run", *given_words)
    sentence = words.printable(f"Try {words.code(line)}, or `that`.")
    assert [code for _, code in words.split_code(sentence) if code] == [line, "that"]
    assert shell_words(line) == ["run", *given_words]


def test_the_containment_file_has_escapes_and_still_names_the_tenant(fairhop, tmp_path):
    path = tmp_path / "rules.json"
    fairhop("contain", "set", "a\u202eb", "--file", path)
    assert path.read_bytes().isascii()
    assert json.loads(path.read_text())["rules"][0]["tenant"] == "a\u202eb"


@pytest.mark.parametrize(("name", "is_valid"), [("ラック\u30001", True), ("rack\u202e1", False)])
def test_a_rack_may_be_named_in_any_script(name, is_valid):
    assert place_names.is_valid(name, Kind.RACK) == is_valid


def test_the_schedulers_warnings_have_escapes(caplog):
    LogOnce(logging.getLogger("test")).warning("No place %s", "a\n\x1b")
    assert caplog.messages == [r"No place a\n\x1b"]


def test_a_crowded_table_keeps_a_long_host_name_whole():
    host = "overcloud-novacompute-112.internalapi.cloud.example.org"
    assert host in table(["Host", *["Utilisation"] * 9], [[host, *["0.5"] * 9]])
