"""Parses how an application finished, where its ApplicationMaster ran, and whose fault it was."""

import re
from typing import Any, NamedTuple

from fairhop.policy.trust import Fault
from yarn_policies.conditions import ENDED
from yarn_policies.rest.responses.hadoop_json import flag, items
from yarn_policies.sections import RUN_TAG_PREFIX

_EXIT = re.compile(r"AM Container for appattempt_[0-9_]+ exited with +exitCode: (-?\d+)")
_ATTEMPT = re.compile(r"container_(?:e\d+_)?\d+_\d+_(\d+)_\d+")
_NODE_FAULTS = (-100, -101)  # ContainerExitStatus: the node was lost, or its disks failed.
_NOT_STARTED = -1000  # Such as a failed localization, which the node or the user may have caused.
# The shell's codes for SIGILL, SIGABRT, SIGBUS, SIGKILL, SIGSEGV and SIGTERM. A program may bring
# these on itself, but so do a node's faulty memory, its disks and its kernel's OOM killer.
_SIGNALLED = (132, 134, 135, 137, 139, 143)
_NO_EXIT_CODE = ("Error launching", "ApplicationMaster for attempt")  # The latter timed out.


class AppOutcome(NamedTuple):
    """How an application finished, if it has."""

    id: str
    user: str
    name: str
    work: str  # Its id, or for a copy from `fairhop replicate`, what all the run's copies share.
    host: str | None  # Of its latest ApplicationMaster.
    attempts: int
    has_ended: bool
    at: float  # When it finished, or 0.
    fault: Fault | None  # For a finished application, None means success.
    why: str
    is_managed: bool
    was_preempted: bool
    was_rejected: bool  # By the scheduler, as for an unknown queue, before any attempt ran.


class AppAttempt(NamedTuple):
    """An application attempt, the host of its ApplicationMaster, and when it finished."""

    number: int
    host: str
    at: float


def outcomes(body: Any) -> list[AppOutcome]:
    """Parse /apps."""
    return [_outcome(each) for each in items(body["apps"], "app")]


def outcome(body: Any) -> AppOutcome:
    """Parse /apps/ID."""
    return _outcome(body["app"])


def _outcome(found: Any) -> AppOutcome:
    attempt = _ATTEMPT.search(found.get("amContainerLogs") or "")
    fault, why = _fault_and_reason(found)
    return AppOutcome(
        id=str(found["id"]),
        user=str(found["user"]),
        name=str(found.get("name", "")),
        work=_work(found),
        host=_host(found.get("amHostHttpAddress")),
        attempts=int(attempt[1]) if attempt else 1,
        has_ended=found["state"] in ENDED,
        at=int(found.get("finishedTime", 0)) / 1000,
        fault=fault,
        why=why,
        is_managed=not flag(found.get("unmanagedApplication")),
        was_preempted=int(found.get("numAMContainerPreempted", 0)) > 0,
        # Knox blanks the address of an ApplicationMaster that ran, but keeps the key.
        was_rejected=found["state"] == "FAILED" and found.get("amHostHttpAddress") is None,
    )


def _work(found: Any) -> str:
    tags = str(found.get("applicationTags", "")).split(",")
    run = min((tag for tag in tags if tag.startswith(RUN_TAG_PREFIX)), default=None)
    # With the user, since anyone can copy a tag.
    return f"{found['user']} {run}" if run else str(found["id"])


def _fault_and_reason(found: Any) -> tuple[Fault | None, str]:
    """Return whose fault a failure was, and why.

    Only a FAILED application's diagnostics are YARN's own. In other states the ApplicationMaster
    writes them.
    """
    diagnostics = str(found.get("diagnostics") or "").strip()
    first_line = diagnostics.partition("\n")[0]
    if found["state"] != "FAILED":
        status = str(found.get("finalStatus"))
        if status == "SUCCEEDED":
            return None, "it reported success"
        return Fault.USER, first_line[:200] or f"it ended as {status}"
    if not (exited := _EXIT.search(first_line)):
        has_no_exit_code = any(mark in first_line for mark in _NO_EXIT_CODE)
        return Fault.UNKNOWN if has_no_exit_code else Fault.USER, first_line[:200]
    code = int(exited[1])
    why = f"it exited with {code}"
    if code == 0:  # A plain command, which never told YARN that it had finished.
        return None, why
    if code in _NODE_FAULTS:
        return Fault.HOST, f"{why}: its node, or its node's disks, failed"
    if code == _NOT_STARTED:
        return Fault.UNKNOWN, f"{why}: it could not start"
    if code in _SIGNALLED:
        return Fault.UNKNOWN, f"{why}: a signal ended it"
    return Fault.USER, why


def app_attempts(body: Any) -> list[AppAttempt]:
    """Parse /apps/ID/appattempts, leaving out attempts that never had a host."""
    return sorted(
        AppAttempt(int(each["id"]), host, int(each.get("finishedTime", 0)) / 1000)
        for each in items(body["appAttempts"], "appAttempt")
        if (host := _host(each.get("nodeHttpAddress")))
    )


def _host(address: str | None) -> str | None:
    match = re.fullmatch(r"(?:https?://)?(.+):\d+", address or "")
    return match[1] if match else None
