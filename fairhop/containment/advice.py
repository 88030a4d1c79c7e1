"""Wording that the audit's remedies and `fairhop contain` share."""

from fairhop.audit import Evidence, Step, Subject
from fairhop.conf.settings import Settings
from fairhop.policy.rules import EVERYONE, Rule

ALREADY_QUARANTINED = Step(
    "It is already quarantined, which places only new work: remove or move what runs outside.",
    expect="The finding goes once nothing of it runs outside.",
)
_NO_FILE = (
    "That needs containment, which is not set up: install the scheduler's plugin, and give it and "
    "fairhop the same `containment_file`."
)
_IS_SET_UP = "`fairhop contain show` lists no rules, and no error."
CAP_WARNING = (
    "A cap alone helps little and can hurt: a wide job still meets one of the tenant's nodes, "
    "where its load is now crowded. To protect the others, use a quarantine."
)


def quarantine_steps(
    evidence: Evidence, settings: Settings, tenant: str, why: str
) -> tuple[Step, ...]:
    """Return the steps that try a quarantine of `tenant`, and then enforce it.

    `why` is a sentence that says when to do so.
    """
    fairhop, words = evidence.commands(settings).fairhop, ("contain", "set", "--enforce")
    # Not which nodes: those depend on the salt, which a file gets only when it is first written.
    preview = "First see how many nodes it would get."
    has_file = bool(settings["containment_file"])
    return (
        *[Step(f"{why} {_NO_FILE}", expect=_IS_SET_UP)] * (not has_file),
        fairhop(
            f"{why} {preview}" if has_file else preview,
            (*words, "--dry-run"),
            [tenant],
            expect="It shows their capacity, and whether everyone still fits. Nothing changes.",
        ),
        fairhop(
            "Quarantine it.",
            words,
            [tenant],
            expect="Its new work goes only to those nodes. What runs now stays where it is.",
        ),
    )


def rule_subject(rule: Rule, name: str = "") -> Subject:
    """Return the Subject of findings and journal entries about `rule`."""
    if rule.tenant == EVERYONE:
        return Subject("cap", EVERYONE, "everyone")
    return Subject("tenant", rule.tenant, name or rule.name or rule.tenant)
