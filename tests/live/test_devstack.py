"""The lab's nova-api and nova-scheduler, on what the devstack plugin writes and then removes."""

import contextlib
import re
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.devstack.driver import REAL, STAND_IN, Devstack
from tests.live.cloud_lab import lab, layout
from tests.live.cloud_lab.client import HOST
from tests.live.cloud_lab.services import ENV, uwsgi
from tests.live.processes import wait_for

SERVICES = ("nova-api", "nova-scheduler")


@pytest.fixture
def devstack(admin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Or Python would find fairhop in the checkout.
    made = Devstack(tmp_path, REAL or STAND_IN)
    text = (layout.ETC / "nova.conf").read_text().partition("[fairhop]")[0]
    made.nova_conf.write_text(re.sub("(?<=api_paste_config = ).*", str(made.paste), text))
    made.stack(FAIRHOP_CLOUD="lab")
    return made


def commands(devstack, python):
    return {
        "nova-api": uwsgi("nova-api", "nova.wsgi.osapi_compute", environment=python.parents[1]),
        "nova-scheduler": [
            python,
            layout.BIN / "nova-scheduler",
            "--config-file",
            devstack.nova_conf,
        ],
    }


def environment(devstack):
    return ENV | {"OS_NOVA_CONFIG_DIR": str(devstack.folder)}


@contextlib.contextmanager
def labs_own_stopped():
    lab.processes.stop(*SERVICES)
    try:
        yield
    finally:
        lab.processes.stop(*SERVICES)
        lab.start(*SERVICES)


def start(devstack, python):
    for name, command in commands(devstack, python).items():
        lab.processes.start(name, command, environment(devstack))
    lab.start(*SERVICES)  # They run, so this only waits.


@contextlib.contextmanager
def running(command):
    with subprocess.Popen(command) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def test_every_part_works_as_the_plugin_sets_it_up(fairhop, admin, devstack):
    conf = ("--os-cloud", "lab", "--config-file", devstack.fairhop_conf)
    # The starter file names the host in nova.conf, which in the lab is no compute.
    devstack.topology.write_text(devstack.topology.read_text().replace("controller", "c6"))
    with labs_own_stopped():
        start(devstack, layout.BIN / "python")
        with (
            running(devstack.daemons["fairhop-publish"]) as publisher,
            running(devstack.daemons["fairhop-reaper"]) as reaper,
        ):
            wait_for((devstack.data / "facts.json").exists, "the facts")
            server = admin.boot("near", hints={"data_location": "storage-1"})
            assert admin.show(server)[HOST] == "c6"
            doctor = fairhop("doctor", *conf, "--nova-conf", devstack.nova_conf, "-f", "json").json
            assert {finding["check"] for finding in doctor["findings"]} == {"doctor.topology"}

            def claims():
                return fairhop("snapshot", *conf).json["sites"][0]["sections"][
                    "openstack.sightings"
                ]

            wait_for(lambda: server in str(claims()), "the middleware's record", interval=2)
            assert (publisher.poll(), reaper.poll()) == (None, None)


def python_without_fairhop(folder):
    """This environment, as it would be after `pip uninstall fairhop`."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "fairhop" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin/python"


def test_nova_starts_without_fairhop_only_once_its_configuration_is_undone(admin, devstack):
    python = python_without_fairhop(devstack.folder / "bare")
    with labs_own_stopped():
        for command in commands(devstack, python).values():
            done = subprocess.run(
                list(map(str, command)),
                env=environment(devstack),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=600,
            )
            assert done.returncode != 0
            assert "No module named 'nova_filters'" in done.stdout
        devstack.run("unstack")
        start(devstack, python)
        server = admin.boot("after", hints={"data_location": "storage-1"})
        assert admin.show(server)["status"] == "ACTIVE"
