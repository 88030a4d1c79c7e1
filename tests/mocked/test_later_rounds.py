"""Which commands keep their answers from one read of a cloud to the next."""

import pytest

from tests.later_rounds import COMMANDS


def provider_calls(http):
    count = sum("/resource_providers/" in url for _, url in http.calls())
    http.mock.reset_mock()
    return count


@pytest.mark.parametrize(("bound", "later"), [("", 0), ("reread_rounds = 1", 10)])
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_later_round_asks_about_no_provider(command, bound, later, http, fairhop, write, mocker):
    http.cloud.boot("server", http.a, http.cloud.hosts["c1"])
    calls = []

    def twice(run, interval, **options):
        for _ in range(2):
            run()
            calls.append(provider_calls(http))

    mocker.patch("fairhop.cli.daemon.repeat", twice)
    conf = write("fairhop.conf", f"[fairhop]\n{bound}\n")
    assert fairhop(*command, "--os-cloud", "mock", "--config-file", conf).status == 0
    assert calls == [10, later]


@pytest.mark.parametrize("command", [("publish",), ("usage", "--record"), ("reap", "--once")])
def test_a_command_that_runs_once_reads_every_provider(command, http, fairhop):
    for _ in range(2):
        fairhop(*command, "--os-cloud", "mock")
        assert not any("allocation_candidates" in url for _, url in http.calls())
        assert provider_calls(http) == 10
