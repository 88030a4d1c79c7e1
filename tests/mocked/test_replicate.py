"""`fairhop replicate --apply` and `fairhop trust`, on a mock ResourceManager that keeps state."""

import contextlib
import itertools
import json
import re
import signal
import time
from email.utils import formatdate

import pytest
import requests
from msgspec.structs import replace

from fairhop.reaper.run import Clock
from fairhop.store import Cases, RecordStore, Store
from tests.mocked.replay import ADMIN, API, Replay
from yarn_policies.cmd import replicate as command

HOSTS = [f"127.0.0.{20 + n}" for n in range(1, 7)]
APP = r"/apps/(application_9_\d+)"
EXITED = (
    "Application {0} failed 1 times (global limit =2; local limit is =1) due to AM Container for "
    "appattempt_9_0001_000001 exited with  exitCode: {1}\nFailing this attempt.Diagnostics: "
)
UNKNOWN = {"RemoteException": {"exception": "NotFoundException", "message": "app not found"}}


def dated():
    return {"Date": formatdate(usegmt=True)}


class Crash(BaseException):
    pass


class FakeResourceManager(Replay):
    """A recorded cluster that also runs applications, each until it has been read three times."""

    def __init__(self, mock):
        super().__init__(mock)
        self.apps, self.bodies, self.leased = {}, {}, set()
        self.ids = (f"application_9_{n:04}" for n in itertools.count(1))
        self.hosts = itertools.cycle(HOSTS)
        self.codes = {}  # By copy, its exit code. The others run for ever.
        self.most_live = 0
        self.before_call = lambda: None
        for method, path, handle in (
            ("POST", "/apps/new-application", lambda *_: {"application-id": next(self.ids)}),
            ("POST", "/apps", self._submit),
            ("GET", APP, self._look),
            ("GET", f"{APP}/state", lambda _, app: {"state": app["state"]}),
            ("PUT", f"{APP}/state", self._kill),
            ("PUT", f"{APP}/timeout", lambda _, app: self.leased.add(app["id"]) or {}),
        ):
            self._route(method, re.compile(f"{self.url}{API}{path}\\?"), handle)

    @property
    def live(self):
        return [name for name, app in self.apps.items() if app["state"] == "ACCEPTED"]

    def _route(self, method, pattern, handle):
        def serve(request, context):
            self.before_call()
            context.headers.update(dated())
            names = pattern.match(request.url).groups()
            if names and names[0] not in self.apps:
                context.status_code = 404
                return json.dumps(UNKNOWN)
            body = handle(request, *(self.apps[name] for name in names))
            context.status_code = 202 if body is None else 200
            return "" if body is None else json.dumps(body)

        self.mock.register_uri(method, pattern, text=serve)

    def _submit(self, request):
        body = request.json()
        name, place = body["application-id"], f"{next(self.hosts)}:18042"
        self.bodies[name] = body
        app = {"id": name, "user": ADMIN, "state": "ACCEPTED", "amHostHttpAddress": place}
        sizes = {"allocatedMB": 1024, "allocatedVCores": 1, "runningContainers": 1}
        self.apps.setdefault(name, app | sizes | {"startedTime": 1, "looks": 0})
        self.most_live = max(self.most_live, len(self.live))

    def _look(self, _, app):
        app["looks"] += 1
        number = self.bodies[app["id"]]["am-container-spec"]["environment"]["entry"][-1]["value"]
        if app["state"] == "ACCEPTED" and app["looks"] > 3 and int(number) in self.codes:
            app |= {
                "state": "FAILED",
                "diagnostics": EXITED.format(app["id"], self.codes[int(number)]),
            }
        return {"app": app}

    def _kill(self, _, app):
        app |= {"state": "KILLED", "finalStatus": "KILLED"}
        return {"state": "KILLED"}


@pytest.fixture
def manager(requests_mock, monkeypatch):
    monkeypatch.setattr(command, "_POLL_SECONDS", 0)
    monkeypatch.setattr("fairhop.reaper.run.Clock", lambda: Clock(sleep=lambda _: None))
    return FakeResourceManager(requests_mock)


@pytest.fixture
def replicate(manager, fairhop):
    def run(*more, what=("--command", "true")):
        source = ("--yarn", manager.url, "--yarn-user", ADMIN)
        return fairhop("replicate", *source, *what, "-f", "json", *more)

    return run


def states(result):
    return [(copy["round"], copy["state"]) for copy in result.json["run"]["copies"]]


