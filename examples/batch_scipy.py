"""One from a library: cloudsim-bridge run scenario=batch agent=examples/batch_scipy.py"""

import numpy as np
from scipy.optimize import differential_evolution

from cloudsim_bridge import Agent, Context, Observation


class Differential(Agent):
    environment, action = "batch", "vms"
    observes = ("tasks", "edges", "run_s", "vms")

    def start(self, context: Context) -> None:
        self.context = context

    def act(self, observation: Observation) -> np.ndarray:
        rng, (tasks, vms) = self.context.rng, observation["run_s"].shape
        return differential_evolution(
            lambda population: -self.context.score(observation, population.T),
            [(0, vms - 1)] * tasks,
            init=rng.integers(vms, size=(50, tasks)),
            recombination=0.05,
            integrality=[True] * tasks,
            vectorized=True,
            updating="deferred",
            polish=False,
            tol=0,
            seed=rng,
        ).x
