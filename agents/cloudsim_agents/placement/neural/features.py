"""What the actor knows of each VM and candidate host.

The features are shares and squashed sums, so that they mean the same in a datacenter of any size.
"""

import math
from typing import Any

import numpy as np

from cloudsim_agents.compiled import entry, inner

# The channels of the load that a VM puts on a host.
DEMAND, UNKNOWN_MIPS, RAM, LASTING_RAM, COUNT = range(5)
CHANNELS = 5
VM_FEATURES, HOST_FEATURES = 8, 17

VM_MIPS, VM_RAM_MB = 20_000, 32_000
_HOST_MIPS, _HOST_RAM_MB, _HOST_VMS = 100_000, 50_000, 20


@entry
def describe_vms(vms: np.ndarray, hosts: np.ndarray, interval_s: float) -> tuple[np.ndarray, ...]:
    """The `Inputs`' home, vm_load, host_load and vm_features; the new VMs' load."""
    (envs, count), candidates = vms.shape, hosts.shape[1]
    home = np.zeros((envs, count, candidates), np.bool_)
    vm_load = np.zeros((envs, count, CHANNELS), np.float32)
    features = np.zeros((envs, count, VM_FEATURES), np.float32)
    host_load = np.zeros((envs, candidates, CHANNELS), np.float32)
    new = np.zeros((envs, 1, CHANNELS), np.float32)
    for env in range(envs):
        for index in range(count):
            vm = vms[env, index]
            lasting = _lasting(vm.remaining_s / interval_s)
            unknown_mips = vm.mips * (vm.host < 0)
            own = (vm.demand_mips, unknown_mips, vm.ram_mb, lasting * vm.ram_mb, vm.live)
            _add(vm_load[env, index], own)
            for place in range(candidates):
                if vm.host == hosts[env, place].number:
                    home[env, index, place] = True
                    _add(host_load[env, place], own)
        used = 0
        for place in range(candidates):
            used += host_load[env, place, COUNT] > 0
        for index in range(count):
            vm = vms[env, index]
            is_new = vm.live * (vm.host < 0)
            for channel in range(CHANNELS):
                new[env, 0, channel] += is_new * vm_load[env, index, channel]
            intervals = vm.remaining_s / interval_s
            described = (
                is_new,
                vm.mips / VM_MIPS,
                vm.demand_mips / max(vm.mips, 1.0),
                math.log1p(vm.ram_mb / max(vm.cores, 1.0) / 250),
                _lasting(intervals),
                min(intervals, 8.0) / 4,
                new[env, 0, DEMAND] / max(used, 1) / VM_MIPS * 3,
                new[env, 0, RAM] / max(used, 1) / VM_RAM_MB * 5,
            )
            _add(features[env, index], described)
    return home, vm_load, host_load, features, new


@entry
def describe_hosts(
    hosts: np.ndarray, host_load: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `Inputs`' capacity and host_features."""
    envs, candidates = hosts.shape
    capacity = np.zeros((envs, candidates, CHANNELS), np.float32)
    features = np.zeros((envs, candidates, HOST_FEATURES), np.float32)
    for env in range(envs):
        total_mips, total_mb = float(new[env, 0, DEMAND]), float(new[env, 0, RAM])
        used, on_mips, on_mb, least_mb = 0, 0.0, 0.0, math.inf
        for place in range(candidates):
            host, held = hosts[env, place], host_load[env, place]
            if held[COUNT] > 0:
                used, on_mips, on_mb = used + 1, on_mips + host.mips, on_mb + host.ram_mb
                total_mips, total_mb = total_mips + held[DEMAND], total_mb + held[RAM]
                least_mb = min(least_mb, held[RAM])
        for place in range(candidates):
            host, held = hosts[env, place], host_load[env, place]
            on = held[COUNT] > 0
            toggle = -1 if on else 1  # for what is left if this host alone is switched
            lighter, has_twin = _compare(hosts[env], host_load[env], place)
            described = (
                1.0 * on,
                host.mips / _HOST_MIPS,
                host.ram_mb / _HOST_RAM_MB,
                math.log10(host.mbps / 1000),
                host.idle_w / 100,
                host.busy_w / host.mips * 100,
                2 * held[DEMAND] / host.mips,
                2 * held[RAM] / host.ram_mb,
                2 * held[LASTING_RAM] / host.ram_mb,
                on * lighter / max(used, 1),
                1.0 * (on and held[RAM] == least_mb),
                1.0 * (has_twin and not on),
                math.tanh(4 * (total_mips / max(on_mips, 1.0) - 0.6)),
                math.tanh(4 * (total_mips / max(on_mips + toggle * host.mips, 1.0) - 0.6)),
                math.tanh((on_mb - total_mb) / _HOST_RAM_MB),
                math.tanh((on_mb + toggle * host.ram_mb - total_mb) / _HOST_RAM_MB),
                math.tanh(4 * (1 - total_mb / max(on_mb, 1.0))),
            )
            _add(features[env, place], described)
            sizes = (host.mips, host.mips, host.ram_mb, host.ram_mb, float(_HOST_VMS))
            _add(capacity[env, place], sizes)
    return capacity, features


@inner
def _lasting(intervals_left: float) -> float:
    """The share of the next two intervals for which a VM stays."""
    return min(max(intervals_left / 2, 0.0), 1.0)


@inner
def _compare(hosts: np.ndarray, host_load: np.ndarray, place: int) -> tuple[int, bool]:
    """How many hosts in use rank below this one by load, and if an unused twin comes before it."""
    lighter, has_twin = 0, False
    load = host_load[place, DEMAND] / hosts[place].mips
    for other in range(len(hosts)):
        if host_load[other, COUNT] > 0:
            other_load = host_load[other, DEMAND] / hosts[other].mips
            lighter += other_load < load or (other_load == load and other < place)
        elif other < place and hosts[other].kind == hosts[place].kind:
            has_twin = True
    return lighter, has_twin


@inner
def _add(row: np.ndarray, values: Any) -> None:
    for index in range(len(values)):
        row[index] += values[index]
