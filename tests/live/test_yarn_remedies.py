"""Each remedy for the ResourceManager is applied as printed, and must clear its finding."""

import re
from pathlib import Path

import pytest

from tests.live.processes import wait_for
from tests.live.yarn_lab import config, lab, layout
from tests.live.yarn_lab.client import Client
from tests.live.yarn_lab.config import Setup
from tests.live.yarn_lab.remedies import expect_cleared, follow, steps_of
from tests.reports import findings, rows
from yarn_policies.conf.scheduling import DEFAULT_CALCULATOR

STOCK = {"yarn.acl.enable": False, "yarn.admin.acl": "*"}
THREE_QUEUES = {
    "root.queues": "default,other,idle",
    "root.acl_submit_applications": "*",
    **{f"root.{name}.capacity": n for name, n in (("default", 30), ("other", 30), ("idle", 40))},
    **{f"root.{name}.user-limit-factor": 4 for name in ("default", "other")},
}
RECOVERING = config.QUICK_PREEMPTION | {  # So that a restart leaves users what they hold.
    "yarn.resourcemanager.recovery.enabled": True,
    "yarn.resourcemanager.fs.state-store.uri": layout.STATE_STORE.as_uri(),
}
MODES = {
    "percentage": (50, 50, {}),
    "weight": ("1w", "1w", {}),
    "absolute": ("[memory=24576,vcores=24]", "[memory=24576,vcores=24]", {}),
    "vector": ("[memory=50%,vcores=1w]", "1w", {"legacy-queue-mode.enabled": False}),
}
FAIR = """<allocations>
  <queue name="root"><queue name="default"/><queue name="other"/></queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/><rule name="default"/>
  </queuePlacementPolicy>
</allocations>"""


@pytest.fixture
def audit(yarn_lab, fairhop, write):
    conf = write("fairhop.conf", "[fairhop]\nyarn_recovery_time = 5s\n")

    def run():
        source = ("--yarn", lab.urls(), "--yarn-user", layout.ADMIN, "--hadoop-conf", layout.ETC)
        result = fairhop("audit", *source, "--config-file", conf, "-f", "json")
        assert result.out, result.err
        return result.json

    return run


@pytest.fixture
def on(masters):
    def switch(setup):
        lab.switch(setup)
        return masters

    return switch


def only(report, check):
    (finding,) = findings(report, check)
    return finding


@pytest.fixture
def gpus_declared(yarn_lab):
    """To the ResourceManager alone, as a NodeManager with no GPU could not start."""
    yarn_lab.ensure_up()
    path = layout.ETC / "resource-types.xml"
    config.write_properties(path, {"yarn.resource-types": "yarn.io/gpu"})
    yield
    path.unlink()


@pytest.mark.parametrize("scheduler", ["capacity", "fair", "fifo"])
def test_open_acls_and_unscheduled_resources(audit, scheduler, request):
    if scheduler == "fair":  # The others do not start with GPUs while they count only memory.
        request.getfixturevalue("gpus_declared")
    capacity = {
        "resource-calculator": DEFAULT_CALCULATOR,
        "root.acl_administer_queue": "*",
        "root.teams.acl_administer_queue": "*",
    }
    if scheduler == "fifo":  # Its remedy is the Capacity Scheduler, whose file is the stock one.
        del capacity["root.teams.acl_administer_queue"]
    setup = Setup(scheduler, properties=STOCK, capacity=capacity, allocations=FAIR)
    lab.switch(setup)
    report = audit()
    acls, cpu = only(report, "yarn.open-acls"), only(report, "yarn.cpu-unscheduled")
    assert acls["evidence"]["read"].items() >= {
        ("yarn.acl.enable", "false"),
        ("yarn.admin.acl", "*"),
    }
    gpu = findings(report, "yarn.gpu-unscheduled")
    assert len(gpu) == (scheduler == "fair")
    *edits, restart = steps_of(acls)
    # One restart loads the edits of all three.
    follow(*(step for each in (cpu, *gpu) for step in steps_of(each) if step["file"]))
    follow(*edits, restart)

    expect_cleared(audit, "yarn.open-acls", "yarn.cpu-unscheduled", "yarn.gpu-unscheduled")
    app = Client("rm1", "alice").submit("hers")
    with pytest.raises(OSError, match="403"):
        Client("rm1", "mallory").kill(app)


