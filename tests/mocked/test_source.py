import contextlib
import re

import pytest
import requests

from fairhop.conf import settings
from nova_filters.api.client import ApiError
from nova_filters.api.connection import Connection
from tests.mocked.conftest import PASSWORD, TOKEN

HOST_MEMORY = 16384 - 512


@pytest.fixture
def audit(fairhop, http):
    def run(status=0):
        result = fairhop("audit", "--os-cloud", "mock", "-f", "json")
        assert result.status == status, result
        return result.json

    return run


def tenant(report, name):
    return next(each for each in report["tenants"] if each["name"] == name)


def gaps(report):
    return "; ".join(report["sites"][0]["gaps"])


def fill(http, count=8):
    hosts = list(http.cloud.hosts.values())
    return [http.cloud.boot(f"s{n}", http.a, hosts[n % len(hosts)]) for n in range(count)]


def test_capacity_is_net_of_reserve_times_ratio_over_hosts_that_take_work(http, audit):
    http.cloud.hosts["c1"].enabled = False
    http.cloud.hosts["c2"].up = False
    http.cloud.boot("s", http.a, http.cloud.hosts["c1"], vcpus=64)
    report = audit()
    expected = {"cpu": 3 * 16 * 4, "memory_mb": 3 * HOST_MEMORY, "disk_gb": 3 * 500}
    assert report["sites"][0]["capacity"] == expected
    a = tenant(report, "a")
    assert (a["dominant_share"], a["broadness"], a["nodes"]) == (1 / 3, 1 / 4, 1)
    assert tenant(report, "b")["dominant_share"] == 0


def test_children_roll_up_and_a_shared_pool_counts_once(http, audit):
    cloud, (server,) = http.cloud, fill(http, 1)
    gpu = cloud.add_provider("gpu0", {"VGPU": (4, 0, 1.0)}, parent=server.host.provider)
    pool = cloud.add_provider("ceph", {"DISK_GB": (10_000, 0, 1.0)}, shared=True)
    cloud.add_provider("segment", {"IPV4_ADDRESS": (250, 0, 1.0)})
    cloud.allocate(server.id, http.a.id, gpu, {"VGPU": 1})
    cloud.allocate(server.id, http.a.id, pool, {"DISK_GB": 100})
    report = audit()
    site, a = report["sites"][0], tenant(report, "a")
    assert site["nodes"] == {"host": 5, "shared": 1, "other": 1}
    assert (site["capacity"]["disk_gb"], site["capacity"]["VGPU"]) == (12_500, 4)
    assert (a["dominant_resource"], a["nodes"], a["holds"]["disk_gb"]) == ("VGPU", 1, 101)


def test_bare_metal_and_migrations_are_kept_apart(http, audit):
    cloud, (server,) = http.cloud, fill(http, 1)
    cloud.migrate(server, cloud.hosts["c2"])
    cloud.boot("metal", http.a, cloud.add_host("ironic-1", hypervisor_type="ironic"), vcpus=16)
    report = audit()
    site, a = report["sites"][0], tenant(report, "a")
    assert (a["holds"]["cpu"], a["nodes"], a["bare_metal_nodes"]) == (1, 1, 1)
    assert (site["capacity"]["cpu"], site["used"]["cpu"], site["live_hosts"]) == (320, 2, 5)


def test_a_soft_deleted_server_still_counts_for_its_tenant(http, audit):
    http.cloud.soft_delete(fill(http, 2)[0])
    assert tenant(audit(), "a")["holds"]["cpu"] == 2


def test_every_page_is_read_with_gets_alone_and_none_per_server(http, audit):
    servers = fill(http, 10)
    assert tenant(audit(), "a")["workloads"] == 10
    methods, urls = zip(*http.calls(), strict=True)
    assert set(methods) == {"GET"}
    assert not [url for url in urls for server in servers if f"/{server.id}" in url]
    assert sum("/resource_providers/" in url for url in urls) == 2 * len(http.cloud.providers)


