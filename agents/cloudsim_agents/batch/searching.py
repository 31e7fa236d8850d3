"""What the agents that search share: the rules' plans to start from, and the record of the best."""

import numpy as np

from cloudsim_agents.batch import lists, min_min
from cloudsim_agents.batch.graph import Graph, Plan
from cloudsim_agents.batch.rules import RULES, Planning
from cloudsim_agents.batch.score import Prices, reward
from cloudsim_bridge import Context, Observation, atomic_write, storage
from cloudsim_bridge.v1.batch_pb2 import BatchScenario

_MOST_FOR_MIN_MIN = 3000  # tasks; its time grows with their square


class Best:
    def __init__(self, graph: Graph, prices: Prices) -> None:
        self.graph, self.prices = graph, prices
        self.reward, self.evaluations = -np.inf, 0
        self.curve: list[tuple[int, float]] = []

    def offer(self, plan: Plan, evaluations: int = 1) -> float:
        """Returns the plan's reward. It took so many `evaluations` to find."""
        value = reward(self.graph, self.prices, plan)
        if value > self.reward or not self.curve:
            self.plan, self.reward = plan, value
        self.evaluations += evaluations
        self.curve.append((self.evaluations, self.reward))
        return value

    def offer_rules(self) -> list[Plan]:
        is_small = len(self.graph.rows) <= _MOST_FOR_MIN_MIN
        rules = (r for r in RULES.values() if is_small or r.__module__ != min_min.__name__)
        plans = [rule(self.graph) for rule in rules if rule is not lists.round_robin]
        for plan in plans:
            self.offer(plan)
        return plans


class Searching(Planning):
    def search(self, best: Best, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def start(self, context: Context[BatchScenario]) -> None:
        self._context, self._log = context, context.out

    def plan(self, graph: Graph, observation: Observation) -> Plan:
        best = Best(graph, Prices.of(self._context.scenario, observation))
        self.search(best, self._context.rng)
        if self._log:  # of the first decision
            rows = "".join(f"{count},{value}\n" for count, value in best.curve)
            with atomic_write(self._log / storage.CONVERGENCE_LOG) as file:
                file.write(f"evaluations,reward\n{rows}".encode())
        self._log = None
        return best.plan
