import gc
import weakref

import pytest

from fairhop import audit
from fairhop.snapshot.gc_tuning import until_exit
from tests.samples import small_cloud, snapshot_of


def test_a_process_that_goes_on_gets_its_collector_and_its_memory_back():
    taken = snapshot_of(small_cloud()[0])
    site = weakref.ref(taken.sites[0])
    with pytest.raises(ZeroDivisionError), until_exit(taken):
        _ = 1 / gc.isenabled()
    del taken
    assert gc.isenabled()
    gc.collect()
    assert site() is None


def test_a_daemon_frees_an_audited_site_without_the_collector():
    taken = snapshot_of(small_cloud()[0])
    site = weakref.ref(taken.sites[0])
    with until_exit():
        audit.run(taken)
        del taken
        assert site() is None
