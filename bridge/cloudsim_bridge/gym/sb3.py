"""A Gymnasium vector environment as Stable-Baselines3 takes it. It needs the sb3 extra."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv


class Sb3Envs(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets within the last step."""

    def __init__(self, envs: gymnasium.vector.VectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        seeds, self._seeds = self._seeds, [None] * self.num_envs
        return self.envs.reset(seed=seeds)[0]  # type: ignore[arg-type]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        states, rewards, terminated, truncated, _ = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for env in np.flatnonzero(ended):
            cut_off = bool(truncated[env] and not terminated[env])
            infos[env] = {"terminal_observation": states[env], "TimeLimit.truncated": cut_off}
        if ended.any():
            states = self.envs.reset(options={"reset_mask": ended.copy()})[0]
        return states, rewards, ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        owner: Any = self.envs.unwrapped
        if hasattr(owner, attr_name) or not hasattr(owner, "get_attr"):
            return self._chosen([getattr(owner, attr_name)] * self.num_envs, indices)
        return self._chosen(owner.get_attr(attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        owner: Any = self.envs.unwrapped
        if hasattr(owner, method_name):
            return self._chosen(getattr(owner, method_name)(*args, **kwargs), indices)
        return self._chosen(owner.call(method_name, *args, **kwargs), indices)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return self._chosen([False] * self.num_envs, indices)

    def _chosen(self, values: Any, indices: Any) -> list[Any]:
        return [values[index] for index in self._get_indices(indices)]
