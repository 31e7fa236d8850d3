"""Many simulations as a `gymnasium.vector.VectorEnv`: one JVM, and one message a step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym import episodes
from cloudsim_bridge.wire.simulator import Outcome


class CloudSimVectorEnv(VectorEnv):
    """Gives what a `SyncVectorEnv` of single environments would give."""

    metadata = episodes.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        environment: str,
        num_envs: int = 1,
        overrides: Sequence[str] = (),
        action: str = "",
        info: Sequence[str] = ("action_mask",),
        render_mode: str | None = None,
    ) -> None:
        self.simulator, self._first_seed = episodes.open_simulator(
            environment, overrides, action, info, render_mode, num_envs
        )
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = episodes.observation_space(self.simulator)
        self.single_action_space = episodes.action_space(self.simulator)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._info = info
        self._rngs = [seeding.np_random()[0] for _ in range(num_envs)]
        self._observation: dict[str, np.ndarray] | None = None
        self._due: dict[int, int] = {}  # the seeds of the episodes that the next step starts

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """One seed gives environment i the seed + i. `options["reset_mask"]` resets only some."""
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(seed, seed + self.num_envs)
        elif seed is not None:
            seeds = seed
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        if not len(seeds) == len(mask) == self.num_envs:
            raise BridgeError(f"seeds and reset_mask need {self.num_envs} entries each")
        resets = {}
        for env in np.flatnonzero(mask).tolist():
            due = self._due.pop(env, None)
            if (given := seeds[env]) is not None:
                self._rngs[env], due = seeding.np_random(int(given))
            resets[env] = episodes.episode_seed(due, self._rngs[env])
        return self._take(self.simulator.step(None, resets))

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        episodes.latest(self._observation, "state")
        outcome = self.simulator.step(actions, self._due)
        self._due = {env: episodes.episode_seed(None, self._rngs[env]) for env in outcome.summaries}
        state, infos = self._take(outcome)
        ended, never = np.zeros((2, self.num_envs), bool)
        for env, summary in outcome.summaries.items():
            ended[env] = True
            # A batch of numbers has no null.
            values = {name: np.nan if value is None else value for name, value in summary.items()}
            infos = self._add_info(infos, {"summary": values}, env)
        terminated, truncated = (never, ended) if self.simulator.time_limited else (ended, never)
        return state, outcome.rewards.copy(), terminated, truncated, infos

    def action_masks(self) -> np.ndarray:
        return episodes.action_masks(self.simulator, self._observation)

    def render(self) -> Any:
        from cloudsim_bridge.gym.picture import draw  # Matplotlib is slow to import

        problem, envs = self.simulator.problem, range(self.num_envs)
        return (
            tuple(draw(problem, self._observation, e) for e in envs) if self.render_mode else None
        )

    def close_extras(self, **arguments: Any) -> None:
        if hasattr(self, "simulator"):  # Gymnasium also closes an environment that failed to open
            self.simulator.close()

    def _take(self, outcome: Outcome) -> tuple[np.ndarray, dict[str, Any]]:
        self._observation = outcome.observation
        infos = {name: outcome.observation[name] for name in self._info}
        infos |= {f"_{name}": np.ones(self.num_envs, bool) for name in self._info}
        return outcome.observation["state"].copy(), infos
