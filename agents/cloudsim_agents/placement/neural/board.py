"""A batch of observations as the actor sees it: VMs in the decoder's order, and candidate hosts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cloudsim_bridge import Observation

# What a VM brings to a host.
DEMAND, UNKNOWN_MIPS, RAM, LASTING_RAM, COUNT = range(5)
CHANNELS = 5
VM_FEATURES, HOST_FEATURES = 8, 17

SPATIAL_COLUMNS, TEMPORAL_COLUMNS = 26, 116
# The state's first columns after the host one-hot, with their scales.
_LIVE, _CORES, _MIPS, _RAM, _DEMAND, _REMAINING, _MIGRATING = 0, 2, 3, 4, 5, 9, 12
_VM_CORES, _VM_MIPS, _VM_RAM_MB, _HOUR_S = 8, 20_000, 32_000, 3600

_HOST_MIPS, _HOST_RAM_MB = 100_000, 50_000


class Vms(NamedTuple):
    """Each [envs, slots], in physical units."""

    live: np.ndarray
    host: np.ndarray
    cores: np.ndarray
    mips: np.ndarray
    ram_mb: np.ndarray
    demand_mips: np.ndarray
    remaining_s: np.ndarray
    migrating: np.ndarray

    @classmethod
    def from_state(cls, observation: Observation) -> "Vms":
        state = observation["state"]
        hosts = state.shape[-1] - SPATIAL_COLUMNS - TEMPORAL_COLUMNS
        own = state[..., hosts:]
        host = (state[..., :hosts] @ np.arange(1, hosts + 1, dtype=np.float32)).astype(int) - 1
        return cls(
            own[..., _LIVE] == 1,
            host,
            own[..., _CORES] * _VM_CORES,
            own[..., _MIPS] * _VM_MIPS,
            (own[..., _RAM] * _VM_RAM_MB).round(),
            own[..., _DEMAND] * _VM_MIPS,
            own[..., _REMAINING] * _HOUR_S,
            own[..., _MIGRATING] == 1,
        )

    @classmethod
    def from_table(cls, observation: Observation) -> "Vms":
        vms = observation["vms"]
        sizes = {
            name: vms[name] for name in ("cores", "mips", "ram_mb", "demand_mips", "remaining_s")
        }
        return cls(vms["live"] == 1, vms["host"].astype(int), **sizes, migrating=vms["target"] >= 0)


class Hardware:
    """The scenario's hosts, which never change."""

    def __init__(self, scenario: Any) -> None:
        self.interval_s, self.kinds = scenario.interval_s, np.array(scenario.hosts)
        rows = [
            (k.cores, k.cores * k.core_mips, k.ram_mb, k.bandwidth_mbps, k.power_w[0], k.power_w[7])
            for k in scenario.host_types
        ]
        self.table = np.array(rows, np.float32)[self.kinds]  # [hosts, 6]
        self.of_kind = self.kinds == np.arange(len(rows))[:, None]  # [host types, hosts]


