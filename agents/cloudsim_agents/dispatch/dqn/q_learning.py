"""The settings and the update of Q-learning."""

import copy
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field

from cloudsim_agents.learning.descent import descend
from cloudsim_agents.learning.policy import Policy
from cloudsim_agents.learning.replay import Replay
from cloudsim_agents.learning.training import Recipe
from cloudsim_bridge import settings
from cloudsim_bridge.bounds import Count, Positive, Share


@settings
class QRecipe(Recipe):
    envs: Count
    replay_size: Count
    priority_exponent: Share
    batch_size: Count
    target_every: Count
    double: bool
    discount: Annotated[float, Field(ge=0, lt=1)]
    optimizer: Literal["Adam", "RMSprop"]
    learning_rate: Positive
    anneal: bool
    # The chance of acting greedily, which the LarS paper calls ε. It rises with each update.
    greedy_start: Share
    greedy_end: Share
    greedy_step: Share


class QUpdater:
    """Keeps a replay buffer and a target network, and fits the policy to them."""

    def __init__(self, policy: Policy, recipe: QRecipe, rng: np.random.Generator) -> None:
        self.replay = Replay(recipe.replay_size, recipe.priority_exponent, rng)
        self.optimizer = getattr(torch.optim, recipe.optimizer)(
            policy.parameters(), recipe.learning_rate
        )
        self.target = copy.deepcopy(policy).requires_grad_(False)
        self._policy, self._recipe = policy, recipe

    @property
    def updates(self) -> int:
        """Read from the optimizer, so that it outlasts a restart."""
        return int(next(iter(self.optimizer.state.values()), {"step": 0})["step"])

    @property
    def greedy_chance(self) -> float:
        recipe = self._recipe
        return min(recipe.greedy_end, recipe.greedy_start + recipe.greedy_step * self.updates)

    def next_value(self, online: torch.Tensor | None, target: torch.Tensor) -> torch.Tensor:
        """Equation 15 of the LarS paper, or double Q-learning if the online values are given."""
        best = (target if online is None else online).argmax(-1, keepdim=True)
        return target.gather(-1, best)[..., 0]

    def descend(self, loss: torch.Tensor, progress: float) -> None:
        recipe = self._recipe
        rate = recipe.learning_rate * (1 - 0.98 * progress if recipe.anneal else 1)
        descend(self.optimizer, [loss], rate, clip=10)
        if self.updates % recipe.target_every == 0:
            self.target.load_state_dict(self._policy.state_dict())
