"""A batch of observations as the actor sees it: VMs in the decoder's order, and candidate hosts."""

from typing import Any, NamedTuple

import numpy as np

from cloudsim_agents.placement.compiled import entry
from cloudsim_agents.placement.neural.features import (
    VM_MIPS,
    VM_RAM_MB,
    describe_hosts,
    describe_vms,
)

SPATIAL_COLUMNS, TEMPORAL_COLUMNS = 26, 116

# Each field's column in the state, counted from the end of the host one-hot, and its scale there.
_IN_STATE = {
    "live": (0, 1),
    "host": (0, 0),  # comes from the one-hot
    "cores": (2, 8),
    "mips": (3, VM_MIPS),
    "ram_mb": (4, VM_RAM_MB),
    "demand_mips": (5, VM_MIPS),
    "remaining_s": (9, 3600),
    "migrating": (12, 1),
}
_COLUMNS, _SCALES = np.array(list(_IN_STATE.values())).T
_VM = np.dtype([(name, "f8") for name in _IN_STATE])
_HOST = np.dtype(
    [("number", "i8"), ("kind", "i8")]
    + [(name, "f8") for name in ("cores", "mips", "ram_mb", "mbps", "idle_w", "busy_w")]
)


def vms_of_state(state: np.ndarray) -> np.ndarray:
    """[envs, slots] records in physical units."""
    hosts = state.shape[-1] - SPATIAL_COLUMNS - TEMPORAL_COLUMNS
    vms = (state.take(hosts + _COLUMNS, -1) * _SCALES).view(_VM)[..., 0]
    vms["host"] = state[..., :hosts] @ np.arange(1, hosts + 1, dtype=np.float32) - 1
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

    def __init__(self, scenario: Any) -> None:
        self.interval_s, self.kinds = scenario.interval_s, len(scenario.host_types)
        sizes = [
            (k.cores, k.cores * k.core_mips, k.ram_mb, k.bandwidth_mbps, k.power_w[0], k.power_w[7])
            for k in scenario.host_types
        ]
        self.hosts = np.array(
            [(number, kind, *sizes[kind]) for number, kind in enumerate(scenario.hosts)], _HOST
        )


class Board(NamedTuple):
    """The candidates are the hosts in use and the first few others of each type."""

    slots: np.ndarray  # [envs, vms], largest last demand first
    live: np.ndarray  # [envs, vms]
    hosts: np.ndarray  # [envs, candidates]
    valid: np.ndarray  # [envs, candidates]; the rest is padding
    home: np.ndarray  # [envs, vms, candidates], one-hot
    reachable: np.ndarray  # [envs, vms, candidates]
    brings: np.ndarray  # [envs, vms, CHANNELS]
    holds: np.ndarray  # [envs, candidates, CHANNELS]
    vm_features: np.ndarray
    capacity: np.ndarray  # [envs, candidates, CHANNELS]
    host_features: np.ndarray

    @classmethod
    def of(cls, unsorted: np.ndarray, hardware: Hardware) -> "Board":
        live = unsorted["live"] == 1
        order = np.where(live, -unsorted["demand_mips"], 1).argsort(kind="stable")
        slots = np.ascontiguousarray(order[:, : max(live.sum(1).max(), 1)])
        vms = unsorted.take(slots + np.arange(0, live.size, live.shape[1])[:, None])
        numbers, valid = _candidates(vms, hardware.hosts, hardware.kinds)
        hosts = hardware.hosts.take(numbers)
        home, reachable, brings, holds, features, new = describe_vms(
            vms, hosts, valid, hardware.interval_s
        )
        of_vms = (home, reachable, brings, holds, features)
        of_hosts = describe_hosts(hosts, holds, new)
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
