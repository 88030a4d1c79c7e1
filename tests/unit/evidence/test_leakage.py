"""How the leakage measurement counts."""

from math import inf

import pytest

from evidence.leakage import tally
from evidence.leakage.losses import Losses
from evidence.leakage.tally import Server


def test_a_server_is_an_orphan_from_when_nobody_wants_it_until_it_goes():
    servers = [
        Server("unheard", created=12, deleted=inf, reaped=inf),
        Server("let go", created=0, deleted=15, reaped=14),
        Server("held", created=0, deleted=inf, reaped=inf),
        Server("long gone", created=0, deleted=3, reaped=inf),
    ]
    wanted_until = {"let go": 5, "held": inf, "long gone": 2}
    assert tally.mean_orphans(servers, wanted_until, 10, 20) == pytest.approx((8 + 5) / 10)


def test_only_reaping_a_server_that_is_still_wanted_is_harm():
    servers = [Server(name, 0, 11, reaped=10) for name in ("held", "too soon", "after", "unheard")]
    servers.append(Server("untouched", 0, inf, reaped=inf))
    wanted_until = {"held": inf, "too soon": 12, "after": 9, "untouched": inf}
    assert tally.harmed(servers, wanted_until) == ["held", "too soon"]


def test_polls_do_not_change_which_creates_are_lost():
    def creates(polls):
        losses, fates = Losses(0.1, seed=1), []
        for _ in range(100):
            fates.append(losses.survives("a", "POST"))
            for _ in range(polls):
                losses.survives("b", "GET")
        assert losses.counts("a") == {"sent_a": 100, "lost_a": fates.count(False)}
        return fates

    assert creates(polls=0) == creates(polls=3)
    assert 2 < creates(polls=0).count(False) < 20