def test_the_connection_refuses_to_write(http):
    with pytest.raises(PermissionError):
        Connection("mock", settings.defaults()).send("DELETE", "compute", "/servers/x", {})
    assert all("servers" not in url for _, url in http.calls())


@pytest.mark.parametrize(("method", "is_outage"), [("DELETE", False), ("GET", True)])
def test_one_lost_write_is_no_outage_but_three_lost_reads_are(
    http, requests_mock, sleeps, method, is_outage
):
    connection = Connection("mock", settings.defaults(), writable=True)
    requests_mock.register_uri(method, re.compile("/servers/x"), exc=requests.ConnectionError)
    with pytest.raises(ApiError, match="could not be reached"):
        connection.send(method, "compute", "/servers/x", {})
    with pytest.raises(ApiError) if is_outage else contextlib.nullcontext():
        assert connection.send("GET", "compute", "/os-services", {}).status == 200


def test_candidates_that_time_out_are_asked_for_once_and_are_no_outage(http, requests_mock):
    connection = Connection("mock", settings.defaults())
    asked = requests_mock.get(re.compile("/allocation_candidates"), exc=requests.ReadTimeout)
    with pytest.raises(ApiError, match="could not be reached"):
        connection.send("GET", "placement", "/allocation_candidates", {"resources": "VCPU:1"})
    assert asked.call_count == 1
    assert connection.send("GET", "placement", "/resource_providers", {}).status == 200


def test_calls_are_spaced_by_the_rate_limit(http, sleeps):
    connection = Connection("mock", settings.defaults(api_rate_limit=0.001))
    for _ in range(2):
        connection.send("GET", "compute", "/os-services", {})
    assert max(call.args[0] for call in sleeps.call_args_list) > 900


def test_a_down_cell_is_a_gap_and_its_tenant_is_not_zero(http, audit):
    fill(http, 4)
    http.cloud.boot("hidden", http.b, http.cloud.hosts["c5"])
    http.cloud.down_cells.add("cell2")
    report = audit(status=4)
    assert "a cell is down, which hides hosts c5" in gaps(report)
    assert (tenant(report, "b")["dominant_share"], tenant(report, "b")["workloads"]) == (None, 1)
    assert {"tenant.broadness", "tenant.dominant-share"} < {
        n["check"] for n in report["not_checked"]
    }


def test_a_cell_that_fails_between_pages_is_noticed(http, audit, mocker):
    fill(http)
    send = http.api.send

    def fail_after_first_page(method, service, path, query, body):
        answer = send(method, service, path, query, body)
        if path == "/servers/detail":
            http.cloud.down_cells.add("cell2")
        return answer

    mocker.patch.object(http.api, "send", fail_after_first_page)
    assert "a cell is down" in gaps(audit(status=4))


@pytest.mark.parametrize(
    ("service", "path", "status", "gap"),
    [
        ("identity", "/projects", 403, "could not list projects: Keystone answered 403"),
        ("compute", "/os-services", 403, "could not list compute services"),
        ("compute", "/os-hypervisors", 500, "could not list hypervisors: Nova answered 500"),
        ("compute", "/servers/detail.*marker", 400, "could not list servers"),
        ("compute", "/servers/detail.*all_tenants", 403, "only their own project"),
        ("placement", "/resource_providers$", 503, "could not list resource providers"),
        ("placement", "/.*/inventories", 500, "the resources of c1, c2, c3 and 2 more"),
    ],
)
def test_a_refused_call_is_a_gap(http, audit, service, path, status, gap):
    fill(http)
    http.refuse(service, path, status)
    assert gap in gaps(audit(status=4))


@pytest.mark.parametrize(
    ("response", "gap"),
    [
        ({"text": "<html>Sign in</html>"}, "not JSON"),
        ({"json": {"inventories": []}}, "unknown shape"),
        ({"status_code": 404, "text": "<html>nginx</html>"}, "answered 404"),
        ({"status_code": 302, "headers": {"Location": "http://elsewhere.invalid/"}}, "302"),
        ({"exc": requests.ConnectionError("Connection refused")}, "(Connection refused)"),
        ({"exc": requests.ReadTimeout}, "timed out"),
    ],
)
def test_a_strange_answer_is_a_gap(http, audit, response, gap):
    http.answer("placement", "/.*/inventories", **response)
    assert gap in gaps(audit(status=4))


