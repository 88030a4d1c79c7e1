"""The heartbeat that each copy of `replicate --command` starts beside the command."""

import hashlib
import os
import subprocess
from datetime import timedelta

import pytest

from tests.mocked.replay import Replay
from tests.samples import ROOT
from yarn_policies.replication import heartbeat
from yarn_policies.replication.application import Application
from yarn_policies.rest.resource_manager import ResourceManager
from yarn_policies.rest.transport import HttpTransport

JAVA = ROOT / "yarn_policies/replication/java"


def test_the_class_was_compiled_from_this_source_for_java_8():
    for digest, name in map(str.split, (JAVA / "SHA256SUMS").read_text().splitlines()):
        assert hashlib.sha256((JAVA / name).read_bytes()).hexdigest() == digest, "make heartbeat"
    assert (JAVA / "Heartbeat.class").read_bytes()[:8] == bytes.fromhex("cafebabe00000034")


def test_a_run_that_began_without_the_heartbeat_is_the_same_run():
    plain = Application.of_command("true").with_overrides({}, None, None)
    assert plain.with_heartbeat("/opt/*").name == plain.name == "replicated-8728f8af"


def test_it_starts_beside_the_command_whose_exit_code_is_the_containers(tmp_path):
    java = tmp_path / "a jdk/bin/java"
    java.parent.mkdir(parents=True)
    java.write_text('#!/bin/bash\nprintf "%s\\n" "$@" >arguments; echo >started\n')
    java.chmod(0o755)
    os.mkfifo(tmp_path / "started")
    command = Application.of_command('read <started; echo "$FAIRHOP_COPY"; exit 7')
    spec = command.with_heartbeat("$HADOOP/a b/*").copy("id", 3, "id")["am-container-spec"]
    # As ContainerLaunch writes launch_container.sh.
    exports = "".join(f'export {e["key"]}="{e["value"]}"\n' for e in spec["environment"]["entry"])
    line = spec["commands"]["command"].replace("<LOG_DIR>", str(tmp_path))
    env = {"PATH": os.environ["PATH"], "JAVA_HOME": str(java.parents[1]), "HADOOP": "/opt"}
    launch = ["bash", "-c", f'{exports}exec /bin/bash -c "{line}"']
    assert subprocess.run(launch, cwd=tmp_path, env=env, timeout=60).returncode == 7
    assert (tmp_path / "stdout").read_text() == "3\n"
    given = (tmp_path / "arguments").read_text().splitlines()
    assert given[-3:] == ["-classpath", ".fairhop:/opt/a b/*", "Heartbeat"]
    unpacked = (tmp_path / ".fairhop/Heartbeat.class").read_bytes()
    assert unpacked == (JAVA / "Heartbeat.class").read_bytes()


def conf(value):
    return {"json": {"properties": [{"key": "yarn.application.classpath", "value": value}]}}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (conf("\n $HADOOP_CONF_DIR,\n /usr/lib/hadoop/*,"), "$HADOOP_CONF_DIR:/usr/lib/hadoop/*"),
        (conf(""), "$HADOOP_CONF_DIR:$HADOOP_COMMON_HOME/share/hadoop/common/*:"),
        ({"status_code": 403, "text": ""}, "$HADOOP_CONF_DIR:$HADOOP_COMMON_HOME/share/"),
    ],
)
def test_the_classpath_is_the_clusters_own_or_hadoops_default(requests_mock, answer, expected):
    replay = Replay(requests_mock)
    replay.answer("/conf", **answer)
    manager = ResourceManager(
        [replay.url], HttpTransport(user="yarn", ca_file=None, timeout=timedelta(seconds=9))
    )
    assert heartbeat.classpath(manager).startswith(expected)
