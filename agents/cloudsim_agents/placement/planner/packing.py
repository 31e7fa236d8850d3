"""For many small VMs on large hosts, which a search among a few hosts at a time cannot empty."""

import numpy as np
from numba.extending import register_jitable

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.layout import NOWHERE, list_movable
from cloudsim_agents.placement.planner.moves import insert, redeal
from cloudsim_agents.placement.planner.pool import enlist

_MOST_FAILURES = 12


@register_jitable
def pack(
    vms: np.ndarray,
    hosts: np.ndarray,
    tables: np.ndarray,
    pool: np.ndarray,
    size: int,
    new: np.ndarray,
) -> int:
    """Places new VMs, and returns the pool's size. A host that it wakes will fill, so it is the
    cheapest when full, not the cheapest for its first VM.
    """
    targets, none = np.empty(len(pool), np.int64), np.int64(NOWHERE)
    count = _targets(hosts, tables, pool, size, none, targets)
    for vm in new:
        if insert(vms, hosts, tables, vm, targets, count, none) < np.inf:
            host = hosts[vms[vm].host]
            size = enlist(hosts, pool, size, vms[vm].host)
            if host.count == 1 or host.free_cores <= 0:
                count = _targets(hosts, tables, pool, size, none, targets)
    return size


@register_jitable
def drain(
    vms: np.ndarray, hosts: np.ndarray, tables: np.ndarray, pool: np.ndarray, size: int
) -> int:
    """Empties hosts into all the others while that pays, the dearest for its load first."""
    used, none = pool[len(tables) : size].copy(), np.int64(NOWHERE)
    thrift = np.empty(len(used))
    for place, host in enumerate(used):
        thrift[place] = hosts[host].mean_mips[0] / (hosts[host].cost + 1e-12)
    targets, taken, failures = np.empty(len(pool), np.int64), np.empty(len(vms) + 1, np.int64), 0
    for host in used[np.argsort(thrift)]:
        count = list_movable(vms, hosts, host, taken, np.int64(0))
        if count == 0 or count < hosts[host].count:
            continue
        width = _targets(hosts, tables, pool, size, host, targets)
        if redeal(vms, hosts, tables, taken, count, targets, width, none, 0.0):
            for vm in taken[:count]:
                size = enlist(hosts, pool, size, vms[vm].host)
        elif (failures := failures + 1) == _MOST_FAILURES:
            break
    return size


@inner
def _targets(
    hosts: np.ndarray, tables: np.ndarray, pool: np.ndarray, size: int, but: int, out: np.ndarray
) -> int:
    """Lists the thriftiest unused host, and those in use that have cores to spare."""
    out[0], least, count = NOWHERE, np.inf, 1
    for kind in range(len(tables)):
        if pool[kind] != NOWHERE and tables[kind, -1] / hosts[pool[kind]].mips < least:
            out[0], least = pool[kind], tables[kind, -1] / hosts[pool[kind]].mips
    for host in pool[len(tables) : size]:
        out[count] = host
        count += host != but and hosts[host].free_cores > 0
    return count
