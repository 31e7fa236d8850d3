"""A batch of observations as the actor sees it: VMs in the decoder's order, and candidate hosts."""

from typing import NamedTuple

import numpy as np

from cloudsim_agents.compiled import entry
from cloudsim_agents.placement.neural.features import describe_hosts, describe_vms
from cloudsim_agents.placement.planner.cost import Prices
from cloudsim_agents.placement.planner.forecast import Forecast, Forecaster
from cloudsim_agents.placement.power import power_tables_w, power_w
from cloudsim_bridge import Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

OBSERVES = ("vms", "hosts", "history")

_BUSY_LOAD = 0.7
_VM_COLUMNS = ("live", "host", "target", "cores", "mips", "ram_mb", "demand_mips", "remaining_s")
_VM = np.dtype([(name, "f8") for name in _VM_COLUMNS])
_HOST = np.dtype(
    [("number", "i8"), ("kind", "i8")]
    + [(name, "f8") for name in ("cores", "mips", "ram_mb", "mbps", "idle_w", "busy_w")]
)


class Inputs(NamedTuple):
    slots: np.ndarray  # [envs, vms], largest last demand first
    live: np.ndarray  # [envs, vms]
    hosts: np.ndarray  # [envs, candidates]
    valid: np.ndarray  # [envs, candidates]; the rest is padding
    home: np.ndarray  # [envs, vms, candidates], one-hot
    vm_load: np.ndarray  # [envs, vms, CHANNELS]
    host_load: np.ndarray  # [envs, candidates, CHANNELS]
    vm_features: np.ndarray  # [envs, vms, VM_FEATURES]
    capacity: np.ndarray  # [envs, candidates, CHANNELS]
    host_features: np.ndarray  # [envs, candidates, HOST_FEATURES]
    rows: np.ndarray  # [envs, vms, columns], what the network embeds
    weights: np.ndarray  # [envs, 4], normalized
    demand_mips: np.ndarray  # [envs, vms], the last one
    # The planner's layout, in which a VM's origin is a candidate, and its costs.
    priced_vms: np.ndarray  # [envs, vms]
    priced_hosts: np.ndarray  # [envs, candidates]
    cost_tables: np.ndarray  # [envs, host types, loads]
    slot_count: int

    def candidates_of(self, hosts: np.ndarray) -> np.ndarray:
        """Host numbers [envs, slots] as candidates [envs, vms], or -1 where they are none."""
        chosen = np.take_along_axis(hosts, self.slots, 1)
        same = (chosen[..., None] == self.hosts[:, None]) & self.valid[:, None]
        return np.where(same.any(-1) & self.live, same.argmax(-1), -1)


class Perception:
    """Follows one batch of episodes, from which it learns to forecast demand as the planner does.

    The candidates are the hosts in use and the first few others of each type, or `every_host`.
    """

    forecast: Forecast

    def __init__(self, scenario: PlacementScenario, embedded: str, every_host: bool) -> None:
        self._scenario, self._embedded, self._forecaster = scenario, embedded, Forecaster()
        self._spares = len(scenario.hosts) if every_host else 2 + len(scenario.hosts) // 150
        tables_w = power_tables_w(scenario)
        sizes = [
            (
                k.cores,
                k.cores * k.core_mips,
                k.ram_mb,
                k.bandwidth_mbps,
                power_w(tables_w, kind, 0),
                power_w(tables_w, kind, _BUSY_LOAD),
            )
            for kind, k in enumerate(scenario.host_types)
        ]
        self._hosts = np.array(
            [(number, kind, *sizes[kind]) for number, kind in enumerate(scenario.hosts)], _HOST
        )

    def look(self, observation: Observation, weights: np.ndarray) -> Inputs:
        """Call it once a step. `weights` is [envs, 4]."""
        scenario, seen = self._scenario, observation["vms"]
        live, envs = seen["live"] == 1, np.arange(len(seen))[:, None]
        order = np.where(live, -seen["demand_mips"], 1).astype(np.float32).argsort(kind="stable")
        slots = np.ascontiguousarray(order[:, : max(live.sum(1).max(), 1)])
        vms = np.empty(slots.shape, _VM)
        for name in _VM_COLUMNS:
            vms[name] = seen[name][envs, slots]
        working = np.ascontiguousarray(observation["hosts"]["cores"] > 0)
        numbers, valid, places = _candidates(vms, self._hosts, working, self._spares)
        hosts = self._hosts.take(numbers)
        home, vm_load, host_load, features, new = describe_vms(vms, hosts, scenario.interval_s)

        self.forecast = self._forecaster.forecast(observation)
        prices = Prices(scenario, weights=weights)
        priced_vms, priced_hosts = prices.layout(observation, self.forecast)
        priced_vms, priced_hosts = _take(priced_vms, slots), _take(priced_hosts, numbers)
        priced_vms["origin"] = places[envs, priced_vms["origin"]]
        capacity, host_features = describe_hosts(hosts, host_load, new)
        return Inputs(
            slots=slots,
            live=vms["live"] == 1,
            hosts=numbers,
            valid=valid,
            home=home,
            vm_load=vm_load,
            host_load=host_load,
            vm_features=features,
            capacity=capacity,
            host_features=host_features,
            rows=observation[self._embedded][envs, slots],
            weights=weights.astype(np.float32),
            demand_mips=np.ascontiguousarray(vms["demand_mips"]),
            priced_vms=priced_vms,
            priced_hosts=priced_hosts,
            cost_tables=prices.tables,
            slot_count=seen.shape[1],
        )


def _take(records: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """As `take_along_axis`, which copies records field by field, and so far more slowly."""
    return records.take(columns + np.arange(0, records.size, records.shape[1])[:, None])


@entry
def _candidates(
    vms: np.ndarray, hosts: np.ndarray, working: np.ndarray, spares: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Host numbers in rising order, padded with those of other hosts; which are no padding; and
    each host's place among them, with a last one of -1 for the number -1."""
    envs, most = len(vms), 0
    wanted = np.zeros((envs, len(hosts) + 1), np.bool_)
    for env in range(envs):
        for vm in vms[env]:
            wanted[env, int(vm.host)] = wanted[env, int(vm.target)] = True
        unused, count = np.zeros(hosts["kind"].max() + 1, np.int64), 0
        for host in hosts:
            if not wanted[env, host.number] and working[env, host.number]:
                unused[host.kind] += 1
                wanted[env, host.number] = unused[host.kind] <= spares
            count += wanted[env, host.number]
        most = max(most, count, 1)
    numbers, valid = np.zeros((envs, most), np.int64), np.zeros((envs, most), np.bool_)
    places = np.full((envs, len(hosts) + 1), -1)
    for env in range(envs):
        count = 0
        for first in (True, False):
            for number in range(len(hosts)):
                if wanted[env, number] == first and count < most:
                    numbers[env, count], valid[env, count] = number, first
                    places[env, number] = count
                    count += 1
    return numbers, valid, places
