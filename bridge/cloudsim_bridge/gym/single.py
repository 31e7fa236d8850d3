"""One simulation as a `gymnasium.Env`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym import episodes
from cloudsim_bridge.gym.spaces import action_space
from cloudsim_bridge.wire.simulator import Outcome


class CloudSimEnv(gymnasium.Env[np.ndarray, Any]):
    """`info` names the tensors that each step's info holds, besides the state."""

    metadata = episodes.METADATA

    def __init__(
        self,
        environment: str,
        overrides: Sequence[str] = (),
        action: str = "",
        info: Sequence[str] = ("action_mask",),
        render_mode: str | None = None,
    ) -> None:
        self.simulator, self._first_seed = episodes.open_simulator(
            environment, overrides, action, info, render_mode, envs=1
        )
        self.observation_space = episodes.observation_space(self.simulator)
        self.action_space = action_space(self.simulator.action)
        self.render_mode, self.metadata = render_mode, episodes.metadata(environment)
        self._info = info
        self._observation: dict[str, np.ndarray] | None = None
        self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        super().reset(seed=seed)
        return self._take(self.simulator.reset([episodes.episode_seed(seed, self.np_random)]))

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise BridgeError("no episode is running; call reset()")
        outcome = self.simulator.step_one(action)
        state, info = self._take(outcome)
        ended, cut_off = not self._running, self.simulator.time_limited
        return state, float(outcome.rewards[0]), ended and not cut_off, ended and cut_off, info

    def action_masks(self) -> np.ndarray:
        """The current mask, under the name that maskable learners look for."""
        return episodes.action_masks(self.simulator, self._observation)[0]

    def datacenter(self) -> Any:
        """The live CloudSim Plus `Datacenter`, through py4j."""
        return self.simulator.datacenter()

    def render(self) -> Any:
        return episodes.rendered(self.simulator, self._observation, 0) if self.render_mode else None

    def close(self) -> None:
        self.simulator.close()

    def _take(self, outcome: Outcome) -> tuple[np.ndarray, dict[str, Any]]:
        self._observation, self._running = outcome.observation, not outcome.summaries
        info: dict[str, Any] = {name: outcome.observation[name][0] for name in self._info}
        if outcome.summaries:
            info["summary"] = outcome.summaries[0]
        return episodes.handed_over(outcome.observation["state"])[0], info
