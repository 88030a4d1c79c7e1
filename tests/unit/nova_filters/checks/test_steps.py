"""The steps, owners, costs and causes of a cloud's findings."""

import pytest
from msgspec.structs import replace

from fairhop import audit, snapshot
from fairhop.conf import settings
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.snapshot import NODES, NodeKind, Snapshot
from nova_filters.api.client import IDENTITY
from nova_filters.checks.host_steps import disable_steps
from nova_filters.sections import CLOUD_NAME, CREATORS, INVENTORIES, SERVICES
from nova_filters.source.collector import collect
from nova_filters.source.stored_history import StoredHistory
from sim_harness.fakes.cloud import FakeApi
from sim_harness.fakes.cloud.routing import error_answer
from tests.samples import ROOT, audit_of, small_cloud, snapshot_of

HOUR = 3600
MODEL = ("--os-cloud", "model", "--os-region-name", "RegionOne")


@pytest.fixture
def cloud():
    cloud, cloud.a, cloud.b = small_cloud()
    return cloud


def stuck(cloud, host="c1", project=None, by=None):
    server = cloud.boot("stuck", project or cloud.a, cloud.hosts[host])
    cloud.delete(server, by, lost=True)
    cloud.advance(HOUR)
    return server


def only(report, check):
    (finding,) = (each for each in report.findings if each.check == f"openstack.{check}")
    return finding


def verbs(finding):
    """Each step's command without the options that name the cloud, or "by hand"."""
    lines = (step.command.replace(f" {' '.join(MODEL)}", "") for step in finding.steps)
    return [line.replace(" --os-auth-url=", "") or "by hand" for line in lines]


class TestNamingTheCloud:
    def test_a_leak_gets_a_dry_run_and_then_a_run_on_itself_alone(self, cloud):
        server = stuck(cloud)
        dry_run, apply = only(audit_of(cloud), "stuck-deletion").steps
        assert dry_run.argv == ("fairhop", "reap", "--only", server.id, *MODEL)
        assert apply.argv == ("fairhop", "reap", "--only", server.id, "--apply", *MODEL)
        assert (dry_run.destructive, apply.destructive) == (False, True)

    def test_a_cloud_of_variables_is_never_given_as_one_of_clouds_yaml(self, cloud):
        cloud.stop_host(stuck(cloud).host)
        site = collect(
            FakeApi(cloud), "keystone", "R", settings.defaults(), cloud.now, from_variables=True
        )
        report = audit.run(Snapshot([site]))
        leak, down = only(report, "stuck-deletion"), only(report, "host-down")
        assert leak.steps[-1].argv[-3:] == ("--openstack", "--os-region-name", "R")
        assert down.steps[-1].argv[:3] == ("openstack", "--os-region-name", "R")
        assert [each.remedy.count("OS_* variables") for each in (leak, down)] == [1, 1]

    def test_a_readers_audit_says_once_that_changes_need_an_administrator(self, cloud):
        stuck(cloud)
        site = collect(FakeApi(cloud), "r", "R", settings.defaults(), cloud.now, is_reader=True)
        remedy = only(audit.run(Snapshot([site])), "stuck-deletion").remedy
        assert remedy.count("an administrator's cloud") == 1

    def test_an_old_snapshot_gives_its_name_and_says_once_that_it_is_a_guess(self, cloud):
        stuck(cloud)
        taken = snapshot_of(cloud)
        del taken.sites[0].sections[CLOUD_NAME.name], taken.sites[0].sections[CREATORS.name]
        finding = only(audit.run(taken), "stuck-deletion")
        assert all(step.argv[-4:] == MODEL for step in finding.steps)
        assert finding.remedy.count("does not say") == 1
        assert finding.owner.creator == cloud.a.user

    def test_a_released_snapshot_has_commands(self):
        taken = snapshot.load(ROOT / "tests/released/0.1.0/snapshot.json")
        clouds = Snapshot([site for site in taken.sites if site.platform == "openstack"])
        leaks = [each for each in audit.run(clouds).findings if each.leak]
        assert leaks
        assert all(any(step.argv for step in each.steps) for each in leaks)

    def test_names_that_look_like_options_stay_names(self, cloud):
        host = cloud.add_host("-h")
        site = collect(FakeApi(cloud), "--openstack", "-r", settings.defaults(), cloud.now)
        (step,) = disable_steps(audit.Evidence(site, [NODES], {}), settings.defaults(), host.name)
        assert step.argv[1:3] == ("--os-cloud=--openstack", "--os-region-name=-r")
        assert step.argv[-3:] == ("--", "-h", "nova-compute")


