"""Placement one VM at a time, for stock reinforcement learning: an environment, and its agent."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from cloudsim_bridge.agent import Agent, Context
from cloudsim_bridge.environments.placement.turns import (
    CHOICES,
    OBSERVATION_SIZE,
    OBSERVES,
    Fleet,
    Turns,
)
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym import episodes
from cloudsim_bridge.wire.simulator import Observation, Outcome


class PlaceOneEnv(gymnasium.Env[np.ndarray, Any]):
    """The simulator is asked once an interval, after its last VM.

    An interval's steps share its reward. Each gets a rough model's estimate of its own effect, and
    the last one what that model missed, so that their sum is exact.
    """

    metadata = episodes.METADATA

    def __init__(
        self, overrides: Sequence[str] = (), every_vm: bool = False, render_mode: str | None = None
    ) -> None:
        self.simulator, self._first_seed = episodes.open_simulator(
            "placement", overrides, "hosts", OBSERVES, render_mode, envs=1, state=()
        )
        self.observation_space = gymnasium.spaces.Box(-1e6, 1e6, (OBSERVATION_SIZE,))
        self.action_space, self.render_mode = gymnasium.spaces.Discrete(CHOICES), render_mode
        self._fleet, self._every_vm = Fleet(self.simulator.problem.message), every_vm
        self._outcome: Outcome | None = None
        self._paid = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        super().reset(seed=seed)
        self._begin(self.simulator.reset([episodes.episode_seed(seed, self.np_random)]))
        return self._turns.observation, {"action_mask": self._turns.mask}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._outcome is None or self._outcome.summaries:
            raise BridgeError("no episode is running; call reset()")
        if np.ndim(action) or action not in range(CHOICES):
            raise BridgeError(f"the action is {action}; expected a number from 0 to {CHOICES - 1}")
        reward = self._turns.choose(int(action)) + self._share
        # A user's reward has nothing to do with the model, so all of it comes at the end.
        reward *= not self.simulator.problem.reward
        self._paid, info = self._paid + reward, {}
        if self._turns.done:
            outcome = self.simulator.step_one(self._turns.action)
            reward += float(outcome.rewards[0]) - self._paid
            info = {"summary": outcome.summaries[0]} if outcome.summaries else {}
            self._begin(outcome)
        turns = self._turns
        return turns.observation, reward, False, bool(info), info | {"action_mask": turns.mask}

    def action_masks(self) -> np.ndarray:
        episodes.latest(self._outcome.observation if self._outcome else None, "vms")
        return self._turns.mask

    def render(self) -> Any:
        observation = self._outcome.observation if self._outcome else None
        return episodes.rendered(self.simulator, observation, 0) if self.render_mode else None

    def close(self) -> None:
        self.simulator.close()

    def _begin(self, outcome: Outcome) -> None:
        observation = {name: batch[0] for name, batch in outcome.observation.items()}
        self._outcome, self._turns = outcome, Turns(self._fleet, observation, self._every_vm)
        unslowed = self._fleet.scenario.reward.beta
        self._share, self._paid = -(self._turns.cost + unslowed) / max(self._turns.count, 1), 0.0


class PlaceOneAgent(Agent):
    """Runs a policy of `CloudSim/PlaceOne-v0` as any other agent. Write `choose`."""

    environment, action, observes, needs = "placement", "hosts", OBSERVES, ("power",)
    every_vm = False

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> int:
        raise NotImplementedError(f"{type(self).__name__} needs a choose method")

    def start(self, context: Context[Any]) -> None:
        self._fleet = Fleet(context.scenario)

    def act(self, observation: Observation) -> np.ndarray:
        turns = Turns(self._fleet, observation, self.every_vm)
        while not turns.done:
            turns.choose(self.choose(turns.observation, turns.mask))
        return turns.action
