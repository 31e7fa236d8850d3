"""Experience for reinforcement learning, with the workload's noise taken out of its rewards."""

from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field

from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.policy import Choice, Evaluation
from cloudsim_agents.placement.neural.trainee import Playground, Trainee
from cloudsim_bridge import settings
from cloudsim_bridge.bounds import Count, Positive

_REWARD_SCALE = 10.0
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
    choices: list[Choice]
    rewards: torch.Tensor  # [steps, envs]
    last: Inputs
    """What followed the last step. An episode ends only by its time limit, so this has a value."""


class Explorer:
    """Plays each workload in several copies. Its rewards and values are `relative` ones."""

    def __init__(self, options: Exploring, trainee: Trainee) -> None:
        self.options, self._policy = options, trainee.policy
        self._playground = Playground(trainee, options.envs, options.copies)
        self.close = self._playground.close
        self._scale = None if trainee.problem.reward else _REWARD_SCALE

    def play(self) -> Rollout:
        """Stops early at the end of the episodes, so that a rollout never spans two."""
        policy, playground, choices, rewards = self._policy, self._playground, [], []
        for _ in range(self.options.steps):
            choices.append(
                policy.choose(playground.inputs, playground.scenario, self.options.temperature)
            )
            reward, last, ended = playground.step(choices[-1].hosts)
            rewards.append(reward)
            if ended:
                break
        earned = self.options.relative(policy.tensor(np.array(rewards))).float()
        if not self._scale and earned.any():  # a user's reward may be in any unit
            self._scale = 1 / earned.square().mean().sqrt().item()
        return Rollout(choices, (self._scale or 1) * earned, last)

    @torch.no_grad()
    def values(self, rollout: Rollout) -> torch.Tensor:
        """[steps + 1, envs], as the critic had them in play."""
        last = self._policy.actor.encode(rollout.last, self._policy.embed(rollout.last)).value
        return self.options.relative(torch.stack([*(each.value for each in rollout.choices), last]))

    def evaluate(self, choice: Choice, embeds: bool) -> Evaluation:
        evaluated = self._policy.evaluate(choice, embeds)
        return evaluated._replace(value=self.options.relative(evaluated.value))


def explained_variance(values: torch.Tensor, returns: torch.Tensor) -> float:
    return 1 - ((returns - values).var(correction=0) / (returns.var(correction=0) + 1e-12)).item()


def estimate_advantages(
    rewards: torch.Tensor, values: torch.Tensor, discount: float, gae_lambda: float
) -> torch.Tensor:
    """Generalised advantage estimation. `values` has one step more than `rewards`."""
    errors = rewards + discount * values[1:] - values[:-1]
    for step in reversed(range(len(errors) - 1)):
        errors[step] += discount * gae_lambda * errors[step + 1]
    return errors
