"""These tests run on the lab whose computes are real libvirt and QEMU."""

import base64
import os
from types import SimpleNamespace

import pytest

from tests.live.cloud_lab import lab


@pytest.fixture(scope="session")
def cloud_lab():
    if os.geteuid() != 0:
        pytest.skip("only root can make the hosts' namespaces")
    with lab.running(stand_ins=False):
        yield


@pytest.fixture
def scene(admin, tenant_a):
    """A server of tenant-a on v2, with a port, a floating IP and a volume."""
    create = tenant_a.create_in_neutron
    public, private = (
        admin.network.get(f"/v2.0/networks?name={name}").json()["networks"][0]["id"]
        for name in ("public", "private")
    )
    group = create("security_group", name="open")["id"]
    create("security_group_rule", security_group_id=group, direction="ingress", protocol="udp")
    port = create("port", network_id=private, security_groups=[group])
    floating = create("floatingip", floating_network_id=public, port_id=port["id"])
    volume = tenant_a.new_volume()
    user_data = base64.b64encode(b"password: of tenant-a").decode()
    server = tenant_a.boot(
        "whole",
        networks=[{"port": port["id"]}],
        hints={"data_location": "rack-2"},
        user_data=user_data,
    )
    attachment = {"volumeAttachment": {"volumeId": volume}}
    tenant_a.compute.post(f"/servers/{server}/os-volume_attachments", json=attachment)
    tenant_a.wait_volume(volume, "in-use")
    yield SimpleNamespace(
        server=server, volume=volume, port=port, floating=floating, user_data=user_data
    )
    admin.delete_all_servers()
    tenant_a.network.delete(f"/v2.0/floatingips/{floating['id']}")
    tenant_a.network.delete(f"/v2.0/ports/{port['id']}")
    tenant_a.network.delete(f"/v2.0/security-groups/{group}")
    tenant_a.wait_volume(volume, "available")
    tenant_a.volume.delete(f"/volumes/{volume}")
