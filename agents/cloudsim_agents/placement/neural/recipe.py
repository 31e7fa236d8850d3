"""Training in two phases: imitation of the planner, and then reinforcement learning."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch

from cloudsim_agents.learning.descent import descend
from cloudsim_agents.learning.training import Recipe
from cloudsim_agents.placement.neural.imitation import Imitating, Imitation
from cloudsim_agents.placement.neural.policy import PlacementPolicy
from cloudsim_agents.placement.neural.rollouts import Exploring
from cloudsim_agents.placement.neural.trainee import Trainee, WeightRanges
from cloudsim_agents.placement.weights import weights_of
from cloudsim_bridge import BridgeError, Problem, settings
from cloudsim_bridge.bounds import Positive, Share


@settings
class PlacementRecipe(Recipe):
    """By itself it only imitates. A subclass adds the second phase."""

    warm_start_share: Share
    imitation: Imitating
    exploration: Exploring
    learning_rate: Positive
    embedding_rate_share: Share
    embedding_update_share: Share = 1
    anneal: bool
    weights: WeightRanges | None = None

    def embeds(self, rng: np.random.Generator) -> bool:
        """Whether an update is to reach the layers before the actor, which cost the most."""
        return rng.random() < self.embedding_update_share

    def reinforcement(self, trainee: Trainee) -> Any:
        raise BridgeError("this recipe only imitates; set train.warm_start_share=1")

    def learner(
        self, policy: PlacementPolicy, problem: Problem, rng: np.random.Generator
    ) -> "_TwoPhases":
        return _TwoPhases(self, policy, problem, rng)

    def milestone(self, progress: float) -> str | None:
        return "warm_start" if progress <= self.warm_start_share + 1e-9 else None

    def _checks(self) -> list[float]:
        """Also at the end of the warm start, to show what the second phase adds."""
        own = [self.warm_start_share] if 0 < self.warm_start_share < 1 / self.validations else []
        return own + super()._checks()

    def descend(
        self, optimizer: torch.optim.Optimizer, losses: Iterable[torch.Tensor], progress: float
    ) -> float:
        """One update of the second phase."""
        rate = self.learning_rate * (1 - 0.95 * progress if self.anneal else 1)
        return descend(optimizer, losses, rate, rate * self.embedding_rate_share, clip=5)


class _TwoPhases:
    def __init__(
        self,
        recipe: PlacementRecipe,
        policy: PlacementPolicy,
        problem: Problem,
        rng: np.random.Generator,
    ) -> None:
        actor = list(policy.actor.parameters())
        embedding = [w for name, w in policy.named_parameters() if not name.startswith("actor.")]
        self.optimizer = torch.optim.Adam([{"params": actor}, {"params": embedding}], fused=True)
        policy.trained_weights.copy_(torch.from_numpy(weights_of(problem.message)))
        self._recipe = recipe
        self._trainee = Trainee(policy, self.optimizer, problem, rng, recipe.weights)
        self._phase: Any = None

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        recipe, share = self._recipe, self._recipe.warm_start_share
        if progress < share:
            self._phase = self._phase or Imitation(recipe.imitation, self._trainee)
            return self._phase.improve(progress / share)
        if isinstance(self._phase, Imitation):
            self.close()
            self.optimizer.state.clear()  # its moments are those of another loss
        self._phase = self._phase or recipe.reinforcement(self._trainee)
        return self._phase.improve((progress - share) / (1 - share))

    def close(self) -> None:
        if self._phase:
            self._phase.close()
        self._phase = None
