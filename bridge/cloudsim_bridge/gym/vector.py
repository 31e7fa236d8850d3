"""Many simulations as a `gymnasium.vector.VectorEnv`: one JVM, and one message a step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym import episodes
from cloudsim_bridge.gym.spaces import action_space
from cloudsim_bridge.wire.simulator import Outcome

Stepped = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]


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
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if max_episode_steps is not None and max_episode_steps < 1 and max_episode_steps != -1:
            raise BridgeError(f"max_episode_steps is {max_episode_steps}; expected 1 or more")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = episodes.metadata(environment) | {"autoreset_mode": self.autoreset_mode}
        self._max_steps = np.inf if max_episode_steps in (None, -1) else max_episode_steps
        self.simulator, self._first_seed = episodes.open_simulator(
            environment, overrides, action, info, render_mode, num_envs
        )
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = episodes.observation_space(self.simulator)
        self.single_action_space = action_space(self.simulator.action)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = action_space(self.simulator.action, num_envs)
        self._info = info
        self._rngs = [seeding.np_random()[0] for _ in range(num_envs)]
        self._observation: dict[str, np.ndarray] | None = None
        self._due: list[int] = []  # the environments whose episodes have ended
        self._steps = np.zeros(num_envs, int)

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
        chosen = np.flatnonzero(mask).tolist()
        self._due = [env for env in self._due if env not in chosen]
        return self._take(
            self.simulator.step(None, self._restart({env: seeds[env] for env in chosen}))
        )

    def step(self, actions: Any) -> Stepped:
        self.step_async(actions)
        return self.step_wait()

    def step_async(self, actions: Any) -> None:
        """The simulator works while the caller goes on, until `step_wait`."""
        episodes.latest(self._observation, "state")
        if self._due and self.autoreset_mode == AutoresetMode.DISABLED:
            raise BridgeError(f"the episode of environment {self._due[0]} has ended; call reset()")
        self._steps += 1
        self.simulator.send(actions, self._restart(dict.fromkeys(self._due)))

    def step_wait(self) -> Stepped:
        outcome = self.simulator.receive()
        state, infos = self._take(outcome)
        terminated, truncated = np.zeros(self.num_envs, bool), self._steps >= self._max_steps
        for env, summary in outcome.summaries.items():
            (truncated if self.simulator.time_limited else terminated)[env] = True
            # A batch of numbers has no null.
            values = {name: np.nan if value is None else value for name, value in summary.items()}
            infos = self._add_info(infos, {"summary": values}, env)
        self._due = np.flatnonzero(terminated | truncated).tolist()
        if self._due and self.autoreset_mode == AutoresetMode.SAME_STEP:
            state, infos = self._reset_at_once(state, infos, terminated | truncated)
        return state, outcome.rewards.copy(), terminated, truncated, infos

    def action_masks(self) -> np.ndarray:
        return episodes.action_masks(self.simulator, self._observation)

    def render(self) -> Any:
        frames = (
            episodes.rendered(self.simulator, self._observation, e) for e in range(self.num_envs)
        )
        return tuple(frames) if self.render_mode else None

    def close_extras(self, **arguments: Any) -> None:
        if hasattr(self, "simulator"):  # Gymnasium also closes an environment that failed to open
            self.simulator.close()

    def _restart(self, seeds: Mapping[int, int | None]) -> dict[int, int]:
        """The seed of each of these environments' next episode."""
        for env, seed in seeds.items():
            self._steps[env] = 0
            if seed is not None:
                self._rngs[env] = seeding.np_random(int(seed))[0]
        return {env: episodes.episode_seed(seed, self._rngs[env]) for env, seed in seeds.items()}

    def _reset_at_once(
        self, last_state: np.ndarray, last_infos: dict[str, Any], ended: np.ndarray
    ) -> tuple[np.ndarray, dict[str, Any]]:
        state, infos = self.reset(options={"reset_mask": ended})
        for env in np.flatnonzero(ended).tolist():
            infos = self._add_info(infos, {"final_obs": last_state[env]}, env)
        final = last_infos | {f"_{name}": ended for name in self._info}
        return state, infos | {"final_info": final, "_final_info": ended}

    def _take(self, outcome: Outcome) -> tuple[np.ndarray, dict[str, Any]]:
        self._observation = outcome.observation
        infos = {name: outcome.observation[name] for name in self._info}
        infos |= {f"_{name}": np.ones(self.num_envs, bool) for name in self._info}
        return episodes.handed_over(outcome.observation["state"]), infos
