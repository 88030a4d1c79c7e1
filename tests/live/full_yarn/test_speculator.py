"""The jar's speculator in real MapReduce jobs."""

import pytest

from evidence.stragglers.measure import measure
from evidence.stragglers.tables import tables
from tests.live import contention
from tests.live.yarn_lab import java, layout, throttled

pytestmark = contention.needs_cgroups


def test_the_task_of_a_throttled_node_loses_to_its_backup(empty_lab):
    results = measure(quick=True)
    (run,) = results.runs
    assert run.values["backups"] >= run.values["lost_on_slow_node"] >= 1
    (table,) = tables(results)
    assert [row.predicted > 0 for row in table.rows] == [True] * 3


@pytest.mark.extended
def test_a_job_brings_the_jar_to_a_cluster_that_lacks_it(empty_lab):
    """Its master also lacks the ResourceManager's classes, as it does on many clusters."""
    jar, folder = layout.JARS / "fairhop-containment.jar", layout.STATE / "without-fairhop"
    folder.mkdir()
    for each in layout.JARS.iterdir():
        if each != jar and "resourcemanager" not in each.name:
            (folder / each.name).symlink_to(each)
    settings = throttled.LATE | {
        "mapreduce.map.speculative": "true",
        "mapreduce.reduce.speculative": "true",
        "mapreduce.client.libjars.wildcard": "false",  # The jar is on the staging file system.
        "mapreduce.application.classpath": f"{folder},{folder}/*",
        "yarn.app.mapreduce.am.command-opts": " ".join(java.OPTIONS),
    }
    slow = layout.NODES["nm4"]
    with throttled.Nodes() as nodes:
        nodes.limit(slow, 0.02)
        size = {"maps": len(layout.NODES), "reduces": len(layout.NODES), "hashes": 1}
        outcome = nodes.run(settings, **size, options=("-libjars", jar))
    assert "LATE speculates on [MAP, REDUCE]" in outcome.master_log
    assert any("_r_" in each.task and each.host == slow for each in outcome.attempts)
    assert not any(each.has_won and each.host == slow for each in outcome.attempts)