def test_a_transient_fault_is_retried(http, audit):
    http.answer("identity", "/projects", {"status_code": 503}, {"json": {"projects": []}})
    assert audit()["complete"]


def test_a_truncated_project_list_is_a_gap(http, audit):
    listing = {"projects": [{"id": "x", "name": "x"}], "truncated": True}
    http.answer("identity", "/projects", json=listing)
    assert "cut its list" in gaps(audit(status=4))


def test_os_variables_name_a_cloud_too(fairhop, http, monkeypatch):
    for name, value in http.auth.items():
        monkeypatch.setenv(f"OS_{name.upper()}", value)
    assert fairhop("audit", "--openstack").status == 0


def test_no_secret_reaches_the_output(fairhop, http):
    result = fairhop("--debug", "-vv", "snapshot", "--os-cloud", "mock")
    assert result.json["format"] == "fairhop-snapshot"
    assert PASSWORD not in result.out + result.err
    assert TOKEN not in result.out + result.err


@pytest.mark.parametrize(
    "command", ["audit -f html", "audit -f json", "publish -o -", "reap --once"]
)
@pytest.mark.parametrize(
    "store", ["{}/store.db", f"mysql://me:{PASSWORD}@/db?unix_socket={{}}/none"]
)
def test_no_secret_reaches_a_report_or_the_store(fairhop, http, tmp_path, command, store):
    where = ("--os-cloud", "mock", "--store", store.format(tmp_path))
    result = fairhop("--debug", "-vv", "--log-file", tmp_path / "log", *command.split(), *where)
    written = "".join(f.read_text("latin-1") for f in tmp_path.glob("[ls]*") if f.is_file())
    assert result.out or "cannot use the store" in result.err
    assert not re.search(f"{PASSWORD}|{TOKEN}", result.out + result.err + written)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--os-cloud", "wrong"], "refused the credentials of cloud 'wrong'"),
        (["--os-cloud", "mok"], "did you mean 'mock'"),
        (["--openstack"], "OS_AUTH_URL"),
        (["--os-cloud", "mock", "--os-region-name", "Mars"], "Mars"),
    ],
)
def test_a_cloud_that_cannot_be_read_gets_one_line(fairhop, http, arguments, message):
    result = fairhop("audit", *arguments)
    assert result.status == 1
    assert message in result.error_line


def test_a_broken_clouds_file_does_not_show_its_password(fairhop, http, write):
    write("clouds.yaml", f"clouds:\n  mock:\n    password: {PASSWORD}: x\n")
    line = fairhop("audit", "--os-cloud", "mock").error_line
    assert "line 3" in line
    assert PASSWORD not in line


def test_a_404_means_nothing_to_credentials_that_nova_confines_to_their_project(fairhop, http):
    """As when a policy lets a role list all servers, but `context_is_admin` does not hold."""
    http.cloud.soft_delete(http.cloud.boot("soft", http.a, http.cloud.hosts["c1"]))
    http.refuse("compute", "/servers/[0-9a-f-]{36}", 404)
    http.refuse("compute", "/servers/detail.*status=DELETED", 403)
    result = fairhop("audit", "--os-cloud", "mock", "-f", "json")
    assert (result.status, result.json["findings"]) == (4, [])
    assert "hides other projects' servers" in result.json["sites"][0]["gaps"][0]


def test_a_region_that_cannot_be_read_does_not_cost_the_others(fairhop, http):
    two = ("--os-cloud", "mock", "--os-cloud", "wrong")
    result = fairhop("audit", *two, "-f", "json")
    assert (result.status, [site["complete"] for site in result.json["sites"]]) == (
        4,
        [True, False],
    )
    assert "refused the credentials" in result.json["sites"][1]["gaps"][0]
    assert result.json["sites"][1]["checked"] == []
    assert "name one cloud" in fairhop("reap", *two, "--once", "--apply").error_line
