"""Brings the lab up from nothing, and takes it down."""

import contextlib
import os
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pymysql
import requests
import tenacity

from tests.live.cloud_lab import config, layout, seed, services
from tests.live.cloud_lab.client import Client
from tests.live.cloud_lab.layout import CELLS, HOSTS, LOOPBACK, PASSWORD, PORTS
from tests.live.cloud_lab.services import COMMANDS, ENV, config_files
from tests.live.processes import Processes, check_ports

processes = Processes(layout.FOLDER)

_INFRASTRUCTURE = ("mariadb", "cell1-wire", "cell2-wire", "epmd", "rabbitmq")
_READY = layout.FOLDER / "ready"


def is_up():
    return _READY.exists() and processes.running().keys() == COMMANDS.keys()


def up():
    """Start a new, empty cloud in place of any earlier one."""
    began = time.monotonic()
    print("Starting the lab, in four steps of about a minute or less.", file=sys.stderr)
    down()
    check_ports(PORTS)
    shutil.rmtree(layout.FOLDER, ignore_errors=True)
    config.write_all()
    try:
        for step in (_start_infrastructure, _create_schemas, _start_services, _boot_one_server):
            step()
            print(f"[{time.monotonic() - began:3.0f} s] {step.__doc__}", file=sys.stderr)
    except BaseException:
        down()
        raise
    _READY.touch()


def down():
    _READY.unlink(missing_ok=True)
    processes.stop(*(name for name in processes.recorded() if name not in _INFRASTRUCTURE))
    processes.stop(*_INFRASTRUCTURE)


def start(*names):
    """Start services, and wait for those that answer HTTP."""
    for name in names:
        processes.start(name, COMMANDS[name], ENV)
    for name in names:
        if name in PORTS and name not in _INFRASTRUCTURE:
            processes.wait_for(lambda name=name: _answers(name), name)


def sql(statement, *parameters):
    with (
        pymysql.connect(host=LOOPBACK, port=PORTS["mariadb"], user="root", autocommit=True) as db,
        db.cursor() as cursor,
    ):
        cursor.execute(statement, parameters or None)
        return cursor.fetchall()


def nova_manage(*arguments, cell=None, ok=(0,)):
    files = config_files("nova", cell) if cell else config_files("nova")
    processes.run("setup-nova", ["nova-manage", *files, *arguments], ENV, ok)


@tenacity.retry(stop=tenacity.stop_after_attempt(3), reraise=True)
def archive_deleted_rows():
    """It competes with the services for its rows, and goes on where an earlier run gave up."""
    nova_manage("db", "archive_deleted_rows", "--until-complete", "--all-cells", ok=(0, 1))


def _answers(name):
    with contextlib.suppress(requests.RequestException):
        return requests.get(layout.url(name), timeout=60).status_code < 500
    return False


def _listening(name):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, PORTS[name])) == 0


def _start_infrastructure():
    """MariaDB and RabbitMQ are up."""
    start("epmd", "rabbitmq", "cell1-wire", "cell2-wire")
    install = ["mariadb-install-db", *services.MARIADB_OPTIONS, "--skip-test-db"]
    processes.run("setup-mariadb", [*install, "--auth-root-authentication-method=normal"], ENV)
    start("mariadb")
    processes.wait_for(
        lambda: _listening("mariadb") and _listening("rabbitmq"), "MariaDB and RabbitMQ"
    )
    for name in layout.DATABASES:
        sql(f"CREATE DATABASE {name} CHARACTER SET utf8")
        sql(f"GRANT ALL ON {name}.* TO {name}@'{LOOPBACK}' IDENTIFIED BY '{PASSWORD}'")
    control = [services.RABBITMQ_BIN / "rabbitmqctl", "-q"]
    for command in ("await_startup", "add_vhost cell2", "set_permissions -p cell2 guest .* .* .*"):
        processes.run("setup-rabbitmq", [*control, *command.split()], ENV)


def _create_schemas():
    """The databases have their schemas."""
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(_create_nova_schemas), pool.submit(_create_other_schemas)]:
            job.result()


def _create_nova_schemas():
    nova_manage("api_db", "sync")
    nova_manage("cell_v2", "map_cell0", f"--database_connection={layout.database_url('cell0')}")
    for cell in CELLS:
        nova_manage("cell_v2", "create_cell", f"--name={cell}", cell=cell)
        nova_manage("db", "sync", "--local_cell", cell=cell)
    nova_manage("db", "sync")


def _create_other_schemas():
    def manage(service, conf, *arguments):
        processes.run("setup", [f"{service}-manage", *config_files(conf), *arguments], ENV)

    owner = (f"--keystone-user={os.getuid()}", f"--keystone-group={os.getgid()}")
    manage("keystone", "keystone", "db_sync")
    manage("keystone", "keystone", "fernet_setup", *owner)
    manage("keystone", "keystone", "credential_setup", *owner)
    manage(
        "keystone",
        "keystone",
        "bootstrap",
        f"--bootstrap-password={PASSWORD}",
        f"--bootstrap-public-url={layout.url('keystone', '/v3')}",
        f"--bootstrap-region-id={layout.REGION}",
    )
    manage("placement", "placement", "db", "sync")
    manage("glance", "glance-api", "db_sync")
    manage("cinder", "cinder", "db", "sync")


def _start_services():
    """Every service is up, and every compute is mapped to its cell."""
    start("keystone", "placement", "neutron")
    seed.identity(Client())
    start(*(name for name in COMMANDS if name not in HOSTS))
    start(*HOSTS)
    reporting = "SELECT COUNT(DISTINCT resource_provider_id) FROM placement.inventories"
    processes.wait_for(
        lambda: sql(reporting)[0][0] == len(HOSTS), "the computes to report to Placement"
    )
    nova_manage("cell_v2", "discover_hosts")


def _boot_one_server():
    """A server booted and was deleted."""
    admin = Client()
    seed.image_and_flavors(admin)
    admin.boot("smoke-test")
    admin.delete_all_servers()
