"""It replaces any YARN lab with a cluster of its own, so no other test shares its process."""

import os

import pytest

from evidence.locality import cases
from evidence.locality.measure import measure
from evidence.locality.tables import tables
from sim_harness.experiments.locality.configurations import STOCK


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make network namespaces")
def test_only_stock_novas_servers_send_their_data_between_regions():
    (traffic,) = tables(measure(quick=True))
    for case, row in zip(cases.QUICK, traffic.rows, strict=True):
        size_mb = case.lab_gigabytes * 1024
        if case.scheduler == STOCK:
            assert row.predicted >= size_mb
            # Headers, heartbeats and the file system's own blocks come on top.
            assert 0.9 * row.predicted < row.measured.value < 2 * row.predicted
        else:
            assert row.measured.value < 0.05 * size_mb
