"""`fairhop contain`, with and without a source."""

import fcntl
import os
import shlex
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from fairhop import settings, snapshot
from fairhop.containment import editing, file
from fairhop.containment.advice import contain_command
from fairhop.errors import FairhopError
from fairhop.policy.shards import Mode, Rule, Shards, Size
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Snapshot
from nova_filters.sections import AGGREGATES
from sim_harness.cluster import ModelCluster, ModelTransport
from tests.contained import SALT, cap, cloud_of, quarantine, save
from tests.samples import NOW, snapshot_of
from yarn_policies.sections import Jar

ID = "0123456789abcdef" * 2


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rules.json"


@pytest.fixture
def contain(fairhop, path):
    return lambda verb, *arguments: fairhop("contain", verb, "--file", path, *arguments)


@pytest.fixture
def source(write):
    def saved(taken):
        return "--snapshot", write("snapshot.json", snapshot.dumps(taken))

    return saved


def rules(path):
    return file.load(path).policy.rules


def cluster_snapshot(cluster):
    return Snapshot([ModelTransport(cluster).collect(settings.defaults())])


class TestWithoutASource:
    def test_the_default_is_a_quarantine_that_only_logs(self, contain, path):
        result = contain("set", "mallory")
        assert (result.status, rules(path)) == (0, (quarantine("mallory", enforce=False),))
        assert "only logs what it would do. Add --enforce" in result.err
        assert "Nova matches only a project's id" in result.err
        assert "NOT CHECKED" in result.out

    def test_a_rule_that_was_tried_out_is_enforced_as_it_was(self, contain, path):
        contain("set", "m", "--nodes", "3", "--hosts", "x, y", "--hosts", "x", "--reason", "why")
        salt = file.load(path).policy.salt
        contain("set", "m", "--enforce")
        assert rules(path) == (Rule("m", Mode.QUARANTINE, Size("3"), ("x", "y"), True, "", "why"),)
        assert "It was enforced, and now only logs" in contain("set", "m", "--nodes", "2").err
        assert rules(path)[0].hosts == ()
        assert "in place of its quarantine" in contain("set", "m", "--cap").err
        assert rules(path) == (replace(cap("m", "25%", enforce=False), reason="why"),)
        contain("lift", "m")
        assert (rules(path), file.load(path).policy.salt) == ((), salt)

    @pytest.mark.parametrize("everyone", ["*", "--everyone"])
    def test_a_cap_for_everyone_comes_with_a_warning(self, contain, path, everyone):
        assert "A cap alone helps little and can hurt" in contain("set", everyone, "--cap").out
        assert rules(path) == (cap("*", "25%", enforce=False),)
        contain("set", "m")
        assert "The cap for everyone now applies" in contain("lift", "m").err
        assert (contain("lift", everyone).status, rules(path)) == (0, ())

    @pytest.mark.parametrize("mode", list(Mode))
    def test_exemptions(self, contain, path, mode):
        contain("exempt", "etl", "--from", mode.value)
        assert file.load(path).policy.exempt == {mode: {"etl"}}
        assert contain("show", "-f", "json").json["exempt"][mode.value] == ["etl"]
        contain("exempt", "etl", "--from", mode.value, "--remove")
        assert file.load(path).policy.exempt == {}
        assert "is not exempt" in contain("exempt", "etl", "--from", "cap", "--remove").error_line

    def test_a_dry_run_leaves_nothing(self, contain, path):
        assert "Dry run" in contain("set", "m", "--dry-run").err
        assert list(path.parent.iterdir()) == []
        digest = save(path, quarantine("m"))
        assert contain("lift", "m", "--dry-run", "-f", "json").json["rules"] == []
        assert file.load(path).digest == digest

    def test_a_name_is_refused_in_a_file_of_project_ids(self, contain, path):
        save(path, replace(quarantine(ID), name="acme"))
        assert "would never match" in contain("set", "other").error_line
        contain("set", "acme", "--nodes", "2")
        assert [(rule.tenant, rule.size.text) for rule in rules(path)] == [(ID, "2")]
        contain("set", "other", "--force")
        contain("lift", "acme")
        assert [rule.tenant for rule in rules(path)] == ["other"]

    @pytest.mark.parametrize(("first", "warned"), [("mallory", True), ("b" * 32, False)])
    def test_a_project_id_among_names_is_warned_of(self, contain, path, first, warned):
        save(path, quarantine(first))
        assert ("looks like a project's id" in contain("set", ID).err) == warned

    def test_a_name_with_a_stray_space_is_warned_of(self, contain, path):
        save(path, quarantine("mallory "), quarantine("trudy"))
        assert "matches nobody: 'mallory '." in contain("show").out

    def test_an_empty_file_is_called_so(self, contain, path):
        path.write_text("\n")
        assert "it is empty" in contain("show").error_line

    def test_a_slip_of_the_hand_is_named_by_its_line(self, contain, path):
        path.write_text('{\n  "salt": "é",\n  "é": 1 "rules": []\n}', encoding="utf-8")
        assert "(line 3, column 10)" in contain("show").error_line

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            (["set"], "TENANT --everyone is required"),
            (["set", "*"], "add --cap"),
            (["set", "m", "--nodes", "0"], "neither a number of nodes"),
            (["set", "m", "--nodes", "101%"], "neither a number of nodes"),
            (["set", "m", "--cap", "--hosts", "x"], "only a quarantine can name"),
            (["set", "m", "--hosts", ","], "names no host"),
            (["set", "m "], "space at one end"),
            (["set", "m\udcff"], "cannot be printed"),
            (["set", "m", "--reason", "a\nb"], "cannot be printed"),
            (["exempt", "*", "--from", "cap"], "lift the rule"),
        ],
    )
    def test_wrong_usage(self, contain, path, arguments, cause):
        result = contain(*arguments)
        assert (result.status, cause in result.err, path.exists()) == (2, True, False)

    def test_what_is_not_there(self, fairhop, contain, path):
        assert "--file, or set containment_file" in fairhop("contain", "show").error_line
        assert "does not exist" in contain("show").error_line
        assert "does not exist" in contain("lift", "m").error_line
        save(path, quarantine("mallory"))
        assert "did you mean 'mallory'" in contain("lift", "malory").error_line

    def test_the_file_may_come_from_the_configuration(self, fairhop, write, path):
        options = write("fairhop.conf", f"[fairhop]\ncontainment_file = {path}\n")
        fairhop("contain", "set", "m", "--enforce", "--config-file", options)
        assert rules(path) == (quarantine("m"),)

    @pytest.mark.parametrize("tenant", ["a b", "$(reboot); 'x'", "--help", "[red]x"])
    def test_the_remedys_command_sets_that_very_tenant(self, contain, path, tenant):
        result = contain(*shlex.split(contain_command(tenant).strip("`"))[2:])
        assert rules(path) == (quarantine(tenant),)
        assert tenant in result.out


