"""The parts of the shipped defences, and of the attack, that can be taken out."""

import numpy as np

from sim_harness.experiment import Ablation
from sim_harness.experiments.schedulers.ablations import NO_BACKUPS
from sim_harness.experiments.yarn_dos.ablations import HARMLESS

ABLATIONS = {
    "no-shards": Ablation(
        "The shard policy lets every tenant use every node.",
        replaces={
            "fairhop.policy.shards.Shards.mask": lambda shards, _: np.ones(len(shards.nodes), bool)
        },
    ),
    "no-sizes": Ablation(
        "A shard or a quarantine has half of the nodes, whatever its rule says.",
        replaces={"fairhop.policy.rules.Size.of": lambda _, nodes: nodes // 2},
    ),
    "no-backups": NO_BACKUPS,
    "harmless": HARMLESS,
}
