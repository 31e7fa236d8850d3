"""Your own metaheuristic: cloudsim-bridge run scenario=batch agent=examples/batch_climbing.py"""

import numpy as np

from cloudsim_bridge import Agent, Context, Observation


class Climbing(Agent):
    environment, action = "batch", "vms"
    observes = ("tasks", "edges", "run_s", "vms")

    def start(self, context: Context) -> None:
        self.context = context

    def act(self, observation: Observation) -> np.ndarray:
        rng, (tasks, vms) = self.context.rng, observation["run_s"].shape
        best = observation["run_s"].argmin(axis=1)
        for _ in range(1000):
            children = np.tile(best, (100, 1))
            for _ in range(2):  # the first child stays as it is
                children[range(1, 100), rng.integers(tasks, size=99)] = rng.integers(vms, size=99)
            best = children[self.context.score(observation, children).argmax()]
        return best
