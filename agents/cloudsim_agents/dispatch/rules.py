"""The dispatch rules. Each takes one job or a batch, and gives ties to the lowest VM."""

from collections.abc import Callable

import numpy as np

from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_bridge import Agent, BridgeError, Context, Observation
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario


def earliest(offers: Offers) -> np.ndarray:
    """The VM that became or becomes free first, whatever its type."""
    return offers.vms["free_at_s"].argmin(axis=-1)


def earliest_finish(offers: Offers) -> np.ndarray:
    return offers.response_s.argmin(axis=-1)


def cheapest_on_time(offers: Offers) -> np.ndarray:
    """The cheapest VM that meets the deadline, or else the earliest finish.

    Among equally cheap VMs it takes the earliest finish too.
    """
    cost = np.where(offers.on_time, offers.cost, np.inf)
    cheapest = cost == cost.min(axis=-1, keepdims=True)
    return np.where(cheapest, offers.response_s, np.inf).argmin(axis=-1)


def greedy_reward(offers: Offers) -> np.ndarray:
    return offers.reward.argmax(axis=-1)


RULES: dict[str, Callable[[Offers], np.ndarray]] = {
    rule.__name__: rule for rule in (earliest, earliest_finish, cheapest_on_time, greedy_reward)
}


def find_rule(name: str) -> Callable[[Offers], np.ndarray]:
    if name not in RULES:
        raise BridgeError(f'there is no rule "{name}"; there are {", ".join(RULES)}')
    return RULES[name]


class Rule(Agent):
    environment = "dispatch"
    observes = OBSERVES

    def __init__(self, rule: str) -> None:
        self._rule = find_rule(rule)
        self.reads_reward = self._rule is greedy_reward
        self.needs = ("deadlines",) if self._rule is cheapest_on_time else ()

    def start(self, context: Context[DispatchScenario]) -> None:
        self._scenario = context.scenario

    def act(self, observation: Observation) -> np.ndarray:
        return self._rule(Offers.of(observation, self._scenario))


class RoundRobin(Agent):
    environment = "dispatch"
    observes = ("action_mask",)
    reads_reward = False

    def start(self, context: Context[DispatchScenario]) -> None:
        self._last = -1

    def act(self, observation: Observation) -> int:
        allowed = np.flatnonzero(observation["action_mask"])
        self._last = allowed[np.searchsorted(allowed, self._last, "right") % len(allowed)]
        return self._last
