"""`fairhop explain`, over the model cloud."""

import pytest

from fairhop import snapshot
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.policy.trust import Fault, Trial
from fairhop.trust import TRIALS
from nova_filters.sections import INVENTORIES
from tests.samples import LAB_TOPOLOGY, NOW, small_cloud, snapshot_of

RULES = {"volume_places": ["@east=east-store", "@west=west-store"]}


@pytest.fixture
def cloud():
    cloud, cloud.a, _ = small_cloud()
    cloud.add_flavor("large", 2, 4096)
    return cloud


@pytest.fixture
def explain(fairhop, write, cloud):
    def run(
        *arguments, flavor="large", topology=("--topology", LAB_TOPOLOGY), options="", trials=()
    ):
        taken = snapshot_of(cloud, **RULES)
        if trials:
            taken.sites[0].put(TRIALS, trials)
        saved = write("cloud.json", snapshot.dumps(taken))
        places = ",".join(RULES["volume_places"])
        conf = write("fairhop.conf", f"[fairhop]\nvolume_places = {places}\n{options}")
        source = ("--snapshot", saved, "--config-file", conf)
        return fairhop("explain", *source, "--flavor", flavor, *topology, *arguments)

    return run


def test_the_parts_add_up_and_distance_decides(explain, cloud):
    cloud.boot("resident", cloud.a, cloud.hosts["c3"], memory_mb=8192)
    found = explain("--data-location", "west-store", "-f", "json").json
    assert found["best"] == ["c4"]
    assert [(h["host"], h["hops"], h["parts"]["LocationWeigher"]) for h in found["hosts"]] == [
        ("c4", 2, 0),
        ("c3", 2, 0),
        ("c1", 5, -30),
        ("c2", 5, -30),
        ("c5", 6, -40),
    ]
    assert found["hosts"][1]["parts"]["RAMWeigher"] == pytest.approx((15872 - 8192) / 15872)
    assert all(h["score"] == pytest.approx(sum(h["parts"].values())) for h in found["hosts"])


def test_the_text_names_ties_what_is_left_out_and_what_is_unknown(explain, cloud):
    cloud.hosts["c1"].enabled = False
    cloud.boot("filler", cloud.a, cloud.hosts["c2"], memory_mb=15000)
    text = " ".join(explain("--data-location", "east").out.split())
    assert "would choose one of c3, c4, which tie" in text
    assert "as disabled or down: c1. Left out, for lack of room: c2." in text
    assert "failed builds" in text


def test_the_flavor_aggregates_and_volumes_count(explain, cloud):
    cloud.add_flavor("near", 1, 256, {"fairhop:data_location": "east-1", "fairhop:max_hops": "3"})
    found = explain("-f", "json", flavor="near").json
    assert (found["best"], found["left_out"]) == (["c1"], {"by MaxHopsFilter": ["c3", "c4", "c5"]})
    cloud.add_aggregate("cheap", ["c5"], location_weight_multiplier="1")
    found = explain("--data-location", cloud.add_volume("x@west#p"), "-f", "json").json
    assert [h["host"] for h in found["hosts"][:3]] == ["c3", "c4", "c5"]


def test_novas_own_file_sets_the_weighers_and_is_forgotten_afterwards(explain, write):
    conf = write(
        "nova.conf",
        f"[filter_scheduler]\nhost_subset_size = 3\n[fairhop]\ntopology_file = {LAB_TOPOLOGY}\n",
    )
    found = explain("--data-location", "east", "--nova-conf", conf, "-f", "json", topology=()).json
    assert len(found["best"]) == 5
    assert [note.split()[0] for note in found["notes"]] == ["weight_classes", "Nova"]
    no_project, assumed = explain("--data-location", "east-1", "-f", "json").json["notes"]
    assert no_project == (
        "Without --project, these are not applied: FairShareFilter, TenantSpreadFilter."
    )
    assert "taken to have Nova's defaults and all of fairhop's plugins" in assumed


def test_a_dollar_name_in_novas_file_is_substituted_once(explain, write, tmp_path):
    write("$odd.yaml", LAB_TOPOLOGY.read_text())
    weighers = "nova.scheduler.weights.all_weighers,nova_filters.weighers.LocationWeigher"
    write("1.conf", f"[DEFAULT]\nstate_path = {tmp_path}\n")
    write(
        "2.conf",
        f"[filter_scheduler]\nweight_classes = {weighers}\n"
        "[fairhop]\ntopology_file = $state_path/$$odd.yaml\n",
    )
    asked = ("--data-location", "west-store", "-f", "json")
    found = explain(*asked, "--nova-conf", tmp_path, topology=()).json
    assert found["best"] == explain(*asked).json["best"] == ["c3", "c4"]


