"""Endless training episodes, and validation, on seeds that no report uses."""

from collections.abc import Sequence

import numpy as np
import torch

from cloudsim_agents.learning.policy import Policy
from cloudsim_bridge import VALIDATION_SEEDS, Observation, Problem, Simulator, training_seed


class Episodes:
    """A batch of episodes of one length, which start anew as soon as they end.

    Each run of `copies` neighbours meets the same workload.
    """

    def __init__(
        self,
        problem: Problem,
        observe: Sequence[str],
        envs: int,
        rng: np.random.Generator,
        copies: int = 1,
        action: str = "",
    ) -> None:
        self.simulator = Simulator(problem, observe, action, envs)
        self.scenario = problem.message
        self._rng, self._copies = rng, copies
        self.observation = self._reset()

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, Observation, bool]:
        """The rewards, the observation that followed, and whether that ended the episodes."""
        outcome = self.simulator.step(actions)
        self.observation = self._reset() if outcome.summaries else outcome.observation
        return outcome.rewards, outcome.observation, bool(outcome.summaries)

    def _reset(self) -> Observation:
        envs = self.simulator.envs
        seeds = [training_seed(self._rng) for _ in range(0, envs, self._copies)]
        return self.simulator.reset([seeds[env // self._copies] for env in range(envs)]).observation


@torch.no_grad()
def validate(policy: Policy, problem: Problem, episodes: int) -> dict[str, float]:
    """The mean of each metric, with the policy's best actions."""
    policy.eval().start(problem.message)
    with Simulator(problem, policy.observes, policy.action, episodes) as simulator:
        outcome = simulator.reset(VALIDATION_SEEDS[:episodes])
        while not outcome.summaries:
            outcome = simulator.step(policy.decide(outcome.observation, problem.message))
    policy.train()
    summaries = list(outcome.summaries.values())
    measured = [name for name in summaries[0] if all(s[name] is not None for s in summaries)]
    return {name: float(np.mean([s[name] for s in summaries])) for name in measured}
