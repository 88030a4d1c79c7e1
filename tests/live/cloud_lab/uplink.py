"""Brings loopback ports of ours into another network namespace: uplink.py NAMESPACE PORT..."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.live.cloud_lab import forward
from tests.live.namespaces import join


def listen_in(namespace, ports):
    with Path(namespace).open() as there:
        join(there)
    return {forward.listen(int(port)): int(port) for port in ports}


if __name__ == "__main__":
    # Only that thread moves, and its sockets stay where they were made.
    with ThreadPoolExecutor(1) as visitor:
        routes = visitor.submit(listen_in, sys.argv[1], sys.argv[2:]).result()
    forward.serve(routes)
