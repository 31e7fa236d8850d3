"""The reward that a host, or a move, is expected to cost in the coming interval."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.layout import HOST_FIELDS, NOWHERE, VM_FIELDS, empty_layout
from cloudsim_agents.placement.planner.forecast import Forecast
from cloudsim_agents.placement.power import by_type, power_tables_w, power_w
from cloudsim_agents.placement.weights import weights_of
from cloudsim_bridge import Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

PHASES = 2
"""The interval is costed in this many parts, since VMs leave in the course of it."""

# Costs are in units of reward. A host's load in each phase is the sum of its VMs' loads.
_LOAD = [("mean_mips", "f8", PHASES), ("variance", "f8", PHASES), ("presence", "f8", PHASES)]
VM = np.dtype(
    [
        *VM_FIELDS,
        *_LOAD,
        ("move_cost", "f8"),  # the part that does not grow with the move's duration
        ("move_cost_mbps", "f8"),  # the rest, to be divided by the bandwidth
        ("source_mbps", "f8"),
        ("site", "f8"),
        ("far_mbps", "f8"),  # the most that a move to another site gets
        ("far_cost", "f8"),  # and what it costs besides
        ("wait_cost", "f8"),  # of a whole interval in which its next host boots
        ("min_mbps", "f8"),  # a slower move would outlast the interval, or the VM
        ("before", "i8"),  # its host before the round of search
        ("start", "i8"),  # and before the first round
    ],
    align=True,
)
HOST = np.dtype(
    [
        *HOST_FIELDS,
        *_LOAD,
        ("mbps", "f8"),
        ("site", "f8"),
        ("unready", "f8"),  # the share of the interval before it serves
        ("wake_cost", "f8"),
        ("per_unserved_mips", "f8"),
        ("per_stalled_vm", "f8"),
        ("per_stranded_core", "f8"),
        ("mb_per_core", "f8"),  # of a usual VM
        ("cost", "f8"),
        ("stale", "?"),
        ("listed", "?"),
    ],
    align=True,
)

_STEPS_PER_SIGMA = 16
_MAX_SIGMAS = 8
_FORBIDDEN = 1e9
_STRANDED_CORE_W = 10


def _excess_table() -> np.ndarray:
    """E[max(0, X − z)] for X of variance 1. Demand jumps, so X mixes two normal laws."""
    normal, mixture = NormalDist(), ((0.85, 0.65), (0.15, 2.07))
    sigmas = np.arange(_MAX_SIGMAS * _STEPS_PER_SIGMA + 2) / _STEPS_PER_SIGMA
    return np.array(
        [
            sum(p * (s * normal.pdf(z / s) - z * normal.cdf(-z / s)) for p, s in mixture)
            for z in sigmas
        ]
    )


_EXCESS = _excess_table()


class Prices:
    """Turns the scenario's reward and an interval's forecast into a layout with costs.

    For a batch of observations, `weights` has a row for each, in place of the scenario's own.
    """

    def __init__(
        self,
        scenario: PlacementScenario,
        risk: float = 1,
        horizon: float = 1,
        move_penalty_w: float = 0,
        weights: np.ndarray | None = None,
    ) -> None:
        self._scenario, self._risk, self._horizon = scenario, risk, horizon
        reward, self.reserves_cores = scenario.reward, scenario.overcommit > 0
        weights = weights_of(scenario) if weights is None else weights
        alpha, self._beta, gamma, sla = np.moveaxis(weights, -1, 0)[..., None]  # each [..., 1]
        self.per_w = alpha / reward.power_scale_w
        self._move_penalty = move_penalty_w / reward.power_scale_w
        tables_w = power_tables_w(scenario)
        self._idle_w = tables_w[:, 0]
        prices = np.array(
            [kind.price_per_h * (not scenario.keep_on) for kind in scenario.host_types]
        )
        # [..., host types, loads], the cost of power and price.
        self._tables_w, self._per_dollar_h = tables_w, gamma / reward.price_scale_per_h
        self.tables = self._without_grid = (
            self.per_w[..., None] * tables_w
            + (gamma * prices / reward.price_scale_per_h)[..., None]
        )
        # The indicator is a step at the tolerance; a ramp through its middle stands in for it.
        self._sla = sla * (0.5 / max(reward.sla_tolerance, 1e-3) if reward.sla_indicator else 1)

    def layout(self, observation: Observation, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        scenario, seen, migration = self._scenario, observation["vms"], self._scenario.migration
        vms, hosts = empty_layout(observation, VM, HOST)
        left = seen["live"] if scenario.static_vms else seen["remaining_s"] / scenario.interval_s
        vms["presence"] = presence = np.clip(left[..., None] * PHASES - np.arange(PHASES), 0, 1)
        vms["mean_mips"] = mean_mips = forecast.mean_mips[..., None] * presence
        vms["variance"] = self._risk**2 * forecast.variance[..., None] * presence
        hosts["per_unserved_mips"] = per_mips = self._sla / _at_least_1(mean_mips)
        hosts["per_stalled_vm"] = per_vm = self._beta / _at_least_1(presence)
        hosts["mbps"] = observation["hosts"]["bandwidth_mbps"]
        idle = self._per_w(observation["hosts"]) * self._idle_w[hosts["kind"]]
        waking_s = (0 if scenario.boot_s else scenario.switch_on_s) + scenario.shutdown_s
        hosts["wake_cost"] = ~hosts["on"] * idle * waking_s / scenario.interval_s / self._horizon

        # At this bandwidth a move takes one interval.
        interval_mbps = 8 * vms["ram_mb"] / migration.bandwidth_share / scenario.interval_s
        slowdown = (1 - migration.speed_share) * (forecast.mean_mips * per_mips + per_vm)
        # The source stays on while the VM leaves, of which each of its VMs pays a part.
        shares = idle / np.maximum(observation["hosts"]["vms"], 1)
        lingering = np.take_along_axis(shares, vms["origin"], -1)
        copying = self.per_w * migration.energy_j_per_mb / scenario.interval_s * vms["ram_mb"]
        vms["move_cost"] = copying / self._horizon + self._move_penalty
        vms["move_cost_mbps"] = interval_mbps * (slowdown + lingering) / self._horizon
        vms["min_mbps"] = interval_mbps / np.clip(left, 1e-9, 1)
        vms["source_mbps"] = np.take_along_axis(hosts["mbps"], vms["origin"], -1)
        if scenario.HasField("grid"):
            self._price_sites(observation["hosts"], vms, hosts)
        if self.reserves_cores and (live := seen[seen["live"] == 1]).size:
            hosts["mb_per_core"] = np.median(live["ram_mb"] / live["cores"])
            hosts["per_stranded_core"] = _STRANDED_CORE_W * self.per_w
        if scenario.boot_s or scenario.shutdown_s:
            hosts["unready"] = observation["hosts"]["ready_in_s"] / scenario.interval_s
            stalled = forecast.mean_mips * per_mips + per_vm
            vms["wait_cost"] = np.where(
                vms["origin"] == NOWHERE, stalled, lingering / self._horizon
            )
        return vms, hosts

    def _per_w(self, seen: np.ndarray) -> np.ndarray:
        """At each host, with its carbon and its bill."""
        if not self._scenario.HasField("grid"):
            return self.per_w
        reward = self._scenario.reward
        return (
            self.per_w
            + reward.per_carbon_w * seen["carbon"]
            + reward.per_bill_w * seen["electricity_price"]
        )

    def _price_sites(self, seen: np.ndarray, vms: np.ndarray, hosts: np.ndarray) -> None:
        """It also brings `tables` up to the present signals."""
        scenario, migration, per_w = self._scenario, self._scenario.migration, self._per_w(seen)
        grid_per_w = by_type(scenario, hosts["kind"], per_w - self.per_w)
        self.tables = self._without_grid + grid_per_w[..., None] * self._tables_w
        hosts["site"], vms["far_mbps"] = (
            seen["site"],
            migration.far_mbps / migration.bandwidth_share,
        )
        vms["site"], at_source = (
            np.take_along_axis(each, vms["origin"], -1) for each in (seen["site"], per_w)
        )
        mb_per_s = vms["ram_mb"] / scenario.interval_s / self._horizon
        vms["move_cost"] += (at_source - self.per_w) * migration.energy_j_per_mb * mb_per_s
        fee = self._per_dollar_h * 3600 * migration.far_cost_per_mb
        vms["far_cost"] = (at_source * migration.far_energy_j_per_mb + fee) * mb_per_s


def _at_least_1(loads: np.ndarray) -> np.ndarray:
    """The sum over the VMs in a mean phase, [..., 1]."""
    return np.maximum(loads.sum((-2, -1)) / PHASES, 1)[..., None]


@inner
def add_load(host: Any, vm: Any, sign: float) -> None:
    for phase in range(PHASES):
        host.mean_mips[phase] += sign * vm.mean_mips[phase]
        host.variance[phase] += sign * vm.variance[phase]
        host.presence[phase] += sign * vm.presence[phase]


@inner
def host_cost(tables: np.ndarray, host: Any, vm: Any, added: float) -> float:
    """With the VM if `added` is 1, and without it if that is 0."""
    total = 0.0
    for phase in range(PHASES):
        vms = host.presence[phase] + added * vm.presence[phase]
        on_share = min(vms, 1.0)
        if on_share > 1e-9:
            mean = host.mean_mips[phase] + added * vm.mean_mips[phase]
            sigma = math.sqrt(max(host.variance[phase] + added * vm.variance[phase], 1.0))
            position = min(abs(host.mips - mean) / sigma, _MAX_SIGMAS) * _STEPS_PER_SIGMA
            below = int(position)
            excess = _EXCESS[below] + (position - below) * (_EXCESS[below + 1] - _EXCESS[below])
            unserved_mips = sigma * excess + max(mean - host.mips, 0.0)
            scale = 1 / (host.mips * on_share)
            low = power_w(tables, host.kind, (mean - 0.85 * sigma) * scale)
            high = power_w(tables, host.kind, (mean + 0.85 * sigma) * scale)
            total += on_share * (low + high) / 2
            total += unserved_mips * (
                host.per_unserved_mips + host.per_stalled_vm * vms / host.mips
            )
    return total / PHASES + (total != 0) * host.wake_cost


@inner
def stranding_cost(vm: Any, host: Any) -> float:
    """Of the cores that would be left with no RAM to go with them. It only guides a choice."""
    if host.per_stranded_core == 0:
        return 0.0
    before = host.free_cores - host.free_mb / host.mb_per_core
    after = before - vm.cores + vm.ram_mb / host.mb_per_core
    return host.per_stranded_core * (max(after, 0.0) - max(before, 0.0))


@inner
def move_cost(vm: Any, host: Any, index: int) -> float:
    if vm.origin == index:
        return 0.0
    is_too_slow = vm.origin != NOWHERE and _mbps(vm, host) <= vm.min_mbps
    return _FORBIDDEN if is_too_slow else arrival_cost(vm, host)


@inner
def arrival_cost(vm: Any, host: Any) -> float:
    """Within the coming interval, which a slow move outlasts."""
    waiting = vm.wait_cost * host.unready
    if vm.origin == NOWHERE:
        return waiting
    copying = vm.move_cost + vm.move_cost_mbps / max(_mbps(vm, host), vm.min_mbps)
    return waiting + copying + (vm.site != host.site) * vm.far_cost


@inner
def _mbps(vm: Any, host: Any) -> float:
    mbps = min(vm.source_mbps, host.mbps)
    return mbps if vm.site == host.site else min(mbps, vm.far_mbps)
