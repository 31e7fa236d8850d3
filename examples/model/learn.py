"""Learns a dispatch policy for FailingCluster through Gymnasium, by the cross-entropy method.

It compiles the model's source, unless overrides name other classes, such as those that Maven made.
"""

import sys
from pathlib import Path

import gymnasium
import numpy as np

SOURCE = Path(__file__).parent / "src/main/java/org/example/FailingCluster.java"
TRAINING_SEEDS, TEST_SEEDS = range(2_000_000, 2_000_004), range(5)


def episode(env: gymnasium.Env, weights: np.ndarray, seed: int) -> float:
    """Each job goes to the VM with the highest weighted sum of its wait and its speed."""
    _, info = env.reset(seed=seed)
    while "summary" not in info:
        scores = weights @ [info["vms"]["wait_s"] / 10, info["vms"]["speed"]]
        *_, info = env.step(np.where(info["action_mask"], scores, -np.inf).argmax())
    return info["summary"]["reward"]


if __name__ == "__main__":
    env = gymnasium.make(
        "cloudsim_bridge:CloudSim/Model-v0",
        overrides=[*(sys.argv[1:] or [f"scenario={SOURCE}"]), "scenario.decision=dispatch"],
        info=("action_mask", "vms"),
    )
    rng, mean, deviation = np.random.default_rng(0), np.zeros(2), np.ones(2)
    print(f"reward before: {np.mean([episode(env, mean, seed) for seed in TEST_SEEDS]):.2f}")
    for seed in TRAINING_SEEDS:
        trials = rng.normal(mean, deviation, (10, 2))
        best = trials[np.argsort([episode(env, each, seed) for each in trials])[-3:]]
        mean, deviation = best.mean(axis=0), best.std(axis=0) + 0.05
    print(f"reward after: {np.mean([episode(env, mean, seed) for seed in TEST_SEEDS]):.2f}")
    env.close()
