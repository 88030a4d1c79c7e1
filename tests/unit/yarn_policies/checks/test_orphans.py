import pytest
from msgspec.structs import replace

from fairhop.containment import file
from fairhop.containment.compliance import read_rules
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from sim_harness.fakes.cluster import Queue
from tests.clusters import report_on
from tests.reports import findings
from tests.samples import NOW
from tests.yarn_reaper import DAY, HOUR, MINUTE, ONCE, OPTED_IN, OrphanRig
from yarn_policies.sections import APPLICATIONS, JAR, JarStatus

ABANDONED, DUPLICATE = "yarn.abandoned-application", "yarn.duplicate-application"


@pytest.fixture
def rig():
    return OrphanRig()


def found(rig, check, **options):
    """Whether each finding is confirmed, by its application."""
    report = report_on(rig.cluster, **OPTED_IN | options)
    assert all(each["owner"]["user"] for each in findings(report, check))
    apps = rig.cluster.applications
    return {apps[f["subject"]["id"]]: f["leak"]["confirmed"] for f in findings(report, check)}


def test_only_a_master_that_never_registered_is_proven_abandoned(rig):
    proven, suspected = rig.unregistered(), rig.session()
    rig.unregistered(age=MINUTE)
    rig.cluster.submit("ann", unmanaged=True, age=DAY)
    rig.cluster.submit("ann", "waits for room", type="SPARK", age=DAY)
    assert found(rig, ABANDONED) == {proven: True, suspected: False}


def test_the_older_checks_list_an_abandoned_application_under_its_cause(rig):
    rig.session()
    report = report_on(rig.cluster, **OPTED_IN)
    (idle,), (cause,) = findings(report, "yarn.idle-application"), findings(report, ABANDONED)
    assert idle["cause"] == cause["id"]


@pytest.mark.parametrize(
    "fields",
    [
        {"user": "bob"},
        {"age": HOUR},
        {"am_port": 4040},
        {"type": "TEZ"},
        {"pending_mb": 1024},
        {"tags": ("fairhop:keep",)},
        {"expires": NOW + DAY},
        {"inner_state": "KILLING"},
    ],
)
def test_these_sessions_are_not_abandoned(rig, fields):
    rig.session(**fields)
    assert not found(rig, ABANDONED)


def test_a_failover_gives_an_unmanaged_master_its_time_again(rig):
    app = rig.cluster.submit("bob", unmanaged=True, age=DAY)
    rig.cluster.fail_over()
    rig.cluster.now += 59 * MINUTE
    assert not found(rig, ABANDONED)
    rig.cluster.now += MINUTE
    assert found(rig, ABANDONED) == {app: True}


@pytest.mark.parametrize(
    ("queue", "is_in"), [("root", True), ("root.etl", True), ("etl", True), ("et", False)]
)
def test_a_queue_can_be_opted_in(rig, queue, is_in):
    rig.cluster.queues = {"etl": Queue("etl")}
    rig.session("bob", queue="etl")
    rig.retried(user="bob", queue="etl", tags=())
    assert bool(found(rig, ABANDONED, yarn_abandoned_queues=[queue])) == is_in
    assert bool(found(rig, DUPLICATE, yarn_duplicate_queues=[queue])) == is_in


def test_a_session_is_not_judged_while_the_jar_may_hide_its_requests(rig):
    rig.session()
    report = report_on(rig.cluster, lambda s: s.put(JAR, [JarStatus(digest="d")]), **OPTED_IN)
    assert not findings(report, ABANDONED)
    assert ABANDONED in {each["check"] for each in report["not_checked"]}


@pytest.mark.parametrize(
    ("capped", "is_judged"), [("bob", True), ("ann", False), (EVERYONE, False)]
)
def test_only_a_rule_on_its_own_user_keeps_a_session_from_being_judged(
    rig, write, capped, is_judged
):
    rig.session()
    rule = Rule(capped, Mode.CAP, Size("1"), enforce=True)
    options = {"containment_file": str(write("rules.json", file.dumps(Policy("s" * 32, (rule,)))))}
    rig.cluster.jar = JarStatus(digest=read_rules(options).digest)
    assert bool(found(rig, ABANDONED, **options)) == is_judged


