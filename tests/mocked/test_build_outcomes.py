"""Inferring each host's failures from what Nova says of builds and migrations."""

from datetime import datetime, timezone

import pytest

from fairhop import facts
from nova_filters.facts import TRUST

NOW = f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%S}"
OUT_OF_HOSTS = "Exceeded maximum number of retries. Exhausted all hosts available for retrying"
ABORTED = "Build of instance 1 aborted: Flavor's disk is too small for requested image."


class Nova:
    """Answers as Nova 34 did in the lab: the latest event first, and each one a success."""

    def __init__(self, http):
        self.http, self.servers, self.migrations = http, [], []
        changed = r"/servers/detail\?all_tenants=1&changes-since"
        http.answer("compute", changed, json=lambda *_: {"servers": self.servers})
        http.answer(
            "compute", r"/os-migrations\?c", json=lambda *_: {"migrations": self.migrations}
        )

    def built(self, *hosts, status="ACTIVE", fault=None):
        name = f"s{len(self.servers)}"
        server = {"id": name, "status": status, "tenant_id": "t", "created": f"{NOW}Z"}
        server["OS-SRV-USG:launched_at"] = NOW if status == "ACTIVE" else None
        self.servers.append(server | ({"fault": {"message": fault}} if fault else {}))
        action = {"action": "create", "request_id": "req-1", "start_time": NOW}
        event = {"event": "compute__do_build_and_run_instance", "start_time": NOW}
        events = [event | {"host": host, "result": "Success"} for host in reversed(hosts)]
        base = f"/servers/{name}/os-instance-actions"
        self.http.answer("compute", f"{base}$", json={"instanceActions": [action]})
        self.http.answer(
            "compute", f"{base}/", json={"instanceAction": action | {"events": events}}
        )
        return base

    def moved(self, source, target, status):
        ends = {"source_compute": source, "dest_compute": target}
        self.migrations.append(
            {"uuid": f"m{len(self.migrations)}", "instance_uuid": "s", "status": status}
            | {"created_at": NOW, "updated_at": None, **ends}
        )


@pytest.fixture
def nova(http):
    return Nova(http)


@pytest.fixture
def tally(fairhop):
    def run(status=0):
        result = fairhop("trust", "--os-cloud", "mock", "-f", "json")
        assert result.status == status, result
        keys = ("successes", "failures", "excused")
        hosts = {h["host"]: [round(h[k]) for k in keys] for h in result.json["sites"][0]["hosts"]}
        return {host: counts for host, counts in hosts.items() if any(counts)}

    return run


def test_a_rescheduled_build_failed_on_all_its_hosts_but_the_last(nova, tally):
    nova.built("c1", "c2", "c3")
    assert tally() == {"c1": [0, 1, 0], "c2": [0, 1, 0], "c3": [1, 0, 0]}


def test_only_a_failure_that_nova_would_have_retried_can_be_the_hosts(nova, tally):
    nova.built("c1", status="ERROR", fault=OUT_OF_HOSTS)
    nova.built("c2", status="ERROR", fault=ABORTED)
    nova.built("c3", status="DELETED")
    nova.built(status="ERROR", fault="No valid host was found.")
    nova.built("c4")
    assert tally() == {"c1": [0, 1, 0], "c2": [0, 0, 1], "c3": [0, 0, 1], "c4": [1, 0, 0]}


def test_a_build_is_read_once_and_only_when_it_has_ended(nova, tally, http):
    done, building = nova.built("c1"), nova.built("c2", status="BUILD")
    assert tally() == tally() == {"c1": [1, 0, 0]}
    asked = [url for _, url in http.calls()]
    assert (sum(done in url for url in asked), sum(building in url for url in asked)) == (2, 0)


def test_a_history_that_could_not_be_read_is_asked_for_again(nova, tally, http):
    nova.built("c2")
    http.refuse("compute", f"{nova.built('c1')}$", 500)
    assert tally(status=4) == {"c2": [1, 0, 0]}
    nova.servers.pop()
    nova.built("c1")
    assert tally() == {"c1": [1, 0, 0], "c2": [1, 0, 0]}


def test_events_without_hosts_are_a_gap(nova, fairhop):
    nova.built(None)
    assert "hides the hosts" in " ".join(fairhop("trust", "--os-cloud", "mock").out.split())


def test_a_failed_migration_is_its_targets_only_if_the_same_move_succeeds(nova, tally):
    for move in ("c1 c2 error", "c1 c3 completed", "c3 c4 failed", "c3 c5 running"):
        nova.moved(*move.split())
    assert tally() == {"c2": [0, 1, 0], "c3": [1, 0, 0], "c4": [0, 0, 1]}


def test_trust_is_published_once_it_is_learnt_and_an_audit_learns_nothing(nova, fairhop, tmp_path):
    nova.built("c1", "c2")
    path = tmp_path / "facts.json"
    assert fairhop("audit", "--os-cloud", "mock").status == 0
    assert fairhop("publish", "--os-cloud", "mock", "-o", path).status == 0
    assert b"trust" not in path.read_bytes()
    assert not (tmp_path / "state").exists()
    for more in (["--learn"], []):
        assert fairhop("publish", "--os-cloud", "mock", "-o", path, *more).status == 0
        published = facts.load(path)[TRUST]
        assert published.hosts["c1"] < published.newcomer < published.hosts["c2"]
