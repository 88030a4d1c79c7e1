"""Things that go wrong in a cloud, each for the length of a `with` block."""

import contextlib
import json
import os
import random
import shutil
import signal
import threading

import kombu
import pymysql

from tests.live.cloud_lab import lab, layout
from tests.live.cloud_lab.client import Client
from tests.live.processes import wait_for

_CINDER_QUEUES = ("cinder-scheduler", "cinder-volume.east-store@ceph.east-store")
_COMPUTES = layout.CELL_OF | dict.fromkeys(layout.HYPERVISORS, "cell1")


def _hosts_in(cell):
    return [host for host in lab.computes() if _COMPUTES[host] == cell]


def _wait_state(hosts, state):
    admin = Client()

    def reached():
        services = admin.services()
        return all(services[host].get("state") == state for host in hosts)

    wait_for(reached, f"{', '.join(hosts)} to be {state}", interval=1)


@contextlib.contextmanager
def service_down(*names):
    """Kill services. A compute's guests keep running, and Nova sees it down before we go on."""
    hosts = [name for name in names if name in _COMPUTES]
    lab.processes.stop(*names, sig=signal.SIGKILL)
    try:
        for host in hosts:  # Rather than wait out service_down_time.
            earlier = "last_seen_up = last_seen_up - INTERVAL 1 MINUTE"
            lab.sql(f"UPDATE {_COMPUTES[host]}.services SET {earlier} WHERE host = %s", host)
        if hosts:
            _wait_state(hosts, "down")
        yield
    finally:
        lab.start(*names)
        if hosts:
            _wait_state(hosts, "up")


@contextlib.contextmanager
def computes_fenced(*hosts):
    """Kill computes and force them down, as fencing does, without waiting for Nova's time-out."""
    admin = Client()

    def force(host, is_down):
        path = f"/os-services/{admin.services()[host]['id']}"
        return admin.compute.put(path, json={"forced_down": is_down}, raise_exc=False).ok

    lab.processes.stop(*hosts, sig=signal.SIGKILL)
    try:
        assert all(force(host, True) for host in hosts)
        yield
    finally:
        before = admin.services()
        lab.start(*hosts)
        for host in hosts:

            def is_back(host=host):
                # Its heartbeat updates it. Nova refuses until it has tidied up after an evacuation.
                has_reported = admin.services()[host]["updated_at"] != before[host]["updated_at"]
                return has_reported and force(host, False)

            wait_for(is_back, f"{host} to be back", interval=1)


@contextlib.contextmanager
def compute_renamed(host, name):
    """Start a stopped stand-in under another name, as after it lost its identity.

    With its old `compute_id`, or with guests in sight, nova-compute would refuse to start.
    """
    conf, state = layout.ETC / f"{host}.conf", layout.STATE / name
    usual = conf.read_text()
    (state / "instances").mkdir(parents=True)
    conf.write_text(f"{usual}\n[DEFAULT]\nhost = {name}\nstate_path = {state}\n")
    try:
        lab.start(host)
        wait_for(lambda: name in Client().services(), f"{name} to register", interval=1)
        yield
    finally:
        lab.processes.stop(host, sig=signal.SIGKILL)
        conf.write_text(usual)
        shutil.rmtree(state)