@dataclass(frozen=True)
class Board:
    """The candidates are the hosts in use and the first few others of each type."""

    slots: np.ndarray  # [envs, vms], largest last demand first
    hosts: np.ndarray  # [envs, candidates]
    live: np.ndarray  # [envs, vms]
    valid: np.ndarray  # [envs, candidates]; the rest is padding
    home: np.ndarray  # [envs, vms, candidates], one-hot
    reachable: np.ndarray  # [envs, vms, candidates]
    brings: np.ndarray  # [envs, vms, CHANNELS]
    holds: np.ndarray  # [envs, candidates, CHANNELS]
    capacity: np.ndarray  # [envs, candidates, CHANNELS]
    vm_features: np.ndarray
    host_features: np.ndarray

    @classmethod
    def of(cls, unsorted: Vms, hardware: Hardware) -> "Board":
        envs = np.arange(len(unsorted.live))[:, None]
        order = np.argsort(np.where(unsorted.live, -unsorted.demand_mips, 1), kind="stable")
        slots = order[:, : max(unsorted.live.sum(1).max(), 1)]
        vms = Vms(*(column[envs, slots] for column in unsorted))
        hosts, valid = _candidates(vms.host, hardware)
        table = hardware.table[hosts]
        home = vms.host[..., None] == hosts[:, None]
        new = vms.live & (vms.host < 0)
        lasting = np.clip(vms.remaining_s / hardware.interval_s / 2, 0, 1)
        brings = _stack(vms.demand_mips, new * vms.mips, vms.ram_mb, lasting * vms.ram_mb, vms.live)
        holds = home.transpose(0, 2, 1).astype(np.float32) @ brings
        mips, ram_mb = table[..., 1], table[..., 2]
        on, load = holds[..., COUNT] > 0, holds[..., DEMAND] / mips
        rank = np.where(on, load, np.inf).argsort(kind="stable").argsort()
        used = np.maximum(on.sum(1, keepdims=True), 1)
        queued = (new[..., None] * brings).cumsum(1)
        return cls(
            slots=slots,
            hosts=hosts,
            live=vms.live,
            valid=valid,
            home=home,
            reachable=(vms.live & ~vms.migrating)[..., None]
            & valid[:, None]
            & (vms.cores[..., None] <= table[:, None, :, 0]),
            brings=brings,
            holds=holds,
            capacity=_stack(mips, mips, ram_mb, ram_mb, np.full_like(mips, 20)),
            vm_features=_stack(
                new,
                vms.mips / _VM_MIPS,
                vms.demand_mips / np.maximum(vms.mips, 1),
                np.log1p(vms.ram_mb / np.maximum(vms.cores, 1) / 250),
                lasting,
                np.minimum(vms.remaining_s / hardware.interval_s, 8) / 4,
                queued[..., DEMAND] / used / _VM_MIPS * 3,
                queued[..., RAM] / used / _VM_RAM_MB * 5,
            ),
            host_features=_host_features(table, holds, queued[:, -1:], on, rank / used),
        )

    def index_of(self, hosts: np.ndarray) -> np.ndarray:
        """Host numbers [envs, slots] as one-hot rows over the candidates, empty where none is."""
        chosen = np.take_along_axis(hosts, self.slots, 1)
        return (
            (chosen[..., None] == self.hosts[:, None]) & self.valid[:, None] & self.live[..., None]
        )


def _candidates(vm_hosts: np.ndarray, hardware: Hardware) -> tuple[np.ndarray, np.ndarray]:
    envs, hosts = len(vm_hosts), len(hardware.kinds)
    used = np.zeros((envs, hosts + 1), bool)
    used[np.arange(envs)[:, None], vm_hosts] = True
    used = used[:, :-1]
    unused = ~used[:, None] & hardware.of_kind
    wanted = used | (unused & (unused.cumsum(-1) <= 2 + hosts // 150)).any(1)
    chosen = np.argsort(~wanted, kind="stable")[:, : wanted.sum(1).max()]
    return chosen, np.take_along_axis(wanted, chosen, 1)


def _host_features(
    table: np.ndarray, holds: np.ndarray, new: np.ndarray, on: np.ndarray, rank: np.ndarray
) -> np.ndarray:
    """Shares and squashed sums, so that they mean the same in a datacenter of any size."""
    _, mips, ram_mb, mbps, idle_w, busy_w = np.moveaxis(table, -1, 0)
    total = holds.sum(1, keepdims=True) + new
    on_mips, on_mb = ((on * size).sum(1, keepdims=True) for size in (mips, ram_mb))
    toggled = np.where(on, -1, 1)  # what is left if this host alone is switched
    twins = (table[:, :, None] == table[:, None]).all(-1)
    least = np.where(on, holds[..., RAM], np.inf)
    return _stack(
        on,
        mips / _HOST_MIPS,
        ram_mb / _HOST_RAM_MB,
        np.log10(mbps / 1000),
        idle_w / 100,
        busy_w / mips * 100,
        2 * holds[..., DEMAND] / mips,
        2 * holds[..., RAM] / ram_mb,
        2 * holds[..., LASTING_RAM] / ram_mb,
        on * rank,
        on & (least == least.min(1, keepdims=True)),
        ~on & (np.tril(twins, -1) & ~on[:, None]).any(-1),  # an unused twin comes before it
        *(
            np.tanh(4 * (total[..., DEMAND] / np.maximum(size, 1) - 0.6))
            for size in (on_mips, on_mips + toggled * mips)
        ),
        *(
            np.tanh((size - total[..., RAM]) / _HOST_RAM_MB)
            for size in (on_mb, on_mb + toggled * ram_mb)
        ),
        np.tanh(4 * (1 - total[..., RAM] / np.maximum(on_mb, 1))),
    )


def _stack(*columns: np.ndarray) -> np.ndarray:
    stacked = np.empty((*columns[0].shape, len(columns)), np.float32)
    for index, column in enumerate(columns):
        stacked[..., index] = column
    return stacked