def test_a_snapshot_without_lifetimes_is_not_checked(rig):
    rig.session(am_port=4040)
    rig.retried()

    def as_released(site):
        apps = site.records(APPLICATIONS)
        site.put(APPLICATIONS, [replace(a, has_lifetime=None, am_has_port=None) for a in apps])

    report = report_on(rig.cluster, as_released, **OPTED_IN)
    assert not findings(report, ABANDONED) + findings(report, DUPLICATE)
    assert {each["check"] for each in report["not_checked"]} >= {ABANDONED, DUPLICATE}


def test_all_but_the_latest_copy_are_duplicates(rig):
    *proven, _ = rig.retried(user="bob", tries=5)
    suspected, _ = rig.retried(tags=())
    through_livy = rig.job("batch", age=2 * MINUTE, tags=("livy-batch-1-aaaa",))
    rig.job("batch", tags=("livy-batch-2-bbbb",))
    expected = dict.fromkeys(proven, True) | {suspected: False, through_livy: False}
    assert found(rig, DUPLICATE) == expected


def test_a_sites_own_tag_can_identify_a_submission(rig):
    first, _ = rig.retried(user="bob", tags=("run=7",))
    assert found(rig, DUPLICATE, yarn_submission_tags=["Run="]) == {first: True}


@pytest.mark.parametrize(
    "fields",
    [
        {"user": "bob"},
        {"user": "bob", "tags": ("fairhop:once=",)},
        {"tries": 4},
        {"name": "oozie:launcher:T=java:W=w:A=a:ID=1"},
        {"name": "TempletonControllerJob"},
        {"name": "N/A"},
        {"name": "distcp"},
        {"name": "INSERT OVERWRITE\nTABLE sales PARTITION...day(Stage-1)"},
        {"type": "TEZ"},
        {"type": "Apache Flink"},
        {"type": "SPARK", "am_port": -1},
        {"unmanaged": True},
        {"tags": ("livy-session-1-aaaa",)},
        {"tags": ("fairhop-replica", *ONCE)},
        {"tags": ("fairhop:keep", *ONCE)},
        {"tags": ONCE, "expires": NOW + DAY},
    ],
)
def test_these_twins_are_not_duplicates(rig, fields):
    rig.retried(**{"tags": ()} | fields)
    assert not found(rig, DUPLICATE)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"age": HOUR}, {}),
        ({"tags": ("alpha=1",)}, {"tags": ("alpha=2",)}),
        ({"tags": ONCE}, {"tags": ("fairhop:once=tuesday",)}),
        ({"tags": ONCE}, {"tags": ONCE, "user": "bob"}),
        ({"tags": ONCE}, {"tags": ONCE, "name": "its child"}),
        ({"tags": ONCE}, {"tags": ONCE, "inner_state": "KILLING"}),
        ({"tags": ONCE}, {"tags": ONCE, "state": "ACCEPTED"}),
    ],
)
def test_these_do_not_replace_an_earlier_application(rig, earlier, later):
    rig.job(**{"age": 2 * MINUTE} | earlier)
    rig.job(**later)
    assert not found(rig, DUPLICATE)


def test_of_two_that_wait_the_earlier_is_the_duplicate(rig):
    first, _ = (rig.cluster.submit("bob", tags=ONCE, age=n * MINUTE) for n in (2, 1))
    assert found(rig, DUPLICATE) == {first: True}


def test_an_abandoned_copy_is_no_survivor(rig):
    rig.job("Spark shell", type="SPARK", tags=ONCE, age=2 * DAY)
    rig.session(tags=ONCE)
    assert not found(rig, DUPLICATE)
