"""Trains Stable-Baselines3's PPO on dispatch. It needs `pip install stable-baselines3`."""

import sys
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

ENV = "cloudsim_bridge:CloudSim/Dispatch-v0"


class Sb3Envs(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets within the last step."""

    def __init__(self, envs: gymnasium.vector.VectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        seeds, self._seeds = self._seeds, [None] * self.num_envs
        return self.envs.reset(seed=seeds)[0]  # type: ignore[arg-type]

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        states, rewards, terminated, truncated, _ = self.envs.step(self.actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in ended]
        if ended.any():
            for env in np.flatnonzero(ended):
                infos[env] = {
                    "terminal_observation": states[env],
                    "TimeLimit.truncated": truncated[env],
                }
            states = self.envs.reset(options={"reset_mask": ended})[0]
        return states, rewards, ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return list(getattr(self.envs, method_name)(*args, **kwargs))

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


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
