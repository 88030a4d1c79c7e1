"""Where everything in the lab is: folders, ports, cells and hosts."""

import sys
from pathlib import Path

from tests.live.processes import LAB_ROOT

HERE = Path(__file__).parent
CLOUDS_YAML = LAB_ROOT / "clouds.yaml"
FAIRHOP_CONF = LAB_ROOT / "fairhop.conf"
FOLDER = LAB_ROOT / "openstack"
ETC = FOLDER / "etc"
STATE = FOLDER / "state"
CONTAINMENT = ETC / "containment.json"
FACTS = ETC / "facts.json"
TOPOLOGY = ETC / "topology.yaml"
CRUSH_TREE = ETC / "ceph-osd-tree.json"
CEPH_CONF = ETC / "ceph.conf"
BIN = Path(sys.prefix) / "bin"

LOOPBACK = "127.0.0.1"
PASSWORD = "lab"
REGION = "RegionOne"
PORTS = {
    "mariadb": 13306,
    "cell1-wire": 13307,
    "cell2-wire": 13308,
    "epmd": 14369,
    "rabbitmq": 15673,
    "rabbitmq-distribution": 25673,
    "keystone": 15000,
    "placement": 18778,
    "glance": 19292,
    "neutron": 19696,
    "cinder-api": 18776,
    "nova-api": 18774,
    "ovn-northbound": 16641,
    "ovn-southbound": 16642,
    "ceph-mon": 13300,
}
# Ceph's other daemons take the first of these that are free.
CEPH_PORTS = range(16800, 16812)
APIS = ("keystone", "placement", "glance", "neutron", "cinder-api", "nova-api")

# The computes on libvirt, which are in cell1, with the last number of each one's addresses.
HYPERVISORS = {"v1": 1, "v2": 2}
# The stand-in computes.
CELLS = {"cell1": ("c1", "c2", "c3", "c4"), "cell2": ("c5", "c6")}
CELL_OF = {host: cell for cell, hosts in CELLS.items() for host in hosts}
HOSTS = tuple(CELL_OF)
PROJECTS = ("tenant-a", "tenant-b")
# Each has a user of the same name, so that one can be locked out alone.
DATABASES = (
    *("keystone", "placement", "glance", "cinder", "neutron"),
    *("fairhop", "nova_api", "cell0", *CELLS),
)


def url(service, path=""):
    return f"http://{LOOPBACK}:{PORTS[service]}{path}"


def ovn_url(database):
    return f"tcp:{LOOPBACK}:{PORTS[f'ovn-{database}']}"


def database_url(name):
    port = PORTS[f"{name}-wire" if name in CELLS else "mariadb"]
    return f"mysql+pymysql://{name}:{PASSWORD}@{LOOPBACK}:{port}/{name}"


def vhost(cell):
    """cell1 shares the API's bus, so its conductor also serves as the super conductor."""
    return "/" if cell == "cell1" else cell


def bus_url(cell="cell1"):
    return f"rabbit://guest:guest@{LOOPBACK}:{PORTS['rabbitmq']}/{vhost(cell).strip('/')}"
