"""The expected reward of many placements at once, on the planner's cost model."""

import numpy as np
from numpy.typing import ArrayLike

from cloudsim_agents.compiled import entry, inner
from cloudsim_agents.placement.layout import NOWHERE, can_hold, reserve
from cloudsim_agents.placement.planner.cost import PHASES, Prices, add_load, arrival_cost, host_cost
from cloudsim_agents.placement.planner.forecast import Forecaster
from cloudsim_bridge import BridgeError, Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

_TENSORS = ("vms", "hosts", "history")


class Scorer:
    """For one episode. Its forecast learns from each new observation that it is given."""

    def __init__(self, scenario: PlacementScenario) -> None:
        self._prices, self._forecaster = Prices(scenario), Forecaster()
        self._unslowed = scenario.reward.beta  # the time term is 1 at the least
        self._seen: np.ndarray | None = None

    def __call__(self, observation: Observation, candidates: ArrayLike) -> np.ndarray:
        if not set(_TENSORS) <= observation.keys():
            raise BridgeError(f"context.score needs an agent that observes {', '.join(_TENSORS)}")
        if (seen := observation["vms"]) is not self._seen:
            self._layout = self._prices.layout(observation, self._forecaster.forecast(observation))
            order = (-seen["demand_mips"]).astype(np.float32).argsort(kind="stable")
            self._seen, self._order = seen, order[seen["live"][order] == 1]
        (vms, hosts), given = self._layout, np.asarray(candidates)
        if given.ndim != 2 or given.shape[1] != len(vms) or given.dtype.kind not in "iuf":
            raise BridgeError(
                f"the candidates' shape is {given.shape}; expected host numbers, (K, {len(vms)})"
            )
        if given.size and not (given.min() >= NOWHERE and given.max() < len(hosts)):
            raise BridgeError(f"a candidate names a host outside -1 to {len(hosts) - 1}")
        numbers = np.ascontiguousarray(given, np.int64)
        costs = _costs(vms, hosts.copy(), self._prices.tables, self._order, numbers)
        return -self._unslowed - costs


@entry
def _costs(
    vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray, order: np.ndarray, numbers: np.ndarray
) -> np.ndarray:
    """Takes the VMs in the decoder's `order`, and refuses the moves that it would."""
    costs, at_first = np.zeros(len(numbers)), hosts.copy()
    used = np.empty(len(hosts), np.int64)
    for candidate in range(len(numbers)):
        count = 0
        for index in order:
            vm = vms[index]
            target = _decoded(vms, hosts, index, numbers[candidate, index])
            if target == NOWHERE:  # it waits, and all of its demand goes unserved
                unserved = vm.mean_mips[0] * hosts[0].per_unserved_mips
                costs[candidate] += unserved + hosts[0].per_stalled_vm
                continue
            host = hosts[target]
            if target != vm.origin:
                reserve(vm, host, 1.0)
                costs[candidate] += arrival_cost(vm, host)
            if not host.listed:
                host.listed, used[count] = True, target
                count += 1
            add_load(host, vm, 1.0)
        for target in used[:count]:
            host = hosts[target]
            costs[candidate] += host_cost(tables, host, vms[0], 0.0)
            host.listed, host.free_mb = False, at_first[target].free_mb
            host.free_cores = at_first[target].free_cores
            for phase in range(PHASES):
                host.mean_mips[phase] = host.variance[phase] = host.presence[phase] = 0
    return costs


@inner
def _decoded(vms: np.ndarray, hosts: np.ndarray, vm: int, wanted: int) -> int:
    if vms[vm].movable and wanted != NOWHERE and can_hold(vms, hosts, vm, wanted):
        return wanted
    if vms[vm].origin == NOWHERE:
        for host in range(len(hosts)):
            if can_hold(vms, hosts, vm, host):
                return host
    return vms[vm].origin
