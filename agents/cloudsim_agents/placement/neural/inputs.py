"""A batch of observations as the actor sees it: VMs in the decoder's order, and candidate hosts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cloudsim_agents.placement.compiled import entry
from cloudsim_agents.placement.neural.features import (
    VM_MIPS,
    VM_RAM_MB,
    describe_hosts,
    describe_vms,
)
from cloudsim_agents.placement.power import power_tables_w, power_w
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

SPATIAL_COLUMNS, TEMPORAL_COLUMNS = 26, 116

# Each field's column in the state, and its scale there.
_IN_STATE = {
    "live": ("live", 1),
    "host": ("live", 0),  # comes from the one-hot
    "cores": ("cores", 8),
    "mips": ("mips", VM_MIPS),
    "ram_mb": ("ram", VM_RAM_MB),
    "demand_mips": ("demand", VM_MIPS),
    "remaining_s": ("remaining", 3600),
    "migrating": ("migrating", 1),
}
_BUSY_LOAD = 0.7
_VM = np.dtype([(name, "f8") for name in _IN_STATE])
_HOST = np.dtype(
    [("number", "i8"), ("kind", "i8")]
    + [(name, "f8") for name in ("cores", "mips", "ram_mb", "mbps", "idle_w", "busy_w")]
)


class StateReader:
    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = np.array([columns.index(name) for name, _ in _IN_STATE.values()])
        self._scales = np.array([scale for _, scale in _IN_STATE.values()])
        hosts = [at for at, name in enumerate(columns) if name.startswith("on_host_")]
        self._one_hot = slice(hosts[0], hosts[-1] + 1)
        self._numbers = np.arange(1, len(hosts) + 1, dtype=np.float32)

    def vms(self, state: np.ndarray) -> np.ndarray:
        """[envs, slots] records in physical units."""
        vms = (state.take(self._columns, -1) * self._scales).view(_VM)[..., 0]
        vms["host"] = state[..., self._one_hot] @ self._numbers - 1
        np.rint(vms["ram_mb"], out=vms["ram_mb"])
        return vms


def vms_of_table(table: np.ndarray) -> np.ndarray:
    """The same, from the `vms` table."""
    vms = np.empty(table["live"].shape, _VM)
    for name in _IN_STATE:
        vms[name] = table["target"] >= 0 if name == "migrating" else table[name]
    return vms


class Hardware:
    """The scenario's hosts, which never change."""

    def __init__(self, scenario: PlacementScenario) -> None:
        self.interval_s, self.kinds = scenario.interval_s, len(scenario.host_types)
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
        self.hosts = np.array(
            [(number, kind, *sizes[kind]) for number, kind in enumerate(scenario.hosts)], _HOST
        )


class Inputs(NamedTuple):
    """The candidates are the hosts in use and the first few others of each type."""

    slots: np.ndarray  # [envs, vms], largest last demand first
    live: np.ndarray  # [envs, vms]
    hosts: np.ndarray  # [envs, candidates]
    valid: np.ndarray  # [envs, candidates]; the rest is padding
    home: np.ndarray  # [envs, vms, candidates], one-hot
    reachable: np.ndarray  # [envs, vms, candidates]
    vm_load: np.ndarray  # [envs, vms, CHANNELS]
    host_load: np.ndarray  # [envs, candidates, CHANNELS]
    vm_features: np.ndarray
    capacity: np.ndarray  # [envs, candidates, CHANNELS]
    host_features: np.ndarray

    @classmethod
    def of(cls, unsorted: np.ndarray, hardware: Hardware) -> "Inputs":
        live = unsorted["live"] == 1
        order = np.where(live, -unsorted["demand_mips"], 1).argsort(kind="stable")
        slots = np.ascontiguousarray(order[:, : max(live.sum(1).max(), 1)])
        vms = unsorted.take(slots + np.arange(0, live.size, live.shape[1])[:, None])
        numbers, valid = _candidates(vms, hardware.hosts, hardware.kinds)
        hosts = hardware.hosts.take(numbers)
        home, reachable, vm_load, host_load, features, new = describe_vms(
            vms, hosts, valid, hardware.interval_s
        )
        of_vms = (home, reachable, vm_load, host_load, features)
        of_hosts = describe_hosts(hosts, host_load, new)
        return cls(slots, vms["live"] == 1, numbers, valid, *of_vms, *of_hosts)

    def index_of(self, hosts: np.ndarray) -> np.ndarray:
        """Host numbers [envs, slots] as one-hot rows over the candidates, empty where none is."""
        chosen = np.take_along_axis(hosts, self.slots, 1)
        return (
            (chosen[..., None] == self.hosts[:, None]) & self.valid[:, None] & self.live[..., None]
        )


@entry
def _candidates(vms: np.ndarray, hosts: np.ndarray, kinds: int) -> tuple[np.ndarray, np.ndarray]:
    """Host numbers in rising order, padded with those of other hosts, and which are no padding."""
    envs, most = len(vms), 0
    wanted = np.zeros((envs, len(hosts)), np.bool_)
    for env in range(envs):
        for vm in vms[env]:
            if vm.host >= 0:
                wanted[env, int(vm.host)] = True
        unused, count = np.zeros(kinds, np.int64), 0
        for host in hosts:
            if not wanted[env, host.number]:
                unused[host.kind] += 1
                wanted[env, host.number] = unused[host.kind] <= 2 + len(hosts) // 150
            count += wanted[env, host.number]
        most = max(most, count)
    numbers, valid = np.zeros((envs, most), np.int64), np.zeros((envs, most), np.bool_)
    for env in range(envs):
        count = 0
        for first in (True, False):
            for number in range(len(hosts)):
                if wanted[env, number] == first and count < most:
                    numbers[env, count], valid[env, count] = number, first
                    count += 1
    return numbers, valid