class TestGuards:
    def test_another_projects_delete_enables_its_kind(self, cloud):
        stuck(cloud, by=("operator", "admin"))
        stuck(cloud)
        report = audit_of(cloud)
        enabled = ["--enable admin-deletion" in each.remedy for each in report.findings]
        assert enabled == [True, False]
        (group,) = report.group_steps
        assert group.step.argv == (
            "fairhop",
            "reap",
            "--once",
            "--enable",
            "admin-deletion",
            *MODEL,
        )

    def test_a_locked_and_kept_server_gets_only_the_steps_that_lift_that(self, cloud):
        server = stuck(cloud, by=("operator", "admin"))
        server.locked, server.tags = True, ["fairhop:keep"]
        finding = only(audit_of(cloud), "stuck-deletion")
        assert "it is locked and it is tagged fairhop:keep" in finding.steps[0].text
        assert verbs(finding)[1:] == [
            f"openstack server unlock {server.id}",
            f"openstack --os-compute-api-version 2.26 server unset --tag fairhop:keep {server.id}",
        ]

    def test_a_volume_that_would_go_with_it_leaves_no_command(self, cloud):
        server = stuck(cloud, by=("operator", "admin"))
        server.volumes["v"] = True
        (step,) = only(audit_of(cloud), "stuck-deletion").steps
        assert (step.argv, "a volume would be deleted" in step.text) == ((), True)

    def test_a_down_host_is_started_before_anything_is_deleted(self, cloud):
        cloud.stop_host(stuck(cloud).host)
        start, _, _ = only(audit_of(cloud), "stuck-deletion").steps
        assert (start.host, start.text.startswith("Start nova-compute")) == ("c1", True)

    def test_a_suspected_deletion_is_looked_at_and_then_terminated(self, cloud):
        server = stuck(cloud)
        server.vm_state, server.task_state = "error", None
        assert verbs(only(audit_of(cloud), "stuck-deletion")) == [
            f"openstack server event list --long {server.id}",
            f"fairhop terminate {server.id}",
            f"fairhop terminate --apply {server.id}",
        ]

    @pytest.mark.parametrize("opted_in", [True, False])
    def test_an_unclaimed_server_is_deleted_only_where_its_project_opted_in(self, rig, opted_in):
        rig.boot(project=rig.a if opted_in else rig.b, seen=False)
        finding = rig.findings(30 * 24 * HOUR)["unclaimed-server", "server"]
        assert "--tag fairhop:claimed" in finding.steps[1].command
        assert any(step.destructive for step in finding.steps) == opted_in
        assert ("unclaimed_projects" in finding.remedy) != opted_in


