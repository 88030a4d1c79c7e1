"""Real Spark on HDFS, beside MapReduce."""

import time

import pytest

from fairhop.containment import file
from fairhop.formats import files
from fairhop.policy.rules import Mode, Policy, Rule, Size
from tests.live.yarn_lab import config, full, hdfs, lab, layout, load, mapreduce
from tests.live.yarn_lab.client import Client
from tests.live.yarn_lab.masters import Masters
from tests.live.yarn_lab.spark import WITH_UI, SparkJob
from tests.reports import findings, rows, unchecked

LARGE = 7168  # An executor that leaves a node room for a master alone.
WINDOW = 15  # Seconds: five or more rounds of either scheduler's preemption.
PREEMPTING = {
    "capacity": config.Setup(
        properties={
            "yarn.resourcemanager.scheduler.monitor.enable": True,
            f"{config.MONITOR}total_preemption_per_round": 0.2,
            f"{config.MONITOR}natural_termination_factor": 1,
        },
        capacity={
            "root.queues": "default,other",
            "root.other.capacity": 50,
            "root.other.acl_submit_applications": "*",
        },
    ),
    "fair": config.Setup(
        "fair",
        properties={"yarn.scheduler.fair.preemption": True},
        allocations="""<allocations>
          <defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout>
          <defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>
          <queue name="default"/><queue name="other"/>
        </allocations>""",
    ),
}


@pytest.mark.extended
def test_a_healthy_cluster_has_no_finding_about_any_user(empty_lab, audit):
    reports = []

    def watch(condition, what):
        def look():
            is_met = condition()
            reports.append(audit(ask_nodes=len(reports) % 2 == 0))
            time.sleep(0 if is_met else 1.5)
            return is_met

        lab.processes.wait_for(look, what)
        return reports[-1]

    def measured():
        reports.append(audit())
        methods = {row["method"] for row in rows(reports[-1], "observed").values()}
        return methods == {"measured"} and reports.pop()

    client = SparkJob("alice", "client", tasks=4, executor_mb=LARGE)
    # First, or the others' small containers may leave fewer than four nodes with room for these.
    watch(lambda: client.executors == 4, "Spark's large executors")
    cluster = SparkJob("bob", "cluster", tasks=2, queue="root.teams.etl", settings=WITH_UI)
    load.wait_for_containers(mapreduce.start_slow_job("carol", "root.teams.small"), 1 + hdfs.BLOCKS)
    watch(lambda: (client.executors, cluster.executors) == (4, 2), "Spark to grow")
    watch(lambda: client.is_working and cluster.is_working, "Spark's tasks")
    busy = lab.processes.wait_for(measured, "the meters of the newest containers")
    assert (client.finish(), cluster.finish()) == (hdfs.LINES, hdfs.LINES)
    watch(lambda: (client.executors, cluster.executors) == (0, 0), "Spark to give executors up")
    idle = audit()

    (unread,) = unchecked(busy, "yarn.idle-executors")
    assert unread["reason"].startswith(f"{client.application['id']}: the web proxy has no UI")
    assert "likewise" not in unread["reason"]
    assert busy["complete"]
    assert idle["complete"]
    alice = next(tenant for tenant in busy["tenants"] if tenant["name"] == "alice")
    assert (alice["dominant_share"], alice["nodes"] >= 4) == (pytest.approx(29 / 48), True)
    assert rows(busy, "shares").keys() == rows(idle, "shares").keys() == {"alice", "bob", "carol"}
    for report in (*reports, busy, idle):
        assert [f for f in report["findings"] if f["subject"]["kind"] != "cluster"] == []
    print(f"{len(reports) + 2} audits, {sum(not r['complete'] for r in reports)} incomplete")


@pytest.mark.parametrize(
    "scheduler", ["capacity", pytest.param("fair", marks=pytest.mark.extended)]
)
def test_a_quarantined_user_with_endless_demand_preempts_nobody(
    full_lab, audit, request, write, scheduler
):
    setup = PREEMPTING[scheduler].updated(config.WITH_JAR | config.QUICK_PREEMPTION)
    lab.switch(full.setup(setup))
    admin, cell = Client("rm1"), layout.NODES["nm2"]
    rule = Rule("mallory", Mode.QUARANTINE, Size("1"), (cell,), enforce=True)
    files.write_atomically(layout.RULES, file.dumps(Policy("the lab's salt", (rule,))))
    lab.processes.wait_for(lambda: admin.jar()["Digest"], "the rule")
    spark = SparkJob("mallory", "cluster", tasks=200, queue="root.other", executor_mb=LARGE)
    masters = Masters()
    request.addfinalizer(masters.close)
    alice = masters.start("alice").ask("*", count=10_000)
    alice.wait_for(40)
    lab.processes.wait_for(lambda: spark.is_working, "Spark's first task")

    def preempted():
        alice.call()
        return admin.application(alice.app)["numNonAMContainerPreempted"]

    end = time.monotonic() + WINDOW
    lab.processes.wait_for(lambda: alice.call() or time.monotonic() > end, "the window to end")
    report = audit("--config-file", write("c", f"[fairhop]\ncontainment_file = {layout.RULES}\n"))
    assert rows(report, "containment")["mallory"]["outside"] == 0
    assert spark.application["resourceRequests"]
    assert [f for f in report["findings"] if f["subject"]["id"] == "alice"] == []
    assert findings(report, "yarn.containment-jar") == []
    assert preempted() == 0

    layout.RULES.unlink()
    lab.processes.wait_for(preempted, "preemption once the quarantine is lifted")
