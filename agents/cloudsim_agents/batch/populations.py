"""Particle swarms and a genetic algorithm, both pymoo's, on one encoding and one budget."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, validate_call
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize

from cloudsim_agents.batch.graph import Plan, in_order
from cloudsim_agents.batch.lists import upward_ranks
from cloudsim_agents.batch.score import rewards
from cloudsim_agents.batch.searching import Best, Searching
from cloudsim_bridge.bounds import Count, Positive, Share

Size = Annotated[int, Field(ge=4)]


class _Mapping(Problem):
    """A task's gene runs from 0 to 1, of which each VM has a part in proportion to its speed."""

    def __init__(self, best: Best, order: np.ndarray) -> None:
        super().__init__(n_var=len(order), n_obj=1, xl=0.0, xu=1.0)
        speeds = 1 / np.maximum(best.graph.run_s, 1e-9)
        self._parts = speeds / speeds.sum(axis=1, keepdims=True)
        self._best, self._order, self._ends = best, order, self._parts.cumsum(axis=1)

    def genes(self, vms: np.ndarray) -> np.ndarray:
        return (self._ends - self._parts / 2)[np.arange(len(vms)), vms]

    def _evaluate(self, genes: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        vms, genes = np.zeros(genes.shape, np.int64), genes.clip(1e-9, 1 - 1e-9)
        for ends in self._ends.T[:-1]:
            vms += genes > ends
        values = rewards(self._best.graph, self._best.prices, vms, self._order)
        self._best.offer(Plan(vms[values.argmax()], self._order), len(vms))
        out["F"] = -values


class _Population(Searching):
    def __init__(self, evaluations: int, size: int, seeded: bool) -> None:
        self._evaluations, self._size, self._seeded = evaluations, size, seeded

    def algorithm(self, first: np.ndarray) -> Any:
        raise NotImplementedError

    def search(self, best: Best, rng: np.random.Generator) -> None:
        plans = best.offer_rules()[: self._size // 2] if self._seeded else []
        order = best.plan.order if plans else in_order(best.graph, -upward_ranks(best.graph))
        problem, first = _Mapping(best, order), rng.random((self._size, len(order)))
        for row, plan in enumerate([best.plan, *plans] if plans else ()):
            first[row] = problem.genes(plan.vms)
        seed = int(rng.integers(2**31))
        minimize(problem, self.algorithm(first), ("n_eval", self._evaluations), seed=seed)


class Swarm(_Population):
    @validate_call
    def __init__(self, *, evaluations: Count, size: Size, seeded: bool, max_step: Share) -> None:
        super().__init__(evaluations, size, seeded)
        self._max_step = max_step

    def algorithm(self, first: np.ndarray) -> Any:
        return PSO(len(first), first, max_velocity_rate=self._max_step)


class Genetic(_Population):
    @validate_call
    def __init__(
        self, *, evaluations: Count, size: Size, seeded: bool, mutations: Positive
    ) -> None:
        super().__init__(evaluations, size, seeded)
        self._mutations = mutations

    def algorithm(self, first: np.ndarray) -> Any:
        mutation = PM(eta=2, prob=1, prob_var=min(self._mutations / first.shape[1], 0.5))
        return GA(
            len(first),
            first,
            crossover=UniformCrossover(),
            mutation=mutation,
            eliminate_duplicates=False,
        )
