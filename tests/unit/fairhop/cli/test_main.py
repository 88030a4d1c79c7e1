"""Ctrl-C, a closed pipe and a lack of memory end the process with one line or none."""

import os
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from unittest.mock import Mock

import pytest

from fairhop.cli.daemon import repeat
from fairhop.formats.exceptions import describe
from tests.samples import ROOT

SNAPSHOT = ROOT / "tests/released/0.1.0/snapshot.json"
AUDIT = ("audit", "--snapshot", SNAPSHOT, "--fail-on", "never")
HOPS = ("topology", "hops", ROOT / "etc/topology.yaml", "ceph-east", "compute-05")
# Runs `trouble` as the named module is about to be imported.
DRIVER = """
import os, signal, sys

def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)
    signal.pause()

def ctrl_c_as_another_error():
    try:
        ctrl_c()
    except KeyboardInterrupt:
        pass
    raise ImportError("initialization failed")

def ctrl_c_in_a_finaliser():
    type("Garbage", (), {{"__del__": lambda self: ctrl_c()}})()
    signal.pause()

def exit_with_text():
    sys.exit("no licence")

def out_of_memory():
    bytearray(2**60)

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            {trouble}()

sys.meta_path.insert(0, Finder())
from fairhop.cli.main import main
sys.exit(main())
"""
AT_START, LOADING_COMMAND, LOADING_CHECKS = "cliff", "fairhop.cli.audit", "nova_filters.checks"


def run(*arguments, module="", trouble="print", **options):
    code = DRIVER.format(module=module, trouble=trouble)
    options.setdefault("stdout", subprocess.DEVNULL)
    options.setdefault("stderr", subprocess.PIPE)
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    command = [sys.executable, "-c", code, *map(str, arguments)]
    options["env"] = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, text=True, timeout=120, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("module", "trouble"),
    [
        ("fairhop.cli.signals", "ctrl_c"),
        (AT_START, "ctrl_c_as_another_error"),
        (LOADING_COMMAND, "ctrl_c_as_another_error"),
        (LOADING_COMMAND, "ctrl_c_in_a_finaliser"),
        (LOADING_CHECKS, "ctrl_c"),
        (LOADING_CHECKS, "ctrl_c_as_another_error"),
    ],
)
def test_ctrl_c(module, trouble):
    assert run(*AUDIT, module=module, trouble=trouble) == (130, "")


@pytest.mark.parametrize("module", [AT_START, LOADING_COMMAND, LOADING_CHECKS])
def test_out_of_memory(module):
    assert run(*AUDIT, module=module, trouble="out_of_memory") == (1, "fairhop: out of memory\n")


@pytest.mark.parametrize("arguments", [HOPS, ["--help"], ["drf", "--help"], ["--version"]])
def test_a_closed_pipe(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        status, error = run(*arguments, stdout=pipe)
    assert error == ""
    assert status == 141 or "--help" in arguments  # The pager of --help ignores a closed pipe.


def test_an_error_keeps_its_status_when_stderr_is_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert run("audti", stderr=pipe)[0] == 2


def test_a_library_that_exits_with_a_message():
    assert run(module=AT_START, trouble="exit_with_text") == (1, "fairhop: no licence\n")


def test_a_daemon_outlives_a_lack_of_memory_and_stops_when_its_pipe_closes(caplog):
    with pytest.raises(BrokenPipeError):
        repeat(Mock(side_effect=[MemoryError, BrokenPipeError]), timedelta())
    logged = [(record.message, record.exc_info) for record in caplog.records]
    assert logged == [("This run failed: out of memory", None)]


def test_a_full_disk_behind_stdout():
    with Path("/dev/full").open("w") as full:
        status, error = run(*HOPS, stdout=full)
    assert (status, error) == (1, "fairhop: cannot write the output: No space left on device\n")


def test_a_closed_stdout():
    status, error = run(*HOPS, preexec_fn=lambda: os.close(1))
    assert (status, error) == (1, "fairhop: standard output is closed; name a file with -o\n")


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (AssertionError(), "AssertionError"),
        (ImportError("Advice\n\nThe cause"), "ImportError: The cause"),
        (ValueError("The cause\n(See the manual)"), "ValueError: The cause"),
        (
            ImportError("x.so: failed to map segment"),
            "cannot load a library, probably for lack of memory: x.so: failed to map segment",
        ),
        (OSError(12, "Cannot allocate memory"), "out of memory"),
    ],
)
def test_an_unexpected_error_is_never_blank(error, text):
    assert describe(error) == text
