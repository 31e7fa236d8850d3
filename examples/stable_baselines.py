"""Trains Stable-Baselines3's PPO on dispatch. It needs the sb3 extra."""

import sys

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from cloudsim_bridge.gym.sb3 import Sb3Envs

ENV = "cloudsim_bridge:CloudSim/Dispatch-v0"


def success_rate(model: PPO, scaling: VecNormalize) -> float:
    env = gymnasium.make(ENV, overrides=["scenario.jobs=1000"])
    state, info = env.reset(seed=0)
    while "summary" not in info:
        state, *_, info = env.step(model.predict(scaling.normalize_obs(state))[0])
    env.close()
    return info["summary"]["success_rate"]


if __name__ == "__main__":
    torch.set_num_threads(1)
    envs = VecNormalize(Sb3Envs(gymnasium.make_vec(ENV, 64, overrides=["scenario.jobs=500"])))
    model = PPO(
        "MlpPolicy", envs, 2e-3, n_steps=32, batch_size=256, n_epochs=4, gamma=0.5, seed=2_000_000
    )
    print(f"success before: {success_rate(model, envs):.3f}")
    model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 500_000)
    print(f"success after: {success_rate(model, envs):.3f}")
    envs.close()
