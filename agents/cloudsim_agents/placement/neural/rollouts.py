"""Experience for reinforcement learning, with the workload's noise taken out of its rewards."""

from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field

from cloudsim_agents.learning.episodes import Episodes
from cloudsim_agents.placement.neural.policy import Choice, Evaluation, PlacementPolicy
from cloudsim_bridge import Problem, settings
from cloudsim_bridge.bounds import Count, Positive

_REWARD_SCALE = 10
"""A difference of a tenth in the reward is a large one."""


@settings
class Exploring:
    envs: Count
    copies: Count
    steps: Count
    temperature: Positive
    discount: Annotated[float, Field(ge=0, lt=1)]

    def __post_init__(self) -> None:
        if self.envs % self.copies:
            raise ValueError("envs must be a multiple of copies")

    def relative(self, values: torch.Tensor) -> torch.Tensor:
        """Takes from each value of the last axis the mean of the other copies of its workload.

        Most of a reward, or of a state's value, is set by the workload, which no action changes.
        The others' do not depend on this one's actions, so the policy gradient stays unbiased.
        """
        groups = values.unflatten(-1, (-1, self.copies))
        others = (groups.sum(-1, keepdim=True) - groups) / max(self.copies - 1, 1)
        return (groups - others).flatten(-2)


class Rollout(NamedTuple):
    observations: dict[str, np.ndarray]  # each [steps + 1, envs, ...]
    hosts: np.ndarray  # [steps, envs, slots]
    rewards: torch.Tensor  # [steps, envs]
    choices: list[Choice]


class Explorer:
    """Plays each workload in several copies. Its rewards and values are `relative` ones."""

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
        seen, choices, hosts, rewards = [episodes.observation], [], [], []
        for _ in range(self.options.steps):
            choices.append(policy.choose(seen[-1], episodes.scenario, self.options.temperature))
            hosts.append(choices[-1].hosts)
            reward, after, ended = episodes.step(hosts[-1])
            seen.append(after)
            rewards.append(reward)
            if ended:
                break
        observations = {name: np.stack([each[name] for each in seen]) for name in policy.observes}
        earned = policy.tensor(_REWARD_SCALE * np.array(rewards, np.float32))
        return Rollout(observations, np.stack(hosts), self.options.relative(earned), choices)

    def evaluate(
        self, rollout: Rollout, steps: np.ndarray | int, envs: np.ndarray | slice
    ) -> Evaluation:
        """Of whole groups of copies. After the last step, only the value means anything."""
        observation = {name: values[steps, envs] for name, values in rollout.observations.items()}
        hosts = rollout.hosts[np.minimum(steps, len(rollout.hosts) - 1), envs]
        evaluated = self._policy.evaluate(observation, self._episodes.scenario, hosts)
        return evaluated._replace(value=self.options.relative(evaluated.value))

    def close(self) -> None:
        self._episodes.simulator.close()


def estimate_advantages(
    rewards: torch.Tensor, values: torch.Tensor, discount: float, gae_lambda: float
) -> torch.Tensor:
    """Generalised advantage estimation. `values` has one step more than `rewards`."""
    errors = rewards + discount * values[1:] - values[:-1]
    for step in reversed(range(len(errors) - 1)):
        errors[step] += discount * gae_lambda * errors[step + 1]
    return errors
