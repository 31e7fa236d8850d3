"""The learners that follow the policy's gradient: PPO, REINFORCE and A3C."""

import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from cloudsim_agents.placement.neural.policy import Evaluation, PlacementPolicy
from cloudsim_agents.placement.neural.recipe import PlacementRecipe
from cloudsim_agents.placement.neural.rollouts import Explorer, estimate_advantages
from cloudsim_agents.placement.neural.trainee import Trainee
from cloudsim_bridge import settings
from cloudsim_bridge.bounds import Count, NonNegative, Positive, Share

_EVERY_ENV = slice(None)


@settings
class PpoRecipe(PlacementRecipe):
    batch_size: Count
    epochs: Count
    gae_lambda: Share
    ratio_clip: Positive

    def reinforcement(self, trainee: Trainee) -> "Ppo":
        return Ppo(self, trainee)


class Ppo:
    """Actor-critic with a clipped ratio for each VM (Schulman et al., 2017)."""

    def __init__(self, recipe: PpoRecipe, trainee: Trainee) -> None:
        self._policy, self._optimizer, problem, self._rng = trainee
        self._explorer = Explorer(recipe.exploration, self._policy, problem, self._rng)
        self._recipe, self.close = recipe, self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        recipe, explorer, options = self._recipe, self._explorer, self._explorer.options
        rollout = explorer.play()
        steps, envs = rollout.rewards.shape
        before = self._policy.tensor(
            np.stack([each.log_probabilities(options.temperature) for each in rollout.choices])
        )
        with torch.no_grad():
            played = [self._policy.actor.value(each.encoding) for each in rollout.choices]
            last = explorer.evaluate(rollout, steps, _EVERY_ENV).value
        values = torch.cat([options.relative(torch.stack(played)), last[None]])
        advantages = estimate_advantages(
            rollout.rewards, values, options.discount, recipe.gae_lambda
        )
        returns, advantages = (
            advantages + values[:-1],
            advantages / (advantages.std(correction=0) + 1e-6),
        )
        groups = np.arange(steps * envs).reshape(-1, options.copies)
        batches = min(len(groups), -(-steps * envs // recipe.batch_size))
        for _ in range(recipe.epochs):
            for rows in np.array_split(self._rng.permutation(groups), batches):
                where = np.divmod(rows.ravel(), envs)
                evaluated = explorer.evaluate(rollout, *where)
                now = evaluated.log_probabilities(options.temperature)
                ratios, advantage = (
                    (now - before[where][:, : now.shape[1]]).exp(),
                    advantages[where][:, None],
                )
                clipped = ratios.clamp(1 - recipe.ratio_clip, 1 + recipe.ratio_clip)
                critic_loss = (evaluated.value - returns[where]).square().mean()
                loss = (
                    critic_loss
                    - torch.minimum(ratios * advantage, clipped * advantage).sum(-1).mean()
                )
                recipe.descend(self._optimizer, [loss], progress)
        return steps * envs, {
            "critic_loss": critic_loss.item(),
            "entropy": _entropy(evaluated, explorer),
        }


@settings
class ReinforceRecipe(PlacementRecipe):
    def reinforcement(self, trainee: Trainee) -> "Reinforce":
        return Reinforce(self, trainee)


class Reinforce:
    """Sampled returns, no critic, and one update a rollout (Williams, 1992)."""

    def __init__(self, recipe: ReinforceRecipe, trainee: Trainee) -> None:
        self._policy, self._optimizer, problem, rng = trainee
        self._explorer = Explorer(recipe.exploration, self._policy, problem, rng)
        self._recipe, self.close = recipe, self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        explorer, options = self._explorer, self._explorer.options
        rollout = explorer.play()
        rewards = rollout.rewards
        returns = estimate_advantages(
            rewards, rewards.new_zeros(len(rewards) + 1, options.envs), options.discount, 1
        )
        returns /= returns.std(correction=0) + 1e-6
        likelihoods = (
            explorer.evaluate(rollout, step, _EVERY_ENV)
            .log_probabilities(options.temperature)
            .sum(-1)
            for step in range(len(returns))
        )
        losses = (
            -(logs * advantage).mean() / len(returns)
            for logs, advantage in zip(likelihoods, returns, strict=True)
        )
        return returns.numel(), {"loss": self._recipe.descend(self._optimizer, losses, progress)}


@settings
class A3cRecipe(PlacementRecipe):
    workers: Count
    rollouts_per_round: Count
    entropy_bonus: NonNegative

    def reinforcement(self, trainee: Trainee) -> "A3c":
        return A3c(self, trainee)


class A3c:
    """Workers that each play with a copy of the network, and send it their gradients without
    waiting for one another (Mnih et al., 2016). They meet only at the end of a round."""

    def __init__(self, recipe: A3cRecipe, trainee: Trainee) -> None:
        policy, optimizer, problem, rng = trainee
        self._recipe, self._shared, self._optimizer = recipe, policy, optimizer
        self._copies = [copy.deepcopy(policy) for _ in range(recipe.workers)]
        self._explorers = [
            Explorer(recipe.exploration, own, problem, child)
            for own, child in zip(self._copies, rng.spawn(recipe.workers), strict=True)
        ]
        self._lock = threading.Lock()

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        def work(own: PlacementPolicy, explorer: Explorer) -> int:
            return sum(
                self._contribute(own, explorer, progress)
                for _ in range(self._recipe.rollouts_per_round)
            )

        with ThreadPoolExecutor(self._recipe.workers) as pool:
            return sum(pool.map(work, self._copies, self._explorers)), {}

    def close(self) -> None:
        for explorer in self._explorers:
            explorer.close()

    def _contribute(self, own: PlacementPolicy, explorer: Explorer, progress: float) -> int:
        options = explorer.options
        with self._lock:
            own.load_state_dict(self._shared.state_dict())
        rollout = explorer.play()
        steps = len(rollout.rewards)
        evaluated = [explorer.evaluate(rollout, step, _EVERY_ENV) for step in range(steps + 1)]
        values = torch.stack([each.value for each in evaluated])
        advantages = estimate_advantages(rollout.rewards, values.detach(), options.discount, 1)
        logs = torch.stack(
            [each.log_probabilities(options.temperature).sum(-1) for each in evaluated[:-1]]
        )
        entropy = torch.stack([each.entropy(options.temperature) for each in evaluated[:-1]])
        critic_loss = (values[:-1] - values[:-1].detach() - advantages).square()
        loss = (critic_loss - logs * advantages - self._recipe.entropy_bonus * entropy).mean()
        gradients = torch.autograd.grad(loss, list(own.parameters()))
        with self._lock:
            # A loss whose gradient for the shared weights is the worker's.
            pairs = zip(self._shared.parameters(), gradients, strict=True)
            carrier = torch.stack([(weight * gradient).sum() for weight, gradient in pairs]).sum()
            self._recipe.descend(self._optimizer, [carrier], progress)
        return advantages.numel()


def _entropy(evaluated: Evaluation, explorer: Explorer) -> float:
    return evaluated.entropy(explorer.options.temperature).mean().item()