def test_without_apply_it_only_plans(manager, replicate):
    result = replicate()
    assert (result.status, result.json["copies"]) == (0, 2)
    assert {method for method, _ in manager.calls()} == {"GET"}


def test_the_first_success_wins_and_the_rest_are_killed_and_journaled(manager, replicate, fairhop):
    manager.codes = {1: 1, 2: -100, 4: 0}
    result = replicate("--apply")
    assert result.status == 0
    assert states(result) == [(1, "failed"), (1, "failed"), (2, "dismissed"), (2, "succeeded")]
    assert (manager.live, manager.most_live, manager.leased) == ([], 2, set(manager.apps))
    journal = fairhop("journal", "application_9_0003", "-f", "json").json
    events = [entry["event"] for entry in journal["entries"]]
    assert events == ["opened", "released", "intent", "sent", "ended"]


def test_it_gives_up_after_its_rounds_and_a_new_run_starts_afresh(manager, replicate):
    manager.codes = dict.fromkeys(range(9), 7)
    for _ in range(2):
        result = replicate("--apply", "--rounds", "2")
        assert (result.status, len(states(result))) == (3, 4)


def test_a_copy_that_shares_a_host_is_replaced(manager, replicate):
    manager.hosts, manager.codes = iter([HOSTS[0], *HOSTS]), {1: 0}
    assert states(replicate("--apply")) == [(1, "succeeded"), (1, "moved"), (1, "dismissed")]
    assert manager.most_live == 2


def test_moves_are_bounded_if_the_scheduler_always_picks_one_host(manager, replicate):
    manager.hosts, manager.codes = itertools.repeat(HOSTS[0]), dict.fromkeys(range(99), 1)
    assert replicate("--apply", "--rounds", "1", "--max-copies", "2").status == 3
    assert (len(manager.apps) <= 6, manager.most_live) == (True, 2)


def test_an_outage_is_waited_out(manager, replicate, monkeypatch):
    monkeypatch.setattr("yarn_policies.rest.resource_manager._FAIL_FAST_SECONDS", 0)
    calls, manager.codes = itertools.count(), {1: 0}

    def refuse_three_calls():
        if next(calls) in range(1, 4):
            raise requests.ConnectionError("Connection refused")

    manager.before_call = refuse_three_calls
    result = replicate("--apply")
    assert (result.status, len(manager.apps), manager.live) == (0, 2, [])
    assert "Trying again" in result.err


def test_a_refused_submission_ends_the_run(manager, replicate, fairhop):
    refusal = {"RemoteException": {"exception": "BadRequestException", "message": "Too large"}}
    manager.answer("/apps", method="POST", status_code=400, json=refusal, headers=dated())
    result = replicate("--apply")
    assert (result.status, "cannot submit" in result.err, "Too large" in result.err) == (
        1,
        True,
        True,
    )
    assert fairhop("journal", "-f", "json").json["open_cases"] == []


def test_a_round_that_the_scheduler_rejects_is_the_last(manager, replicate):
    def reject():
        for app in manager.apps.values():
            app.pop("amHostHttpAddress", None)
            app |= {"state": "FAILED", "diagnostics": "submitted to unknown queue: nosuch"}

    manager.before_call = reject
    result = replicate("--apply")
    assert (result.status, len(manager.apps)) == (1, 2)
    assert "cannot submit: submitted to unknown queue" in result.err
    manager.before_call, manager.codes = lambda: None, {1: 0}
    assert replicate("--apply").status == 0  # Now that the queue is there.


def test_nothing_runs_if_its_result_could_not_be_written(manager, replicate, tmp_path):
    result = replicate("--apply", "-o", tmp_path / "absent/result.json")
    assert ("No such file" in result.error_line, manager.apps) == (True, {})


def test_a_closed_terminal_kills_the_copies(manager, replicate):
    manager.before_call = lambda: len(manager.live) == 2 and signal.raise_signal(signal.SIGHUP)
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    try:
        result = replicate("--apply", "-f", "text")
    finally:
        signal.signal(signal.SIGHUP, before)
    assert (result.status, "was stopped" in result.out, manager.live) == (4, True, [])


def test_a_plan_says_when_no_host_has_room(replicate):
    assert replicate().json["has_room"]
    assert "No host has room" in replicate("--memory", "64GB", "-f", "text").out


