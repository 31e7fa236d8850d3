"""The classic rules as agents."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cloudsim_agents.batch import lists, min_min
from cloudsim_agents.batch.graph import OBSERVES, Graph, Plan
from cloudsim_bridge import Agent, BridgeError, Observation

RULES: dict[str, Callable[..., Plan]] = {
    rule.__name__: rule
    for rule in (
        *(lists.heft, lists.cpop, lists.peft, lists.earliest_finish, lists.round_robin),
        *(min_min.min_min, min_min.max_min, min_min.sufferage),
    )
}


class Planning(Agent):
    """Gives all open tasks their VMs at once."""

    environment = "batch"
    observes = OBSERVES
    action = "schedule"

    def plan(self, graph: Graph, observation: Observation) -> Plan:
        raise NotImplementedError

    def act(self, observation: Observation) -> np.ndarray:
        graph = Graph.of(observation)
        return self.plan(graph, observation).action(graph, len(observation["tasks"]))


class Rule(Planning):
    reads_reward = False

    def __init__(self, rule: str, **options: float) -> None:
        if rule not in RULES:
            raise BridgeError(f'there is no rule "{rule}"; there are {", ".join(RULES)}')
        self._rule = partial(RULES[rule], **options)

    def plan(self, graph: Graph, observation: Observation) -> Plan:
        return self._rule(graph)


class RoundRobin(Rule):
    def __init__(self) -> None:
        super().__init__("round_robin")
