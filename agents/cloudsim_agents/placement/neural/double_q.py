"""Double deep Q-learning (van Hasselt et al., 2016), with one term of Q for each VM."""

import copy

import numpy as np
import torch

from cloudsim_agents.learning.replay import Replay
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


class Ddqn:
    """Q is the state's value plus each VM's advantage, so each VM can take its own best host."""

    def __init__(self, recipe: DdqnRecipe, trainee: Trainee) -> None:
        policy, optimizer, problem, rng = trainee
        self._recipe, self._policy, self._optimizer = recipe, policy, optimizer
        self._scenario, self._target = problem.message, copy.deepcopy(policy)
        self._explorer = Explorer(recipe.exploration, policy, problem, rng)
        # The copies of a workload are replayed together, since their rewards are relative.
        self._copies = recipe.exploration.copies
        self._replay = Replay(-(-recipe.replay_size // self._copies), 0, rng)
        self._rounds, self.close = 0, self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        rollout = self._explorer.play()
        states = rollout.observations["state"]
        played = {"state": states[:-1], "hosts": rollout.hosts, "after": states[1:]}
        played["rewards"] = rollout.rewards.numpy(force=True)
        self._replay.add(
            **{
                name: each.reshape(-1, self._copies, *each.shape[2:])
                for name, each in played.items()
            }
        )
        losses = [self._update(progress) for _ in range(self._recipe.updates_per_round)]
        self._rounds += 1
        if self._rounds % self._recipe.target_every_rounds == 0:
            self._target.load_state_dict(self._policy.state_dict())
        return rollout.rewards.numel(), {"loss": float(np.mean(losses))}

    def _update(self, progress: float) -> float:
        recipe, policy = self._recipe, self._policy
        groups = self._replay.sample(-(-recipe.batch_size // self._copies), 0)[1]
        batch = {name: each.reshape(-1, *each.shape[2:]) for name, each in groups.items()}
        after = {"state": batch["after"]}
        with torch.no_grad():
            # The online network chooses, and the target network says what that is worth.
            best = policy.choose(after, self._scenario).hosts
            later = self._q(self._target.evaluate(after, self._scenario, best))
        wanted = policy.tensor(batch["rewards"]) + recipe.exploration.discount * later
        loss = torch.nn.functional.smooth_l1_loss(
            self._q(policy.evaluate(batch, self._scenario, batch["hosts"])), wanted
        )
        return recipe.descend(self._optimizer, [loss], progress)

    def _q(self, evaluated: Evaluation) -> torch.Tensor:
        shortfall = (evaluated.logits - evaluated.logits.amax(-1, keepdim=True)) * evaluated.chosen
        advantage = self._recipe.value_per_logit * shortfall.sum((1, 2))
        return self._recipe.exploration.relative(evaluated.value + advantage)
