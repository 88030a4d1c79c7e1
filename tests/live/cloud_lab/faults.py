"""Things that go wrong in a cloud, each for the length of a `with` block."""

import contextlib
import json
import os
import random
import signal
import threading

import kombu
import pymysql

from tests.live.cloud_lab import lab, layout
from tests.live.cloud_lab.client import Client
from tests.live.processes import wait_for

_EXCHANGE = "nova"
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
        if hosts:
            _wait_state(hosts, "down")
        yield
    finally:
        lab.start(*names)
        if hosts:
            _wait_state(hosts, "up")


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


@contextlib.contextmanager
def soft_deletes():
    """Restart the API so that it keeps deleted servers, for their owners to restore."""
    conf = layout.ETC / "nova.conf"
    usual = conf.read_text()

    def restart_with(text):
        conf.write_text(text)
        lab.processes.stop("nova-api")
        lab.start("nova-api")

    try:
        restart_with(f"{usual}\n[DEFAULT]\nreclaim_instance_interval = 3600\n")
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
    hosts = hosts or lab.computes()
    rng, fates = random.Random(seed), []

    def survives(called):
        if method not in (None, called):
            return True
        dropped = rng.random() < loss
        fates.append((called, dropped))
        return not dropped

    with contextlib.ExitStack() as relays:
        for cell in layout.CELLS:
            if queues := [f"compute.{host}" for host in hosts if _COMPUTES[host] == cell]:
                relays.enter_context(_relay(cell, queues, survives))
        yield fates


@contextlib.contextmanager
def _relay(cell, queues, survives):
    """Route the messages for `queues` through us, and pass on the survivors."""
    bus = kombu.Connection(
        layout.LOOPBACK, port=layout.PORTS["rabbitmq"], virtual_host=layout.vhost(cell)
    )
    done = threading.Event()

    def forward(message):
        if survives(json.loads(json.loads(message.body)["oslo.message"])["method"]):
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
            channel.queue_bind(tap, _EXCHANGE, queue)
            channel.queue_unbind(queue, _EXCHANGE, queue)
        thread = threading.Thread(target=pump)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            for queue in queues:
                channel.queue_bind(queue, _EXCHANGE, queue)
