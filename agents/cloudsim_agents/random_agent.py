"""Chance, in any environment."""

import numpy as np

from cloudsim_bridge import Agent, Context, Observation


class Random(Agent):
    """Uniform scores, or a uniform choice. A single choice is among those that the mask allows."""

    observes = ("action_mask",)

    def start(self, context: Context) -> None:
        self._rng, self._spec = context.rng, context.action

    def act(self, observation: Observation) -> np.ndarray:
        if not self._spec.choices:
            return self._rng.random(self._spec.shape, np.float32)
        if self._spec.shape:
            return self._rng.integers(self._spec.choices, size=self._spec.shape)
        allowed = np.flatnonzero(observation["action_mask"])
        return allowed[self._rng.integers(len(allowed))]
