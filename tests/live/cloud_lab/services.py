"""The command and environment of each service in the lab."""

import getpass
import os
from pathlib import Path

from tests.live.cloud_lab import layout
from tests.live.cloud_lab.layout import BIN, ETC, LOOPBACK, PORTS, STATE

RABBITMQ_BIN = Path("/usr/lib/rabbitmq/bin")
MARIADB_OPTIONS = ("--no-defaults", f"--datadir={STATE / 'mariadb'}", f"--user={getpass.getuser()}")

_ERLANG_ON_LOOPBACK = "-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false"

# Built from nothing, so that the caller's OS_* variables and proxies cannot point a service
# at another cloud.
ENV = {
    "PATH": f"{BIN}:{os.environ['PATH']}:/usr/sbin",
    "HOME": str(STATE),
    "LANG": "C.UTF-8",
    "PYTHONWARNINGS": "ignore",
    "OS_KEYSTONE_CONFIG_DIR": str(ETC),
    "OS_KEYSTONE_CONFIG_FILES": "keystone.conf",
    "OS_PLACEMENT_CONFIG_DIR": str(ETC),
    "OS_GLANCE_CONFIG_DIR": str(ETC),
    "OS_NOVA_CONFIG_DIR": str(ETC),
    "ERL_EPMD_ADDRESS": LOOPBACK,
    "ERL_EPMD_PORT": str(PORTS["epmd"]),
    "RABBITMQ_NODENAME": "lab@localhost",
    "RABBITMQ_DIST_PORT": str(PORTS["rabbitmq-distribution"]),
    "RABBITMQ_CONFIG_FILE": str(ETC / "rabbitmq.conf"),
    "RABBITMQ_ENABLED_PLUGINS_FILE": str(ETC / "rabbitmq-plugins"),
    "RABBITMQ_MNESIA_BASE": str(STATE / "rabbitmq"),
    "RABBITMQ_LOG_BASE": str(layout.FOLDER / "log"),
    "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"{_ERLANG_ON_LOOPBACK} +sbwt none",
    "RABBITMQ_CTL_ERL_ARGS": _ERLANG_ON_LOOPBACK,
}


def config_files(*names):
    return [f"--config-file={ETC / name}.conf" for name in names]


def _wsgi(name, module, *arguments):
    return [BIN / "python", layout.HERE / "standins/serve.py", PORTS[name], module, *arguments]


COMMANDS = {
    "mariadb": [
        "mariadbd",
        *MARIADB_OPTIONS,
        f"--bind-address={LOOPBACK}",
        f"--port={PORTS['mariadb']}",
        # Relative to the data folder: a socket's path may be only 107 bytes long.
        "--socket=mariadb.sock",
        "--innodb-flush-log-at-trx-commit=0",
        "--max-connections=500",
    ],
    **{
        wire: [BIN / "python", layout.HERE / "standins/forward.py", PORTS[wire], PORTS["mariadb"]]
        for wire in (f"{cell}-wire" for cell in layout.CELLS)
    },
    "epmd": ["epmd", "-address", LOOPBACK, "-port", PORTS["epmd"]],
    "rabbitmq": [RABBITMQ_BIN / "rabbitmq-server"],
    "keystone": _wsgi("keystone", "keystone.wsgi.api"),
    "placement": _wsgi("placement", "placement.wsgi.api"),
    "glance": _wsgi("glance", "glance.wsgi.api"),
    "neutron": _wsgi("neutron", "no_networks"),
    "cinder-api": _wsgi("cinder-api", "cinder.wsgi.api", *config_files("cinder")),
    "cinder-scheduler": ["cinder-scheduler", *config_files("cinder")],
    "cinder-volume": ["cinder-volume", *config_files("cinder")],
    "nova-api": _wsgi("nova-api", "nova.wsgi.osapi_compute"),
    "nova-scheduler": ["nova-scheduler", *config_files("nova", "scheduler")],
    **{
        f"conductor-{cell}": ["nova-conductor", *config_files("nova", cell)]
        for cell in layout.CELLS
    },
    **{
        host: [BIN / "python", layout.HERE / "standins/compute.py", *config_files("nova", host)]
        for host in layout.HOSTS
    },
}
