"""The claims about the defences. The paper proposes no defence, so every claim is ours."""

import itertools
import math
from collections.abc import Iterator, Sequence

from fairhop.policy.rules import Size
from sim_harness.experiment import Claim
from sim_harness.experiments.containment.costs import CLUSTER, Costs
from sim_harness.experiments.containment.defences import LATE, NO_DEFENCE, Defence, Kind
from sim_harness.experiments.containment.trials import JOBS, RECOMMENDED, Case, Trials
from sim_harness.experiments.outcomes import our_claim
from sim_harness.measurement import Measurement, Value

AIM = 1.2


def _factor(ratio: Measurement, unit: str = "") -> Measurement:
    return ratio.with_unit(unit, prefix="x")


def _factors(ratios: Sequence[Measurement], unit: str = "") -> Value:
    if len(ratios) == 1:
        return _factor(ratios[0], unit)
    return f"{', '.join(str(_factor(ratio)) for ratio in ratios)} {unit}".rstrip()


def _is_above(measured: Measurement, bound: float) -> bool:
    """Return whether the whole confidence interval is above the bound."""
    return measured.value == math.inf or measured.low > bound


def quarantine_claim(trials: Trials) -> Claim:
    """Return the claim that the shipped policy keeps the attacker and the victim apart."""
    cases = itertools.product(trials.p.scenarios, JOBS, [RECOMMENDED])
    worst = max((trials.slowdown(Case(*case)) for case in cases), key=lambda ratio: ratio.value)
    doubt = ", too close to call" if worst.low < AIM < worst.high else ""
    return our_claim(
        "quarantine",
        f"A quarantine of 5% keeps both jobs within {AIM} times their normal time in every "
        "scenario.",
        _factor(worst, f"at worst{doubt}"),
        worst.value <= AIM,
        ablation="no-shards",
    )


def escape_claims(trials: Trials) -> Iterator[Claim]:
    """Yield the claim about ApplicationMasters outside a quarantine."""
    if 3 not in trials.p.scenarios:
        return
    loose = trials.slowdown(Case(3, "wide", RECOMMENDED, masters=100))
    yield our_claim(
        "masters-matter",
        "With 100 ApplicationMasters outside, as a blacklist alone would allow, it misses that aim "
        "for the wide job (scenario 3).",
        _factor(loose),
        _is_above(loose, AIM),
        ablation="harmless",
    )


def cap_claims(trials: Trials) -> Iterator[Claim]:
    """Yield the claims about when a cap helps and when it hurts."""
    scenarios, cap = trials.p.scenarios, Defence(Kind.CAP, "5%")
    wide = [trials.slowdown(Case(scenario, "wide", cap)) for scenario in scenarios]
    yield our_claim(
        "cap-is-not-enough",
        f"A cap of 5% on the attacker leaves the wide job over {AIM} times as late in every "
        "scenario.",
        _factors(wide),
        all(_is_above(ratio, AIM) for ratio in wide),
        ablation="harmless",
    )
    gains = [
        trials.time(Case(n, "small", NO_DEFENCE)) / trials.time(Case(n, "small", cap))
        for n in scenarios
    ]
    yield our_claim(
        "cap-helps-small",
        "That cap speeds up the small job in every scenario, if the attacker does not crowd.",
        _factors(gains, "as fast"),
        all(_is_above(gain, 1) for gain in gains),
        ablation="no-shards",
    )
    # In scenario 5 the job barely finishes with no defence, so there is little left to lose.
    for scenario in sorted({2, 3}.intersection(scenarios)):
        crowded = trials.time(Case(scenario, "wide", Defence(Kind.CAP, "10%"), crowds=True))
        loss = crowded / trials.time(Case(scenario, "wide", NO_DEFENCE))
        yield our_claim(
            f"cap-hurts-{scenario}",
            "If it crowds, a cap of 10% is worse for the wide job than no defence in "
            f"scenario {scenario}.",
            _factor(loss, "of no defence"),
            _is_above(loss, 1),
            ablation="no-shards",
        )


def late_claims(trials: Trials) -> Iterator[Claim]:
    """Yield the claims that speculative execution helps, and alone is not enough."""
    if 3 not in trials.p.scenarios:
        return
    gain = trials.time(Case(3, "wide", NO_DEFENCE)) / trials.time(Case(3, "wide", LATE))
    yield our_claim(
        "late-helps",
        "LATE speeds up the wide job in scenario 3.",
        _factor(gain, "as fast"),
        _is_above(gain, 1),
        ablation="no-backups",
    )
    late = trials.slowdown(Case(3, "wide", LATE))
    yield our_claim(
        "late-is-not-enough",
        f"LATE alone leaves the wide job over {AIM} times as late in scenario 3, as its backups "
        "meet the attacker too.",
        f"{_factor(late)}, from {_factor(trials.slowdown(Case(3, 'wide', NO_DEFENCE)))}",
        _is_above(late, AIM),
        ablation="harmless",
    )


def cost_claims(costs: Costs) -> Iterator[Claim]:
    """Yield the claims about what the defences cost when nobody attacks."""
    cost, free = costs.of(RECOMMENDED), costs.of(NO_DEFENCE)
    yield our_claim(
        "others-pay-little",
        "A quarantine of 5% leaves the others a usable replica of 99% of blocks, and adds under "
        "a tenth of a task's time to their wait.",
        f"{cost.local.others}%; wait {cost.wait.others}, from {free.wait.others}",
        cost.local.others.value >= 99 and cost.wait.others.value < free.wait.others.value + 0.1,
        ablation="no-sizes",
    )
    yield our_claim(
        "contained-pays",
        "The tenant inside, which may be innocent, loses that for most blocks and waits longer.",
        f"{cost.local.contained}%; wait {cost.wait.contained}, from {free.wait.contained}",
        cost.local.contained.value < 50
        and _is_above(cost.wait.contained, free.wait.contained.value),
        ablation="no-shards",
    )
    size, tenants = "10%", costs.p.tenants
    lost = costs.of(Defence(Kind.CAP_ALL, size)).unreachable
    expected = 100 * (1 - Size(size).of(CLUSTER.nodes) / CLUSTER.nodes) ** tenants
    yield our_claim(
        "out-of-reach",
        f"A cap of {size} on each of {tenants} tenants leaves {expected:.1f}% of the nodes to "
        "nobody, as independent shards would, to within 2 points.",
        lost.as_percentage(),
        abs(lost.value - expected) < 2,
        ablation="no-shards",
    )
