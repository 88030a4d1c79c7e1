"""A full disk or Ctrl-C leaves what was there before, whole."""

import contextlib
import resource
import sqlite3
from datetime import datetime, timedelta, timezone

import pytest
import sqlalchemy as sa

CLOUD = ("--os-cloud", "mock")
WRITERS = ["snapshot -o a.json", "audit -o a.html", "audit -o a.csv", "publish -o a.json"]


@contextlib.contextmanager
def no_file_larger_than(size):
    """Writes fail in the kernel, partway, as they do on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("trouble", ["full disk", "ctrl-c"])
def test_the_old_file_stays(fairhop, http, tmp_path, mocker, writer, trouble):
    *command, name = writer.split()
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / name).write_text("old")
    if trouble == "ctrl-c":
        mocker.patch("os.fsync", side_effect=KeyboardInterrupt)
        assert fairhop(*command, folder / name, *CLOUD).status == 130
    else:
        with no_file_larger_than(100):
            result = fairhop(*command, folder / name, *CLOUD)
        assert (result.status, "cannot write" in result.err) == (1, True)
    assert {file.name: file.read_text() for file in folder.iterdir()} == {name: "old"}


@pytest.mark.parametrize("trouble", ["full disk", "ctrl-c"])
def test_nothing_is_deleted_that_the_journal_could_not_hold(fairhop, http, tmp_path, trouble):
    store = tmp_path / "store.db"
    reap = ("reap", *CLOUD, "--once", "--apply", "--store", store)
    assert fairhop(*reap).status == 0
    http.cloud.now = datetime.now(timezone.utc) - timedelta(minutes=5)
    server = http.cloud.boot("stuck", http.a, http.cloud.hosts["c1"])
    http.cloud.delete(server, lost=True)

    def interrupt(_connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO journal"):
            raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        if trouble == "ctrl-c":
            sa.event.listen(sa.Engine, "after_cursor_execute", interrupt)
            stack.callback(sa.event.remove, sa.Engine, "after_cursor_execute", interrupt)
        else:
            stack.enter_context(no_file_larger_than(100))
        assert fairhop(*reap).status == (130 if trouble == "ctrl-c" else 1)

    assert server.vm_state == "active"
    with contextlib.closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    journal = fairhop("journal", "--store", store, "-f", "json").json
    assert journal == {"entries": [], "open_cases": []}
    assert (fairhop(*reap).status, server.vm_state) == (0, "deleted")
