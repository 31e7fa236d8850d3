"""The learners that follow the policy's gradient: PPO, REINFORCE and A3C."""

import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from cloudsim_agents.placement.neural.recipe import PlacementRecipe
from cloudsim_agents.placement.neural.rollouts import (
    Explorer,
    Rollout,
    estimate_advantages,
    explained_variance,
)
from cloudsim_agents.placement.neural.trainee import Trainee
from cloudsim_bridge import settings
from cloudsim_bridge.bounds import Count, NonNegative, Positive, Share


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
        self._recipe, self._trainee = recipe, trainee
        self._explorer = Explorer(recipe.exploration, trainee)
        self.close = self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        recipe, explorer, options = self._recipe, self._explorer, self._explorer.options
        rollout = explorer.play()
        steps, envs = rollout.rewards.shape
        values = explorer.values(rollout)
        advantages = estimate_advantages(
            rollout.rewards, values, options.discount, recipe.gae_lambda
        )
        returns = advantages + values[:-1]
        advantages = advantages / (advantages.std(correction=0) + 1e-6)
        diagnostics: list[torch.Tensor] = []

        def loss(step: int, embeds: bool) -> torch.Tensor:
            choice, advantage = rollout.choices[step], advantages[step, :, None]
            evaluated = explorer.evaluate(choice, embeds)
            log_ratios = evaluated.log_probabilities(options.temperature)
            log_ratios = log_ratios - choice.as_made().log_probabilities(options.temperature)
            ratios = log_ratios.exp()
            clipped = ratios.clamp(1 - recipe.ratio_clip, 1 + recipe.ratio_clip)
            policy_loss = -torch.minimum(ratios * advantage, clipped * advantage).sum(-1).mean()
            value_loss = (evaluated.value - returns[step]).square().mean()
            approx_kl = (ratios - 1 - log_ratios).sum(-1).mean()
            clipfrac = (ratios != clipped).sum() / (evaluated.picks >= 0).sum().clamp(min=1)
            diagnostics.append(torch.stack([policy_loss, value_loss, approx_kl, clipfrac]).detach())
            return policy_loss + value_loss

        batches = min(steps, -(-steps * envs // recipe.batch_size))
        for _ in range(recipe.epochs):
            for batch in np.array_split(self._trainee.rng.permutation(steps), batches):
                embeds = recipe.embeds(self._trainee.rng)
                losses = (loss(step, embeds) / len(batch) for step in batch)
                recipe.descend(self._trainee.optimizer, losses, progress)
        names = ("policy_loss", "value_loss", "approx_kl", "clipfrac")
        figures = dict(zip(names, torch.stack(diagnostics).mean(0).tolist(), strict=True))
        figures["explained_variance"] = explained_variance(values[:-1], returns)
        return steps * envs, figures | _entropy(rollout, explorer)


@settings
class ReinforceRecipe(PlacementRecipe):
    def reinforcement(self, trainee: Trainee) -> "Reinforce":
        return Reinforce(self, trainee)


class Reinforce:
    """Sampled returns, no critic, and one update a rollout (Williams, 1992)."""

    def __init__(self, recipe: ReinforceRecipe, trainee: Trainee) -> None:
        self._recipe, self._trainee = recipe, trainee
        self._explorer = Explorer(recipe.exploration, trainee)
        self.close = self._explorer.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        recipe, explorer, options = self._recipe, self._explorer, self._explorer.options
        rollout = explorer.play()
        rewards = rollout.rewards
        returns = estimate_advantages(
            rewards, rewards.new_zeros(len(rewards) + 1, options.envs), options.discount, 1
        )
        returns /= returns.std(correction=0) + 1e-6
        likelihoods = (
            explorer.evaluate(choice, recipe.embeds(self._trainee.rng))
            .log_probabilities(options.temperature)
            .sum(-1)
            for choice in rollout.choices
        )
        losses = (
            -(logs * advantage).mean() / len(returns)
            for logs, advantage in zip(likelihoods, returns, strict=True)
        )
        policy_loss = recipe.descend(self._trainee.optimizer, losses, progress)
        return returns.numel(), {"policy_loss": policy_loss, **_entropy(rollout, explorer)}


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
        self._recipe, self._shared, self._optimizer = recipe, trainee.policy, trainee.optimizer
        self._workers = [
            trainee._replace(policy=copy.deepcopy(trainee.policy), rng=child)
            for child in trainee.rng.spawn(recipe.workers)
        ]
        self._explorers = [Explorer(recipe.exploration, worker) for worker in self._workers]
        self._lock = threading.Lock()

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        def work(worker: Trainee, explorer: Explorer) -> list[tuple[int, dict[str, float]]]:
            rollouts = range(self._recipe.rollouts_per_round)
            return [self._contribute(worker, explorer, progress) for _ in rollouts]

        with ThreadPoolExecutor(self._recipe.workers) as pool:
            done = [each for own in pool.map(work, self._workers, self._explorers) for each in own]
        means = {name: float(np.mean([each[name] for _, each in done])) for name in done[0][1]}
        return sum(samples for samples, _ in done), means

    def close(self) -> None:
        for explorer in self._explorers:
            explorer.close()

    def _contribute(
        self, worker: Trainee, explorer: Explorer, progress: float
    ) -> tuple[int, dict[str, float]]:
        recipe, options, own = self._recipe, explorer.options, worker.policy
        with self._lock:
            own.load_state_dict(self._shared.state_dict())
        rollout = explorer.play()
        values = explorer.values(rollout)
        advantages = estimate_advantages(rollout.rewards, values, options.discount, 1)
        returns = advantages + values[:-1]
        own.zero_grad()
        for choice, advantage, wanted in zip(rollout.choices, advantages, returns, strict=True):
            evaluated = explorer.evaluate(choice, recipe.embeds(worker.rng))
            logs = evaluated.log_probabilities(options.temperature).sum(-1)
            bonus = recipe.entropy_bonus * evaluated.entropy(options.temperature)
            loss = (evaluated.value - wanted).square() - logs * advantage - bonus
            (loss.mean() / len(returns)).backward()
        with self._lock:
            # A loss whose gradient for the shared weights is the worker's.
            pairs = zip(self._shared.parameters(), own.parameters(), strict=True)
            terms = [(shared * mine.grad).sum() for shared, mine in pairs if mine.grad is not None]
            recipe.descend(self._optimizer, [torch.stack(terms).sum()], progress)
        figures = {"value_loss": advantages.square().mean().item(), **_entropy(rollout, explorer)}
        figures["explained_variance"] = explained_variance(values[:-1], returns)
        return advantages.numel(), figures


def _entropy(rollout: Rollout, explorer: Explorer) -> dict[str, float]:
    entropy = rollout.choices[-1].as_made().entropy(explorer.options.temperature)
    return {"entropy": entropy.mean().item()}
