"""Trains stock MaskablePPO on CloudSim/PlaceOne-v0, and reports it beside the rules.

python examples/maskable_ppo.py [CPU minutes] [overrides]. It needs the sb3 extra.
"""

import sys
import time

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import cloudsim_bridge as cb
from cloudsim_bridge.environments.placement.place_one import PlaceOneAgent
from cloudsim_bridge.gym.sb3 import Sb3Envs

OUT, DISCOUNT = "runs/maskable_ppo", 0.5


class MaskablePpo(PlaceOneAgent):
    def __init__(self, model: MaskablePPO) -> None:
        self.policy = model.policy

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> int:
        return int(self.policy.predict(observation, deterministic=True, action_masks=mask)[0])


if __name__ == "__main__":
    minutes, *overrides = sys.argv[1:] or ["10"]
    torch.set_num_threads(1)
    envs = gymnasium.make_vec("CloudSim/PlaceOne-v0", 16, overrides=overrides)
    scaled = VecNormalize(Sb3Envs(envs), norm_obs=False, gamma=DISCOUNT)
    model = MaskablePPO(
        "MlpPolicy", scaled, 1e-3, 256, 256, n_epochs=4, gamma=DISCOUNT, seed=2_000_000
    )
    end_s = time.process_time() + 60 * float(minutes)
    # Three rollouts at the least, however slow the machine.
    while time.process_time() < end_s or model.num_timesteps < 3 * 16 * 256:
        model.learn(16 * 256, reset_num_timesteps=False)
    envs.close()

    agent = MaskablePpo(model)
    for seed in range(5):
        for name in ("thr_mmt", "lr_mmt", "first_fit"):
            cb.run(
                cb.compose([*overrides, f"agent={name}", f"seed={seed}", f"out={OUT}/{name}{seed}"])
            )
        config = cb.compose([*overrides, f"seed={seed}", f"out={OUT}/ppo{seed}"])
        cb.run(config, agent=agent)
    report = cb.report(OUT, baseline="thr_mmt")
    print(*report.findings, f"The report is {report.page}", sep="\n")
