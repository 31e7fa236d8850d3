"""An interval's placement as a series of small decisions, each about one VM."""

from typing import Any

import numpy as np

from cloudsim_bridge.v1.placement_pb2 import PlacementScenario
from cloudsim_bridge.wire.simulator import Observation

OBSERVES = ("vms", "hosts", "action_mask")
CHOICES = 13
"""Staying, then the fullest hosts in use that have room, and then idle ones of different types."""
_IN_USE, _IDLE = 8, 4
_OF_VM, _OF_HOST = 5, 6
OBSERVATION_SIZE = _OF_VM + CHOICES * _OF_HOST

_SPARSE_LOAD = 0.5
"""A host under this load is worth emptying, so its VMs are offered, as are an overloaded one's."""


class Fleet:
    """A rough model of what hosts cost in an interval, in units of the reward."""

    def __init__(self, scenario: PlacementScenario) -> None:
        reward, kinds = scenario.reward, scenario.host_types
        self.scenario, self.sla = scenario, getattr(reward, "lambda") + reward.beta
        self.size = reward.alpha + reward.gamma or 1.0
        loads = np.linspace(0, 1, 101)
        power_w = [np.interp(loads, np.linspace(0, 1, len(k.power_w)), k.power_w) for k in kinds]
        prices = np.array([[kind.price_per_h] for kind in kinds]) / reward.price_scale_per_h
        costs = reward.alpha / reward.power_scale_w * np.array(power_w) + reward.gamma * prices
        self._costs = costs  # [host types, percent]

    def cost(self, kinds: np.ndarray, loads: np.ndarray) -> np.ndarray:
        """Of hosts that are on."""
        return self._costs[kinds, np.clip(100 * loads, 0, 100).round().astype(int)]


