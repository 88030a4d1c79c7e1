"""The names of what is measured."""

RESOURCES = {"cpu": "CPU", "disk": "disk"}
CHECKS = {"cpu": "yarn.broad-overuse", "disk": "yarn.noisy-neighbour"}  # That should find each.
JOBS = ("narrow", "wide")

CALM = "no attack"
ATTACK = "attack"
QUARANTINE = "attack, quarantine"
CGROUPS_CALM = "no attack, cgroups"
CGROUPS = "attack, cgroups"
RESPONSE = "response"  # Not a job's time, but the operator's.


def case(resource: str, scene: str) -> str:
    """Return the name of a case in the results."""
    return f"{resource}: {scene}"
