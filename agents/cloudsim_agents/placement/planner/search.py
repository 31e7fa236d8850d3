"""Ruin and recreate: take some VMs off their hosts, put them back greedily."""

from typing import Any

import numpy as np

from cloudsim_agents.compiled import entry, inner
from cloudsim_agents.placement.layout import (
    NOWHERE,
    list_movable,
)
from cloudsim_agents.placement.planner.cost import move_cost
from cloudsim_agents.placement.planner.moves import ROUNDING, insert, recost, redeal, shift
from cloudsim_agents.placement.planner.packing import drain, pack
from cloudsim_agents.placement.planner.pool import enlist, next_unused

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
    packs: bool,
) -> None:
    """Leaves its placement in `vms`. `effort` counts trials of a VM on a host."""
    np.random.seed(seed)
    none = np.int64(NOWHERE)
    pool, size = np.empty(len(tables) + len(hosts), np.int64), len(tables)
    for vm in range(len(vms)):
        shift(vms, hosts, vm, vms[vm].origin)
    for kind in range(len(tables)):
        pool[kind] = next_unused(hosts, kind, np.int64(0))
    for host in range(len(hosts)):
        if hosts[host].on:
            recost(vms, hosts, tables, host)
            size = enlist(hosts, pool, size, host)
    if packs:
        size = drain(vms, hosts, tables, pool, pack(vms, hosts, tables, pool, size, new_vms))
    for vm in new_vms:
        if vms[vm].host == NOWHERE and insert(vms, hosts, tables, vm, pool, size, none) < np.inf:
            size = enlist(hosts, pool, size, vms[vm].host)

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
            near[width], near[width + 1] = woken, next_unused(hosts, hosts[woken].kind, woken + 1)
            width += 1 if style < 0.6 else 2
        # Simulated annealing: early rounds may lose a little, and the last ones nothing.
        least_gain = tolerance * max(0.0, effort / budget - 0.15) * np.log(1 - np.random.random())
        if redeal(vms, hosts, tables, taken, count, near, width, woken, least_gain):
            for index in range(count):
                size = enlist(hosts, pool, size, vms[taken[index]].host)
        effort -= (count + 1) * (width + 3)

    # Annealing leaves moves that gain nothing, and may end worse than it began.
    _undo_idle_moves(vms, hosts, tables)
    if _total_cost(vms, hosts, tables) > start_cost - ROUNDING:
        for vm in range(len(vms)):
            shift(vms, hosts, vm, vms[vm].start)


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
            shift(vms, hosts, vm, origin)
            loss = recost(vms, hosts, tables, origin) + recost(vms, hosts, tables, target)
            if loss < move_cost(vms[vm], hosts[target], target) + ROUNDING:
                undone = True
            else:
                shift(vms, hosts, vm, target)
                recost(vms, hosts, tables, origin)
                recost(vms, hosts, tables, target)


@inner
def _total_cost(vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray) -> float:
    total = 0.0
    for host in range(len(hosts)):
        recost(vms, hosts, tables, host)
        total += hosts[host].cost
    for vm in range(len(vms)):
        if vms[vm].host != NOWHERE:
            total += move_cost(vms[vm], hosts[vms[vm].host], vms[vm].host)
    return total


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
def _draw(items: np.ndarray, begin: int, end: int) -> int:
    """Swaps a random one of `items[begin:end]` to `begin`, and returns it."""
    other = begin + _below(end - begin)
    items[begin], items[other] = items[other], items[begin]
    return items[begin]


@inner
def _below(limit: int) -> int:
    return int(np.random.random() * limit)
