"""The containment jar, and the recipe that needs none, on a real HA pair.

The tests are in the order that restarts the ResourceManagers least.
"""

import pytest

from fairhop.containment import file
from fairhop.formats import files
from fairhop.policy.rules import EVERYONE, Mode, Policy, Rule, Size
from fairhop.policy.shards import Shards
from tests.live.yarn_lab import lab, layout
from tests.live.yarn_lab.client import Client, node_containers
from tests.live.yarn_lab.config import WITH_JAR, Setup
from tests.live.yarn_lab.remedies import expect_cleared, follow, runnable
from tests.reports import findings, rows
from yarn_policies.partition_recipe import recipe

ALL = set(layout.NODES)
JAIL = "root.teams.jail"
QUARANTINE = Rule("mallory", Mode.QUARANTINE, Size("2"), enforce=True)
CAP = Rule(EVERYONE, Mode.CAP, Size("50%"), enforce=True)

_RM = "yarn.resourcemanager"
CAPACITY = Setup(
    ha=True,
    properties={
        **WITH_JAR,
        f"{_RM}.opportunistic-container-allocation.enabled": True,
        # By this one, a node with room takes opportunistic containers although it queues none.
        f"{_RM}.nm-container-queuing.load-comparator": "QUEUE_LENGTH_THEN_RESOURCES",
        f"{_RM}.placement-constraints.handler": "placement-processor",
    },
)
FAIR = Setup("fair", ha=True, properties=WITH_JAR)
MISCONFIGURED = Setup(properties=WITH_JAR | {"fairhop.containment.file": "rules.json"})
PARTITIONED = Setup(
    properties={"yarn.node-labels.enabled": True},
    capacity={
        "root.teams.queues": "etl,small,jail",
        f"{JAIL}.acl_submit_applications": "mallory",
        **{key.removeprefix("yarn.scheduler.capacity."): v for key, v in recipe(JAIL).items()},
    },
)


@pytest.fixture
def on(masters):
    def switch(setup):
        lab.switch(setup)
        if WITH_JAR.keys() <= setup.properties.keys():
            wait_for_jar(Digest="")
        return masters

    return switch


@pytest.fixture
def run(fairhop, write):
    conf = write("fairhop.conf", f"[fairhop]\ncontainment_file = {layout.RULES}\n")

    def command(*words, statuses=(0, 3)):
        source = ("--yarn", lab.urls(), "--yarn-user", layout.ADMIN, "--config-file", conf)
        result = fairhop(*words, *source, "-f", "json")
        assert result.status in statuses, result.err
        return result.json

    return command


def jar():
    return Client(lab.active()).jar()


def wait_for_jar(**attributes):
    lab.processes.wait_for(lambda: attributes.items() <= jar().items(), f"the jar's {attributes}")


def apply(*rules):
    """Gives a function from a user to its nodes, as Python works them out."""
    policy = Policy("the lab's salt", rules)
    files.write_atomically(layout.RULES, file.dumps(policy))
    wait_for_jar(Digest=file.load(layout.RULES).digest)
    return allowed_by(policy)


def allowed_by(policy):
    shards = Shards(policy, {"": layout.NODES.values()})
    return lambda user: {n for n, host in layout.NODES.items() if host in shards.allowed(user)}


def log():
    return lab.processes.log_file(lab.active()).read_text()


def greedy(masters, user="mallory", **options):
    """Asks for every node by name, and takes them all off its blacklist in every call."""
    master = masters.start(user, **options)
    master.unblock = sorted(ALL)
    return master.ask(*sorted(ALL))


def expect_running(user, nodes):
    """By the NodeManagers' own account."""

    def running():
        return {node for node in ALL if any(c["user"] == user for c in node_containers(node))}

    lab.processes.wait_for(lambda: running() >= nodes, f"containers of {user} on {nodes}")
    assert running() == nodes


