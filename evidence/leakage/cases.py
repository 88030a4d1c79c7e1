"""The cases, and the settings that the lab's users and the simulator's share."""

from typing import NamedTuple


class Case(NamedTuple):
    """The share of messages that are lost, and whether the reaper runs."""

    name: str
    loss: float
    has_reaper: bool


LOSS = 0.1
NO_LOSS = Case("No loss", 0, has_reaper=False)
NO_REAPER = Case("Loss, no reaper", LOSS, has_reaper=False)
REAPER = Case("Loss and reaper", LOSS, has_reaper=True)
CASES = (NO_LOSS, NO_REAPER, REAPER)


class Setup(NamedTuple):
    """One cloud, its users and its reaper. Times are in the lab's seconds."""

    seconds: float
    speed_up: float = 1800
    users: int = 2
    capacity: int = 3  # Servers. Twice the mean demand, rounded.
    request_attempts: int = 8
    delete_attempts: int = 3
    # The simulator's and fairhop's default times, divided by `speed_up`.
    hold: float = 16
    think: float = 8
    request_pause: float = 0.5
    claim_window: float = 4
    # These cannot shrink so far, because Nova and the reaper do not work any faster.
    poll: float = 2
    polls: int = 10
    grace: float = 5
    reap_interval: float = 10
    stuck_after: float = 40  # Well after a user has given up on a build.


# The links on which messages are lost.
TO_API, FROM_API, TO_COMPUTE = "to_api", "from_api", "to_compute"
REAPER_TO_API, REAPER_FROM_API = "reaper_to_api", "reaper_from_api"
