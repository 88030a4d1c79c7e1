"""The YARN client's failover, limits and care of credentials."""

import contextlib
import socket
import sys
import threading
from datetime import timedelta

import pytest
import requests

from fairhop.calls import CallError
from fairhop.errors import FairhopError, UsageError
from tests.mocked.replay import (
    ADMIN,
    API,
    NODE_HOSTS,
    NODE_URLS,
    RECORDINGS,
    STRANGER,
    UNKNOWN,
    Replay,
)
from yarn_policies.rest import payloads, transport
from yarn_policies.rest.addresses import AllowedHosts, manager_urls
from yarn_policies.rest.manager import ResourceManager
from yarn_policies.rest.node_managers import NodeManagers
from yarn_policies.rest.transport import Http, NoAnswer

LIVE = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
DOWN = {"exc": requests.ConnectionError("Connection refused")}
LOGIN_PAGE = "<!DOCTYPE html>\n<html><title>Sign in</title><form></form></html>"
COOKIE = 'hadoop.auth="u=yarn&p=yarn&t=simple&e=1&s=signed"'
VERSIONS = sorted({version for version, _ in RECORDINGS})


def http(user=ADMIN, seconds=5, ca_file=None):
    return Http(user=user, ca_file=ca_file, timeout=timedelta(seconds=seconds))


def client(*urls, user=ADMIN, wait=0, sleep=lambda seconds: None, **options):
    wait = timedelta(seconds=wait)
    return ResourceManager(urls, http(user), failover_wait=wait, sleep=sleep, **options)


def applications(manager):
    return {app.name for app in manager.get("/apps", payloads.applications, states=LIVE)}


def failure(call, *arguments):
    with pytest.raises(CallError) as caught:
        call(*arguments)
    return caught.value


@pytest.fixture
def replay(requests_mock):
    return Replay(requests_mock)


@pytest.fixture(params=VERSIONS)
def each_version(request, requests_mock):
    return Replay(requests_mock, request.param)


def hand_over(replay, path, method, old_answer):
    """The standby becomes active, and the active one gives `old_answer` from then on."""
    active, standby = replay.recorded("/info"), replay.recorded("/info", daemon=replay.standby_url)
    replay.answer("/info", old_answer if old_answer is DOWN else standby)
    replay.answer("/info", standby, standby, active, daemon=replay.standby_url)
    new_answer = replay.recorded(path, method=method)
    replay.answer(path, old_answer, method=method)
    replay.answer(path, new_answer, method=method, daemon=replay.standby_url)


class TestFailover:
    @pytest.fixture(params=["down", "standby", "standby alone"])
    def old_answer(self, request, each_version):
        if request.param == "down":
            return DOWN
        alone = request.param == "standby alone"
        return each_version.recorded("/apps", daemon=each_version.standby_url, alone=alone)

    def test_the_active_one_is_found_once(self, each_version):
        replay = each_version
        manager = client(replay.standby_url, replay.url)
        assert applications(manager) == applications(manager) == {"spread", "packed", "waiting"}
        assert [url for _, url in replay.calls()] == [
            f"{replay.standby_url}{API}/info",
            f"{replay.url}{API}/info",
            *[f"{replay.url}{API}/apps"] * 2,
        ]

    def test_a_read_moves_to_the_new_active_one(self, each_version, old_answer):
        replay = each_version
        manager = client(replay.url, replay.standby_url, wait=5)
        assert manager.url == replay.url
        hand_over(replay, "/apps", "GET", old_answer)
        assert applications(manager) == {"spread", "packed", "waiting"}
        assert manager.url == replay.standby_url

    def test_a_kill_is_repeated_there_in_full(self, each_version, old_answer):
        replay, app = each_version, each_version.applications["waiting"]
        manager = client(replay.url, replay.standby_url, wait=5, writable=True)
        assert manager.url == replay.url
        hand_over(replay, f"/apps/{app}/state", "PUT", old_answer)
        manager.kill(app, "Because.")
        assert replay.calls()[-1] == ("PUT", f"{replay.standby_url}{API}/apps/{app}/state")
        assert replay.mock.last_request.json() == {"state": "KILLED", "diagnostics": "Because."}

    @pytest.mark.parametrize(
        "text",
        [
            "This is standby RM. Redirecting to the current active RM: http://rm2.invalid",
            "There is no active RM right now.\nHA Zookeeper Connection State: CONNECTED",
        ],
    )
    def test_a_standbys_200_is_no_success(self, replay, text):
        manager = client(replay.url, replay.standby_url, wait=5)
        assert manager.url == replay.url
        hand_over(replay, "/apps", "GET", {"text": text})
        assert len(applications(manager)) == 3

    def test_info_is_never_a_standbys(self, replay):
        manager = client(replay.url, replay.standby_url, wait=5)
        assert manager.url == replay.url
        hand_over(replay, "/apps", "GET", {"text": ""})
        assert manager.info().active
        assert manager.url == replay.standby_url

    def test_with_none_active_it_waits_so_long_and_names_each(self, each_version):
        replay, waits = each_version, []
        replay.active_is_down = True
        manager = client(replay.url, replay.standby_url, wait=4, sleep=waits.append)
        assert str(failure(applications, manager)) == (
            f"no ResourceManager is active: {replay.url} could not be reached "
            f"(Connection refused); {replay.standby_url} is not active"
        )
        assert sum(waits) == 4

    def test_with_all_down_there_is_nothing_to_wait_for(self, replay):
        for url in (replay.url, replay.standby_url):
            replay.answer("/info", DOWN, daemon=url)
        assert "refused" in str(failure(client(replay.url, replay.standby_url, wait=30).info))
        assert len(replay.calls()) == 2

    def test_a_lone_standby_asks_for_both(self, replay):
        error = failure(applications, client(replay.standby_url, wait=30))
        assert str(error).endswith("if it is a standby, give both: --yarn URL,URL")
        assert replay.calls() == [("GET", f"{replay.standby_url}{API}/info")]


