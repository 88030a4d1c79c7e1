"""`fairhop trust`, the plans of `fairhop replicate`, and the audit, on snapshots."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from fairhop.conf import settings
from fairhop.policy.trust import Fault, Trial
from fairhop.snapshot import NODES, Node, NodeKind, Site, Snapshot, Status, file
from fairhop.snapshot.read_result import ReadResult
from fairhop.store import Store
from fairhop.trust import TRIALS
from fairhop.trust.host_history import HostHistory
from tests import reports

NOW = datetime(2026, 1, 30, tzinfo=timezone.utc)


def node(name, cpu=10, used=0, up=True):
    amounts = {"capacity": {"cpu": cpu, "memory_mb": 4096}, "used": {"cpu": used}}
    return Node(id=name, name=name, kind=NodeKind.HOST, up=up, enabled=True, **amounts)


def history(**outcomes):
    """Return trials from each host's numbers of successes and failures."""
    return [
        Trial(host, NOW.timestamp(), f"{host} {n}", None if n < good else Fault.HOST, what="build")
        for host, (good, bad) in outcomes.items()
        for n in range(good + bad)
    ]


@pytest.fixture
def run(fairhop, tmp_path):
    def run(*words, nodes=None, trials=None, gaps=(), platform="openstack"):
        site = Site(platform, "test", "", NOW)
        site.put(NODES, nodes or [node(name) for name in "abc"])
        if trials is not None:
            site.put(TRIALS, trials, gaps)
        (tmp_path / "s").write_bytes(file.dumps(Snapshot([site])))
        return fairhop(*words, "--snapshot", tmp_path / "s")

    return run


def test_each_score_has_its_parts_and_the_site_is_weighted_by_size(run, tmp_path):
    nodes = [node("a", cpu=30, used=15), node("b"), node("down", up=False)]
    result = run("trust", "-f", "json", nodes=nodes, trials=history(a=(4, 1), gone=(0, 9)))
    (site,) = result.json["sites"]
    hosts = {host["host"]: host for host in site["hosts"]}
    assert list(hosts) == ["b", "down", "a"]
    parts = [hosts["a"][key] for key in ("trust", "recency", "success_rate", "utilisation")]
    assert parts == pytest.approx([0.1 + 0.85 * 0.85 + 0.025, 1, 0.85, 0.5])
    assert site["trust"] == pytest.approx((3 * parts[0] + 0.765) / 4)
    assert not (tmp_path / "state").exists()


def test_the_text_says_what_trust_is_not_and_what_was_not_read(run):
    result = run("trust", trials=history(a=(1, 0)), gaps=["a cell is down"])
    assert result.status == 4
    assert "not attestation" in " ".join(result.out.split())
    assert "a cell is down" in result.out


def test_weights_and_demands_are_refused_with_the_reason(run, write):
    assert "sum to 1.2" in run("trust", "--weights", "0.4,0.4,0.4").err
    conf = write("f.conf", "[fairhop]\ntrust_weights = 0.3, 0.3, 0.3\n")
    assert "trust_weights: the weights must sum to 1" in run("trust", "--config-file", conf).err
    result = run("replicate", "--demand", "1.2")
    assert (result.status, "a number from 0 to 1" in result.err) == (2, True)


def test_the_audit_flags_a_host_only_if_it_fails_more_than_its_peers(run):
    def flagged(**outcomes):
        report = run("audit", "-f", "json", trials=history(**outcomes)).json
        return [each["subject"]["id"] for each in reports.findings(report, "host.failing")]

    assert flagged(a=(10, 10), b=(30, 1), c=(30, 0)) == ["a"]
    assert flagged(a=(10, 10), b=(10, 9), c=(10, 10)) == []
    assert flagged(a=(0, 2), b=(30, 0)) == []
    assert flagged(a=(9000, 600), b=(9000, 400)) == []
    (entry,) = reports.unchecked(run("audit", "-f", "json").json, "host.failing")
    assert "`fairhop trust`" in entry["reason"]


def test_the_number_of_copies_follows_the_risk(run):
    def hosts(*words):
        trials = history(a=(995, 0), b=(5, 0), c=(0, 5))
        plan = run("replicate", *words, "-f", "json", trials=trials).json
        return [each["host"] for each in plan["replicas"]]

    assert hosts() == ["a"]
    assert hosts("--failure-rate", "5%") == ["a", "b"]
    assert hosts("--demand", "1", "--target", "97.5%") == ["a", "b", "c"]


