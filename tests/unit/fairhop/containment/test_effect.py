"""The effect of rules on a cloud or a cluster, as `fairhop contain` shows it."""

import pytest

from fairhop.containment import file
from fairhop.policy.rules import Mode
from fairhop.policy.shards import Shards
from fairhop.snapshot import NODES, TENANTS, WORKLOADS, Snapshot
from nova_filters.sections import AGGREGATES
from sim_harness.fakes.cluster import FakeCluster
from tests.contained import ID, SALT, cap, cloud_of, cluster_snapshot, quarantine, rules, save
from tests.samples import NOW, snapshot_of
from yarn_policies.sections import JarStatus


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

    def test_rules_that_only_log_have_their_own_totals(self, contain, path, source):
        cloud, a, b = cloud_of(10)
        save(path, quarantine(a.id, "c1"), quarantine(b.id, "c2", enforce=False))
        (site,) = contain("show", *source(snapshot_of(cloud)), "-f", "json").json["sites"]
        closed = [(each["enforced"], each["quarantine"]["nova"]) for each in site["totals"]]
        assert closed == [(True, ["c1"]), (False, ["c1", "c2"])]
        assert [(t["name"], t["enforced"]) for t in site["tenants"]] == [("a", True), ("b", False)]

    @pytest.mark.parametrize("key", [NODES, WORKLOADS, AGGREGATES])
    def test_partial_data_is_reported_and_the_rule_is_written(self, contain, path, source, key):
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
        cluster = FakeCluster(NOW)
        cluster.run("mallory", cluster.add_nodes(4))
        cluster.jar = JarStatus(node_names_have_ports=ports)
        saved = source(cluster_snapshot(cluster))
        shown = contain("set", "mallory", "--hosts", name, *saved, "-f", "json").json
        (tenant,) = shown["sites"][0]["tenants"]
        assert tenant["nodes"] == {"": [name]}
        assert tenant["fit"] == {"holds": {"memory_mb": 5120}, "fits": True, "short": {}}

    def test_an_idle_user_and_a_missing_jar_are_warned_of(self, contain, source):
        cluster = FakeCluster(NOW)
        cluster.run("mallory", cluster.add_nodes(4))
        result = contain("set", "malory", *source(cluster_snapshot(cluster)))
        assert (result.status, "did you mean 'mallory'" in result.err) == (0, True)
        assert "has not loaded fairhop's jar" in result.out

    def test_a_configuration_folder_has_no_nodes(self, contain, write, path):
        write("yarn-site.xml", "<configuration/>")
        result = contain("set", "m", "--hadoop-conf", path.parent, "--node-count", "5")
        assert (result.status, "add --yarn" in result.out, len(rules(path))) == (4, True, 1)

    def test_one_file_is_not_for_two_platforms(self, contain, source):
        sites = [*cluster_snapshot(FakeCluster(NOW)).sites, *snapshot_of(cloud_of(1)[0]).sites]
        assert "for one platform" in contain("set", "a", *source(Snapshot(sites))).error_line
