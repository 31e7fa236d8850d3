"""The changes that the planner's searches make to a layout, and what each costs."""

import numpy as np

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.layout import (
    NOWHERE,
    attach,
    can_hold,
    detach,
    sort_descending,
)
from cloudsim_agents.placement.planner.cost import add_load, host_cost, move_cost, stranding_cost

ROUNDING = 1e-12


@inner
def redeal(
    vms: np.ndarray,
    hosts: np.ndarray,
    tables: np.ndarray,
    taken: np.ndarray,
    count: int,
    near: np.ndarray,
    width: int,
    woken: int,
    least_gain: float,
) -> bool:
    """Deals the `taken` VMs out anew to the `near` hosts, and undoes it if it gains too little."""
    gain, by_ram, none = 0.0, np.random.random() < 0.25, np.int64(NOWHERE)
    for index in range(count):
        vm = vms[taken[index]]
        vm.before = vm.host
        vm.key = (vm.ram_mb if by_ram else vm.mean_mips[0]) * (0.5 + np.random.random())
        gain += move_cost(vm, hosts[vm.host], vm.host)
        shift(vms, hosts, taken[index], none)
        if index + 1 == count or vms[taken[index + 1]].host != vm.before:
            gain -= recost(vms, hosts, tables, vm.before)
    sort_descending(vms, taken, count)
    for index in range(count):
        if gain > -np.inf:
            gain -= insert(vms, hosts, tables, taken[index], near, width, woken)
    if gain > least_gain + ROUNDING:
        return True
    for index in range(count):
        shift(vms, hosts, taken[index], vms[taken[index]].before)
    for index in range(count):
        recost(vms, hosts, tables, vms[taken[index]].before)
    for index in range(width):
        if near[index] != NOWHERE:
            recost(vms, hosts, tables, near[index])
    return False


@inner
def insert(
    vms: np.ndarray,
    hosts: np.ndarray,
    tables: np.ndarray,
    vm: int,
    targets: np.ndarray,
    count: int,
    woken: int,
) -> float:
    """Puts a VM on the best of the first `count` targets, and returns the cost that this adds."""
    best, best_score = NOWHERE, np.inf
    for index in range(count):
        target = targets[index]
        if target != NOWHERE and can_hold(vms, hosts, vm, target):
            host = hosts[target]
            score = (
                host_cost(tables, host, vms[vm], 1.0) - host.cost + move_cost(vms[vm], host, target)
            )
            score += stranding_cost(vms[vm], host)
            score -= 1e3 * ((target == woken) & (host.count == 0))
            if score < best_score:
                best, best_score = target, score
    if best == NOWHERE:
        return np.inf
    shift(vms, hosts, vm, best)
    return recost(vms, hosts, tables, best) + move_cost(vms[vm], hosts[best], best)


@inner
def shift(vms: np.ndarray, hosts: np.ndarray, index: int, target: int) -> None:
    """Moves a VM, from or to NOWHERE too, and leaves the costs of both hosts stale."""
    vm = vms[index]
    source = vm.host
    if source == target:
        return
    if source != NOWHERE:
        detach(vms, hosts, index)
    if target != NOWHERE:
        attach(vms, hosts, index, target)
    for host, sign in ((source, -1.0), (target, 1.0)):
        if host != NOWHERE:
            hosts[host].stale = True
            add_load(hosts[host], vm, sign)


@inner
def recost(vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray, index: int) -> float:
    """Brings a host's cost up to date, and returns the change."""
    host = hosts[index]
    before = host.cost
    if host.stale:
        host.cost, host.stale = host_cost(tables, host, vms[0], 0.0), False
    return host.cost - before
