"""How the leakage measurement counts."""

from math import inf

import pytest

from evidence.leakage import tally
from evidence.leakage.losses import Losses
from evidence.leakage.tally import Server


def test_a_server_is_an_orphan_from_when_nobody_wants_it_until_it_goes():
    servers = [
        Server("unheard", created=12, deleted=inf, acted_on=inf),
        Server("let go", created=0, deleted=15, acted_on=14),
        Server("held", created=0, deleted=inf, acted_on=inf),
        Server("long gone", created=0, deleted=3, acted_on=inf),
    ]
    wanted_until = {"let go": 5, "held": inf, "long gone": 2}
    assert tally.mean_orphans(servers, wanted_until, 10, 20) == pytest.approx((8 + 5) / 10)


def test_only_reaping_a_server_that_is_still_wanted_is_harm():
    servers = [
        Server(name, 0, 11, acted_on=10) for name in ("held", "too soon", "after", "unheard")
    ]
    servers.append(Server("untouched", 0, inf, acted_on=inf))
    wanted_until = {"held": inf, "too soon": 12, "after": 9, "untouched": inf}
    assert tally.harmed(servers, wanted_until) == ["held", "too soon"]


def test_a_server_that_went_with_no_action_on_record_was_reaped_unless_its_owner_had_asked():
    servers = [Server(name, 0, 10, acted_on=inf) for name in ("awaited", "let go", "unheard")]
    wanted_until = {"awaited": 15, "let go": 10.7}  # Nova's 10 may be 10.9.
    assert [tally.reaped_at(server, wanted_until) for server in servers] == [10, inf, 10]
    assert tally.harmed(servers, wanted_until) == ["awaited"]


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
