"""Experience for reinforcement learning, with the workload's noise taken out of its rewards."""

from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field

from cloudsim_agents.learning.episodes import Episodes
from cloudsim_agents.learning.training import Count, Rate
from cloudsim_agents.placement.neural.policy import Choice, Judgement, PlacementPolicy
from cloudsim_bridge import Problem, settings

_REWARD_SCALE = 10
"""A difference of a tenth in the reward is a large one."""


@settings
class Exploring:
    envs: Count
    copies: Count
    steps: Count
    temperature: Rate
    discount: Annotated[float, Field(ge=0, lt=1)]

    def __post_init__(self) -> None:
        if self.envs % self.copies:
            raise ValueError("envs must be a multiple of copies")


class Rollout(NamedTuple):
    observations: dict[str, np.ndarray]  # each [steps + 1, envs, ...]
    hosts: np.ndarray  # [steps, envs, slots]
    rewards: np.ndarray  # [steps, envs]
    choices: list[Choice]


class Explorer:
    """Plays each workload in several copies, and scores each against the mean of the others.

    Most of a reward is set by the workload, which no action changes. What the others earn does not
    depend on this one's actions, so taking it off leaves the policy gradient unbiased.
    """

    def __init__(
        self,
        options: Exploring,
        policy: PlacementPolicy,
        problem: Problem,
        rng: np.random.Generator,
    ) -> None:
        self.options, self._policy = options, policy
        self._episodes = Episodes(
            problem, policy.observes, options.envs, rng, options.copies, "hosts"
        )

    def play(self) -> Rollout:
        """Stops early at the end of the episodes, so that a rollout never spans two."""
        policy, episodes = self._policy, self._episodes
        seen, choices, rewards = [episodes.observation], [], []
        for _ in range(self.options.steps):
            choices.append(policy.choose(seen[-1], episodes.scenario, self.options.temperature))
            reward, after, ended = episodes.step(choices[-1].hosts)
            seen.append(after)
            rewards.append(self._relative(reward))
            if ended:
                break
        observations = {name: np.stack([each[name] for each in seen]) for name in policy.observes}
        hosts = np.stack([choice.hosts for choice in choices])
        return Rollout(observations, hosts, np.stack(rewards), choices)

    def judge(
        self, rollout: Rollout, steps: np.ndarray | int, envs: np.ndarray | slice
    ) -> Judgement:
        """Of the given steps. For the one after the last, only the value means anything."""
        observation = {name: values[steps, envs] for name, values in rollout.observations.items()}
        hosts = rollout.hosts[np.minimum(steps, len(rollout.hosts) - 1), envs]
        return self._policy.judge(observation, self._episodes.scenario, hosts)

    def close(self) -> None:
        self._episodes.simulator.close()

    def _relative(self, rewards: np.ndarray) -> np.ndarray:
        copies = self.options.copies
        groups = rewards.reshape(-1, copies)
        others = (groups.sum(1, keepdims=True) - groups) / max(copies - 1, 1)
        return (_REWARD_SCALE * (groups - others)).ravel().astype(np.float32)


def advantages(
    rewards: torch.Tensor, values: torch.Tensor, discount: float, trace: float
) -> torch.Tensor:
    """Generalised advantage estimation. `values` has one step more than `rewards`."""
    errors = rewards + discount * values[1:] - values[:-1]
    for step in reversed(range(len(errors) - 1)):
        errors[step] += discount * trace * errors[step + 1]
    return errors