def contend(masters, queue, memory=2048):
    """The hog fills the cluster's memory, and then another user asks for as much in `queue`."""
    hog = masters.start("hog", queue="root.default").ask("*", count=1000, memory=memory)
    hog.wait_for(len(layout.NODES) * layout.NODE_MEMORY // memory)
    return hog, masters.start("late", queue=queue).ask("*", count=1000, memory=memory)


def over_share_steps(audit):
    report = lab.processes.wait_for(
        lambda: findings(found := audit(), "yarn.over-share") and found, "the finding"
    )
    over, starved = only(report, "yarn.over-share"), only(report, "yarn.starved")
    assert (over["owner"]["user"], over["owner"]["queue"]) == ("hog", "root.default")
    assert (over["cost"]["short"], starved["cause"]) == (["late"], over["id"])
    # Only the wait is shorter than the step says.
    return [step | {"text": step["text"].replace(">60<", ">1<")} for step in steps_of(over)]


def expect_fair_shares(audit, hog, late, leeway=0):
    shares = {}

    def is_cleared():
        hog.call()
        late.call()
        report = audit()
        if not late.nodes or not report["complete"] or findings(report, "yarn.over-share"):
            return False
        shares.update({user: row["dominant_share"] for user, row in rows(report, "shares").items()})
        # The finding clears as a container is preempted, a heartbeat before its room is granted.
        return sum(shares.values()) == pytest.approx(1)

    wait_for(is_cleared, "the finding to clear, and the cluster to fill again", interval=1)
    assert shares == pytest.approx({"hog": 0.5, "late": 0.5}, abs=leeway + 1e-9)
    expect_cleared(audit, "yarn.over-share", "yarn.starved")


@pytest.mark.parametrize(
    ("queue", "memory"),
    [
        ("root.other", 8192),
        ("root.default", 2048),
        pytest.param("root.default", 8192, marks=pytest.mark.extended),
    ],
)
def test_over_share_under_capacity(audit, on, queue, memory):
    setup = Setup(properties=RECOVERING, capacity=THREE_QUEUES)
    users = contend(on(setup), queue, memory)
    follow(*over_share_steps(audit))
    one_container = memory / (len(layout.NODES) * layout.NODE_MEMORY)
    expect_fair_shares(audit, *users, leeway=one_container * (queue == "root.default"))


def test_over_share_between_fairs_queues(audit, on):
    setup = Setup("fair", properties=RECOVERING, allocations=FAIR)
    users = contend(on(setup), "root.other")
    steps = over_share_steps(audit)
    assert "50% memory, 100% cpu" in steps[0]["text"]
    follow(*steps)
    expect_fair_shares(audit, *users)


@pytest.mark.extended
def test_over_share_within_one_of_fairs_queues(audit, on):
    setup = Setup("fair", properties=RECOVERING, allocations=FAIR)
    masters = on(setup)
    contend(masters, "root.default")
    split, *preempt = over_share_steps(audit)
    parent, first, last = re.findall(r'`(type=".*?"|<rule.*?)`', split["text"])
    lab.clear()  # The step says to wait until the queue is empty.
    xml = FAIR.replace('<queue name="default"/>', f'<queue name="default" {parent}/>')
    xml = xml.replace('<rule name="default"/>', last).replace("Policy>", f"Policy>{first}", 1)
    Path(split["file"]).write_text(xml)
    follow(*preempt)
    expect_fair_shares(audit, *contend(masters, "root.default"))


@pytest.mark.parametrize("mode", MODES)
def test_the_partition_recipe(audit, on, mode):
    rest, jail, more = MODES[mode]
    queues = {"root.queues": "default,crawl", "root.crawl.acl_submit_applications": "mallory"}
    queues |= {"root.default.capacity": rest, "root.crawl.capacity": jail, **more}
    queues |= {"root.default.user-limit-factor": 0.01}  # So that only mallory can reach far.
    setup = Setup(properties={"yarn.node-labels.enabled": True}, capacity=queues)
    masters = on(setup)
    steps = steps_of(only(audit(), "yarn.exposure"))
    start = next(n for n, step in enumerate(steps) if "place of the jar" in step["text"])
    add_label, label_nodes, *confine, _close_other_queues = steps[start:]
    assert label_nodes["argv"][-1] == f"{layout.NODES['nm1']}=quarantine"
    if mode == "percentage":
        follow(add_label, label_nodes)
    else:  # These two are the same in every mode, and each starts a JVM.
        Client("rm1").label(["nm1"], "quarantine")
    follow(*confine)
    expect_cleared(audit, "yarn.exposure")
    mallory = masters.start("mallory", queue="root.crawl", on="*").ask("*", label="")
    masters.start("alice").ask("*").wait_for(1)
    assert mallory.ask("*", count=20).wait_for(7) == {"nm1"}
