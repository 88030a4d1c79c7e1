"""Nova's API, conductor, scheduler and Placement in this process, with our plugins loaded."""

import sys
import warnings
from pathlib import Path

import fixtures
from nova.conf import CONF
from nova.tests.functional import integrated_helpers
from sqlalchemy.exc import SADeprecationWarning

import nova_filters.filters  # Here, as numpy calls os.uname, which Nova's tests forbid.
import nova_filters.weighers  # noqa: F401 - registers [fairhop]
from tests.samples import LAB_TOPOLOGY

WEIGHERS = [
    "nova.scheduler.weights.all_weighers",
    "nova_filters.weighers.LocationWeigher",
    "nova_filters.weighers.TrustWeigher",
]


class NovaTestCase(integrated_helpers.ProviderUsageBaseTestCase):
    compute_driver = "fake.MediumFakeDriver"  # 10 vCPUs and 8 GiB.
    hosts = ("c1", "c2", "c3", "c5")
    filters = ()

    def setUp(self):
        super().setUp()
        # Nova's tests make errors of these, and its own code causes some.
        warnings.filterwarnings("ignore", category=SADeprecationWarning)
        self.topology = Path(self.useFixture(fixtures.TempDir()).path, "topology.yaml")
        self.topology.write_text(LAB_TOPOLOGY.read_text())
        self.flags(topology_file=str(self.topology), group="fairhop")
        for host in self.hosts:
            self._start_compute(host)

    def useFixture(self, fixture):
        if type(fixture).__name__ == "OSAPIFixture":
            paste = str(Path(sys.prefix, "etc/nova/api-paste.ini"))
            self.flags(api_paste_config=paste, group="wsgi")
            self.flags(weight_classes=WEIGHERS, group="filter_scheduler")
            available = ["nova.scheduler.filters.all_filters", "nova_filters.filters.all_filters"]
            enabled = [*CONF.filter_scheduler.enabled_filters, *self.filters]
            self.flags(
                available_filters=available, enabled_filters=enabled, group="filter_scheduler"
            )
        return super().useFixture(fixture)

    def _clear_attrs(self):
        """Nova's version deletes attributes that pytest needs."""

    def boot(self, flavor=None, count=1, status="ACTIVE", **hints):
        """Boot servers in one request, and return their records once they have this status."""
        request = self._build_server(flavor_id=flavor, networks="none")
        request |= {"min_count": count, "return_reservation_id": True}
        answer = self.api.api_post("/servers", {"server": request, "os:scheduler_hints": hints})
        servers = self.api.get_servers(search_opts=answer.body)
        return [self._wait_for_state_change(server, status) for server in servers]

    def _wait_for_state_change(self, server, expected_status, max_retries=120, **more):
        # Nova's own five seconds are too few on a busy machine.
        return super()._wait_for_state_change(server, expected_status, max_retries, **more)

    def spy(self, owner, name):
        """A list that grows by each result of this function."""
        results, original = [], getattr(owner, name)

        def recording(*arguments):
            results.append(original(*arguments))
            return results[-1]

        self.useFixture(fixtures.MockPatchObject(owner, name, recording))
        return results

    def log_lines(self, containing):
        return [line for line in self.stdlog.logger.output.splitlines() if containing in line]


def hosts_of(servers):
    return sorted(server["OS-EXT-SRV-ATTR:host"] for server in servers)
