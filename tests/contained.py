"""Sites and rules that the tests of containment share."""

import os
from datetime import timedelta

from fairhop.conf import settings
from fairhop.containment import file
from fairhop.policy.rules import Mode, Policy, Rule, Size
from fairhop.snapshot import Snapshot
from sim_harness.fakes.cloud import FakeCloud
from sim_harness.fakes.cluster import FakeTransport
from tests.samples import NOW

SALT = "pepper-and-salt"
ID = "0123456789abcdef" * 2


def quarantine(tenant, *hosts, nodes="5%", enforce=True):
    """Return a quarantine rule, which is enforced by default."""
    return Rule(tenant, Mode.QUARANTINE, Size(nodes), hosts, enforce)


def cap(tenant, nodes, enforce=True):
    """Return a cap rule, which is enforced by default."""
    return Rule(tenant, Mode.CAP, Size(nodes), (), enforce)


def save(path, *rules, **exempt):
    """Write the rules as of five minutes before NOW, and return the file's digest."""
    by_mode = {Mode(mode): frozenset(tenants) for mode, tenants in exempt.items()}
    path.write_bytes(file.dumps(Policy(SALT, rules, by_mode)))
    written = (NOW - timedelta(minutes=5)).timestamp()
    os.utime(path, (written, written))
    return file.load(path).digest


def cloud_of(hosts):
    """Return a cloud with hosts c1, c2... and its projects a and b.

    Each host has 64 CPU, 15,872 MiB of memory and 500 GiB of disk.
    """
    cloud = FakeCloud(NOW)
    for number in range(1, hosts + 1):
        cloud.add_host(f"c{number}")
    return cloud, cloud.add_project("a"), cloud.add_project("b")


def rules(path):
    """Return the rules in a containment file."""
    return file.load(path).policy.rules


def cluster_snapshot(cluster):
    """Return a Snapshot of a model cluster."""
    return Snapshot([FakeTransport(cluster).collect(settings.defaults())])