@contextlib.contextmanager
def service_frozen(name):
    """It still accepts connections, and answers none."""
    group = lab.processes.running()[name].pid
    os.killpg(group, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(group, signal.SIGCONT)


@contextlib.contextmanager
def cell_down(cell):
    """Cut the wire to the cell's database. Nova's lists then succeed, and leave the cell out."""
    lab.processes.stop(f"{cell}-wire")
    try:
        yield
    finally:
        lab.start(f"{cell}-wire")
        _wait_state(_hosts_in(cell), "up")


@contextlib.contextmanager
def cell_refusing(cell):
    """Lock everyone out of the cell's database. Nova's lists then answer 500."""
    account = f"{cell}@'{layout.LOOPBACK}'"
    lab.sql(f"ALTER USER {account} ACCOUNT LOCK")
    try:
        connections = "SELECT id FROM information_schema.processlist WHERE user = %s"
        for (connection,) in lab.sql(connections, cell):
            with contextlib.suppress(pymysql.OperationalError):  # It closed by itself.
                lab.sql("KILL %s", connection)
        yield
    finally:
        lab.sql(f"ALTER USER {account} ACCOUNT UNLOCK")
        _wait_state(_hosts_in(cell), "up")


def soft_deletes():
    """Restart the API so that it keeps deleted servers, for their owners to restore."""
    return api_option("reclaim_instance_interval = 3600")


@contextlib.contextmanager
def api_option(line):
    """Restart the API with one more line under [DEFAULT]."""
    conf = layout.ETC / "nova.conf"
    usual = conf.read_text()

    def restart_with(text):
        conf.write_text(text)
        lab.processes.stop("nova-api")
        lab.start("nova-api")

    try:
        restart_with(f"{usual}\n[DEFAULT]\n{line}\n")
        yield
    finally:
        restart_with(usual)


@contextlib.contextmanager
def driver_fault(host, fault):
    """`fault` is hang-spawn, fail-spawn, hang-destroy or fail-destroy."""
    flag = layout.STATE / host / "faults" / fault
    flag.parent.mkdir(exist_ok=True)
    flag.touch()
    try:
        yield
    finally:
        flag.unlink()


@contextlib.contextmanager
def lossy_bus(hosts=None, loss=1.0, method=None, seed=0):
    """Drop a share of the messages to computes: all kinds, or only calls of one RPC `method`.

    Yields a list that grows by (method, dropped) for each message that was at risk.
    """
    rng, fates = random.Random(seed), []

    def survives(call):
        if method not in (None, call["method"]):
            return True
        dropped = rng.random() < loss
        fates.append((call["method"], dropped))
        return not dropped

    with filtered_bus(survives, hosts):
        yield fates


@contextlib.contextmanager
def filtered_bus(survives, hosts=None):
    """Pass on a message to a compute only if `survives`, given its method and args, is true."""
    hosts = hosts or lab.computes()
    with contextlib.ExitStack() as relays:
        for cell in layout.CELLS:
            if queues := [f"compute.{host}" for host in hosts if _COMPUTES[host] == cell]:
                relays.enter_context(_relay(cell, queues, survives))
        yield


@contextlib.contextmanager
def cinder_losing(method):
    """Drop the first call of one RPC method to Cinder's scheduler or back end, and wait for it."""
    lost = []

    def survives(call):
        if call["method"] == method and not lost:
            lost.append(method)
            return False
        return True

    with _relay("cell1", _CINDER_QUEUES, survives, exchange="openstack"):
        yield
        wait_for(lambda: lost, f"the call of {method}")


@contextlib.contextmanager
def compute_losing(method):
    """Drop the calls of one RPC method to the computes, and wait for one."""
    with lossy_bus(method=method) as fates:
        yield
        wait_for(lambda: fates, f"the call of {method}")


@contextlib.contextmanager
def _relay(cell, queues, survives, exchange="nova"):
    """Route the messages for `queues` through us, and pass on the survivors."""
    bus = kombu.Connection(
        layout.LOOPBACK, port=layout.PORTS["rabbitmq"], virtual_host=layout.vhost(cell)
    )
    done = threading.Event()

    def forward(message):
        if survives(json.loads(json.loads(message.body)["oslo.message"])):
            channel.basic_publish(message, routing_key=message.delivery_info["routing_key"])

    def pump():
        while True:
            try:
                bus.drain_events(timeout=0.5)
            except TimeoutError:
                if done.is_set():
                    return

    with bus:
        channel = bus.channel()
        tap = channel.queue_declare(exclusive=True).queue
        channel.basic_consume(tap, callback=forward, no_ack=True)
        for queue in queues:
            channel.queue_bind(tap, exchange, queue)
            channel.queue_unbind(queue, exchange, queue)
        thread = threading.Thread(target=pump)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            for queue in queues:
                channel.queue_bind(queue, exchange, queue)
