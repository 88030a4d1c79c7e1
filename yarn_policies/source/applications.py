"""Reads the live applications, and where their containers are, in two calls for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from fairhop.snapshot import Workload
from fairhop.snapshot.reading import Reading, read_each
from fairhop.words import count
from yarn_policies.conditions import ENDED, LIVE
from yarn_policies.rest import payloads
from yarn_policies.rest.manager import APPLICATION_ID, ResourceManager
from yarn_policies.rest.payloads import Container
from yarn_policies.sections import Application

__all__ = ["read_applications", "read_containers", "read_states", "workload"]

_ADVICE = "use an administrator (--yarn-user, or kinit)"


def read_applications(manager: ResourceManager, *, may_be_filtered: bool) -> Reading[Application]:
    """Those that we may not view are listed too. A gap means that some are not even listed."""
    reading: Reading[Application] = Reading()

    def counted() -> int:
        return manager.get("/metrics", payloads.live_applications) if may_be_filtered else 0

    with reading.attempt("list the applications"):
        listed = manager.get("/apps", payloads.applications, states=",".join(LIVE))
        reading.found = {each.id: each for each in listed if each.state not in ENDED}
    if reading.gaps:
        return reading
    with reading.attempt("count the applications"):
        if counted() > len(reading.found):
            # Some may have come since. Those that were there before and after a list are in it.
            before = counted()
            again = manager.get("/apps", payloads.applications, states=",".join(LIVE))
            if (missing := min(before, counted()) - len(again)) > 0:
                reading.gaps.append(
                    f"{count(missing, 'application')} cannot be listed by "
                    f"{manager.transport.user}; {_ADVICE}"
                )
    if odd := [name for name in reading.found if not APPLICATION_ID.fullmatch(name)]:
        reading.gaps.append(f"the list has {count(len(odd), 'malformed application id')}")
        reading.found = {name: each for name, each in reading.found.items() if name not in odd}
    return reading


def read_states(
    manager: ResourceManager, listed: Reading[Application], workers: int
) -> Reading[Application]:
    """Add the states that a list hides, and drop what has ended since."""

    def read(name: str) -> str:
        return manager.find(f"/apps/{name}/state", payloads.state) or ENDED[0]

    states = read_each({name: name for name in listed.found}, read, "the state", workers)
    found = {
        name: replace(each, inner_state=states.found.get(name))
        for name, each in listed.found.items()
        if states.found.get(name) not in ENDED
    }
    return Reading(found, [*listed.gaps, *_hidden(manager, found.values()), *states.gaps])


def read_containers(
    manager: ResourceManager, applications: Iterable[Application], workers: int
) -> Reading[list[Container]]:
    """By application. One that is missing is hidden, or could not be read."""
    known = {each.id: each for each in applications}

    def of_attempt(name: str, number: int) -> list[Container] | None:
        attempt = f"appattempt{name.removeprefix('application')}_{number:06}"
        return manager.find(f"/apps/{name}/appattempts/{attempt}/containers", payloads.containers)

    def read(name: str) -> list[Container]:
        if not known[name].containers:
            return []
        # Any attempt that exists is answered with the containers of the current one.
        found = of_attempt(name, known[name].attempt)
        if found is None and (kept := manager.find(f"/apps/{name}/appattempts", payloads.attempts)):
            found = of_attempt(name, max(kept))
        return list({container.id: container for container in found or ()}.values())

    visible = {name: name for name, each in known.items() if not each.is_hidden}
    reading = read_each(visible, read, "the containers", workers)
    reading.gaps += _hidden(manager, known.values())
    return reading


def workload(application: Application, containers: Iterable[Container] = ()) -> Workload:
    holds: dict[str, Counter[str]] = defaultdict(Counter)
    for container in containers:
        holds[container.node].update(container.holds)
    return Workload(
        id=application.id,
        name=application.name,
        tenant=application.user,
        state=application.state,
        created_at=application.started_at,
        holds={node: dict(amounts) for node, amounts in holds.items()},
    )


def _hidden(manager: ResourceManager, applications: Iterable[Application]) -> list[str]:
    hidden = sum(each.is_hidden for each in applications)
    gap = f"{manager.transport.user} may not view {count(hidden, 'application')}; {_ADVICE}"
    return [gap] if hidden else []
