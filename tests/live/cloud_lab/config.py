"""Writes every service's configuration, and the clouds.yaml for clients."""

import configparser
import shutil
import sys
from pathlib import Path

import yaml

from tests.live.cloud_lab import ceph, hypervisors, layout
from tests.live.cloud_lab.layout import ETC, LOOPBACK, STATE, bus_url, database_url

_SHIPPED = Path(sys.prefix) / "etc"
# Not through configparser, which cannot repeat an option.
_PLUGINS = """[filter_scheduler]
weight_classes = nova.scheduler.weights.all_weighers,nova_filters.weighers.LocationWeigher,
    nova_filters.weighers.TrustWeigher
available_filters = nova.scheduler.filters.all_filters
available_filters = nova_filters.filters.all_filters
enabled_filters = ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter,
    ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,FairShareFilter,MaxHopsFilter,
    TenantSpreadFilter,TrustFilter
"""


def credentials(user, project):
    return {
        "auth_url": layout.url("keystone", "/v3"),
        "username": user,
        "password": layout.PASSWORD,
        "project_name": project,
        "user_domain_id": "default",
        "project_domain_id": "default",
    }


_SERVICE_USER = {
    "auth_type": "password",
    "region_name": layout.REGION,
    **credentials("service", "service"),
}
_AUTHTOKEN = {
    "www_authenticate_uri": layout.url("keystone", "/v3"),
    "interface": "public",
    "service_token_roles_required": True,
    **_SERVICE_USER,
}
_CEPH_USER = {"rbd_user": ceph.USER, "rbd_secret_uuid": ceph.SECRET_UUID}


def write_all(stand_ins):
    ETC.mkdir(parents=True)
    (ETC / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = {LOOPBACK}:{layout.PORTS['rabbitmq']}\n"
        f"distribution.listener.interface = {LOOPBACK}\n"
    )
    (ETC / "rabbitmq-plugins").write_text("[].\n")
    _write_keystone()
    _write_placement()
    _write_glance()
    _write_cinder(stand_ins)
    _write_neutron()
    _write_nova()
    if stand_ins:
        _write_stand_ins()
    else:
        _write_hypervisors()
    write_scheduler()
    _write_clouds()


def write_scheduler():
    """fairhop's settings stand apart from nova.conf, so that a test can swap them."""
    on_stand_ins = layout.TOPOLOGY.exists()
    options = {
        "topology_file": layout.TOPOLOGY if on_stand_ins else layout.CRUSH_TREE,
        "facts_file": layout.FACTS,
        "containment_file": layout.CONTAINMENT,
        "volume_places": f"@ceph={'west-store' if on_stand_ins else ceph.VOLUMES_RACK}",
    }
    lines = "".join(f"{name} = {value}\n" for name, value in options.items())
    (ETC / "scheduler.conf").write_text(f"{_PLUGINS}\n[fairhop]\n{lines}")


def _write(name, **sections):
    ini = configparser.ConfigParser(interpolation=None)
    ini.read_dict(sections)
    with (ETC / name).open("w") as file:
        ini.write(file)


def _reader_policy(service):
    """The shipped overrides, installed as the manual says."""
    folder = ETC / f"{service}-policy.d"
    folder.mkdir()
    shutil.copy(layout.HERE.parents[2] / f"etc/policy/{service}.yaml", folder / "fairhop.yaml")
    return {"policy_dirs": folder}


def _write_keystone():
    _write(
        "keystone.conf",
        database={"connection": database_url("keystone")},
        identity={"password_hash_rounds": 4},
        oslo_policy=_reader_policy("keystone"),
        cache={"enabled": True, "backend": "oslo_cache.dict"},
        fernet_tokens={"key_repository": STATE / "fernet"},
        fernet_receipts={"key_repository": STATE / "fernet"},
        credential={"key_repository": STATE / "credential-keys"},
    )


def _write_placement():
    _write(
        "placement.conf",
        placement_database={"connection": database_url("placement")},
        oslo_policy=_reader_policy("placement"),
        keystone_authtoken=_AUTHTOKEN,
    )


