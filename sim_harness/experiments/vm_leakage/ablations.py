"""The parts whose removal makes the claims fail."""

from typing import Any

from fairhop.policy.orphans import ClaimStatus, judge_claim
from sim_harness.experiment import Ablation

NO_RESENDING, NO_PERSISTENCE = "no-resending", "no-persistence"
NO_CREATION_CONTROL, IGNORED_CLAIMS = "no-creation-control", "ignored-claims"
NO_LOSS, SAFE_CONFIRMATIONS = "no-loss", "safe-confirmations"
_JUDGE = "fairhop.policy.orphans.judge_claim"
_WORLD = "sim_harness.experiments.vm_leakage.world.World"


def _as_if_unclaimed(**facts: Any) -> ClaimStatus:
    facts["claimed"] = False
    return judge_claim(**facts)


ABLATIONS = {
    NO_RESENDING: Ablation(
        "The terminator performs no step.",
        replaces={
            "fairhop.reaper.terminator.Terminator._act": (
                lambda self, case, budget, plan, finding: self._pending(case, finding)
            )
        },
    ),
    NO_PERSISTENCE: Ablation(
        "The terminator is overdue at its second try.",
        replaces={"fairhop.policy.backoff.Schedule.is_overdue": lambda self, elapsed: elapsed > 0},
    ),
    NO_CREATION_CONTROL: Ablation(
        "No VM is ever judged to be unclaimed.",
        replaces={_JUDGE: lambda **_: ClaimStatus.UNKNOWN},
    ),
    IGNORED_CLAIMS: Ablation(
        "A VM is judged to be unclaimed even if its owner has asked about it.",
        replaces={_JUDGE: _as_if_unclaimed},
    ),
    NO_LOSS: Ablation(
        "No message is lost, whatever the loss rate.",
        replaces={f"{_WORLD}._is_lost": lambda _: False},
    ),
    SAFE_CONFIRMATIONS: Ablation(
        "No answer to a request for VMs is lost.",
        replaces={f"{_WORLD}.delivers_confirmation": lambda *_: True},
    ),
}