class TestWriting:
    @pytest.mark.parametrize(
        "content", [b"", b"{", b'{"format": "fairhop-containment", "version": 2}', b"\xff\x00"]
    )
    def test_what_is_not_understood_is_not_overwritten(self, contain, path, content):
        path.write_bytes(content)
        assert str(path) in contain("set", "m").error_line
        assert (path.read_bytes(), list(path.parent.iterdir())) == (content, [path])

    def test_no_output_overwrites_the_rules(self, contain, path):
        digest = save(path, quarantine("m"))
        assert "would overwrite" in contain("show", "-o", path).error_line
        assert file.load(path).digest == digest

    def test_a_pipe_or_a_missing_folder_is_an_error(self, fairhop, contain, path):
        os.mkfifo(path)
        assert "not a regular file" in contain("set", "m").error_line
        nowhere = path.parent / "none/rules.json"
        assert "cannot write" in fairhop("contain", "set", "m", "--file", nowhere).error_line

    def test_writers_at_once_lose_nothing(self, path):
        def add(number):
            editing.edit(path, lambda p: replace(p, rules=(*p.rules, quarantine(f"t{number}"))))

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(add, range(24)))
        assert len(rules(path)) == 24

    def test_a_writer_that_hangs_is_named(self, contain, path, monkeypatch):
        monkeypatch.setattr(editing, "_LOCK_WAIT_SECONDS", 0)
        with path.with_name(".rules.json.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            assert "another writer holds" in contain("set", "m").error_line
        assert not path.exists()

    def test_the_scheduler_can_still_read_it(self, fairhop, path):
        save(path)
        owners = (12, 34) if os.geteuid() == 0 else (os.getuid(), os.getgid())
        os.chown(path, *owners)
        path.chmod(0o640)
        (link := path.with_name("link")).symlink_to(path)
        fairhop("contain", "set", "m", "--file", link)
        status = path.stat()
        assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (*owners, 0o640)
        assert (link.is_symlink(), len(rules(path))) == (True, 1)

    def test_a_full_disk_leaves_the_old_file(self, contain, path, mocker):
        digest = save(path, quarantine("m"))
        mocker.patch("os.fsync", side_effect=OSError(28, "No space left on device"))
        assert "No space left" in contain("lift", "m").error_line
        assert (file.load(path).digest, list(path.parent.glob("*.tmp"))) == (digest, [])

    def test_a_file_too_large_to_read_back_is_not_written(self, path):
        digest, huge = save(path), replace(quarantine("m"), reason="x" * file.MAX_BYTES)
        with pytest.raises(FairhopError, match="limit of 4 MiB"):
            editing.edit(path, lambda policy: replace(policy, rules=(huge,)))
        assert file.load(path).digest == digest


class TestOnACloud:
    def test_a_name_becomes_an_id(self, contain, path, source):
        cloud, a, b = cloud_of(4)
        saved = source(snapshot_of(cloud))
        contain("set", "a", *saved)
        contain("exempt", "b", "--from", "quarantine", *saved)
        assert [(rule.tenant, rule.name) for rule in rules(path)] == [(a.id, "a")]
        assert file.load(path).policy.exempt == {Mode.QUARANTINE: {b.id}}

    def test_what_could_never_match_is_refused(self, contain, path, source):
        cloud, _, b = cloud_of(4)
        twin = cloud.add_project("b")
        cloud.add_project("research")
        saved = source(snapshot_of(cloud))
        assert "did you mean 'research'" in contain("set", "reserch", *saved).error_line
        assert all(p.id in contain("set", "b", *saved).error_line for p in (b, twin))
        assert "no host is called 'c9'" in contain("set", "a", "--hosts", "c9", *saved).error_line
        assert not path.exists()
        assert "match nothing: new" in contain("set", "new", "--force", *saved).out
        assert contain("lift", "new", *saved).status == 0

    def test_a_host_that_is_down_is_written_with_a_warning(self, contain, source):
        cloud, _, _ = cloud_of(4)
        cloud.stop_host(cloud.hosts["c2"])
        result = contain("set", "a", "--hosts", "c1,c2", *source(snapshot_of(cloud)))
        assert (result.status, "quarantine for now: c2" in result.err) == (0, True)

    def test_a_source_that_fails_changes_nothing(self, contain, path):
        result = contain("set", "a", "--snapshot", path.with_name("none"))
        assert "leave the source out" in result.error_line
        assert not path.exists()

    def test_the_figures(self, contain, path, source):
        cloud, a, b = cloud_of(10)
        cloud.add_aggregate("ssd", ["c9", "c10"])
        for host in ("c1", "c2", "c3"):
            cloud.boot("big", a, cloud.hosts[host], memory_mb=8000)
        cloud.boot("small", b, cloud.hosts["c4"])
        save(path, quarantine(a.id, "c1", "c9"))
        saved = source(snapshot_of(cloud))
        (site,) = contain("show", *saved, "-f", "json").json["sites"]
        (tenant,), (totals,) = site["tenants"], site["totals"]
        assert site["pools"] == {"nova": 8, "nova, ssd": 2}
        assert tenant["nodes"] == totals["quarantine"] == {"nova": ["c1"], "nova, ssd": ["c9"]}
        two = {"cpu": 128, "memory_mb": 2 * 15872, "disk_gb": 1000}
        assert totals["out_of_others_reach"] == {"nodes": 2, "share": 0.2, "capacity": two}
        assert tenant["out_of_reach"]["capacity"]["cpu"] == 8 * 64
        # Its two hosts would hold it, but the second is in another pool.
        assert tenant["fit"]["short"] == {"nova": {"memory_mb": 24000 - 15872}}
        assert (tenant["fit"]["fits"], totals["others_fit"]["fits"]) == (False, True)
        assert totals["out_of_everyones_reach"] is None
        assert "DOES NOT FIT in its nodes" in " ".join(contain("show", *saved).out.split())

    def test_the_others_may_not_fit_unless_they_are_exempt(self, contain, path, source):
        cloud, a, b = cloud_of(2)
        for host in cloud.hosts.values():
            cloud.boot("big", b, host, memory_mb=9000)
        saved = source(snapshot_of(cloud))

        def fits(**exempt):
            save(path, quarantine(a.id), **exempt)
            (site,) = contain("show", *saved, "-f", "json").json["sites"]
            return site["totals"][0]["others_fit"]["fits"]

        assert (fits(), fits(quarantine=[b.id])) == (False, True)

    def test_a_pool_of_one_stays_shared(self, contain, source):
        cloud, _, _ = cloud_of(1)
        assert "Still shared" in contain("set", "a", *source(snapshot_of(cloud))).out

    def test_a_cap_for_everyone_gives_the_policys_own_shards(self, contain, path, source):
        cloud, a, b = cloud_of(20)
        save(path, cap("*", "3"))
        saved = source(snapshot_of(cloud))
        shards = Shards(file.load(path).policy, {"nova": list(cloud.hosts)})
        (site,) = contain("show", *saved, "-f", "json").json["sites"]
        got = {tenant["id"]: set(tenant["nodes"]["nova"]) for tenant in site["tenants"]}
        assert got == {p.id: shards.allowed(p.id) for p in (a, b)}
        assert site["totals"][0]["out_of_everyones_reach"]["nodes"] == 20 - len(
            got[a.id] | got[b.id]
        )
        (site,) = contain("show", "b", *saved, "-f", "json").json["sites"]
        assert [tenant["name"] for tenant in site["tenants"]] == ["b"]

    def test_what_only_logs_is_told_apart(self, contain, path, source):
        cloud, a, b = cloud_of(10)
        save(path, quarantine(a.id, "c1"), quarantine(b.id, "c2", enforce=False))
        (site,) = contain("show", *source(snapshot_of(cloud)), "-f", "json").json["sites"]
        closed = [(each["enforced"], each["quarantine"]["nova"]) for each in site["totals"]]
        assert closed == [(True, ["c1"]), (False, ["c1", "c2"])]
        assert [(t["name"], t["enforced"]) for t in site["tenants"]] == [("a", True), ("b", False)]

    @pytest.mark.parametrize("key", [NODES, WORKLOADS, AGGREGATES])
    def test_partial_data_is_said_and_the_rule_is_written(self, contain, path, source, key):
        taken = snapshot_of(cloud_of(4)[0])
        taken.sites[0].put_failed(key, "a cell is down")
        result = contain("set", "a", *source(taken), "-f", "json")
        (site,) = result.json["sites"]
        assert (result.status, site["gaps"], len(rules(path))) == (4, ["a cell is down"], 1)
        assert site["tenants"][0]["fit"]["fits"] is None
        assert "NOT READ" in contain("show", *source(taken)).out

    def test_without_the_projects_only_an_id_will_do(self, contain, source):
        taken = snapshot_of(cloud_of(4)[0])
        taken.sites[0].put_failed(TENANTS, "refused")
        assert "give its id" in contain("set", "a", *source(taken)).error_line
        assert contain("set", ID, *source(taken)).status == 4

    def test_the_salt_is_never_shown(self, contain, path, source):
        save(path, cap("*", "2"))
        saved = source(snapshot_of(cloud_of(4)[0]))
        results = [contain("set", "a", *saved, "--debug", "-f", f) for f in ("text", "json")]
        assert all(r.status == 0 and SALT not in r.out + r.err for r in results)

    def test_text_stays_short_for_many_tenants(self, contain, path, source):
        cloud, _, _ = cloud_of(30)
        save(path, *(cap(cloud.add_project(f"p{n}").id, "50%") for n in range(150)))
        out = contain("show", *source(snapshot_of(cloud))).out
        assert "50 more rules" in out
        assert "130 more tenants" in out


class TestOnACluster:
    @pytest.mark.parametrize(
        ("ports", "name"), [(False, "node1.example"), (True, "node1.example:8041")]
    )
    def test_nodes_are_named_as_the_jar_names_them(self, contain, source, ports, name):
        cluster = ModelCluster(NOW)
        cluster.run("mallory", cluster.add_nodes(4))
        cluster.jar = Jar(node_names_have_ports=ports)
        saved = source(cluster_snapshot(cluster))
        shown = contain("set", "mallory", "--hosts", name, *saved, "-f", "json").json
        (tenant,) = shown["sites"][0]["tenants"]
        assert tenant["nodes"] == {"": [name]}
        assert tenant["fit"] == {"holds": {"memory_mb": 5120}, "fits": True, "short": {}}

    def test_an_idle_user_and_a_missing_jar_are_warned_of(self, contain, source):
        cluster = ModelCluster(NOW)
        cluster.run("mallory", cluster.add_nodes(4))
        result = contain("set", "malory", *source(cluster_snapshot(cluster)))
        assert (result.status, "did you mean 'mallory'" in result.err) == (0, True)
        assert "has not loaded fairhop's jar" in result.out

    def test_a_folder_tells_no_nodes(self, contain, write, path):
        write("yarn-site.xml", "<configuration/>")
        result = contain("set", "m", "--hadoop-conf", path.parent, "--node-count", "5")
        assert (result.status, "add --yarn URL" in result.out, len(rules(path))) == (4, True, 1)

    def test_one_file_is_not_for_two_platforms(self, contain, source):
        sites = [*cluster_snapshot(ModelCluster(NOW)).sites, *snapshot_of(cloud_of(1)[0]).sites]
        assert "for one platform" in contain("set", "a", *source(Snapshot(sites))).error_line


class TestSlips:
    def test_no_command_writes_its_output_over_the_rules(
        self, fairhop, contain, path, write, source
    ):
        contain("set", "mallory")
        conf = write("fairhop.conf", f"[fairhop]\ncontainment_file = {path}\n")
        result = fairhop("audit", *source(Snapshot([])), "--config-file", conf, "-o", path)
        assert "would overwrite the rules" in result.error_line
        assert len(rules(path)) == 1

    def test_everyone_without_its_dashes_is_refused(self, contain, path):
        assert "use --everyone" in contain("set", "everyone", "--cap").error_line
        assert not path.exists()

    def test_an_output_that_cannot_be_written_changes_nothing(self, contain, path):
        assert contain("set", "mallory", "-o", path.parent / "no" / "out").status == 1
        assert not path.exists()

    def test_a_yarn_user_does_not_get_into_a_clouds_file(self, contain, source):
        contain("set", "5a92118719c74df48f4ff31e78de5857")
        cluster = ModelCluster(NOW)
        cluster.run("mallory", cluster.add_nodes(2))
        result = contain("set", "mallory", *source(cluster_snapshot(cluster)))
        assert "keep a file for each cloud or cluster" in result.error_line

    def test_show_suggests_the_tenant_that_was_meant(self, contain):
        contain("set", "mallory")
        assert "did you mean 'mallory'" in contain("show", "malory").err

    def test_a_mistyped_file_is_pointed_out(self, contain, path, write):
        conf = write("fairhop.conf", "[fairhop]\ncontainment_file = /etc/usual.json\n")
        said = contain("set", "mallory", "--config-file", conf).err
        assert f"Made the new file {path}." in said
        assert "is not containment_file, /etc/usual.json" in said
