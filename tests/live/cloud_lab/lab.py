"""Brings the lab up from nothing, and takes it down."""

import contextlib
import os
import shutil
import signal
import sys
import time

import kombu

from tests.live.cloud_lab import ceph, config, databases, hypervisors, layout, seed, services
from tests.live.cloud_lab.client import Client
from tests.live.cloud_lab.databases import sql
from tests.live.cloud_lab.layout import CELLS, HOSTS, HYPERVISORS, PASSWORD, PORTS
from tests.live.cloud_lab.services import CONTROL_PLANE, ENV, manage, processes
from tests.live.processes import LabError, check_ports, is_alive, side_by_side, wait_for

_READY = layout.FOLDER / "ready"


def is_up(stand_ins):
    """Whether the lab is running whole, with that kind of compute."""
    on_hosts = HOSTS if stand_ins else hypervisors.SERVICES
    return _READY.exists() and processes.running().keys() == {*CONTROL_PLANE, *on_hosts}


def computes():
    return HOSTS if (layout.ETC / f"{HOSTS[0]}.conf").exists() else tuple(HYPERVISORS)


def start(*names):
    """Start services that were stopped."""
    for host in HYPERVISORS.keys() & names:
        hypervisors.start_compute(host)
    services.start(*(name for name in names if name not in HYPERVISORS))


def up(stand_ins):
    """Start a new, empty cloud in place of any earlier one."""
    if not stand_ins and os.geteuid() != 0:
        raise LabError("only root can make the libvirt hosts' namespaces; --stand-ins needs none")
    began = time.monotonic()
    print("Starting the lab, in four steps of a minute or two.", file=sys.stderr)
    down()
    check_ports([*PORTS.items(), *(("Ceph", port) for port in layout.CEPH_PORTS)])
    shutil.rmtree(layout.FOLDER, ignore_errors=True)
    config.write_all(stand_ins)

    def done(step):
        print(f"[{time.monotonic() - began:3.0f} s] {step}", file=sys.stderr)

    try:
        side_by_side(databases.up, _start_bus, ceph.up, _start_ovn)
        done("MariaDB, RabbitMQ, Ceph and OVN are up.")
        side_by_side(_map_cells, _start_keystone)
        done("Keystone has its users, and Nova its cells.")
        _start_services(stand_ins)
        done("Every service is up, and every compute is mapped to its cell.")
        _boot_one_server()
        done("A server booted and was deleted.")
    except BaseException:
        down()
        raise
    _READY.touch()


@contextlib.contextmanager
def running(stand_ins):
    """Use the lab that is up, if it is of that kind. Else start one, and stop it afterwards."""
    if is_up(stand_ins):
        yield
        return
    up(stand_ins)
    try:
        yield
    finally:
        down()


def down():
    """Nothing of the lab is kept, so nothing is given time to save its state."""
    _READY.unlink(missing_ok=True)
    leaders = processes.running().values()
    others = [each for leader in leaders for each in leader.children(recursive=True)]
    processes.stop(*processes.recorded(), sig=signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, others)), "all that the services started to end")


def archive_deleted_rows():
    manage(
        "nova", ["nova"], "db", "archive_deleted_rows", "--until-complete", "--all-cells", ok=(0, 1)
    )


def age_deleted_servers():
    """Or each audit would read all that earlier tests deleted. Archiving them takes seconds."""
    # nova-compute would clean them within five minutes, which makes them recently changed again.
    aged = "updated_at = '2000-01-01', cleaned = 1"
    for cell in ("cell0", *CELLS):
        sql(f"UPDATE {cell}.instances SET {aged} WHERE deleted != 0")


def _start_bus():
    start("epmd", "rabbitmq")
    processes.wait_for(lambda: services.is_listening("rabbitmq"), "RabbitMQ")
    control = [services.RABBITMQ_BIN / "rabbitmqctl", "-q"]
    for command in ("await_startup", "add_vhost cell2", "set_permissions -p cell2 guest .* .* .*"):
        processes.run("setup-rabbitmq", [*control, *command.split()], ENV)
    # An exchange goes with its last queue, and a compute that has used it then fails its next
    # build or delete. This queue keeps it, as a second scheduler's would, while ours restarts.
    with kombu.Connection(layout.LOOPBACK, port=PORTS["rabbitmq"]) as bus:
        exchange = kombu.Exchange("scheduler_fanout", "fanout", durable=False, auto_delete=True)
        kombu.Queue("lab-keeps-scheduler-fanout", exchange, max_length=1)(bus).declare()


def _start_ovn():
    for name, schema in (("northbound", "nb"), ("southbound", "sb")):
        files = (layout.STATE / f"ovn-{name}.db", f"/usr/share/ovn/ovn-{schema}.ovsschema")
        processes.run("setup-ovn", ["ovsdb-tool", "create", *files], ENV)
    start("ovn-northbound", "ovn-southbound", "ovn-northd")


def _map_cells():
    cell0 = f"--database_connection={layout.database_url('cell0')}"
    manage("nova", ["nova"], "cell_v2", "map_cell0", cell0)
    for cell in CELLS:
        manage("nova", ["nova", cell], "cell_v2", "create_cell", f"--name={cell}")


def _start_keystone():
    owner = (f"--keystone-user={os.getuid()}", f"--keystone-group={os.getgid()}")
    manage("keystone", ["keystone"], "fernet_setup", *owner)
    manage("keystone", ["keystone"], "credential_setup", *owner)
    manage(
        "keystone",
        ["keystone"],
        "bootstrap",
        f"--bootstrap-password={PASSWORD}",
        f"--bootstrap-public-url={layout.url('keystone', '/v3')}",
        f"--bootstrap-region-id={layout.REGION}",
    )
    start("keystone", "placement")
    seed.identity(Client())


def _start_services(stand_ins):
    start(*CONTROL_PLANE)
    if stand_ins:
        start(*HOSTS)
    else:
        hypervisors.up()
        seed.networks(Client())
    reporting = "SELECT COUNT(DISTINCT resource_provider_id) FROM placement.inventories"
    processes.wait_for(
        lambda: sql(reporting)[0][0] == len(computes()), "the computes to report to Placement"
    )
    manage("nova", ["nova"], "cell_v2", "discover_hosts")


def _boot_one_server():
    admin = Client()
    seed.image_and_flavors(admin)
    admin.boot("smoke-test")
    admin.delete_all_servers()