class TestDownHost:
    def test_it_leads_what_it_causes_and_costs_its_capacity(self, cloud):
        host = cloud.hosts["c1"]
        stuck(cloud)
        deleted, moved, unbuilt = (cloud.boot(name, cloud.b, host) for name in "dmu")
        cloud.lose_build(unbuilt)
        cloud.stop_host(host)
        cloud.advance(60)
        cloud.delete(deleted)
        cloud.evacuate(moved, cloud.hosts["c2"])
        cloud.advance(2 * HOUR)
        taken = snapshot_of(cloud)
        down, *victims = audit.run(taken).findings
        assert {
            each.check.removeprefix("openstack."): each.cause for each in victims
        } == dict.fromkeys(
            ("stuck-deletion", "local-delete", "stuck-build", "evacuation-leftover"), down.id
        )
        (node,) = (each for each in taken.sites[0].records(NODES) if each.name == "c1")
        down_for = (cloud.now - host.last_seen).total_seconds()
        assert (down.cost.holds, down.cost.seconds) == (node.capacity, down_for)
        assert (down.cost.short, down.owner) == (("a",), None)

    def test_it_evacuates_a_few_and_never_a_locked_server(self, cloud):
        locked, *others = (cloud.boot(f"s{n}", cloud.a, cloud.hosts["c1"]) for n in range(13))
        locked.locked = True
        cloud.stop_host(locked.host)
        down = only(audit_of(cloud), "host-down")
        evacuated = [step.argv[-1] for step in down.steps if "evacuate" in step.argv]
        assert evacuated == [server.id for server in others[:10]]
        assert ("2 more servers" in down.remedy, "the 1 server " in down.remedy) == (True, True)
        assert "powered off" in down.steps[1].text

    def test_bare_metal_is_not_evacuated(self, cloud):
        cloud.stop_host(cloud.boot("metal", cloud.a, cloud.hosts["c1"]).host)
        cloud.hosts["c1"].hypervisor_type = "ironic"
        assert not any("evacuate" in s.argv for s in only(audit_of(cloud), "host-down").steps)

    def test_without_the_services_id_it_deletes_no_service(self, cloud):
        cloud.stop_host(cloud.hosts["c1"])
        taken = snapshot_of(cloud)
        (site,) = taken.sites
        site.put(SERVICES, [replace(each, id=None) for each in site.records(SERVICES)])
        down = only(audit.run(taken), "host-down")
        assert verbs(down)[-1].endswith("compute service list --host c1")

    def test_a_failing_bare_metal_node_has_no_service_to_disable(self, cloud):
        (site,) = snapshot_of(cloud).sites
        site.put(NODES, [replace(n, kind=NodeKind.BARE_METAL) for n in site.records(NODES)])
        (step,) = disable_steps(audit.Evidence(site, [NODES], {}), settings.defaults(), "c1")
        assert "baremetal node maintenance set" in step.command


class TestAllocations:
    def test_a_forgotten_migrations_allocation_gets_no_delete(self, cloud):
        server = cloud.boot("s", cloud.a, cloud.hosts["c1"])
        cloud.allocate("moved", server.project, cloud.hosts["c2"].provider, {"VCPU": 1})
        past = StoredHistory(migrations={"moved": server.id})
        site = collect(FakeApi(cloud), "model", "RegionOne", settings.defaults(), cloud.now, past)
        found = only(audit.run(Snapshot([site])), "unknown-consumer")
        assert verbs(found) == [f"openstack resource provider allocation show {server.id}"]


class TestCreators:
    class Api(FakeApi):
        status = None

        def __init__(self, cloud):
            super().__init__(cloud)
            self.asked = []

        def send(self, method, service, path, query, body=None):
            if path.startswith("/users"):
                self.asked.append(path)
                if self.status:
                    return error_answer(IDENTITY, self.status, "No.")
            return super().send(method, service, path, query, body)

    def report(self, api):
        values = settings.defaults(api_concurrency=1)
        return audit.run(Snapshot([collect(api, "model", "RegionOne", values, api.cloud.now)]))

    def test_only_a_suspects_creator_is_looked_up_and_only_once(self, cloud):
        cloud.name_user(cloud.a, "alice")
        stuck(cloud)
        stuck(cloud)
        cloud.boot("healthy", cloud.b, cloud.hosts["c2"])
        cloud.delete(cloud.boot("going", cloud.b, cloud.hosts["c2"]), lost=True)
        api = self.Api(cloud)
        owners = {finding.owner for finding in self.report(api).findings}
        assert owners == {audit.Owner(project="a", project_id=cloud.a.id, creator="alice")}
        assert api.asked == [f"/users/{cloud.a.user}"]

    @pytest.mark.parametrize(("status", "calls"), [(None, 50), (403, 1), (503, 1)])
    def test_the_calls_are_bounded_and_a_failure_is_no_gap(self, cloud, status, calls):
        projects = [cloud.add_project(f"p{number}") for number in range(60)]
        for project in projects:
            stuck(cloud, project=project)
        api = self.Api(cloud)
        api.status = status
        report = self.report(api)
        assert (len(api.asked), report.complete) == (calls, True)
        assert {f.owner.creator for f in report.findings if f.leak} == {p.user for p in projects}


