"""The reward that schedules would get, were the estimates true."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cloudsim_agents.batch.graph import OBSERVES, Graph, Plan, in_order
from cloudsim_agents.compiled import entry, inner
from cloudsim_bridge import BridgeError, Observation
from cloudsim_bridge.v1.batch_pb2 import BatchScenario


class Prices(NamedTuple):
    """What the reward loses for a second of each."""

    makespan: float
    busy: np.ndarray  # [vms]
    lateness: float

    @classmethod
    def of(cls, scenario: BatchScenario, observation: Observation) -> "Prices":
        weights, vms = scenario.reward, observation["vms"]
        per_j = weights.energy / 3.6e6
        busy = weights.cost * vms["price_per_h"] / 3600 + per_j * (vms["busy_w"] - vms["idle_w"])
        return cls(weights.makespan + per_j * float(vms["idle_w"].sum()), busy, weights.lateness)


class Scorer:
    def __init__(self, scenario: BatchScenario) -> None:
        self._scenario = scenario
        self._seen: np.ndarray | None = None

    def __call__(self, observation: Observation, candidates: ArrayLike) -> np.ndarray:
        if not set(OBSERVES) <= observation.keys():
            raise BridgeError(f"context.score needs an agent that observes {', '.join(OBSERVES)}")
        if (seen := observation["tasks"]) is not self._seen:
            self._graph, self._prices = (
                Graph.of(observation),
                Prices.of(self._scenario, observation),
            )
            self._seen, self._listed = seen, self._graph.listed()
        graph, given = self._graph, np.asarray(candidates)
        if given.shape[1:] not in ((len(seen),), (len(seen), 2)) or given.dtype.kind not in "iuf":
            raise BridgeError(
                f"the candidates' shape is {given.shape}; expected VM numbers, (K, {len(seen)}), "
                f"or VMs and ranks, (K, {len(seen)}, 2)"
            )
        given = given[:, graph.rows] if len(graph.rows) < len(seen) else given
        vms = given[..., 0] if given.ndim == 3 else given
        with np.errstate(invalid="ignore"):
            numbers = np.ascontiguousarray(vms, np.int64)
        count = graph.run_s.shape[1]
        # As an unsigned number, a negative one is too large.
        if numbers.view(np.uint64).max(initial=0) >= count or (
            vms.dtype.kind == "f" and (numbers != vms).any()
        ):
            raise BridgeError(
                f"a candidate needs a whole number from 0 to {count - 1} for each task"
            )
        if given.ndim == 2:
            return rewards(graph, self._prices, numbers, self._listed)
        orders = (in_order(graph, each[:, 1].astype(float)) for each in given)
        return np.array(
            [reward(graph, self._prices, Plan(*each)) for each in zip(numbers, orders, strict=True)]
        )


def reward(graph: Graph, prices: Prices, plan: Plan) -> float:
    return rewards(graph, prices, plan.vms[None], plan.order)[0]


@entry
def rewards(graph: Graph, prices: Prices, candidates: np.ndarray, order: np.ndarray) -> np.ndarray:
    results, finish_s = np.empty(len(candidates)), np.empty(len(order))
    free_s, are_alone = np.empty(len(graph.free_at_s)), is_bag(graph, prices)
    for index, vms in enumerate(candidates):
        if are_alone:
            free_s[:] = graph.free_at_s
            for task in range(len(order)):
                free_s[np.uint64(vms[task])] += graph.run_s[task, np.uint64(vms[task])]
            loss = prices.makespan * free_s.max() + (prices.busy * (free_s - graph.free_at_s)).sum()
        else:
            loss = play(graph, prices, vms, order, finish_s, free_s)
        results[index] = -loss if loss < np.inf else -np.inf
    return results


@entry
def is_bag(graph: Graph, prices: Prices) -> bool:
    """Whether the order of the tasks does not matter."""
    is_urgent = prices.lateness > 0 and graph.deadline_s.min() < np.inf
    waits = len(graph.parents.others) > 0 or graph.release_s.max() > graph.free_at_s.min()
    return not (is_urgent or waits)


@inner
def play(
    graph: Graph,
    prices: Prices,
    vms: np.ndarray,
    order: np.ndarray,
    finish_s: np.ndarray,
    free_s: np.ndarray,
) -> float:
    """Fills in when each task ends and each VM is free, and returns what the reward loses."""
    loss = makespan_s = 0.0
    for vm in range(len(free_s)):
        free_s[vm] = graph.free_at_s[vm]
    for task in order:
        vm = vms[task]
        start_s = max(free_s[vm], data_at_s(graph, vms, finish_s, task, vm))
        free_s[vm] = finish_s[task] = start_s + graph.run_s[task, vm]
        loss += prices.busy[vm] * graph.run_s[task, vm]
        loss += prices.lateness * max(finish_s[task] - graph.deadline_s[task], 0.0)
    for time_s in free_s:
        makespan_s = max(makespan_s, time_s)
    return loss + prices.makespan * makespan_s


@inner
def data_at_s(graph: Graph, vms: np.ndarray, finish_s: np.ndarray, task: int, vm: int) -> float:
    """When the task could start on this VM, were that free."""
    time_s, parents = graph.release_s[task], graph.parents
    for edge in range(parents.begins[task], parents.begins[task + 1]):
        parent = parents.others[edge]
        time_s = max(time_s, finish_s[parent] + parents.transfer_s[edge] * (vms[parent] != vm))
    return time_s
