"""Ruin and recreate: take some VMs off their hosts, put them back greedily."""

from typing import Any

import numpy as np

from cloudsim_agents.placement.compiled import entry, inner
from cloudsim_agents.placement.layout import (
    NOWHERE,
    attach,
    can_hold,
    detach,
    list_movable,
    sort_descending,
)
from cloudsim_agents.placement.planner.cost import add_load, host_cost, move_cost

_ROUNDING = 1e-12
_NEIGHBOURS = 6
"""How many hosts in use one round works on, so that a round takes the same time at any size."""


@entry
def search(
    vms: np.ndarray,
    hosts: np.ndarray,
    tables: np.ndarray,
    new_vms: np.ndarray,
    effort: int,
    seed: int,
    tolerance: float,
) -> None:
    """Leaves its placement in `vms`. `effort` counts trials of a VM on a host."""
    np.random.seed(seed)
    none = np.int64(NOWHERE)
    # Lists each type's first unused host, which stands for the rest, and then the hosts in use.
    pool, size = np.empty(len(tables) + len(hosts), np.int64), len(tables)
    for vm in range(len(vms)):
        _shift(vms, hosts, vm, vms[vm].origin)
    for kind in range(len(tables)):
        pool[kind] = _next_unused(hosts, kind, np.int64(0))
    for host in range(len(hosts)):
        if hosts[host].on:
            _recost(vms, hosts, tables, host)
            size = _enlist(hosts, pool, size, host)
    for vm in new_vms:
        if _insert(vms, hosts, tables, vm, pool, size, none) < np.inf:
            size = _enlist(hosts, pool, size, vms[vm].host)

    for vm in range(len(vms)):
        vms[vm].start = vms[vm].host
    start_cost = _total_cost(vms, hosts, tables)

    near, taken = np.empty(_NEIGHBOURS + 2, np.int64), np.empty(len(vms) + 1, np.int64)
    budget = effort
    while effort > 0:
        width = _neighbourhood(hosts, pool, len(tables), size, near)
        if width == 0:
            break
        count: Any = np.int64(0)
        style = np.random.random()
        for index in range(min(width, 1 + _below(2))):
            count = list_movable(vms, hosts, near[index], taken, count)
        if style < 0.6:  # a few of their VMs, for exchanges
            wanted = min(count, 2 + _below(5))
            for index in range(wanted):
                _draw(taken, index, count)
            count = wanted
        elif style < 0.85:  # all of them, and the first host is to go off
            width -= 1
            near[0] = near[width]
        # A host is worth waking only for many VMs together, so some rounds begin by waking one.
        woken = pool[_below(len(tables))] if np.random.random() < 0.3 else none
        if woken != NOWHERE:
            near[width], near[width + 1] = woken, _next_unused(hosts, hosts[woken].kind, woken + 1)
            width += 1 if style < 0.6 else 2
        # Simulated annealing: early rounds may lose a little, and the last ones nothing.
        least_gain = tolerance * max(0.0, effort / budget - 0.15) * np.log(1 - np.random.random())
        if _redeal(vms, hosts, tables, taken, count, near, width, woken, least_gain):
            for index in range(count):
                size = _enlist(hosts, pool, size, vms[taken[index]].host)
        effort -= (count + 1) * (width + 3)

    # Annealing leaves moves that gain nothing, and may end worse than it began.
    _undo_idle_moves(vms, hosts, tables)
    if _total_cost(vms, hosts, tables) > start_cost - _ROUNDING:
        for vm in range(len(vms)):
            _shift(vms, hosts, vm, vms[vm].start)


@inner
def _undo_idle_moves(vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray) -> None:
    """Leaves each VM where it is, unless its own move gains something."""
    undone = True
    while undone:
        undone = False
        for vm in range(len(vms)):
            origin, target = vms[vm].origin, vms[vm].host
            if origin in (NOWHERE, target):
                continue
            _shift(vms, hosts, vm, origin)
            loss = _recost(vms, hosts, tables, origin) + _recost(vms, hosts, tables, target)
            if loss < move_cost(vms[vm], hosts[target], target) + _ROUNDING:
                undone = True
            else:
                _shift(vms, hosts, vm, target)
                _recost(vms, hosts, tables, origin)
                _recost(vms, hosts, tables, target)


@inner
def _total_cost(vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray) -> float:
    total = 0.0
    for host in range(len(hosts)):
        _recost(vms, hosts, tables, host)
        total += hosts[host].cost
    for vm in range(len(vms)):
        if vms[vm].host != NOWHERE:
            total += move_cost(vms[vm], hosts[vms[vm].host], vms[vm].host)
    return total


@inner
def _redeal(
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
        _shift(vms, hosts, taken[index], none)
        if index + 1 == count or vms[taken[index + 1]].host != vm.before:
            gain -= _recost(vms, hosts, tables, vm.before)
    sort_descending(vms, taken, count)
    for index in range(count):
        if gain > -np.inf:
            gain -= _insert(vms, hosts, tables, taken[index], near, width, woken)
    if gain > least_gain + _ROUNDING:
        return True
    for index in range(count):
        _shift(vms, hosts, taken[index], vms[taken[index]].before)
    for index in range(count):
        _recost(vms, hosts, tables, vms[taken[index]].before)
    for index in range(width):
        if near[index] != NOWHERE:
            _recost(vms, hosts, tables, near[index])
    return False


@inner
def _insert(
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
            score -= 1e3 * ((target == woken) & (host.count == 0))
            if score < best_score:
                best, best_score = target, score
    if best == NOWHERE:
        return np.inf
    _shift(vms, hosts, vm, best)
    return _recost(vms, hosts, tables, best) + move_cost(vms[vm], hosts[best], best)


@inner
def _shift(vms: np.ndarray, hosts: np.ndarray, index: int, target: int) -> None:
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
def _recost(vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray, index: int) -> float:
    """Brings a host's cost up to date, and returns the change."""
    host = hosts[index]
    before = host.cost
    if host.stale:
        host.cost, host.stale = host_cost(tables, host, vms[0], 0.0), False
    return host.cost - before


@inner
def _neighbourhood(
    hosts: np.ndarray, pool: np.ndarray, begin: int, end: int, near: np.ndarray
) -> int:
    """Lists a random few of the hosts that have VMs, in random order."""
    width = 0
    while begin < end and width < _NEIGHBOURS:
        near[width] = _draw(pool, begin, end)
        width += hosts[near[width]].count > 0
        begin += 1
    return width


@inner
def _enlist(hosts: np.ndarray, pool: np.ndarray, size: int, index: int) -> int:
    """Adds a host to those in use, and returns the pool's new size."""
    host = hosts[index]
    if host.listed:
        return size
    host.listed, pool[size] = True, index
    if pool[host.kind] == index:
        pool[host.kind] = _next_unused(hosts, host.kind, index)
    return size + 1


@inner
def _next_unused(hosts: np.ndarray, kind: int, start: int) -> int:
    for index in range(start, len(hosts)):
        if hosts[index].kind == kind and not hosts[index].listed:
            return index
    return NOWHERE


@inner
def _draw(items: np.ndarray, begin: int, end: int) -> int:
    """Swaps a random one of `items[begin:end]` to `begin`, and returns it."""
    other = begin + _below(end - begin)
    items[begin], items[other] = items[other], items[begin]
    return items[begin]


@inner
def _below(limit: int) -> int:
    return int(np.random.random() * limit)