class TestWhereYarnChoosesTheHosts:
    @pytest.fixture
    def plan(self, run):
        trials = history(a=(995, 0), b=(5, 0), c=(0, 5))  # Chances of 99.95%, 95% and 45%.
        return lambda *words: run("replicate", *words, trials=trials, platform="yarn")

    def test_one_copy_has_the_mean_chance_and_not_the_best_hosts(self, plan):
        result = plan("--max-copies", "1", "-f", "json")
        assert result.json["chance"] == pytest.approx((0.9995 + 0.95 + 0.45) / 3)
        assert (result.status, result.json["reaches_target"]) == (3, False)

    def test_the_copies_are_those_that_a_run_would_add(self, plan):
        # It stops at a, so the six orders take 1, 1, 2, 2, 3 and 3 copies.
        found = plan("-f", "json").json
        assert (found["copies"], found["expected_copies"], found["reaches_target"]) == (1, 2, True)
        assert "2 copies: a chance of 99.978% that" in plan().out

    def test_a_shortfall_names_the_limit_and_not_the_best_case(self, plan):
        said = " ".join(plan("--max-copies=2", "--target=99.9%").out.split())
        assert "Expect 99.06%, with at most the 2 copies that --max-copies allows" in said

    def test_many_hosts_are_sampled(self, run):
        nodes = [node(f"h{n}") for n in range(200)]
        trials = history(**{f"h{n}": (0, 5) for n in range(100)})
        asked = ("replicate", "--max-copies=2", "--target=100%", "-f", "json")
        found = run(*asked, nodes=nodes, trials=trials, platform="yarn").json
        assert found["chance"] == pytest.approx(1 - ((0.55 + 0.1) / 2) ** 2, abs=0.005)


def test_a_plan_keeps_to_hosts_with_room(run):
    nodes = [node("full", used=10), node("down", up=False), node("x", used=2), node("y")]
    plan = run("replicate", "--vcores", "2", "-f", "json", nodes=nodes).json
    assert [each["host"] for each in plan["replicas"]] == ["y", "x"]
    assert "no host is known to be up" in run("replicate", nodes=nodes[1:2]).error_line


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("2", "is 99%, with the 2 copies that --max"),
        ("9", "is 99.9%, with the 3 copies that there"),
    ],
)
def test_an_unreachable_target_gives_the_highest_chance(run, limit, said):
    result = run("replicate", "--target", "99.999%", "--max-copies", limit)
    assert result.status == 3
    assert said in " ".join(result.out.split())


class TestHostHistory:
    @pytest.fixture
    def host_history(self, tmp_path):
        def at(days):
            site = Site("openstack", "test", "", NOW + timedelta(days=days))
            store = Store(str(tmp_path / "store.db"), writable=True)
            return HostHistory(store, site, settings.defaults()), site

        return at

    def test_it_asks_only_for_what_is_new_unless_there_was_a_gap(self, host_history):
        first, _ = host_history(0)
        assert first.since == NOW - timedelta(days=28)
        first.add(ReadResult())
        host_history(1)[0].add(ReadResult(gaps=["down"]))
        assert host_history(2)[0].since == NOW - timedelta(minutes=5)

    def test_an_outcome_counts_once_until_it_expires(self, host_history):
        for days, kept in ((0, 1), (27, 1), (29, 0)):
            host_history(days)[0].add(ReadResult({"id": history(a=(1, 0))[0]}))
            reopened, site = host_history(days)
            reopened.copy_to_site()
            assert len(site.records(TRIALS)) == kept

    @pytest.mark.parametrize("jump", [400, -400])
    def test_a_clock_that_jumps_wipes_nothing_and_hides_no_outcome(self, host_history, jump):
        host_history(0)[0].add(ReadResult({"id": history(a=(1, 0))[0]}))
        host_history(jump)[0].add(ReadResult())
        righted, site = host_history(1)
        assert righted.since <= NOW
        righted.add(ReadResult())
        righted.copy_to_site()
        assert len(site.records(TRIALS)) == 1

    def test_a_new_outcome_replaces_an_expired_one(self, host_history):
        (old,) = history(a=(1, 0))
        host_history(0)[0].add(ReadResult({"old": old}))
        new = replace(old, work="new", at=old.at + 40 * 86400)
        host_history(40)[0].add(ReadResult({"new": new}))
        assert host_history(40)[0].recorded_work() == {"new"}

    def test_a_stale_history_is_not_used(self, host_history):
        host_history(0)[0].add(ReadResult())
        stale, site = host_history(3)
        stale.copy_to_site()
        assert site.section(TRIALS).status is Status.FAILED
        assert "last recorded 3 days ago" in site.gaps[0]
