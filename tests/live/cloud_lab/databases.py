"""MariaDB, and each service's tables in it."""

import importlib.metadata

import pymysql

from tests.live.cloud_lab import layout
from tests.live.cloud_lab.layout import CELLS, LOOPBACK, PASSWORD, PORTS
from tests.live.cloud_lab.services import (
    ENV,
    MARIADB_OPTIONS,
    is_listening,
    manage,
    processes,
    start,
)
from tests.live.processes import LAB_ROOT, side_by_side

_OWNERS = ("nova", "keystone", "openstack-placement", "glance", "cinder", "neutron")
_CONNECT = ("--no-defaults", f"--host={LOOPBACK}", f"--port={PORTS['mariadb']}", "--user=root")


def sql(statement, *parameters):
    with (
        pymysql.connect(host=LOOPBACK, port=PORTS["mariadb"], user="root", autocommit=True) as db,
        db.cursor() as cursor,
    ):
        cursor.execute(statement, parameters or None)
        return cursor.fetchall()


def up():
    install = ["mariadb-install-db", *MARIADB_OPTIONS, "--skip-test-db"]
    processes.run("setup-mariadb", [*install, "--auth-root-authentication-method=normal"], ENV)
    start("mariadb", *(f"{cell}-wire" for cell in CELLS))
    processes.wait_for(lambda: is_listening("mariadb"), "MariaDB")
    for name in layout.DATABASES:
        sql(f"CREATE DATABASE {name} CHARACTER SET utf8")
        sql(f"GRANT ALL ON {name}.* TO {name}@'{LOOPBACK}' IDENTIFIED BY '{PASSWORD}'")
    _create_tables()


def _create_tables():
    """The migrations take over a minute, so their result is kept for the next lab."""
    kept = LAB_ROOT / f"tables-{'-'.join(map(importlib.metadata.version, _OWNERS))}.sql"
    if kept.exists():
        load = ["sh", "-c", f'mariadb {" ".join(_CONNECT)} <"$0"', kept]
        processes.run("setup-mariadb", load, ENV)
        return
    side_by_side(_migrate_nova, _migrate_neutron, _migrate_others)
    draft = layout.STATE / "tables.sql"
    dump = ["mariadb-dump", *_CONNECT, f"--result-file={draft}", "--databases", *layout.DATABASES]
    processes.run("setup-mariadb", dump, ENV)
    draft.rename(kept)


def _migrate_nova():
    manage("nova", ["nova"], "api_db", "sync")
    for files in (["nova"], *(["nova", cell] for cell in CELLS)):
        manage("nova", files, "db", "sync", "--local_cell")


def _migrate_neutron():
    manage("neutron-db", ["neutron"], "upgrade", "heads")


def _migrate_others():
    manage("keystone", ["keystone"], "db_sync")
    manage("placement", ["placement"], "db", "sync")
    manage("glance", ["glance-api"], "db_sync")
    manage("cinder", ["cinder"], "db", "sync")
