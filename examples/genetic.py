"""A genetic algorithm on `context.score`: cloudsim-bridge run agent=examples/genetic.py"""

import numpy as np

from cloudsim_bridge import Agent, Context, Observation


class Genetic(Agent):
    environment, action = "placement", "hosts"
    observes = ("vms", "hosts", "history")

    def __init__(self, size: int = 64, generations: int = 150) -> None:
        self.size, self.generations = size, generations

    def start(self, context: Context) -> None:
        self.score, self.rng = context.score, context.rng

    def act(self, observation: Observation) -> np.ndarray:
        rng, size, now = self.rng, self.size, observation["vms"]["host"].astype(int)
        on = observation["hosts"]["on"] > 0
        useful = np.append(np.flatnonzero(on), np.flatnonzero(~on)[:8])
        population = np.where(now < 0, rng.choice(useful, (size, 1)), now)
        for _ in range(self.generations):
            mothers, fathers = population[rng.integers(size // 4, size=(2, size))]
            children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
            # A mutation sends a few VMs, or all those of one host, to one other host.
            source, target = rng.choice(useful, (2, size, 1))
            whole = (children == source) & (rng.random((size, 1)) < 0.3)
            children = np.where(whole | (rng.random(children.shape) < 0.015), target, children)
            pool = np.vstack([population, children])
            population = pool[np.argsort(-self.score(observation, pool), kind="stable")[:size]]
        return population[0]
