"""Best fit, as a datacenter's allocator uses it: no migration, and nothing known of the future."""

from typing import Any

import numpy as np

from cloudsim_agents.compiled import entry, inner
from cloudsim_agents.placement.layout import NOWHERE, has_room, reserve
from cloudsim_agents.placement.power import watts_per_mips
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

# `size` and `room` are in cores where those are reserved, and else in MIPS.
REQUEST = np.dtype([(name, "f8") for name in ("cores", "ram_mb", "mips", "size")])
ROOM = np.dtype([(name, "f8") for name in ("cores", "free_cores", "free_mb", "free_mips", "room")])


class Rooms:
    """What an allocator reads off the tables."""

    def __init__(self, scenario: PlacementScenario) -> None:
        self._ceiling, self._reserves = scenario.cpu_ceiling, scenario.overcommit > 0
        self.watts_per_mips = watts_per_mips(scenario)[scenario.hosts]
        self._thrifty_first = self.watts_per_mips.argsort(kind="stable")

    def requests(self, seen: np.ndarray) -> np.ndarray:
        vms = np.empty(len(seen), REQUEST)
        vms["cores"], vms["ram_mb"], vms["mips"] = (
            seen["cores"],
            seen["ram_mb"],
            seen["demand_mips"],
        )
        vms["size"] = vms["cores" if self._reserves else "mips"]
        return vms

    def hosts(self, seen: np.ndarray) -> np.ndarray:
        hosts = np.empty(len(seen), ROOM)
        hosts["cores"], hosts["free_cores"] = seen["cores"], seen["free_cores"]
        hosts["free_mb"] = seen["free_ram_mb"]
        hosts["free_mips"] = self._ceiling * seen["mips"] - seen["demand_mips"]
        hosts["room"] = hosts["free_cores" if self._reserves else "free_mips"]
        return hosts

    def spares(self, seen: np.ndarray) -> np.ndarray:
        """The empty hosts, the thriftiest first."""
        return self._thrifty_first[seen["vms"][self._thrifty_first] == 0]


class BestFit(Agent):
    """Puts each new VM, largest first, on the host in use that it leaves the least CPU."""

    environment = "placement"
    observes = ("new_vms", "hosts")
    action = "new_hosts"
    reads_reward = False

    def start(self, context: Context[PlacementScenario]) -> None:
        self._rooms = Rooms(context.scenario)

    def act(self, observation: Observation) -> np.ndarray:
        new, seen = observation["new_vms"], observation["hosts"]
        vms = self._rooms.requests(new[: np.count_nonzero(new["live"])])
        hosts, used = self._rooms.hosts(seen), np.flatnonzero(seen["vms"])
        by_room = np.resize(used[hosts["room"][used].argsort(kind="stable")], len(hosts))
        action, order = np.full(len(new), NOWHERE, np.int32), (-vms["size"]).argsort(kind="stable")
        _place(vms, hosts, order, by_room, len(used), self._rooms.spares(seen), action)
        return action


@entry
def _place(
    vms: np.ndarray,
    hosts: np.ndarray,
    order: np.ndarray,
    by_room: np.ndarray,
    used: int,
    spares: np.ndarray,
    action: np.ndarray,
) -> None:
    """The first `used` of `by_room` stay in order, so that a VM tries only a few hosts."""
    for index in order:
        vm, place, end = vms[index], 0, used
        while place < end:
            middle = (place + end) // 2
            place, end = (
                (middle + 1, end) if hosts[by_room[middle]].room < vm.size else (place, middle)
            )
        while place < used and not takes(hosts[by_room[place]], vm):
            place += 1
        action[index] = target = by_room[place] if place < used else wake(hosts, spares, vm)
        if target == NOWHERE:
            continue
        used += place == used
        give(hosts[target], vm)
        while place > 0 and hosts[by_room[place - 1]].room > hosts[target].room:
            by_room[place] = by_room[place - 1]
            place -= 1
        by_room[place] = target


@inner
def takes(host: Any, vm: Any) -> bool:
    return has_room(vm, host) & (vm.mips <= host.free_mips)


@inner
def give(host: Any, vm: Any) -> None:
    reserve(vm, host, 1.0)
    host.free_mips -= vm.mips
    host.room -= vm.size


@inner
def wake(hosts: np.ndarray, spares: np.ndarray, vm: Any) -> int:
    """Strikes the first that takes the VM off the `spares`, and returns it."""
    for place in range(len(spares)):
        host = spares[place]
        if host != NOWHERE and takes(hosts[host], vm):
            spares[place] = NOWHERE
            return host
    return NOWHERE