class TestFaults:
    @pytest.mark.parametrize("fault", [DOWN, {"status_code": 502}, {"status_code": 503}])
    def test_a_passing_fault_is_retried(self, replay, fault):
        replay.answer("/apps", fault, fault, replay.recorded("/apps"))
        assert len(applications(client(replay.url))) == 3

    def test_retries_end_and_later_calls_fail_at_once_for_a_while(self, replay, mocker):
        clock = mocker.patch("yarn_policies.rest.manager.time")
        clock.monotonic.return_value = 100
        replay.answer("/apps", *[{"status_code": 503}] * 3, replay.recorded("/apps"))
        manager = client(replay.url)
        for _ in range(2):
            assert str(failure(applications, manager)) == f"{replay.url} answered 503"
            assert replay.calls().count(("GET", f"{replay.url}{API}/apps")) == 3
        clock.monotonic.return_value = 110
        assert len(applications(manager)) == 3

    def test_a_hung_call_is_not_repeated_on_the_same_daemon(self, replay):
        replay.answer("/apps", exc=requests.ReadTimeout)
        error = failure(applications, client(replay.url))
        assert str(error) == f"{replay.url} did not answer within 5 s"
        assert replay.calls().count(("GET", f"{replay.url}{API}/apps")) == 1

    @pytest.mark.parametrize(
        ("status", "text", "message"),
        [
            (200, LOGIN_PAGE, "answered with a web page, such as a login form"),
            (200, '{"apps": {"app": [', "answered with something that is not JSON"),
            (200, "[" * 100_000, "answered with something that is not JSON"),
            (200, '{"servers": []}', "gave an answer of an unknown shape (no 'apps')"),
            (302, "", "answered 302, a redirect, such as to a login page"),
            (401, LOGIN_PAGE, "answered 401 (Sign in): it accepts neither simple"),
            (401, '{"message": "No.", "status": "401"}', "answered 401 (No): it accepts neither"),
            (500, "<html><title>Error 500 Broken</title></html>", "answered 500 (Broken)"),
            (
                500,
                '{"RemoteException": {"exception": "E", "message": "java.io.IOException: Full."}}',
                "answered 500 (Full)",
            ),
        ],
        ids=lambda value: str(value)[:20],
    )
    def test_a_bad_answer_is_put_in_words_and_not_retried(self, replay, status, text, message):
        replay.answer("/apps", status_code=status, text=text)
        assert str(failure(applications, client(replay.url))).startswith(f"{replay.url} {message}")
        assert len(replay.calls()) == 2

    def test_an_error_cannot_write_to_the_terminal(self, replay):
        replay.answer("/apps", status_code=500, text="a\x1b[2J\nb" * 1000)
        message = str(failure(applications, client(replay.url)))
        assert message.isprintable()
        assert len(message) < 300

    def test_an_answer_has_a_size_limit(self, replay, monkeypatch):
        monkeypatch.setattr(transport, "_MAX_BYTES", 2**20)
        replay.answer("/apps", content=b" " * 2**21)
        assert "more than 1 MiB" in str(failure(applications, client(replay.url)))

    def test_refused_containers_cost_one_call_and_hold_up_no_other(self, each_version):
        manager = client(each_version.url, user=STRANGER)
        error = failure(manager.find, each_version.containers_path("spread"), payloads.containers)
        assert error.status == 403
        assert "User stranger does not have privilege" in str(error)
        assert len(each_version.calls()) == 2
        assert len(applications(manager)) == 3

    def test_a_refused_kill(self, each_version):
        manager = client(each_version.url, user=STRANGER, writable=True)
        error = failure(manager.kill, each_version.applications["spread"], "")
        assert error.status == 403
        assert "Unauthorized attempt to kill" in str(error)

    def test_what_hadoop_does_not_know_is_none(self, each_version):
        manager = client(each_version.url, writable=True)
        assert manager.find(f"/apps/{UNKNOWN}/state", payloads.state) is None
        assert manager.find(each_version.containers_path("spread", 9), payloads.containers) is None
        assert failure(manager.kill, UNKNOWN, "").status == 404

    @pytest.mark.parametrize(
        "text",
        [
            "<html><title>Not Found</title></html>",
            '{"RemoteException": {"exception": "IOException", "message": "Disk failed"}}',
            '{"RemoteException": {"exception": "NotFoundException", "message": "null for uri: x"}}',
        ],
    )
    def test_any_other_404_does_not_show_that_an_application_is_gone(self, replay, text):
        path = f"/apps/{UNKNOWN}/state"
        replay.answer(path, status_code=404, text=text)
        assert failure(client(replay.url).find, path, payloads.state).status is None

    def test_the_daemons_clock_is_compared(self, replay):
        replay.skew = timedelta(hours=2)
        manager = client(replay.url)
        manager.info()
        assert round(manager.transport.clock_skew / timedelta(hours=1)) == 2


