"""The lab is what it claims to be."""

import json
import subprocess

import psutil
import pytest
import requests

from tests.live.cloud_lab import hypervisors, lab, layout
from tests.live.cloud_lab.client import HOST
from tests.live.processes import wait_for
from tests.live.sockets import beyond_loopback, sockets_of

# Sends to a floating IP, and prints where a datagram that came to a guest's card was addressed.
SEND = """import socket, sys
socket.socket(type=socket.SOCK_DGRAM).sendto(b"from outside", (sys.argv[1], 9))"""
LISTEN = """import socket, sys
card = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3))
card.bind((sys.argv[1], 0))
while b"from outside" not in (frame := card.recv(2000)):
    pass
print(socket.inet_ntoa(frame[30:34]))"""


@pytest.mark.parametrize("api", layout.APIS)
def test_uwsgi_itself_answers_and_sends_no_date(cloud_lab, api):
    (socket,) = (
        each
        for each in psutil.net_connections()
        if each.status == "LISTEN" and each.laddr.port == layout.PORTS[api]
    )
    assert psutil.Process(socket.pid).name() == "uwsgi"
    answer = requests.get(layout.url(api), timeout=240)
    assert "versions" in answer.json()
    assert "Date" not in answer.headers


def test_nothing_leads_out_of_the_lab(cloud_lab):
    sockets = sockets_of(lab.processes)
    assert len(sockets) > 20
    assert beyond_loopback(sockets) == []
    for host in layout.HYPERVISORS:
        routes = json.loads(hypervisors.run(host, "ip", "-json", "route"))
        assert {route["dst"][:6] for route in routes} == {"10.78."}


def arrives_at(host, scene):
    tap = f"tap{scene.port['id'][:11]}"
    # Open vSwitch in user space makes a new tap promiscuous by writing all its flags. If os-vif
    # sets the tap up between that read and write, it ends down.
    hypervisors.run(host, "ip", "link", "set", tap, "up")
    listen = hypervisors.inside(host, layout.BIN / "python", "-c", LISTEN, namespaces=["--net"])
    with subprocess.Popen([*listen, tap], stdout=subprocess.PIPE) as card:

        def heard():
            outside = (layout.BIN / "python", "-c", SEND, scene.floating["floating_ip_address"])
            hypervisors.run(hypervisors.GATEWAY, *outside)
            return card.poll() is not None

        try:
            wait_for(heard, "a datagram to reach the guest", interval=0.5)
        finally:
            card.kill()
        return card.stdout.read().decode().strip()


def test_a_server_moves_live_with_its_disks_port_and_floating_ip(admin, openstack, scene):
    def is_only_on(host):
        assert [each for each in layout.HYPERVISORS if scene.server in hypervisors.qemus(each)] == [
            host
        ]
        domain = hypervisors.run(host, "virsh", "dumpxml", scene.server)
        assert domain.startswith("<domain type='qemu'")
        for image in (f"vms/{scene.server}_disk", f"volumes/volume-{scene.volume}"):
            assert f"protocol='rbd' name='{image}'" in domain

        def port_is_up():
            port = admin.network.get(f"/v2.0/ports/{scene.port['id']}").json()["port"]
            return (port["status"], port["binding:host_id"]) == ("ACTIVE", host)

        wait_for(port_is_up, f"the port to be up on {host}")
        assert arrives_at(host, scene) == scene.floating["fixed_ip_address"]

    is_only_on("v2")
    openstack("server", "migrate", "--live-migration", scene.server)
    admin.wait_migration(scene.server)
    assert admin.wait_status(scene.server, "ACTIVE")[HOST] == "v1"
    is_only_on("v1")
