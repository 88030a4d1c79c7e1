import re
import socket

import pytest

from fairhop import topology
from tests.devstack.driver import REAL, STAND_IN, Devstack

STOCK = "nova.scheduler.weights.all_weighers"
OURS = "nova_filters.weighers.LocationWeigher"


@pytest.fixture(params=["real", "stand-in"])
def devstack(request, tmp_path):
    if request.param == "real" and not REAL:
        pytest.skip("set DEVSTACK_DIR to a devstack checkout")
    return Devstack(tmp_path, REAL if request.param == "real" else STAND_IN)


def weighers(devstack):
    return devstack.option("filter_scheduler", "weight_classes")


def set_weighers(devstack, value):
    devstack.nova_conf.write_text(f"[filter_scheduler]\nweight_classes = {value}\n")


def test_stacking_installs_and_configures(devstack):
    devstack.stack(FAIRHOP_EXTRAS="sim")
    assert re.search(r"pip install .*-e \S+/fairhop\[sim\]\n", devstack.calls)
    assert "restart" not in devstack.calls
    assert weighers(devstack) == f"{STOCK},{OURS}"
    network = topology.load(devstack.option("fairhop", "topology_file"))
    assert network.hops_from(["storage-1"])[socket.gethostname()] == 2


def test_a_second_run_changes_nothing(devstack):
    devstack.stack()
    devstack.topology.write_text("edited")
    before = devstack.nova_conf.read_text()
    devstack.stack()
    assert (devstack.nova_conf.read_text(), devstack.topology.read_text()) == (before, "edited")


def test_the_operators_weighers_are_kept_throughout(devstack):
    set_weighers(devstack, f"{STOCK}, acme.Weigher")
    devstack.stack()
    assert weighers(devstack) == f"{STOCK},acme.Weigher,{OURS}"
    devstack.run("unstack")
    assert weighers(devstack) == f"{STOCK},acme.Weigher"


def test_ours_comes_back_after_local_conf_replaced_it(devstack):
    devstack.run("stack post-config")
    set_weighers(devstack, "acme.Weigher")
    devstack.run("stack extra")
    assert weighers(devstack) == f"acme.Weigher,{OURS}"
    assert devstack.calls == "restart devstack@n-sch.service\n"


def test_unstack_and_clean_undo_it(devstack):
    devstack.stack()
    devstack.run("unstack")
    assert weighers(devstack) is None
    assert devstack.option("fairhop", "topology_file") is None
    devstack.run("clean", "clean")
    assert not devstack.topology.exists()
    assert "pip uninstall -y fairhop" in devstack.calls


def test_clean_keeps_an_edited_topology(devstack):
    devstack.stack()
    devstack.topology.write_text("edited")
    devstack.run("clean")
    assert devstack.topology.read_text() == "edited"


def test_a_node_without_a_scheduler_is_left_alone(devstack):
    before = devstack.nova_conf.read_text()
    devstack.stack(services="n-cpu")
    assert devstack.nova_conf.read_text() == before
