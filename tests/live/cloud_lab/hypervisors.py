"""The computes on real libvirt, QEMU and OVN, each in namespaces of its own.

Two cables join the hosts: eth0 carries migrations, and eth1 carries OVN's tunnels. The control
plane's ports appear on each host's loopback, so the machine itself gets no interface.
"""

import subprocess
import uuid

from tests.live.cloud_lab import ceph, layout
from tests.live.cloud_lab.layout import BIN, HYPERVISORS, PORTS
from tests.live.cloud_lab.services import ENV, config_files, processes
from tests.live.processes import LabError

# The external network ends in this host, which has the address of its router.
GATEWAY = "v1"
EXTERNAL = {"cidr": "10.78.2.0/24", "gateway_ip": "10.78.2.1"}

_DAEMONS = {
    "ovsdb": [
        "ovsdb-server",
        "--remote=punix:/run/openvswitch/db.sock",
        "/run/openvswitch/conf.db",
    ],
    "vswitchd": ["ovs-vswitchd", "--pidfile"],
    "ovn": ["ovn-controller"],
    "libvirtd": ["libvirtd", "--listen"],
}
# A host's bare name is its nova-compute, as with the stand-ins.
SERVICES = [
    *HYPERVISORS,
    *(f"{host}-{part}" for host in HYPERVISORS for part in ("init", "uplink", *_DAEMONS)),
]

_QEMU_CONF = """user = "root"
group = "root"
security_driver = "none"
remember_owner = 0
stdio_handler = "file"
cgroup_controllers = []
namespaces = []
"""
_SECRET = f"""<secret><uuid>{ceph.SECRET_UUID}</uuid>
<usage type="ceph"><name>client.{ceph.USER}</name></usage></secret>"""


def address(host):
    return f"10.78.0.{HYPERVISORS[host]}"


def up():
    for host in HYPERVISORS:
        _power_on(host)
    first, second = HYPERVISORS
    for card in ("eth0", "eth1"):
        cable = f"ip link add {card} type veth peer name {card} netns {_init(second).pid}"
        _set_up(first, cable, namespaces=["--net"])
    for host in HYPERVISORS:
        _set_up(host, f"ip address add {address(host)}/24 dev eth0")
        _set_up(host, "ip link set eth0 up")
        _start(host, "ovsdb", "vswitchd", "libvirtd")
        _set_up_switch(host)
        _start(host, "ovn")  # It exits if it finds no settings.
        _give_ceph_key(host)
        start_compute(host)


def start_compute(host):
    processes.start(host, inside(host, "nova-compute", *config_files("nova", host)), ENV)


def inside(host, *command, namespaces=("--net", "--uts", "--ipc", "--mount", "--pid")):
    """The command line that runs `command` on the host."""
    return ["nsenter", f"--target={_init(host).pid}", *namespaces, *map(str, command)]


def run(host, *command, stdin=""):
    """What `command` prints on the host."""
    words = inside(host, *command)
    done = subprocess.run(words, env=ENV, input=stdin, capture_output=True, text=True, timeout=240)
    if done.returncode:
        raise LabError(f"{command} on {host} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def qemus(host):
    """The host's QEMU processes, by the id of the server that each runs."""
    found = {}
    for process in _init(host).children():
        words = process.as_dict(["cmdline"])["cmdline"] or []
        if "-uuid" in words:
            found[words[words.index("-uuid") + 1]] = process
    return found


def _init(host):
    leader = processes.running().get(f"{host}-init")
    if not leader:
        raise LabError(f"{host} is not up; run `make lab-up`")
    (process,) = leader.children()
    return process


def _start(host, *daemons):
    for name in daemons:
        processes.start(f"{host}-{name}", inside(host, *_DAEMONS[name]), ENV)


def _power_on(host):
    folder = layout.STATE / host
    (folder / "etc/libvirt").mkdir(parents=True)
    files = {
        "hosts": "".join(f"{address(each)} {each}\n" for each in HYPERVISORS)
        + f"{layout.LOOPBACK} localhost\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
        "machine-id": f"{uuid.uuid4().hex}\n",
        "libvirt/qemu.conf": _QEMU_CONF,
        "libvirt/libvirtd.conf": 'host_uuid_source = "machine-id"\nauth_unix_ro = "none"\n'
        'auth_unix_rw = "none"\nauth_tcp = "none"\nlisten_tls = 0\nlisten_tcp = 1\n'
        f'listen_addr = "{address(host)}"\n',
    }
    for name, text in files.items():
        (folder / "etc" / name).write_text(text)
    namespaces = ("--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child")
    init = ["unshare", *namespaces, layout.HERE / "host-init.sh", host, folder]
    processes.start(f"{host}-init", init, ENV)
    processes.wait_for((folder / "ready").exists, f"the namespaces of {host}")
    uplink = [
        BIN / "python",
        "-m",
        "tests.live.cloud_lab.uplink",
        f"/proc/{_init(host).pid}/ns/net",
    ]
    checkout = {"PYTHONPATH": str(layout.HERE.parents[2])}
    processes.start(
        f"{host}-uplink", [*uplink, *PORTS.values(), *layout.CEPH_PORTS], ENV | checkout
    )


def _set_up_switch(host):
    """Open vSwitch forwards in user space, so that it needs no kernel module."""
    tunnel_end = f"10.78.1.{HYPERVISORS[host]}"
    settings = {
        "system-id": host,
        "hostname": host,
        "ovn-remote": layout.ovn_url("southbound"),
        "ovn-encap-type": "geneve",
        "ovn-encap-ip": tunnel_end,
        "ovn-bridge-datapath-type": "netdev",
    }
    bridges = {"br-tunnels": tunnel_end}
    if host == GATEWAY:
        settings |= {
            "ovn-cms-options": "enable-chassis-as-gw",
            "ovn-bridge-mappings": "public:br-ex",
        }
        bridges["br-ex"] = EXTERNAL["gateway_ip"]
    control = "ovs-vsctl --retry --timeout=240"  # Until its database listens.
    _set_up(host, f"{control} --no-wait init")
    for bridge, own_address in bridges.items():
        _set_up(host, f"{control} add-br {bridge} -- set Bridge {bridge} datapath_type=netdev")
        _set_up(host, f"ip address add {own_address}/24 dev {bridge}")
        _set_up(host, f"ip link set {bridge} up")
    _set_up(host, f"{control} add-port br-tunnels eth1")
    _set_up(host, "ip link set eth1 arp off up")
    pairs = " ".join(f'external_ids:{key}="{value}"' for key, value in settings.items())
    _set_up(host, f"{control} set Open_vSwitch . {pairs}")


def _give_ceph_key(host):
    listening = inside(host, "test", "-S", "/run/libvirt/libvirt-sock")
    processes.wait_for(lambda: subprocess.run(listening).returncode == 0, f"libvirtd on {host}")
    run(host, "virsh", "secret-define", "/dev/stdin", stdin=_SECRET)
    key = ceph.command("auth", "get-key", f"client.{ceph.USER}")
    run(host, "virsh", "secret-set-value", ceph.SECRET_UUID, "--file", "/dev/stdin", stdin=key)


def _set_up(host, line, **options):
    processes.run(f"setup-{host}", inside(host, *line.split(), **options), ENV)