def _write_glance():
    shutil.copy(_SHIPPED / "glance/glance-api-paste.ini", ETC)
    _write(
        "glance-api.conf",
        DEFAULT={"enabled_backends": "files:file"},
        database={"connection": database_url("glance")},
        paste_deploy={"flavor": "keystone", "config_file": ETC / "glance-api-paste.ini"},
        glance_store={"default_backend": "files"},
        files={"filesystem_store_datadir": STATE / "images"},
        os_glance_staging_store={"filesystem_store_datadir": STATE / "image-staging"},
        os_glance_tasks_store={"filesystem_store_datadir": STATE / "image-tasks"},
        keystone_authtoken=_AUTHTOKEN,
    )


def _rbd_backend(name, pool):
    return {
        "volume_driver": "cinder.volume.drivers.rbd.RBDDriver",
        "volume_backend_name": name,
        "rbd_pool": pool,
        "rbd_ceph_conf": layout.CEPH_CONF,
        **_CEPH_USER,
    }


def _write_cinder(stand_ins):
    (STATE / "cinder").mkdir(parents=True)
    backends = {"ceph": _rbd_backend("ceph", "volumes")}
    if stand_ins:
        # Stand-ins leave this pool free. It is twice the size, but `ceph` may be oversubscribed 20
        # times, so CapacityWeigher sends only thick volumes here.
        backends["second"] = _rbd_backend("second", "vms") | {"max_over_subscription_ratio": 1}
    _write(
        "cinder.conf",
        DEFAULT={
            "my_ip": LOOPBACK,
            "host": "east-store",
            "transport_url": bus_url(),
            "state_path": STATE / "cinder",
            "api_paste_config": _SHIPPED / "cinder/api-paste.ini",
            "resource_query_filters_file": _SHIPPED / "cinder/resource_filters.json",
            "enabled_backends": ",".join(backends),
            "scheduler_default_weighers": "CapacityWeigher,VolumeLocationWeigher",
            "backup_driver": "cinder.backup.drivers.ceph.CephBackupDriver",
            "backup_ceph_conf": layout.CEPH_CONF,
            "backup_ceph_user": ceph.USER,
            "backup_ceph_pool": "vms",
            "backup_use_same_host": True,  # Or the scheduler learns of it only a minute later.
        },
        **backends,
        fairhop={
            "topology_file": layout.TOPOLOGY,
            "volume_places": "@ceph=west-store,@second=east-store",
            "lookup_timeout": "30s",  # A loaded machine can make a healthy Nova miss the usual one.
        },
        database={"connection": database_url("cinder")},
        oslo_concurrency={"lock_path": STATE / "cinder"},
        privsep_osbrick={"helper_command": "privsep-helper"},
        key_manager={
            "backend": "cinder.keymgr.conf_key_mgr.ConfKeyManager",
            "fixed_key": "ab" * 32,
        },
        nova=_SERVICE_USER,
        keystone_authtoken=_AUTHTOKEN,
    )


def _write_neutron():
    _write(
        "neutron.conf",
        DEFAULT={
            "host": "controller",
            "core_plugin": "ml2",
            "service_plugins": "ovn-router,trunk",
            "transport_url": bus_url(),
            "state_path": STATE / "neutron",
            "api_paste_config": _SHIPPED / "neutron/api-paste.ini",
            "api_workers": 1,
            "rpc_workers": 0,  # OVN has no agents on the bus.
        },
        database={"connection": database_url("neutron")},
        ml2={
            "mechanism_drivers": "ovn",
            "type_drivers": "geneve,flat",
            "project_network_types": "geneve",
            "extension_drivers": "port_security",
        },
        ml2_type_geneve={"vni_ranges": "1:100", "max_header_size": 38},
        ovn={
            "ovn_nb_connection": layout.ovn_url("northbound"),
            "ovn_sb_connection": layout.ovn_url("southbound"),
        },
        oslo_concurrency={"lock_path": STATE / "neutron"},
        nova=_SERVICE_USER,
        keystone_authtoken=_AUTHTOKEN,
    )