def test_what_is_ignored_is_among_the_notes(explain, write):
    conf = write("nova.conf", "[fairhop]\nmax_hops = 2\ndata_places = s3://logs=eats\n")
    notes = explain("--data-location", "s3://logs,west", "--nova-conf", conf, "-f", "json").json[
        "notes"
    ]
    assert "data_places puts it at 'eats'" in notes[0]
    assert "does not name MaxHopsFilter" in notes[-1]


def test_bad_input_is_one_line(explain, write):
    assert "did you mean 'large'" in explain(flavor="larg").error_line
    assert "no project that could be read" in explain("--project", "nobody").error_line
    assert "did you mean 'east'" in explain("--data-location", "eastt").err
    assert "--topology" in explain("--data-location", "east", topology=()).error_line
    assert "cannot read" in explain("--nova-conf", "absent.conf").error_line
    conf = write("nova.conf", "[filter_scheduler]\nweight_classes = acme.Missing\n")
    assert "cannot load weight_classes" in explain("--nova-conf", conf).error_line
    conf = write("nova.conf", "[filter_scheduler]\nram_weight_multiplier = lots\n")
    assert "ram_weight_multiplier" in explain("--nova-conf", conf).error_line


def test_no_host_takes_more_than_its_max_unit(explain, cloud):
    cloud.add_flavor("wide", 17, 256)
    cloud.add_host("c6", vcpus=32)
    found = explain("--data-location", "east", "-f", "json", flavor="wide").json
    assert [host["host"] for host in found["hosts"]] == ["c6"]


def test_explain_ignores_a_gap_that_placement_does_not_depend_on(fairhop, write, cloud):
    saved = snapshot_of(cloud)
    saved.sites[0].put(INVENTORIES, [], ["no recent guest inventory from c1"])
    source = ("--snapshot", write("cloud.json", snapshot.dumps(saved)), "--topology", LAB_TOPOLOGY)
    result = fairhop("explain", *source, "--flavor", "large", "--data-location", "east")
    assert (result.status, "inventory" in result.out) == (0, False)


def test_trust_leaves_out_a_failing_host_and_a_missing_history_is_noted(explain, cloud):
    cloud.add_flavor("safe", 1, 256, {"fairhop:security_demand": "0.5"})
    at = NOW.timestamp() - 60
    trials = [
        Trial(h, at, f"{h}-{n}", Fault.HOST if h == "c2" else None, f"p{n}")
        for h in cloud.hosts
        for n in range(9)
    ]
    found = explain("-f", "json", flavor="safe", trials=trials).json
    assert found["left_out"] == {"by TrustFilter": ["c2"]}
    found = explain("-f", "json", flavor="safe").json
    assert found["left_out"] == {}
    assert found["notes"][0].startswith("TrustFilter passes every host: `fairhop trust` has")


def test_a_quarantine_confines_its_project_and_steers_the_others(explain, write, cloud):
    rule = Rule(cloud.a.id, Mode.QUARANTINE, Size("1"), hosts=("c2",), enforce=True)
    rules = write("rules.json", file.dumps(Policy("salt", (rule,))))
    options = f"containment_file = {rules}"
    found = explain("--project", "a", "-f", "json", options=options).json
    assert (found["project"], found["best"]) == (cloud.a.id, ["c2"])
    assert found["left_out"] == {"by TenantSpreadFilter": ["c1", "c3", "c4", "c5"]}
    found = explain("--project", "b", "-f", "json", options=options).json
    assert (found["best"], found["hosts"][-1]["host"]) == (["c1", "c3", "c4", "c5"], "c2")
    assert "A filter steers the boot away from c2" in found["notes"][0]


def test_fair_share_refuses_the_project_that_fills_the_cloud(explain, cloud):
    for name, host in cloud.hosts.items():
        cloud.boot(name, cloud.a, host, memory_mb=11000 if name == "c1" else 15800)
    cloud.fail_boot("waiting", cloud.add_project("late"), memory_mb=8192)
    options = "fair_share_enforce = true"
    found = explain("--project", "a", "-f", "json", options=options).json
    assert (found["best"], found["left_out"]["by FairShareFilter"]) == ([], ["c1"])
    assert found["notes"][0].startswith("FairShareFilter refuses the boot: the cloud is short")
    assert explain("--project", "late", "-f", "json", options=options).json["best"] == ["c1"]


def test_novas_filters_apply_and_bare_metal_is_listed(explain, write, cloud):
    cloud.add_host("metal", hypervisor_type="ironic")
    cloud.add_aggregate("others", ["c1"], filter_tenant_id="another")
    conf = write(
        "nova.conf", "[filter_scheduler]\nenabled_filters = AggregateMultiTenancyIsolation\n"
    )
    assert explain("--nova-conf", conf, "--project", "a", "-f", "json").json["left_out"] == {
        "as bare metal": ["metal"],
        "by AggregateMultiTenancyIsolation": ["c1"],
    }
