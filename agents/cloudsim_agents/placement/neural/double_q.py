"""Double deep Q-learning (van Hasselt et al., 2016), with one term of Q for each VM."""

import copy
from collections import deque
from dataclasses import dataclass

import numpy as np
import torch

from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.policy import Evaluation
from cloudsim_agents.placement.neural.recipe import PlacementRecipe
from cloudsim_agents.placement.neural.rollouts import Explorer, estimate_advantages
from cloudsim_agents.placement.neural.trainee import Trainee
from cloudsim_bridge import settings
from cloudsim_bridge.bounds import Count, Positive


@settings
class DdqnRecipe(PlacementRecipe):
    replay_size: Count
    batch_size: Count
    updates_per_round: Count
    target_every_rounds: Count
    value_per_logit: Positive

    def reinforcement(self, trainee: Trainee) -> "Ddqn":
        return Ddqn(self, trainee)


@dataclass
class _Stretch:
    """Steps in a row. Each one's target looks ahead to the end of them, as in n-step Q-learning."""

    inputs: list[Inputs]
    picks: list[np.ndarray]
    rewards: torch.Tensor  # [steps, envs]
    last: Inputs
    targets: torch.Tensor | None = None
    """Under the present target network."""


class Ddqn:
    """Q is the state's value plus each VM's advantage, so each VM can take its own best host."""

    def __init__(self, recipe: DdqnRecipe, trainee: Trainee) -> None:
        self._recipe, self._trainee = recipe, trainee
        self._target = copy.deepcopy(trainee.policy)
        self._explorer = Explorer(recipe.exploration, trainee)
        # A step's environments are replayed together, since their rewards are relative.
        size = recipe.exploration.envs * recipe.exploration.steps
        self._replay: deque[_Stretch] = deque(maxlen=-(-recipe.replay_size // size))
        self._rounds, self.close = 0, self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        recipe, rng = self._recipe, self._trainee.rng
        choices, rewards, last = self._explorer.play()
        inputs, picks = [each.inputs for each in choices], [each.turns.picks for each in choices]
        self._replay.append(_Stretch(inputs, picks, rewards, last))
        count, losses = -(-recipe.batch_size // recipe.exploration.envs), []
        for _ in range(recipe.updates_per_round):
            embeds, drawn = recipe.embeds(rng), rng.integers(len(self._replay), size=count)
            parts = (self._loss(self._replay[index], embeds) / count for index in drawn)
            losses.append(recipe.descend(self._trainee.optimizer, parts, progress))
        self._rounds += 1
        if self._rounds % recipe.target_every_rounds == 0:
            self._target.load_state_dict(self._trainee.policy.state_dict())
            for each in self._replay:
                each.targets = None
        return rewards.numel(), {"td_loss": float(np.mean(losses))}

    def _loss(self, stretch: _Stretch, embeds: bool) -> torch.Tensor:
        policy, scenario = self._trainee.policy, self._trainee.problem.message
        if stretch.targets is None:
            stretch.targets = self._targets(stretch)
        step = self._trainee.rng.integers(len(stretch.inputs))
        with torch.set_grad_enabled(embeds):
            taken = policy.follow(stretch.inputs[step], scenario, stretch.picks[step])
        values = self._q(policy.evaluate(taken, embeds=False))
        return torch.nn.functional.smooth_l1_loss(values, stretch.targets[step])

    @torch.no_grad()
    def _targets(self, stretch: _Stretch) -> torch.Tensor:
        # The online network chooses, and the target network says what that is worth.
        scenario, rewards = self._trainee.problem.message, stretch.rewards
        best = self._trainee.policy.choose(stretch.last, scenario).turns.picks
        later = self._q(self._target.follow(stretch.last, scenario, best).as_made())
        values = torch.cat([torch.zeros_like(rewards), later[None]])
        return estimate_advantages(rewards, values, self._recipe.exploration.discount, 1)

    def _q(self, evaluated: Evaluation) -> torch.Tensor:
        # As in a duelling network, an advantage is taken from the mean under the exploring policy.
        # From the best host instead, the value's errors would bias it, and learning diverges.
        logits = evaluated.logits
        shares = (logits.detach() / self._recipe.exploration.temperature).softmax(-1)
        total = evaluated.of_picks(logits - (shares * logits).sum(-1, keepdim=True)).sum(-1)
        # The advantages are small beside the value, whose gradient would drown theirs in the layers
        # that both share. So they count at their true size, and learn as if they were logits.
        advantage = total - (1 - self._recipe.value_per_logit) * total.detach()
        return self._recipe.exploration.relative(evaluated.value + advantage)