def _write_nova():
    paste = (_SHIPPED / "nova/api-paste.ini").read_text()
    (ETC / "api-paste.ini").write_text(
        paste.replace(" keystonecontext ", " keystonecontext fairhop ")
        + "\n[filter:fairhop]\npaste.filter_factory = nova_filters.middleware:filter_factory\n"
    )
    _write(
        layout.FAIRHOP_CONF,
        fairhop={
            "store": database_url("fairhop"),
            "api_hosts": "controller",
            "facts_file": layout.FACTS,
            "containment_file": layout.CONTAINMENT,
        },
    )
    _write(
        "nova.conf",
        DEFAULT={
            "my_ip": LOOPBACK,
            "host": "controller",
            "transport_url": bus_url(),
            "state_path": STATE,
            # A stopped compute shows as down sooner, and one on a busy machine still does not.
            "report_interval": 5,
            "service_down_time": 30,
        },
        # Small, so that every client has to follow page links. Validating answers is slow.
        api={"max_limit": 10, "response_validation": "ignore"},
        api_database={"connection": database_url("nova_api")},
        database={"connection": database_url("cell0"), "max_retries": 1, "retry_interval": 1},
        conductor={"workers": 1},
        scheduler={"workers": 1},
        vnc={"enabled": False},
        wsgi={"api_paste_config": ETC / "api-paste.ini"},
        oslo_concurrency={"lock_path": STATE / "locks"},
        oslo_policy=_reader_policy("nova"),
        quota={"instances": -1, "cores": -1, "ram": -1},
        placement=_SERVICE_USER,
        neutron=_SERVICE_USER,
        cinder=_SERVICE_USER,
        service_user={"send_service_user_token": True, **_SERVICE_USER},
        keystone_authtoken=_AUTHTOKEN,
        fairhop={"store": database_url("fairhop")},
    )
    for cell in layout.CELLS:
        _write(
            f"{cell}.conf",
            DEFAULT={"host": f"conductor-{cell}", "transport_url": bus_url(cell)},
            database={"connection": database_url(cell)},
        )


def _write_hypervisors():
    # They run as root, so need neither sudo nor rootwrap.
    privileged = {"helper_command": "privsep-helper"}
    for host in layout.HYPERVISORS:
        _write(
            f"{host}.conf",
            DEFAULT={
                "host": host,
                "my_ip": hypervisors.address(host),
                "state_path": "/var/lib/nova",
                "compute_driver": "libvirt.LibvirtDriver",
                # The scheduler soon learns that a server has left, even just after a start.
                "scheduler_instance_sync_interval": 2,
                "periodic_fuzzy_delay": 0,
                "shutdown_timeout": 0,  # A guest with no operating system never shuts down.
            },
            libvirt={
                "virt_type": "qemu",
                "cpu_mode": "none",
                "images_type": "rbd",
                "snapshot_image_format": "qcow2",  # Or each would be a gigabyte of zeros.
                "images_rbd_pool": "vms",
                "images_rbd_ceph_conf": layout.CEPH_CONF,
                **_CEPH_USER,
            },
            os_vif_ovs={"ovsdb_connection": "unix:/run/openvswitch/db.sock"},
            oslo_concurrency={"lock_path": "/var/lib/nova"},
            nova_sys_admin=privileged,
            privsep_osbrick=privileged,
            vif_plug_ovs_privileged=privileged,
            database={"connection": ""},
            api_database={"connection": ""},
        )


def _write_stand_ins():
    shutil.copy(layout.HERE / "topology.yaml", layout.TOPOLOGY)
    for number, (host, cell) in enumerate(layout.CELL_OF.items(), start=11):
        (STATE / host / "instances").mkdir(parents=True)
        _write(
            f"{host}.conf",
            DEFAULT={
                "host": host,
                "my_ip": f"127.0.0.{number}",
                "state_path": STATE / host,
                "compute_driver": "file_guests.Driver",
                "transport_url": bus_url(cell),
            },
            database={"connection": ""},
            api_database={"connection": ""},
        )


def _write_clouds():
    users = {"lab": "admin", **{f"lab-{name}": name for name in (*layout.PROJECTS, "reader")}}
    clouds = {
        name: {"region_name": layout.REGION, "auth": credentials(user, user)}
        for name, user in users.items()
    }
    layout.CLOUDS_YAML.write_text(yaml.safe_dump({"clouds": clouds}))