@contextlib.contextmanager
def server(first, drip=b""):
    """A real socket that sends `first` to one caller, and then `drip` again and again."""
    done = threading.Event()

    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.recv(2**16)
            connection.sendall(first)
            # It gives up in the end, so that a client that never would fails its test.
            for _ in range(500):
                if done.wait(0.02):
                    return
                connection.sendall(drip)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()
            thread.join()


class TestRealSockets:
    OK = b"HTTP/1.1 200 OK\r\n"

    @pytest.mark.parametrize(
        ("first", "drip"),
        [
            pytest.param(b"", b"", id="silent"),
            pytest.param(OK + b"Content-Length: 9999\r\n\r\n{", b"", id="stalled body"),
            pytest.param(OK + b"Server: ", b"x", id="dripping header"),
            pytest.param(OK + b"Content-Length: 9999\r\n\r\n", b" ", id="dripping body"),
            pytest.param(OK + b"Connection: close\r\n\r\n", b" ", id="dripping to the close"),
            pytest.param(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n", id="chunks"),
        ],
    )
    def test_the_timeout_covers_the_whole_answer(self, first, drip):
        with server(first, drip) as url:
            error = failure(http(seconds=0.2).send, "GET", url, "/conf", {})
        assert isinstance(error, NoAnswer)
        assert (str(error), error.timed_out) == ("did not answer within 0.2 s", True)

    def test_no_proxy_sees_a_call(self, monkeypatch):
        with socket.socket() as proxy, server(self.OK + b"Content-Length: 2\r\n\r\n{}") as url:
            proxy.bind(("127.0.0.1", 0))  # It does not listen, so a call to it would fail.
            monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
            monkeypatch.setenv("no_proxy", "elsewhere.invalid")
            assert http().send("GET", url, "/conf", {}).content == b"{}"

    @pytest.mark.parametrize(
        ("scheme", "message"),
        [("http", "does not speak HTTP"), ("https", "did not complete a TLS handshake")],
    )
    def test_another_protocol(self, scheme, message):
        with server(b"This is an RPC port.\r\n") as url:
            error = failure(http().send, "GET", url.replace("http", scheme), "/conf", {})
        assert str(error).startswith(message)


class TestCredentials:
    @pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
    @pytest.mark.parametrize("location", ["http://elsewhere.invalid/", "http://[broken"])
    def test_no_redirect_is_followed(self, replay, status, location):
        replay.answer("/apps", status_code=status, headers={"Location": location})
        assert "a redirect" in str(failure(applications, client(replay.url)))
        assert all(url.startswith(replay.url) for _, url in replay.calls())

    def test_nor_is_a_standbys(self, replay):
        replay.answer("/info", replay.recorded("/info"), daemon=replay.standby_url)
        assert "answered 307" in str(failure(applications, client(replay.standby_url)))
        assert all(url.startswith(replay.standby_url) for _, url in replay.calls())

    def test_a_cookie_goes_back_only_to_the_port_that_set_it(self, replay):
        replay.answer("/conf", headers={"Set-Cookie": f"{COOKIE}; Path=/; HttpOnly"})
        caller = http()
        caller.send("GET", replay.url, "/conf", {})
        for url in (replay.standby_url, replay.url):
            caller.send("GET", url, f"{API}/info", {})
        cookies = [call.headers.get("Cookie") for call in replay.mock.request_history]
        assert cookies == [None, None, COOKIE]

    def test_the_user_comes_from_the_option_then_the_environment(self, monkeypatch):
        monkeypatch.setenv("LOGNAME", "login")
        monkeypatch.setenv("HADOOP_USER_NAME", "hadoop")
        assert (http("option").user, http(None).user) == ("option", "hadoop")
        monkeypatch.delenv("HADOOP_USER_NAME")
        assert http(None).user == "login"

    def test_kerberos_without_its_library_names_the_extra(self, replay, monkeypatch):
        monkeypatch.setitem(sys.modules, "requests_gssapi", None)
        replay.answer("/info", status_code=401, headers={"WWW-Authenticate": "Negotiate"})
        assert "needs fairhop's [kerberos] extra" in str(failure(client(replay.url).info))

    def test_a_bad_ca_file_is_refused_before_any_call(self, write, tmp_path):
        with pytest.raises(FairhopError, match="holds no certificate in PEM form"):
            http(ca_file=str(write("ca.pem", "words")))
        with pytest.raises(FairhopError, match=r"cannot read .*: No such file"):
            http(ca_file=str(tmp_path / "absent.pem"))


class TestAllowedPaths:
    @pytest.mark.parametrize("writable", [False, True])
    @pytest.mark.parametrize(
        "path",
        [
            "/scheduler-conf/format",
            "/scheduler-conf",
            "/scheduler/../scheduler-conf/format",
            f"/apps/{UNKNOWN}/../../scheduler-conf/format",
            "/apps?states=RUNNING",
            "/info\n",
        ],
    )
    def test_only_listed_paths_are_read(self, replay, path, writable):
        with pytest.raises(PermissionError, match="may not GET"):
            client(replay.url, writable=writable).get(path, dict)
        assert replay.calls() == []

    @pytest.mark.parametrize(("writable", "app"), [(False, UNKNOWN), (True, f"{UNKNOWN}/queue?")])
    def test_a_kill_needs_a_writable_client_and_an_id(self, replay, writable, app):
        with pytest.raises(PermissionError, match="may not PUT"):
            client(replay.url, writable=writable).kill(app, "")
        assert replay.calls() == []


class TestNodeManagers:
    @pytest.fixture
    def nodes(self, replay):
        found = client(replay.url).get("/nodes", payloads.nodes)
        replay.mock.reset_mock()
        return sorted(found, key=lambda node: node.id)

    def test_only_allowed_hosts_are_called(self, replay, nodes):
        managers = NodeManagers(http(), AllowedHosts(["127.0.0.21"]), "http")
        assert len(managers.containers(nodes[0])) >= 5
        for read in (managers.containers, managers.container_use, managers.properties):
            assert str(failure(read, nodes[1])) == "127.0.0.22:18042 is not among --yarn-node-hosts"
        assert replay.calls() == [("GET", f"{NODE_URLS['nm1']}/ws/v1/node/containers")]

    def test_one_that_is_down_is_tried_once(self, replay, nodes):
        replay.answer("/conf", DOWN, daemon="nm1")
        managers = NodeManagers(http(), AllowedHosts([NODE_HOSTS]), "http")
        for read in (managers.properties, managers.containers):
            assert "Connection refused" in str(failure(read, nodes[0]))
        assert len(replay.calls()) == 1
        assert managers.properties(nodes[1])["yarn.nodemanager.hostname"] == "127.0.0.22"

    def test_a_run_of_timeouts_ends_the_trying(self, replay, nodes, monkeypatch):
        monkeypatch.setattr("yarn_policies.rest.node_managers._MOST_TIMEOUTS_IN_A_ROW", 3)
        for name in NODE_URLS:
            replay.answer("/conf", exc=requests.ConnectTimeout, daemon=name)
        managers = NodeManagers(http(), AllowedHosts([NODE_HOSTS]), "http")
        errors = [str(failure(managers.properties, node)) for node in nodes]
        assert errors[3:] == ["not tried, after 3 NodeManagers in a row timed out"] * 3
        assert len(replay.calls()) == 3


class TestAddresses:
    @pytest.mark.parametrize(
        ("text", "urls"),
        [
            ("rm1", ["http://rm1:8088"]),
            ("RM1:80, rm2 ,http://rm2:8088/", ["http://rm1:80", "http://rm2:8088"]),
            ("https://rm1:8090/cluster/apps/RUNNING?x=1", ["https://rm1:8090"]),
            ("http://rm1:8088/ui2/#/cluster-overview", ["http://rm1:8088"]),
            ("http://rm1:8088/ws/v1/cluster/info", ["http://rm1:8088"]),
            ("https://knox/gateway/default/yarn/", ["https://knox/gateway/default/yarn"]),
            ("[::1]", ["http://[::1]:8088"]),
        ],
    )
    def test_urls(self, text, urls):
        assert manager_urls(text) == urls

    @pytest.mark.parametrize("text", ["", " , ", "ftp://rm1", "http://", "rm1:x", "rm1:99999", "["])
    def test_bad_urls(self, text):
        with pytest.raises(UsageError, match=r"such as http://(rm1|host):8088"):
            manager_urls(text)

    def test_a_password_in_a_url_is_refused_and_not_shown(self):
        with pytest.raises(UsageError, match="takes no user or password") as caught:
            manager_urls("http://me:s3cret@rm1:8088")
        assert "s3cret" not in str(caught.value)

    @pytest.mark.parametrize(
        ("entry", "address", "allowed"),
        [
            ("NM1.example", "nm1.EXAMPLE:8042", True),
            ("*.example", "nm1.example:8042", True),
            ("*.example", "a.nm1.example:8042", False),
            ("nm*", "nm1.invalid:8042", False),
            ("nm[1-3]", "nm4:8042", False),
            ("10.1.0.0/16", "10.1.2.3:8042", True),
            ("10.1.0.0/16", "10.2.2.3:8042", False),
            ("10.1.*.*", "10.1.2.3:8042", True),
            ("10.1.*.*", "10.1.other.invalid:8042", False),
            ("fd00::/8", "[fd00::1]:8042", True),
            ("*", "nm1.example:8042", True),
            ("*", "", False),
            ("*.example", "other.invalid/x.example:8042", False),
            ("*.example", "nm1.example:8042@other.invalid:80", False),
        ],
    )
    def test_allowed_hosts(self, entry, address, allowed):
        assert (address in AllowedHosts([entry])) is allowed

    def test_by_default_no_host_is_allowed(self):
        assert not AllowedHosts([" "])
        assert "nm1:8042" not in AllowedHosts([])

    @pytest.mark.parametrize("entry", ["http://nm1", "nm1:8042", "10.0.0.0/33"])
    def test_bad_hosts(self, entry):
        with pytest.raises(UsageError, match="is not a host"):
            AllowedHosts([entry])


def test_the_replay_fails_on_a_call_that_was_not_recorded(replay):
    with pytest.raises(pytest.fail.Exception, match=r"has no GET .*limit=1"):
        client(replay.url).get("/apps", dict, limit="1")
