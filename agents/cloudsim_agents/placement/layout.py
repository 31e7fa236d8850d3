"""A tentative placement that a compiled search can change and undo, within the hard limits.

It is two record arrays, `vms` and `hosts`, to which each search adds fields of its own. Numba
compiles and passes those several times faster than a tuple of arrays.
"""

from typing import Any

import numpy as np

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.fit import fits
from cloudsim_bridge import Observation

NOWHERE = -1

inner(fits)

VM_FIELDS = [
    ("origin", "i8"),  # where the VM ends up if it is left alone
    ("host", "i8"),
    ("next", "i8"),  # the VMs of a host form a list that starts at its `first`
    ("cores", "f8"),
    ("ram_mb", "f8"),
    ("key", "f8"),  # for `sort_descending`
    ("movable", "?"),
]
HOST_FIELDS = [
    ("first", "i8"),
    ("count", "i8"),
    ("kind", "i8"),
    ("cores", "f8"),
    ("mips", "f8"),
    ("free_mb", "f8"),
    ("free_cores", "f8"),
    ("on", "?"),
]


def empty_layout(
    observation: Observation, vm_type: np.dtype, host_type: np.dtype
) -> tuple[np.ndarray, np.ndarray]:
    """Of one observation or a batch. No VM is on a host yet, but each holds RAM at its origin."""
    seen_vms, seen_hosts = observation["vms"], observation["hosts"]
    vms, hosts = np.zeros(seen_vms.shape, vm_type), np.zeros(seen_hosts.shape, host_type)
    migrating = seen_vms["target"] >= 0
    vms["origin"] = np.where(migrating, seen_vms["target"], seen_vms["host"])
    vms["movable"] = (seen_vms["live"] == 1) & ~migrating
    vms["cores"], vms["ram_mb"] = seen_vms["cores"], seen_vms["ram_mb"]
    vms["host"] = hosts["first"] = NOWHERE
    hosts["kind"], hosts["free_mb"] = seen_hosts["type"], seen_hosts["free_ram_mb"]
    for name in ("on", "cores", "mips", "free_cores"):
        hosts[name] = seen_hosts[name]
    return vms, hosts


@inner
def can_hold(vms: np.ndarray, hosts: np.ndarray, vm: int, host: int) -> bool:
    return has_room(vms[vm], hosts[host]) | (host == vms[vm].origin)


@inner
def has_room(vm: Any, host: Any) -> bool:
    return fits(vm.cores, vm.ram_mb, min(host.cores, host.free_cores), host.free_mb)


@inner
def reserve(vm: Any, host: Any, times: float) -> None:
    host.free_mb -= times * vm.ram_mb
    host.free_cores -= times * vm.cores


@inner
def attach(vms: np.ndarray, hosts: np.ndarray, vm: int, host: int) -> None:
    vms[vm].host, vms[vm].next = host, hosts[host].first
    hosts[host].first = vm
    hosts[host].count += 1
    # A VM holds its room at its origin until it has left, so that room never comes free here.
    reserve(vms[vm], hosts[host], 1.0 * (host != vms[vm].origin))


@inner
def detach(vms: np.ndarray, hosts: np.ndarray, vm: int) -> None:
    host = vms[vm].host
    if hosts[host].first == vm:
        hosts[host].first = vms[vm].next
    else:
        before = hosts[host].first
        while vms[before].next != vm:
            before = vms[before].next
        vms[before].next = vms[vm].next
    vms[vm].host = NOWHERE
    hosts[host].count -= 1
    reserve(vms[vm], hosts[host], -1.0 * (host != vms[vm].origin))


@inner
def list_movable(vms: np.ndarray, hosts: np.ndarray, host: int, out: np.ndarray, count: int) -> int:
    """Appends a host's movable VMs to the `count` in `out`, and returns the new count."""
    vm = hosts[host].first
    while vm != NOWHERE:
        out[count] = vm
        count += vms[vm].movable
        vm = vms[vm].next
    return count


@inner
def sort_descending(vms: np.ndarray, chosen: np.ndarray, count: int) -> None:
    """Sorts the first `count` VMs by their keys. They are few, so it does so by insertion."""
    for end in range(1, count):
        vm, place = chosen[end], end
        while place > 0 and vms[chosen[place - 1]].key < vms[vm].key:
            chosen[place] = chosen[place - 1]
            place -= 1
        chosen[place] = vm
