"""Trains a Q-network on dispatch (equations 15 and 16 of the LarS paper)."""

from collections.abc import Iterator

import numpy as np
import torch

from cloudsim_agents.dispatch.dqn.networks import QNetwork, features
from cloudsim_agents.dispatch.dqn.q_learning import QRecipe, QUpdater
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning.episodes import Episodes
from cloudsim_bridge import Problem, settings
from cloudsim_bridge.bounds import NonNegative

_STEPS_A_ROUND = 10


@settings
class DqnRecipe(QRecipe):
    on_time_bonus: NonNegative
    penalty_per_late_s: NonNegative
    reward_offset: float

    def learner(self, policy: QNetwork, problem: Problem, rng: np.random.Generator) -> "Dqn":
        return Dqn(self, policy, problem, rng)


class Dqn:
    """With `others`, it turns to the next of them whenever its episodes end."""

    def __init__(
        self,
        recipe: DqnRecipe,
        policy: QNetwork,
        problem: Problem,
        rng: np.random.Generator,
        others: Iterator[Problem] | None = None,
    ) -> None:
        self._others = others
        self._recipe, self._policy, self._rng = recipe, policy, rng
        self._q = QUpdater(policy, recipe, rng)
        self.optimizer = self._q.optimizer
        self._episodes = Episodes(problem, policy.observes, recipe.envs, rng)
        self._look()

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        losses = []
        for _ in range(_STEPS_A_ROUND):
            self._play()
            if len(self._q.replay) >= min(self._recipe.batch_size, self._recipe.replay_size):
                losses.append(self._update(progress))
        figures = {"greedy_chance": self._q.greedy_chance}
        figures |= {"loss": float(np.mean(losses))} if losses else {}
        return _STEPS_A_ROUND * self._recipe.envs, figures

    def close(self) -> None:
        self._episodes.simulator.close()

    def _look(self) -> None:
        self._offers = Offers.of(self._episodes.observation, self._episodes.scenario)
        self._inputs = features(self._offers)

    def _play(self) -> None:
        offers, inputs = self._offers, self._inputs
        envs, vms = offers.vms.shape
        greedy = self._rng.random(envs) < self._q.greedy_chance
        actions = np.where(
            greedy, self._policy.values(inputs).argmax(-1), self._rng.integers(vms, size=envs)
        )
        rewards, _, ended = self._episodes.step(actions)
        recipe = self._recipe
        if ended and self._others:
            self.close()
            self._episodes = Episodes(next(self._others), OBSERVES, recipe.envs, self._rng)
        self._look()
        late_s = offers.late_s[np.arange(envs), actions]
        shaping = np.where(late_s > 0, -recipe.penalty_per_late_s * late_s, recipe.on_time_bonus)
        rewards = rewards + shaping - recipe.reward_offset
        # Jobs run out only because an episode must end, so its last step teaches nothing true.
        if not ended:
            self._q.replay.add(
                inputs=inputs,
                actions=actions,
                rewards=rewards.astype(np.float32),
                after=self._inputs,
            )

    def _update(self, progress: float) -> float:
        recipe, policy = self._recipe, self._policy
        rows, arrays, weights = self._q.replay.sample(recipe.batch_size, 0.4 + 0.6 * progress)
        batch = {name: policy.tensor(values) for name, values in arrays.items()}
        with torch.no_grad():
            online = policy(batch["after"]) if recipe.double else None
            later = self._q.next_value(online, self._q.target(batch["after"]))
        values = policy(batch["inputs"]).gather(1, batch["actions"][:, None])[:, 0]
        errors = batch["rewards"] + recipe.discount * later - values
        loss = (policy.tensor(weights) * errors**2).mean()
        self._q.descend(loss, progress)
        self._q.replay.prioritise(rows, errors.detach().cpu().numpy())
        return loss.item()
