"""Double deep Q-learning (van Hasselt et al., 2016), with one term of Q for each VM."""

import copy
from collections import deque
from typing import NamedTuple

import numpy as np
import torch

from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.policy import Evaluation
from cloudsim_agents.placement.neural.recipe import PlacementRecipe
from cloudsim_agents.placement.neural.rollouts import Explorer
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


class _Step(NamedTuple):
    inputs: Inputs
    picks: np.ndarray
    rewards: torch.Tensor
    after: Inputs


class Ddqn:
    """Q is the state's value plus each VM's advantage, so each VM can take its own best host."""

    def __init__(self, recipe: DdqnRecipe, trainee: Trainee) -> None:
        self._recipe, self._trainee = recipe, trainee
        self._target = copy.deepcopy(trainee.policy)
        self._explorer = Explorer(recipe.exploration, trainee)
        # A step's environments are replayed together, since their rewards are relative.
        self._replay: deque[_Step] = deque(maxlen=-(-recipe.replay_size // recipe.exploration.envs))
        self._rounds, self.close = 0, self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        recipe, rng = self._recipe, self._trainee.rng
        choices, rewards, last = self._explorer.play()
        afters = [*(choice.inputs for choice in choices[1:]), last]
        for choice, reward, after in zip(choices, rewards, afters, strict=True):
            self._replay.append(_Step(choice.inputs, choice.turns.picks, reward, after))
        count, losses = -(-recipe.batch_size // recipe.exploration.envs), []
        for _ in range(recipe.updates_per_round):
            embeds, drawn = recipe.embeds(rng), rng.integers(len(self._replay), size=count)
            parts = (self._loss(self._replay[index], embeds) / count for index in drawn)
            losses.append(recipe.descend(self._trainee.optimizer, parts, progress))
        self._rounds += 1
        if self._rounds % recipe.target_every_rounds == 0:
            self._target.load_state_dict(self._trainee.policy.state_dict())
        return rewards.numel(), {"td_loss": float(np.mean(losses))}

    def _loss(self, step: _Step, embeds: bool) -> torch.Tensor:
        policy, scenario = self._trainee.policy, self._trainee.problem.message
        with torch.no_grad():
            # The online network chooses, and the target network says what that is worth.
            best = policy.choose(step.after, scenario).turns.picks
            later = self._q(self._target.follow(step.after, scenario, best).as_made())
        with torch.set_grad_enabled(embeds):
            taken = policy.follow(step.inputs, scenario, step.picks)
        wanted = step.rewards + self._recipe.exploration.discount * later
        return torch.nn.functional.smooth_l1_loss(self._q(policy.evaluate(taken, False)), wanted)

    def _q(self, evaluated: Evaluation) -> torch.Tensor:
        shortfall = evaluated.of_picks(evaluated.logits - evaluated.logits.amax(-1, keepdim=True))
        advantage = self._recipe.value_per_logit * shortfall.sum(-1)
        return self._recipe.exploration.relative(evaluated.value + advantage)
