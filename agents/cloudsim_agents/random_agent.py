"""Chance, in any environment."""

import numpy as np

from cloudsim_bridge import Agent, Context, Observation


class Random(Agent):
    """A matrix of uniform scores in placement, and a uniform VM in dispatch."""

    observes = ()

    def start(self, context: Context) -> None:
        self._rng, self._spec = context.rng, context.action

    def act(self, observation: Observation) -> np.ndarray:
        if self._spec.choices:
            return self._rng.integers(self._spec.choices, size=self._spec.shape)
        return self._rng.random(self._spec.shape, np.float32)
