"""`fairhop contain` without a source, and mistakes in using it."""

import shlex
from dataclasses import replace

import pytest

from fairhop.audit import Evidence
from fairhop.conf import settings
from fairhop.containment import file
from fairhop.containment.advice import quarantine_steps
from fairhop.policy.rules import Mode, Rule, Size
from fairhop.snapshot import Site, Snapshot
from sim_harness.fakes.cluster import FakeCluster
from tests.contained import ID, cap, cluster_snapshot, quarantine, rules, save
from tests.samples import NOW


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
        assert "It had --enforce, and now only logs" in contain("set", "m", "--nodes", "2").err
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

    def test_an_empty_file_is_refused(self, contain, path):
        path.write_text("\n")
        assert "it is empty" in contain("show").error_line

    def test_a_syntax_error_gives_its_line(self, contain, path):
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

    def test_a_missing_file_or_rule_is_an_error(self, fairhop, contain, path):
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
    def test_the_remedys_command_sets_that_very_tenant(self, fairhop, path, tenant):
        values = settings.defaults(containment_file=str(path))
        evidence = Evidence(Site("acme", "site", "", NOW), (), {})
        preview, enforce = quarantine_steps(evidence, values, tenant, "Why.")
        settings.DEFAULT_FILE.write_text(f"[fairhop]\ncontainment_file = {path}\n")
        assert (fairhop(*shlex.split(preview.command)[1:]).status, path.exists()) == (0, False)
        result = fairhop(*shlex.split(enforce.command)[1:])
        assert rules(path) == (quarantine(tenant),)
        assert tenant in result.out


class TestMistakes:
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
        cluster = FakeCluster(NOW)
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
