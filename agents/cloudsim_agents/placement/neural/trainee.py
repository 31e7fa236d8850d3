"""What each phase of a training works on, and the episodes that it plays."""

from typing import NamedTuple

import numpy as np
import torch

from cloudsim_agents.learning.episodes import Episodes
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.policy import PlacementPolicy
from cloudsim_agents.placement.weights import NAMES, normalized, weights_of
from cloudsim_bridge import Problem, settings
from cloudsim_bridge.bounds import Count, Positive, Share


@settings
class WeightRanges:
    """The rewards that a conditioned policy is trained for."""

    ranges: dict[str, tuple[Positive, Positive]]
    own_share: Share
    every_steps: Count

    def __post_init__(self) -> None:
        if set(self.ranges) != set(NAMES):
            raise ValueError(f"ranges needs {', '.join(NAMES)}")

    def draw(self, own: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """[count, 4]. Sweeps often vary one weight, so each keeps its value half of the time."""
        low, high = np.log([self.ranges[name] for name in NAMES]).T
        kept = (rng.random((count, 4)) < 0.5) | (rng.random((count, 1)) < self.own_share)
        return np.where(kept, own, np.exp(rng.uniform(low, high, (count, 4))))


class Trainee(NamedTuple):
    policy: PlacementPolicy
    optimizer: torch.optim.Optimizer
    problem: Problem
    rng: np.random.Generator
    weights: WeightRanges | None


class Playground:
    """Endless episodes as the policy sees them. Each run of `copies` shares workload and reward."""

    def __init__(self, trainee: Trainee, envs: int, copies: int = 1) -> None:
        policy, _, problem, self._rng, ranges = trainee
        # Only the paper's four weights can be varied.
        weights = problem.message.reward
        is_fixed = problem.reward or weights.per_carbon_w or weights.per_bill_w
        self._ranges = ranges if policy.reads_reward and not is_fixed else None
        self._policy = policy
        observe = (*policy.observes, "reward_terms")
        self.episodes = Episodes(problem, observe, envs, self._rng, copies, "hosts")
        self.scenario, self.close = problem.message, self.episodes.simulator.close
        self._shape, self._steps = (envs // copies, copies), 0
        self._begin()

    def step(self, hosts: np.ndarray) -> tuple[np.ndarray, Inputs, bool]:
        """The rewards, the inputs that followed, and whether `inputs` now begins something new."""
        rewards, observation, ended = self.episodes.step(hosts)
        if self._ranges:
            terms = observation["reward_terms"]
            rewards = -(terms.view(float).reshape(self.weights.shape) * self.weights).sum(-1)
        after = self.inputs = self.perception.look(observation, self.weights)
        self._steps += 1
        if ended:
            self._begin()
        elif self._ranges and self._steps % self._ranges.every_steps == 0:
            self._look_anew()
            ended = True
        return rewards, after, ended

    def _begin(self) -> None:
        self.perception = self._policy.perception(self.scenario)
        self._look_anew()

    def _look_anew(self) -> None:
        groups, copies = self._shape
        weights = np.tile(weights_of(self.scenario), (groups, 1))
        if self._ranges:
            weights = self._ranges.draw(weights[0], groups, self._rng)
        self.weights = normalized(weights).repeat(copies, 0)
        self.inputs = self.perception.look(self.episodes.observation, self.weights)
