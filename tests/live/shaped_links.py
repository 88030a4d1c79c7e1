"""A tree of links with limited rates, and machines that can be plugged in anywhere on it.

Each place is a bridge, and each link a veth pair with a token bucket at both ends.
"""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.live.namespaces import Namespaces, join

_FABRIC = "fabric"
_QUEUE = "30ms"
_PROBE_PORT = 5201


class ShapedLinks(Namespaces):
    """A link is a pair of places, and stands for the direction from the first to the second."""

    def lay(self, links):
        """Make these links and their reverses, with no limit. They must not form a loop."""
        places = sorted({place for link in links for place in link})
        self._numbers = {place: number for number, place in enumerate(places)}
        self._pairs = sorted({tuple(sorted(link)) for link in links})
        self._is_shaped = False
        self.addresses = {}
        self.add(_FABRIC)
        commands = [f"link add {self._bridge(place)} up type bridge" for place in places]
        for one, other in self._pairs:
            there, back = self._port(one, other), self._port(other, one)
            commands += [
                f"link add {there} type veth peer name {back}",
                f"link set {there} master {self._bridge(one)} up",
                f"link set {back} master {self._bridge(other)} up",
            ]
        self._ip(_FABRIC, *commands)

    def add_machine(self, node):
        """Make a machine that is not plugged in yet. Its name has at most 15 characters."""
        self.add(node)
        # The kernel's default may be BBR, whose probing would be much of a short transfer.
        script = "echo reno >/proc/sys/net/ipv4/tcp_congestion_control"
        self.run(node, "sh", "-e", stdin=script, check=True)
        self.addresses[node] = f"10.77.0.{len(self.addresses) + 1}"
        peer = f"peer name card netns {self._prefix}{node}"
        self._ip(_FABRIC, f"link add name {node} up type veth {peer}")
        self._ip(node, f"address add {self.addresses[node]}/24 dev card", "link set card up")

    def plug(self, places):
        """Move machines to these places. They keep their addresses and connections."""
        self._ip(
            _FABRIC,
            *(f"link set dev {node} master {self._bridge(at)}" for node, at in places.items()),
            *(f"link set {self._bridge(place)} type bridge fdb_flush" for place in self._numbers),
        )

    def shape(self, rates):
        """Limit each link to its bytes a second, headers included. With none, lift every limit."""
        commands = []
        for link in self._links():
            if rates:
                bucket = f"rate {rates[link]:.0f}bps burst {max(rates[link] / 200, 2**13):.0f}"
                commands += [f"replace dev {self._port(*link)} root tbf {bucket} latency {_QUEUE}"]
            elif self._is_shaped:
                commands += [f"delete dev {self._port(*link)} root"]
        script = "".join(f"qdisc {command}\n" for command in commands)
        self.run(_FABRIC, "tc", "-batch", "-", stdin=script, check=True)
        self._is_shaped = bool(rates)

    def sent(self):
        """The bytes that each link has carried so far."""
        shown = self.run(_FABRIC, "ip", "-json", "-stats", "link", check=True).stdout
        by_port = {port["ifname"]: port["stats64"]["tx"]["bytes"] for port in json.loads(shown)}
        return {link: by_port[self._port(*link)] for link in self._links()}

    def throughput(self, sender, receiver, seconds):
        """The bytes a second of one TCP stream, after a quarter of `seconds` to get up to speed."""
        address = (self.addresses[receiver], _PROBE_PORT)
        listener = self._call_in(receiver, socket.create_server, address)
        sending = self._call_in(sender, socket.create_connection, address, 60)
        with listener, sending, ThreadPoolExecutor() as pool, listener.accept()[0] as receiving:
            pool.submit(_send_until_refused, sending)
            _receive(receiving, seconds / 4)
            return _receive(receiving, seconds)

    def file(self, node):
        """The file of a machine's network namespace."""
        return Path("/run/netns") / (self._prefix + node)

    def _call_in(self, node, function, *arguments):
        with self.file(node).open() as there, ThreadPoolExecutor(1) as thread:
            thread.submit(join, there).result()
            return thread.submit(function, *arguments).result()

    def _links(self):
        return [link for pair in self._pairs for link in (pair, pair[::-1])]

    def _bridge(self, place):
        return f"place{self._numbers[place]}"

    def _port(self, start, end):
        return f"from{self._numbers[start]}to{self._numbers[end]}"


def _send_until_refused(connection):
    while True:
        connection.sendall(bytes(2**16))


def _receive(connection, seconds):
    start, total = time.monotonic(), 0
    while (elapsed := time.monotonic() - start) < seconds:
        total += len(connection.recv(2**20))
    return total / elapsed