class TestGhosts:
    def ghost(self, cloud, uri, **options):
        server = cloud.boot("ghost", cloud.a, cloud.hosts["c1"])
        cloud.stop_host(server.host)
        cloud.delete(server)
        cloud.advance(HOUR)
        past = StoredHistory(inventories={"c1": replace(cloud.inventory(server.host), uri=uri)})
        values = settings.defaults(**options)
        site = collect(FakeApi(cloud), "model", "RegionOne", values, cloud.now, past)
        assert site.records(INVENTORIES)
        return only(audit.run(Snapshot([site]), values), "ghost-guest")

    @pytest.mark.parametrize(
        ("recorded", "uri", "host"),
        [
            (None, "qemu:///system", "c1"),
            ("qemu+tcp://127.0.0.1/system", "qemu+tcp://127.0.0.1/system", "c1"),
            ("lxc:///", "lxc:///", "c1"),
            ("qemu+ssh://nova@c1:22/system", "qemu+ssh://nova@c1:22/system", None),
            ("qemu+ssh://nova:secret@c1/system", "qemu:///system", "c1"),
            ("qemu+ssh://c1/system?command=other", "qemu:///system", "c1"),
        ],
    )
    def test_virsh_connects_as_the_inventory_did_if_that_is_plain(self, cloud, recorded, uri, host):
        disks, _, power_off, undefine, *_ = self.ghost(cloud, recorded).steps
        assert (disks.argv[3], undefine.argv[3]) == ("domblklist", "undefine")
        assert power_off.argv[-7:] == ("--only", disks.argv[-1], "--apply", *MODEL)
        for step in (disks, power_off, undefine):
            assert (step.argv[step.argv.index("--connect") + 1], step.host) == (uri, host)

    def test_a_store_on_a_server_is_written_from_the_host(self, cloud):
        last = self.ghost(cloud, None, store="mysql://me:secret@db/fairhop").steps[-1]
        assert (last.host, last.command) == (
            "c1",
            "fairhop guests --host c1 --connect qemu:///system",
        )

    def test_a_store_in_a_file_takes_an_import(self, cloud):
        save, load = self.ghost(cloud, None).steps[-2:]
        assert (save.host, load.host, save.argv[-1]) == ("c1", None, load.argv[-1])


class TestContainment:
    def report(self, cloud, tmp_path, *rules, **fields):
        path = tmp_path / "rules.json"
        path.write_bytes(file.dumps(Policy("salt", rules, **fields)))
        return audit_of(cloud, containment_file=str(path))

    def test_the_moves_are_bounded_and_fit_each_servers_state(self, cloud, tmp_path):
        broken, stopped, *_ = (cloud.boot(f"s{n}", cloud.a, cloud.hosts["c2"]) for n in range(14))
        broken.vm_state, stopped.vm_state = "error", "stopped"
        rule = Rule(cloud.a.id, Mode.QUARANTINE, Size("1"), ("c1",), enforce=True)
        outside = only(self.report(cloud, tmp_path, rule), "containment-outside")
        lines = [line for line in verbs(outside) if line != "by hand"]
        assert lines[0].endswith(f"server migrate --wait {stopped.id}")
        assert lines[1] == f"openstack server resize confirm {stopped.id}"
        assert ["--live-migration" in line for line in lines[2:-1]] == [True] * 9
        assert lines[-1] == "fairhop rebalance --goal containment"
        assert all(text in outside.remedy for text in ("3 more servers", "cannot migrate 1 server"))

    def test_an_entry_for_a_name_is_made_again_as_it_was_unless_the_id_has_one(
        self, cloud, tmp_path
    ):
        rules = [
            Rule("a", Mode.QUARANTINE, Size("10%"), ("c1", "c2"), enforce=True, reason="-why"),
            Rule("b", Mode.CAP, Size("2")),
            Rule(cloud.b.id, Mode.CAP, Size("3")),
        ]
        report = self.report(cloud, tmp_path, *rules)
        assert [verbs(f) for f in report.findings if f.check.endswith("unknown")] == [
            [
                "fairhop contain lift a",
                "fairhop contain set --enforce --nodes 10% --hosts c1,c2 --reason=-why "
                + cloud.a.id,
            ],
            ["fairhop contain lift b"],
        ]