def expect_confinement_across_a_failover(masters):
    cell = apply(QUARANTINE)("mallory")
    outside = sorted(ALL - cell)
    withheld = jar()["Withheld"]
    mallory = greedy(masters, on="*")

    def expect_both_in_place(containers):
        assert mallory.ask("*", count=2).wait_for(containers) == cell
        # Her containers show that each other node had its turn while mallory's asks waited.
        alice = greedy(masters, "alice").ask("*", count=6)
        assert alice.wait_for(len(outside) + 6) == set(outside)
        expect_running("alice", set(outside))
        alice.finish()
        admin = Client(lab.active())
        lab.processes.wait_for(lambda: admin.state(alice.app) == "FINISHED", "alice to finish")
        assert admin.application(alice.app)["finalStatus"] == "SUCCEEDED"
        mallory.call()
        assert set(mallory.nodes) == cell
        expect_running("mallory", cell)

    # Masters that insist on a node that is denied them.
    masters.submit("mallory", on=outside[0])
    bobs, _ = masters.submit("bob", on=min(cell))
    expect_both_in_place(4)
    expect_running("bob", set())
    Client(lab.active()).kill(bobs)
    assert jar()["Withheld"] == withheld, "the blacklist should hold without the backstop"
    lab.fail_over()
    expect_both_in_place(6)
    assert jar()["Errors"] == 0


def test_a_cap_keeps_each_user_to_its_own_shard(on):
    masters = on(CAPACITY)
    shard = apply(CAP)
    assert shard("alice") != shard("bob")
    for user in ("alice", "bob"):
        assert greedy(masters, user).ask("*", count=6).wait_for(9) == shard(user)
    assert set(jar()) - {"name", "modelerType"} == {
        *("File", "Digest", "Problem", "Withheld", "Errors", "NodeNamesHavePorts")
    }
    assert (jar()["File"], jar()["NodeNamesHavePorts"]) == (str(layout.RULES), False)


def test_a_rule_that_is_not_enforced_is_only_logged(on):
    masters = on(CAPACITY)
    apply(Rule("mallory", Mode.QUARANTINE, Size("2")))
    mallory = greedy(masters)
    assert mallory.wait_for(6) == ALL
    assert f"would keep {mallory.app} of 'mallory' to 2 of 6 nodes" in log()


def test_a_change_a_damaged_file_and_a_lift_need_no_restart(on, run):
    masters = on(CAPACITY)

    def confine(node):
        apply(Rule("mallory", Mode.QUARANTINE, Size("1"), (layout.NODES[node],), enforce=True))

    confine("nm1")
    mallory = masters.start("mallory")
    mallory.call(block=["nm6"])
    assert mallory.ask(*sorted(ALL)).wait_for(1) == {"nm1"}
    confine("nm2")
    assert mallory.wait_for(2) == {"nm1", "nm2"}

    digest, lines = jar()["Digest"], log().count("The last good rules stay in force")
    whole = layout.RULES.read_bytes()
    files.write_atomically(layout.RULES, whole.replace(b"enforce", b"enforc"))
    wait_for_jar(Problem="rule 1: the key 'enforc' is unknown", Digest=digest)
    assert mallory.ask("*", count=4).wait_for(6) == {"nm1", "nm2"}
    assert log().count("The last good rules stay in force") == lines + 1

    def audit():
        return run("audit", statuses=(0, 3, 4))

    report = audit()
    for check in ("yarn.containment", "yarn.containment-jar"):
        (finding,) = findings(report, check)
        assert [step["file"] for step in finding["steps"]] == [str(layout.RULES)]
    files.write_atomically(layout.RULES, whole)
    expect_cleared(audit, "yarn.containment", "yarn.containment-jar")

    layout.RULES.unlink()
    wait_for_jar(Problem="", Digest="")
    assert mallory.ask("*", count=4).wait_for(13) == ALL - {"nm6"}
    mallory.unblock = ["nm6"]
    assert mallory.wait_for(14) == ALL


def test_what_was_allocated_before_a_rule_and_not_yet_collected_comes_again_inside(on):
    masters, admin = on(CAPACITY), Client(lab.active())
    cell = apply(QUARANTINE)("mallory")
    apply()
    mallory, before = masters.start("mallory"), jar()["Withheld"]
    mallory.call(block=cell)
    mallory.ask("*", count=3)
    lab.processes.wait_for(
        lambda: admin.application(mallory.app)["runningContainers"] == 3, "the allocations"
    )
    apply(QUARANTINE)
    mallory.unblock = sorted(cell)
    assert mallory.wait_for(3) <= cell
    assert jar()["Withheld"] == before + 3


@pytest.mark.parametrize("kind", ["opportunistic", "scheduling"])
def test_the_other_kinds_of_request_do_not_escape(on, kind):
    masters = on(CAPACITY)
    cell, before = apply(QUARANTINE)("mallory"), jar()["Withheld"]
    mallory = masters.start("mallory")
    mallory.unblock = sorted(ALL)
    mallory.ask("*").wait_for(1)  # By then the jar knows every node.
    assert mallory.ask("*", count=6, kind=kind).wait_for(7) <= cell
    # The placement processor ignores blacklists, so there the backstop does the work.
    assert (jar()["Withheld"] > before) == (kind == "scheduling")
    assert jar()["Errors"] == 0


