"""The overrides in etc/policy: against the real services, and against every rule that they have."""

import importlib.metadata

import nova.policy  # noqa: F401 - it gives is_admin: Nova's own meaning
import pytest
import yaml
from oslo_config import cfg
from oslo_policy import policy

from tests.live.cloud_lab import config, faults, seed
from tests.live.cloud_lab.client import Client
from tests.live.processes import wait_for
from tests.samples import ROOT

SERVICES = ("nova", "placement", "keystone", "cinder")
OURS = ["reader", "fairhop-reader"]
BUILDING_BLOCKS = {"context_is_admin", "admin_api", "admin_or_owner"}


def defaults_of(service):
    (entry,) = importlib.metadata.entry_points(group="oslo.policy.policies", name=service)
    return list(entry.load()())


def allowed(service, roles, *, overridden, new_defaults=True):
    """(rule, the project of its target) for all that pass, as the service would decide."""
    conf = cfg.ConfigOpts()
    conf([], default_config_files=[], default_config_dirs=[])
    file = ROOT / f"etc/policy/{service}.yaml"
    enforcer = policy.Enforcer(conf, policy_file=str(file) if overridden else "absent.yaml")
    conf.set_override("enforce_new_defaults", new_defaults, group="oslo_policy")
    enforcer.suppress_deprecation_warnings = True
    enforcer.register_defaults(defaults_of(service))
    enforcer.load_rules()
    token = {"roles": roles, "user_id": "me", "project_id": "own", "is_admin_project": True}

    def passes(rule, project):
        target = {"project_id": project, "target.project.id": project, "user_id": "another"}
        return enforcer.rules[rule](target, token, enforcer)

    if service in ("nova", "cinder"):
        token["is_admin"] = None  # While their RequestContext works it out.
        token["is_admin"] = passes("context_is_admin", "own")
    calls = (rule.name for rule in defaults_of(service) if getattr(rule, "operations", None))
    return {(rule, whose) for rule in calls for whose in ("own", "other") if passes(rule, whose)}


@pytest.mark.parametrize("new_defaults", [True, False])
@pytest.mark.parametrize("service", SERVICES)
def test_the_role_gains_only_the_rules_that_the_file_names(service, new_defaults):
    named = policy.parse_file_contents((ROOT / f"etc/policy/{service}.yaml").read_text())
    for others in ([], ["member"]):
        before, after = (
            allowed(service, [*OURS, *others], overridden=it, new_defaults=new_defaults)
            for it in (False, True)
        )
        gained = {rule for rule, _ in after - before}
        assert (
            gained == {rule for rule in named if not rule.startswith("fairhop")} - BUILDING_BLOCKS
        )
    for rule in (each for each in defaults_of(service) if each.name in gained):
        assert any("GET" in operation["method"] for operation in rule.operations), rule.name


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize(
    "roles", ["admin manager member reader", "manager member reader", "reader", "service", "other"]
)
def test_nothing_changes_for_other_roles(service, roles):
    before, after = (allowed(service, roles.split(), overridden=it) for it in (False, True))
    assert before == after


@pytest.fixture
def troubled(admin, tenant_a):
    """A stuck deletion, a migration, a failed boot that was deleted, and a volume."""
    volume = tenant_a.volume.post("/volumes", json={"volume": {"size": 1}}).json()["volume"]["id"]
    path = f"/volumes/{volume}"
    wait_for(lambda: tenant_a.volume.get(path).json()["volume"]["status"] == "available", path)
    stuck, moving = tenant_a.boot("stuck"), tenant_a.boot("moving", hints={"data_location": "east"})
    failed = tenant_a.create("failed", flavor=admin.flavor(vcpus=999))
    tenant_a.wait_status(failed, "ERROR")
    tenant_a.delete(failed)
    admin.act(moving, "migrate")
    admin.wait_status(moving, "VERIFY_RESIZE")
    with faults.lossy_bus(method="terminate_instance"):
        tenant_a.delete(stuck)
    return stuck, moving, path


def test_the_role_reads_what_an_administrator_does_and_changes_nothing(
    fairhop, write, admin, tenant_a, troubled
):
    stuck, moving, volume = troubled
    conf = ("--config-file", write("f.conf", "[fairhop]\nvolume_places = @fake=west-store\n"))

    def read(cloud):
        sections = fairhop("snapshot", "--os-cloud", cloud, *conf).json["sites"][0]["sections"]
        for service in sections["openstack.services"]["records"]:
            del service["last_seen"]
        return sections

    wait_for(lambda: read("lab") == read("lab-reader"), "the same snapshot", timeout=30)
    sections = read("lab-reader")
    for name in ("actions", "consumers", "failed_boots", "volumes"):
        assert sections[f"openstack.{name}"]["records"], name
    report = fairhop("audit", "--os-cloud", "lab-reader", "--grace", "0s", "-f", "json")
    assert report.status == 0
    assert [f["subject"]["id"] for f in report.json["findings"] if f["leak"]] == [stuck]
    learnt = fairhop("trust", "--os-cloud", "lab-reader", "-f", "json")
    assert (learnt.status, learnt.json["sites"][0]["outcomes"] >= 2) == (0, True)

    reader, service = Client("reader"), admin.services()["c1"]["id"]
    for api, method, path, body in [
        (reader.compute, "DELETE", f"/servers/{moving}", None),
        (reader.compute, "PUT", f"/servers/{moving}/tags/x", None),
        (
            reader.compute,
            "POST",
            f"/servers/{moving}/action",
            {"os-resetState": {"state": "error"}},
        ),
        (reader.compute, "POST", f"/servers/{moving}/action", {"os-getConsoleOutput": {}}),
        (reader.compute, "PUT", f"/os-services/{service}", {"status": "disabled"}),
        (reader.placement, "DELETE", f"/allocations/{moving}", None),
        (reader.identity, "DELETE", f"/projects/{tenant_a.project_id}", None),
    ]:
        assert api.request(path, method, json=body, raise_exc=False).status_code == 403, path
    assert reader.volume.delete(volume, raise_exc=False).status_code == 404  # Cinder's refusal.
    tenant_a.volume.delete(volume)


def test_without_the_flag_the_audit_says_what_nova_hides(
    fairhop, admin, troubled, write, monkeypatch
):
    """A member is refused the flag, and then lists all servers but gets a 404 for each."""
    name = f"member-{troubled[0][:8]}"
    seed.add_project(admin, name, roles=("member", *OURS))
    clouds = {"clouds": {name: {"auth": config.credentials(name, name)}}}
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(write("c.yaml", yaml.safe_dump(clouds))))
    result = fairhop("doctor", "--os-cloud", name, "-f", "json")
    assert result.status == 4
    assert "Nova hides other projects' servers" in result.json["findings"][-1]["message"]