def test_a_crash_anywhere_leaves_no_copy_once_it_is_run_again(
    manager, replicate, monkeypatch, write
):
    """From the crash on, as after SIGKILL, no call and no write happens."""
    conf = write("f.conf", "[fairhop]\nyarn_kill_interval = 0.01s\n")
    manager.codes = {1: 1, 2: 1, 4: 0, 5: 0}

    def crashes_after(count):
        steps = itertools.count()

        def step():
            if next(steps) >= count:
                raise Crash

        with monkeypatch.context() as patch, contextlib.suppress(Crash):
            patch.setattr(manager, "before_call", step)
            for owner, name in ((RecordStore, "put"), (Cases, "_apply")):
                real = getattr(owner, name)
                patch.setattr(owner, name, lambda *words, real=real: step() or real(*words))
            replicate("--apply", "--config-file", conf)
            return False
        return True

    for count in itertools.takewhile(crashes_after, itertools.count()):
        result = replicate("--apply", "--config-file", conf)
        assert (result.status, manager.live, manager.most_live) == (0, [], 2), count
        assert {copy["id"] for copy in result.json["run"]["copies"]} >= manager.apps.keys(), count
        manager.apps.clear()
    assert count > 60


def test_the_reaper_kills_the_copies_of_a_dead_run_once_their_lease_is_over(
    manager, replicate, fairhop, monkeypatch, tmp_path, write
):
    def die(*_):
        raise Crash

    monkeypatch.setattr(command, "_kill_remaining", die)
    monkeypatch.setattr(command, "_supervise", lambda supervisor, _: supervisor.step())
    with pytest.raises(Crash):
        replicate("--apply", "--name", "x")
    assert "another application" in replicate("--apply", "--name=x", what=["--command=false"]).err
    reap = ("reap", "--yarn", manager.url, "--yarn-user", ADMIN, "--once", "--apply")
    fairhop(*reap, "--config-file", write("f.conf", "[fairhop]\nreap_confirm_wait = 0s"))
    assert len(manager.live) == 2
    cases = Store(str(tmp_path / "state/fairhop/store.db"), writable=True).cases
    for case in cases.open_cases():
        cases.save(replace(case, next_at=case.stage_since))
    fairhop(*reap)
    assert (manager.live, cases.open_cases()) == ([], [])


def test_a_file_is_submitted_as_written_but_for_what_a_copy_needs(manager, replicate, write):
    spec = {"commands": {"command": "run"}, "environment": {"entry": {"key": "A", "value": "b"}}}
    written = {"am-container-spec": spec, "max-app-attempts": 5, "resource": {"memory": 2048}}
    file = write(
        "a.json", json.dumps(written | {"application-tags": {"tag": "x"}}).encode("utf-8-sig")
    )
    manager.codes = {1: 0}
    assert replicate("--apply", "--queue", "q", what=("--application", file)).status == 0
    sent = manager.bodies["application_9_0001"]
    assert [e["key"] for e in sent["am-container-spec"]["environment"]["entry"]] == [
        "A",
        "FAIRHOP_COPY",
    ]
    assert (sent["max-app-attempts"], sent["queue"]) == (1, "q")
    assert sent["resource"] == {"memory": 2048, "vCores": 1}
    run = "fairhop-run:application_9_0001"
    assert sent["application-tags"] == {"tag": ["x", "fairhop-replica", run]}
    assert manager.bodies["application_9_0002"]["application-tags"]["tag"][-1] == run


