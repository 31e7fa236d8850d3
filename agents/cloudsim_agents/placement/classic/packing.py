"""Power-aware best-fit placement, and the draining of underloaded hosts."""

from typing import Any

import numpy as np

from cloudsim_agents.compiled import entry, inner
from cloudsim_agents.placement.classic.detection import THR, WINDOW, overloaded
from cloudsim_agents.placement.layout import (
    HOST_FIELDS,
    NOWHERE,
    VM_FIELDS,
    attach,
    can_hold,
    detach,
    list_movable,
    sort_descending,
)
from cloudsim_agents.placement.power import power_w

# Demands in MIPS, the latest first, and how many of them were observed.
_HISTORY = [("depth", "i8"), ("demand", "f8", WINDOW)]
VM = np.dtype([*VM_FIELDS, *_HISTORY], align=True)
HOST = np.dtype(
    [
        *HOST_FIELDS,
        ("hot", "?"),  # overloaded at the start of the round
        ("received", "?"),
        ("power_w", "f8"),  # 0 while it is empty
        *_HISTORY,
    ],
    align=True,
)


@entry
def settle(vms: np.ndarray, hosts: np.ndarray, rule: Any, tables_w: np.ndarray) -> None:
    """Puts each VM at its origin, and marks the hosts that are then overloaded."""
    for vm in range(len(vms)):
        _shift(vms, hosts, rule, tables_w, vm, vms[vm].origin)
    for host in range(len(hosts)):
        hosts[host].hot = _overloaded(rule, hosts[host], vms[0], 0.0)


@entry
def evict(vms: np.ndarray, hosts: np.ndarray, rule: Any, tables_w: np.ndarray, vm: int) -> bool:
    """Takes a VM off its host, and says whether the host is still overloaded."""
    host = vms[vm].host
    _shift(vms, hosts, rule, tables_w, vm, np.int64(NOWHERE))
    return _overloaded(rule, hosts[host], vms[vm], 0.0)


@entry
def place(
    vms: np.ndarray,
    hosts: np.ndarray,
    rule: Any,
    tables_w: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Places VMs in the `order` given, on hosts that are not hot. `targets` is scratch."""
    count = _worth_trying(hosts, np.zeros(len(tables_w), np.bool_), targets)
    for vm in order:
        host = _best_fit(vms, hosts, rule, tables_w, vm, targets, count)
        if host == NOWHERE:
            host = vms[vm].origin
        if host == NOWHERE:
            host = _roomiest(vms, hosts, vm)
        _shift(vms, hosts, rule, tables_w, vm, host)
        if host != NOWHERE and hosts[host].count == 1:
            count = _worth_trying(hosts, np.zeros(len(tables_w), np.bool_), targets)


@entry
def drain(
    vms: np.ndarray,
    hosts: np.ndarray,
    rule: Any,
    tables_w: np.ndarray,
    order: np.ndarray,
    leaving: np.ndarray,
) -> None:
    """Empties each host of `order` into the later ones if that pays. `leaving` is scratch."""
    targets = order[::-1].copy()
    for index, host in enumerate(order):
        count = list_movable(vms, hosts, host, leaving, np.int64(0))
        if hosts[host].received or count < hosts[host].count:
            continue
        sort_descending(vms, leaving, count)
        moved, gain_w = 0, hosts[host].power_w
        while moved < count:
            vm = leaving[moved]
            target = _best_fit(vms, hosts, rule, tables_w, vm, targets, len(order) - index - 1)
            if target == NOWHERE:
                break
            gain_w -= _power_w(tables_w, hosts[target], vms[vm].demand[0]) - hosts[target].power_w
            _shift(vms, hosts, rule, tables_w, vm, target)
            moved += 1
        for vm in leaving[:moved]:
            if moved == count and gain_w > 0:
                hosts[vms[vm].host].received = True
            else:
                _shift(vms, hosts, rule, tables_w, vm, host)


@inner
def _best_fit(
    vms: np.ndarray,
    hosts: np.ndarray,
    rule: Any,
    tables_w: np.ndarray,
    vm: int,
    targets: np.ndarray,
    count: int,
) -> int:
    """The one of the first `count` targets whose power rises least, and that is not overloaded."""
    best, best_w, mips = NOWHERE, np.inf, vms[vm].demand[0]
    for index in range(count):
        host = hosts[targets[index]]
        if host.demand[0] + mips <= host.mips and can_hold(vms, hosts, vm, targets[index]):
            added_w = _power_w(tables_w, host, mips) - host.power_w
            if added_w < best_w and (host.count == 0 or not _overloaded(rule, host, vms[vm], 1.0)):
                best, best_w = targets[index], added_w
    return best


@inner
def _power_w(tables_w: np.ndarray, host: Any, added_mips: float) -> float:
    return power_w(tables_w, host.kind, (host.demand[0] + added_mips) / host.mips)


@inner
def _overloaded(rule: Any, host: Any, vm: Any, added: float) -> bool:
    """With the VM if `added` is 1, and without it if that is 0."""
    depth = max(host.depth, int(added) * vm.depth)
    if rule.method == THR or depth < rule.min_history:
        threshold = rule.parameter if rule.method == THR else rule.fallback_threshold
        return host.demand[0] + added * vm.demand[0] > threshold * host.mips
    scale = 1 / host.mips
    for lag in range(depth):
        rule.loads[lag] = (host.demand[lag] + added * vm.demand[lag]) * scale
    return overloaded(rule, depth)


@inner
def _worth_trying(hosts: np.ndarray, seen: np.ndarray, out: np.ndarray) -> int:
    """Lists the hosts in use, and the first unused one of each type, which stands for the rest."""
    count = 0
    for index in range(len(hosts)):
        host = hosts[index]
        unused = host.count == 0 and not host.on
        if host.cores > 0 and not host.hot and not (unused and seen[host.kind]):
            out[count] = index
            count += 1
            seen[host.kind] |= unused
    return count


@inner
def _roomiest(vms: np.ndarray, hosts: np.ndarray, vm: int) -> int:
    """For a new VM that would overload every host: the one with the most MIPS to spare."""
    best, best_mips = NOWHERE, -np.inf
    for host in range(len(hosts)):
        spare_mips = hosts[host].mips - hosts[host].demand[0]
        if spare_mips > best_mips and can_hold(vms, hosts, vm, host):
            best, best_mips = host, spare_mips
    return best


@inner
def _shift(
    vms: np.ndarray, hosts: np.ndarray, rule: Any, tables_w: np.ndarray, vm: int, target: int
) -> None:
    """Moves a VM, from or to NOWHERE too."""
    source = vms[vm].host
    if source != NOWHERE:
        detach(vms, hosts, vm)
        _count(rule, tables_w, hosts[source], vms[vm], -1.0)
        hosts[source].depth, other = 0, hosts[source].first
        while other != NOWHERE:
            hosts[source].depth = max(hosts[source].depth, vms[other].depth)
            other = vms[other].next
    if target != NOWHERE:
        attach(vms, hosts, vm, target)
        _count(rule, tables_w, hosts[target], vms[vm], 1.0)
        hosts[target].depth = max(hosts[target].depth, vms[vm].depth)


@inner
def _count(rule: Any, tables_w: np.ndarray, host: Any, vm: Any, sign: float) -> None:
    for lag in range(rule.window):
        host.demand[lag] += sign * vm.demand[lag]
    host.power_w = (host.count > 0) * _power_w(tables_w, host, 0.0)