def test_the_command_sets_a_rule_and_the_audit_agrees_with_the_manager(on, run):
    masters = on(CAPACITY)

    def audit():
        return run("audit", "--hadoop-conf", layout.ETC)

    mallory = greedy(masters)
    assert mallory.wait_for(6) == ALL
    before = rows(audit(), "user_exposure")["mallory"]
    masters.start("alice", on="nm1")
    hosts = ",".join(layout.NODES[node] for node in ("nm1", "nm2"))
    run("contain", "set", "mallory", "--hosts", hosts, "--enforce")
    saved = file.load(layout.RULES)
    wait_for_jar(Digest=saved.digest)
    cell = allowed_by(saved.policy)("mallory")
    mallory.ask(min(ALL - cell)).ask("*", count=2).wait_for(8)
    assert set(mallory.nodes[6:]) <= cell
    held_back, register = masters.submit("mallory", on=max(ALL - cell))

    admin = Client(lab.active())
    lab.processes.wait_for(
        lambda: admin.application(held_back).get("resourceRequests"), "the master's request"
    )
    report = audit()
    assert findings(report, "yarn.containment-jar") == []
    rule = rows(report, "containment")["mallory"]
    assert (rule["enforced"], rule["nodes"], rule["outside"]) == (True, 2, 1)
    after = rows(report, "user_exposure")["mallory"]
    assert after["containment"] == "quarantine"
    assert after["containers"] < before["containers"]
    assert after["slowdown"] <= before["slowdown"]
    (outside,) = findings(report, "yarn.containment-outside")
    assert outside["evidence"]["containers"]["older"] == outside["evidence"]["node_count"] == 4
    (inside,) = findings(report, "yarn.containment-inside")
    assert inside["evidence"]["containers"]["masters"] == 1
    starved = {
        f["subject"]["id"]: f["evidence"] for f in findings(report, "yarn.containment-starved")
    }
    assert {app: (each["places"], each["in_force"]) for app, each in starved.items()} == {
        mallory.app: ([layout.NODES[min(ALL - cell)]], True),
        held_back: ([layout.NODES[max(ALL - cell)]], True),
    }
    assert saved.policy.salt not in f"{report}{jar()}{log()}"

    follow(*runnable(inside))
    expect_cleared(audit, "yarn.containment-inside")
    follow(*runnable(findings(report, "yarn.containment-starved")[0]))
    assert file.load(layout.RULES).policy.rules == ()
    mallory.wait_for(9)
    assert mallory.nodes[-1] == min(ALL - cell)
    register()
    expect_cleared(audit, "yarn.containment-starved")

    run("contain", "set", "mallory", "--hosts", hosts, "--enforce")
    follow(*runnable(*findings(audit(), "yarn.containment-outside")))
    expect_cleared(audit, "yarn.containment-outside")
    assert [each["user"] for each in admin.applications()] == ["alice"]


@pytest.mark.parametrize(
    "setup", [CAPACITY, pytest.param(FAIR, marks=pytest.mark.extended)], ids=["capacity", "fair"]
)
def test_a_greedy_application_reaches_only_its_own_nodes_across_a_failover(on, setup):
    expect_confinement_across_a_failover(on(setup))


def test_a_bad_property_is_logged_and_scheduling_goes_on(on):
    assert greedy(on(MISCONFIGURED)).wait_for(6) == ALL
    problem = "fairhop.containment.file in yarn-site.xml must be an absolute path"
    assert jar()["Problem"] == problem
    assert f"'rules.json': {problem}. Nobody is contained." in log()


def test_the_partition_recipe_confines_a_queue_and_its_masters(on):
    masters, admin = on(PARTITIONED), Client(lab.active())
    cell = {"nm5", "nm6"}
    admin.label(cell, "quarantine")
    # The queue holds nothing yet, so an allowance for a first container would show here.
    first = masters.start("mallory", queue=JAIL).ask("*", label="")
    assert greedy(masters, "alice").ask("*", count=6).wait_for(10) == ALL - cell
    first.call()
    assert first.nodes == []

    mallory = greedy(masters, queue=JAIL, on="*").ask("*", label="").ask("*", count=2)
    assert mallory.wait_for(4) == cell
    expect_running("mallory", cell)