class Turns:
    """New VMs come first, largest first, and then those of overloaded and of sparse hosts.

    `every_vm` offers the others too.
    """

    def __init__(self, fleet: Fleet, observation: Observation, every_vm: bool) -> None:
        self._fleet, self._vms, self._hosts = fleet, observation["vms"], observation["hosts"]
        vms, hosts = self._vms, self._hosts
        self._allowed, self._kinds = observation["action_mask"], hosts["type"].astype(int)
        self.action = np.where(vms["target"] >= 0, vms["target"], vms["host"]).astype(int)
        placed, count = self.action >= 0, len(hosts)
        self._demand_mips = np.bincount(self.action[placed], vms["demand_mips"][placed], count)
        self._counts = np.bincount(self.action[placed], minlength=count)
        self._free_mb = hosts["free_ram_mb"].copy()
        self._free_cores = hosts["free_cores"].copy()
        self._total_mips = max(vms["demand_mips"].sum(), 1)
        loads = (self._demand_mips / hosts["mips"])[self.action]
        hot = loads > fleet.scenario.cpu_ceiling
        offered = ~placed | hot | (loads < _SPARSE_LOAD) | every_vm
        slots = np.flatnonzero((vms["live"] == 1) & (vms["target"] < 0) & offered)
        stage = np.where(placed, np.where(hot, 1, 2 + loads), 0)[slots]
        self._waiting = slots[np.lexsort((-vms["demand_mips"][slots], stage))].tolist()[::-1]
        self.count = len(self._waiting)
        self.cost = float(self._cost(np.arange(count), 0, 0).sum())
        """Of the layout so far, by the rough model."""
        self._offer()

    @property
    def done(self) -> bool:
        return self._slot is None

    def choose(self, choice: int) -> float:
        """Returns what the rough model makes of it. A masked choice leaves the VM as it is."""
        gain, slot = 0.0, self._slot
        if slot is not None and choice and self.mask[choice]:
            vm, target, gain = self._vms[slot], self._targets[choice], -float(self._rises[choice])
            for host, sign in ((self.action[slot], -1), (target, 1)):
                if host >= 0:
                    self._demand_mips[host] += sign * vm["demand_mips"]
                    self._counts[host] += sign
            self._free_mb[target] -= vm["ram_mb"]
            self._free_cores[target] -= vm["cores"]
            self.action[slot] = target
        self.cost -= gain
        self._offer()
        return gain

    def _offer(self) -> None:
        self.observation = np.zeros(OBSERVATION_SIZE, np.float32)
        self.mask = np.arange(CHOICES) == 0
        self._slot = slot = self._waiting.pop() if self._waiting else None
        if slot is None:
            return
        vm, home, hosts = self._vms[slot], self.action[slot], self._hosts
        self._targets = targets = self._candidates(slot)
        self.mask = targets >= 0
        self.mask[0] |= not self.mask.any()  # a new VM that fits nowhere waits
        away = targets != home
        added_mips = away * vm["demand_mips"]
        # Each choice, and then each as it is now, and then the VM's host without it.
        costs = self._cost(
            np.concatenate([targets, targets, [home]]),
            np.concatenate([added_mips, 0 * added_mips, [-vm["demand_mips"]]]),
            np.concatenate([away, 0 * away, [-1]]),
        )
        self._rises = costs[:CHOICES] - costs[CHOICES:-1]
        if home >= 0:
            self._rises += away * (costs[-1] - costs[CHOICES] + self._move_cost(vm, home, targets))
        scale = self._fleet.scenario.slots / self._fleet.size
        table = self.observation[_OF_VM:].reshape(CHOICES, _OF_HOST)
        table[:, 0], table[:, 1] = 1, self._counts[targets] > 0
        table[:, 2] = (self._demand_mips[targets] + added_mips) / hosts["mips"][targets]
        table[:, 3] = (self._free_mb[targets] - away * vm["ram_mb"]) / hosts["ram_mb"][targets]
        table[:, 4] = np.log10(hosts["mips"][targets] / 20_000)
        table[:, 5] = np.arcsinh(3 * scale * (self._rises - self._rises[self.mask].min()))
        table[targets < 0] = 0
        left = min(vm["remaining_s"] / self._fleet.scenario.interval_s, 4)
        of_vm = (vm["demand_mips"] / 10_000, vm["ram_mb"] / 16_000, left / 4)
        self.observation[:_OF_VM] = (home < 0, *of_vm, len(self._waiting) / self.count)

    def _candidates(self, slot: int) -> np.ndarray:
        """A host for each choice, or -1."""
        roomy = self._allowed[slot] & (self._free_mb >= self._vms["ram_mb"][slot])
        roomy &= self._free_cores >= self._vms["cores"][slot]
        home, targets = self.action[slot], np.full(CHOICES, -1)
        if home >= 0:
            targets[0], roomy[home] = home, False
        used = np.flatnonzero(roomy & (self._counts > 0))
        after = (self._demand_mips[used] + self._vms["demand_mips"][slot]) / self._hosts["mips"][
            used
        ]
        used = used[np.argsort(np.where(after > 1, after, -after), kind="stable")[:_IN_USE]]
        idle = np.flatnonzero(roomy & (self._counts == 0))
        idle = idle[np.unique(self._kinds[idle], return_index=True)[1][:_IDLE]]
        targets[1 : 1 + len(used)], targets[1 + _IN_USE :][: len(idle)] = used, idle
        return targets

    def _cost(self, hosts: np.ndarray, added_mips: Any, added_vms: Any) -> np.ndarray:
        mips, ceiling = self._hosts["mips"][hosts], self._fleet.scenario.cpu_ceiling
        loads = np.maximum(self._demand_mips[hosts] + added_mips, 0) / mips
        # Demand varies, so some goes unserved below full load.
        unserved = 0.5 * np.clip(loads - ceiling, 0, 1) ** 2 + np.maximum(loads - 1, 0)
        # Part of a sparse host's cost goes with each VM, or none would be the first to leave.
        share = 0.3 + 0.7 * np.sqrt(np.minimum(loads / _SPARSE_LOAD, 1))
        costs = share * self._fleet.cost(self._kinds[hosts], loads)
        costs += self._fleet.sla * unserved * mips / self._total_mips
        return costs * (self._counts[hosts] + added_vms > 0)

    def _move_cost(self, vm: Any, home: int, targets: np.ndarray) -> np.ndarray:
        scenario, mbps = self._fleet.scenario, self._hosts["bandwidth_mbps"]
        migration, reward = scenario.migration, scenario.reward
        share = 8 * vm["ram_mb"] / migration.bandwidth_share / np.minimum(mbps[home], mbps[targets])
        share = np.minimum(share / scenario.interval_s, 1)  # of the interval
        slowdown = (1 - migration.speed_share) * vm["demand_mips"] / self._total_mips
        copying_w = migration.energy_j_per_mb * vm["ram_mb"] / scenario.interval_s
        return self._fleet.sla * share * slowdown + reward.alpha * copying_w / reward.power_scale_w