def test_the_runs_tag_is_left_out_if_yarn_would_refuse_so_many(manager, replicate, write):
    tags = {"application-tags": {"tag": list("abcdefghi")}}
    file = write("a.json", json.dumps({"am-container-spec": {"commands": {"command": "x"}}} | tags))
    manager.codes = {1: 0}
    assert replicate("--apply", what=("--application", file)).status == 0
    assert len(manager.bodies["application_9_0001"]["application-tags"]["tag"]) == 10


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{\n"queue": ', "line 2: not JSON"),
        ("[]", "expected a JSON object"),
        ('{"queu": "a"}', "did you mean 'queue'"),
        ("{}", "needs 'am-container-spec'"),
        ('{"am-container-spec": {"commands": 1}, "resource": 4}', "not in Hadoop's form"),
        ('{"am-container-spec": {"commands": 1}, "unmanaged-AM": true}', "unmanaged"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_what_is_wrong_with_a_file_is_named(replicate, write, text, problem):
    assert problem in replicate(what=("--application", write("a.json", text))).error_line


def ended(number, host, attempt=1, **more):
    where = {
        "amHostHttpAddress": f"{HOSTS[host]}:18042",
        "amContainerLogs": f"http://x/container_e01_9_{number:04}_{attempt:02}_000001/u",
    }
    app = {
        "id": f"application_9_{number:04}",
        "user": "u",
        "finishedTime": int(time.time() * 1000),
    }
    return app | where | {"state": "FAILED", "name": str(number)} | more


@pytest.mark.parametrize(
    ("code", "winner", "failures"),
    [
        (137, {}, 5),
        (135, {}, 5),
        (-1000, {}, 5),
        (1, {}, 0),
        (137, {"user": "other"}, 0),
        (137, {"applicationTags": "fairhop-run:other"}, 0),
        (137, {"diagnostics": EXITED.format(1, 137)}, 0),
    ],
)
def test_a_copy_that_is_killed_counts_against_its_node_if_another_of_its_run_succeeds(
    manager, fairhop, code, winner, failures
):
    apps = []
    for run in range(5):
        tags = {"applicationTags": f"fairhop-replica,fairhop-run:{run}"}
        apps.append(ended(2 * run, 0, diagnostics=EXITED.format(1, code), **tags))
        apps.append(ended(2 * run + 1, 1, diagnostics=EXITED.format(1, 0), **tags) | winner)
    for listed in (apps[::2], apps[1::2]):  # The failures are on record before the successes.
        manager.mock.get(re.compile("finishedTimeBegin"), json={"apps": {"app": listed}})
        result = fairhop("trust", "--yarn", manager.url, "--yarn-user", ADMIN, "-f", "json")
    found = {h["host"]: round(h["failures"]) for h in result.json["sites"][0]["hosts"]}
    assert found == dict.fromkeys(HOSTS, 0) | {HOSTS[0]: failures}


def test_trust_learns_from_am_attempts_and_a_users_error_blames_no_node(manager, fairhop):
    succeeded = {"state": "FINISHED", "finalStatus": "SUCCEEDED"}
    apps = [
        ended(1, 0, diagnostics=EXITED.format(1, 1)),
        ended(2, 0, diagnostics=EXITED.format(2, -104)),
        ended(3, 0, state="FINISHED", finalStatus="FAILED", diagnostics=EXITED.format(3, -100)),
        ended(4, 1, diagnostics=EXITED.format(4, -101)),
        ended(5, 3, attempt=2, **succeeded),
        ended(6, 3, attempt=2, numAMContainerPreempted=1, **succeeded),
        ended(7, 4, unmanagedApplication=True, **succeeded),
    ]
    attempts = [{"id": n, "nodeHttpAddress": f"{HOSTS[n + 1]}:18042"} for n in (1, 2)]
    manager.mock.get(re.compile("finishedTimeBegin"), json={"apps": {"app": apps}})
    manager.answer(
        "/apps/application_9_0005/appattempts", json={"appAttempts": {"appAttempt": attempts}}
    )
    for _ in range(2):
        result = fairhop("trust", "--yarn", manager.url, "--yarn-user", ADMIN, "-f", "json")
        keys = ("successes", "failures", "excused")
        found = {h["host"]: [round(h[k]) for k in keys] for h in result.json["sites"][0]["hosts"]}
        assert [found[h] for h in HOSTS[:5]] == [
            [0, 0, 3],
            [0, 1, 0],
            [0, 1, 0],
            [2, 0, 0],
            [0, 0, 0],
        ]
    assert sum("9_0005/appattempts" in url for _, url in manager.calls()) == 1


def test_the_attempts_of_a_copy_are_read_once(manager, fairhop):
    tags = "fairhop-replica,fairhop-run:application_9_0001"
    copy = ended(1, 0, attempt=2, diagnostics=EXITED.format(2, 1), applicationTags=tags)
    manager.mock.get(re.compile("finishedTimeBegin"), json={"apps": {"app": [copy]}})
    manager.answer("/apps/application_9_0001/appattempts", json={"appAttempts": {"appAttempt": []}})
    for _ in range(2):
        fairhop("trust", "--yarn", manager.url, "--yarn-user", ADMIN)
    assert sum("9_0001/appattempts" in url for _, url in manager.calls()) == 1


def test_only_a_command_is_given_a_heartbeat(manager, replicate, write):
    manager.codes[1] = 0
    own = write("app.json", json.dumps({"am-container-spec": {"commands": {"command": "master"}}}))
    for what, expected in ((("--command", "true"), True), (("--application", own), False)):
        assert replicate("--apply", what=what).status == 0
        spec = list(manager.bodies.values())[-1]["am-container-spec"]
        assert ("Heartbeat.class" in spec["commands"]["command"]) == expected
