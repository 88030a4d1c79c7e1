"""A lone ResourceManager behind Kerberos and TLS, with a KDC and an authority of its own."""

import os
import shutil
import signal
import socket

from tests.live.processes import LAB_ROOT, Processes, check_ports
from tests.live.yarn_lab import certificates, config, java, lab, layout
from tests.live.yarn_lab.layout import KDC_PORT, LOOPBACK

FOLDER = LAB_ROOT / "yarn-secure"
URL = layout.url("secure")
CA_FILE = FOLDER / "ca.pem"
USER = "auditor"
# What a client needs to find the KDC, and the ticket that `up` got for USER.
KERBEROS = {"KRB5_CONFIG": str(FOLDER / "krb5.conf"), "KRB5CCNAME": f"FILE:{FOLDER / 'tickets'}"}

processes = Processes(FOLDER)

_REALM = "LAB.INVALID"
_SERVICE = f"HTTP/localhost@{_REALM}"
_PORT = layout.MANAGERS["secure"]
_KEYTAB = FOLDER / "keytab"
_ENV = {
    **KERBEROS,
    "KRB5_KDC_PROFILE": KERBEROS["KRB5_CONFIG"],
    "PATH": f"{os.environ['PATH']}:/usr/sbin",
}
_KRB5_CONF = f"""[libdefaults]
  default_realm = {_REALM}
  dns_canonicalize_hostname = false
  dns_lookup_kdc = false
  dns_lookup_realm = false
  qualify_shortname = ""
  rdns = false
[realms]
  {_REALM} = {{
    kdc = {LOOPBACK}:{KDC_PORT}
    kdc_listen = {LOOPBACK}:{KDC_PORT}
    kdc_tcp_listen = {LOOPBACK}:{KDC_PORT}
    database_name = {FOLDER / "principals"}
    key_stash_file = {FOLDER / "stash"}
  }}
[logging]
  default = STDERR
"""


def up():
    down()
    java.install()
    check_ports([("the KDC", KDC_PORT), ("the secure ResourceManager", _PORT)])
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    try:
        _start_kdc()
        _start_manager()
    except BaseException:
        down()
        raise


def down():
    processes.stop(*processes.recorded(), sig=signal.SIGKILL)


def _start_kdc():
    (FOLDER / "krb5.conf").write_text(_KRB5_CONF)
    processes.run("kdc", ["kdb5_util", "create", "-s", "-P", "lab"], _ENV)
    for principal in (_SERVICE, USER):
        processes.run("kdc", ["kadmin.local", "add_principal", "-randkey", principal], _ENV)
        processes.run("kdc", ["kadmin.local", "ktadd", "-k", _KEYTAB, principal], _ENV)
    processes.start("kdc", ["krb5kdc", "-n"], _ENV)
    processes.wait_for(lambda: _listens(KDC_PORT), "the KDC")
    processes.run("kdc", ["kinit", "-k", "-t", _KEYTAB, USER], _ENV)


def _start_manager():
    etc, store, password = FOLDER / "etc", FOLDER / "server.p12", "lab-password"
    certificates.issue("localhost", CA_FILE, store, password)
    (FOLDER / "secret").write_text(os.urandom(16).hex())
    signing_in = {
        "type": "kerberos",
        "kerberos.principal": _SERVICE,
        "kerberos.keytab": _KEYTAB,
        "signature.secret.file": FOLDER / "secret",
    }
    core = {
        "hadoop.tmp.dir": FOLDER / "state",
        "hadoop.security.auth_to_local": "RULE:[1:$1]",
        "hadoop.http.filter.initializers": (
            "org.apache.hadoop.security.AuthenticationFilterInitializer"
        ),
        **{f"hadoop.http.authentication.{name}": value for name, value in signing_in.items()},
    }
    site = config.lone_manager("secure") | {"yarn.http.policy": "HTTPS_ONLY"}
    config.write_folder(etc, site, core)
    keys = {"location": store, "type": "pkcs12", "password": password, "keypassword": password}
    config.write_properties(
        etc / "ssl-server.xml", {f"ssl.server.keystore.{n}": value for n, value in keys.items()}
    )
    program, *rest = java.command(lab.MANAGER, conf=etc)
    realm = f"-Djava.security.krb5.conf={KERBEROS['KRB5_CONFIG']}"
    processes.start("secure", [program, realm, *rest], java.ENV)
    log = processes.log_file("secure")
    processes.wait_for(
        lambda: "Transitioned to active state" in log.read_text() and _listens(_PORT),
        "the secure ResourceManager",
    )


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
