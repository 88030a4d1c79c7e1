import ipaddress

import psutil

from tests.live.cloud_lab import faults, lab
from tests.live.processes import wait_for


def test_every_socket_is_on_loopback(admin):
    leaders = lab.processes.running().values()
    family = [p for leader in leaders for p in (leader, *leader.children(recursive=True))]
    pids = {process.pid for process in family}
    sockets = [each for each in psutil.net_connections() if each.pid in pids]
    ends = {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
    assert len(sockets) > 20
    assert all(ipaddress.ip_address(ip).is_loopback for ip in ends), ends


def test_cinder_makes_a_volume(admin):
    volume = admin.volume.post("/volumes", json={"volume": {"size": 1}}).json()["volume"]
    path = f"/volumes/{volume['id']}"
    assert wait_for(lambda: admin.volume.get(path).json()["volume"]["status"] == "available", path)
    admin.volume.delete(path)


def test_a_stopped_compute_leaves_the_live_hosts(fairhop, admin):
    with faults.service_down("c4"):
        report = fairhop("audit", "--os-cloud", "lab", "-f", "json").json
    assert report["sites"][0]["live_hosts"] == 5
