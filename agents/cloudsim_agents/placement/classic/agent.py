"""Each interval: relieve the overloaded hosts, place the VMs without one, and drain the rest."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, validate_call

from cloudsim_agents.placement.classic import detection, packing
from cloudsim_agents.placement.classic.selection import SELECTORS, Candidates
from cloudsim_agents.placement.layout import NOWHERE, empty_layout
from cloudsim_agents.placement.power import power_tables_w
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.bounds import NonNegative
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class Consolidation(Agent):
    environment = "placement"
    action = "hosts"
    reads_reward = False
    needs = ("power",)

    @validate_call
    def __init__(
        self,
        *,
        detector: Literal["thr", "iqr", "mad", "lr", "lrr"],
        selector: Literal["mmt", "mc", "mu", "rs"],
        parameter: NonNegative,
        min_history: Annotated[int, Field(ge=2)],
        fallback_threshold: NonNegative,
        tricube: bool,
    ) -> None:
        window = detection.REGRESSION_WINDOW if detector in ("lr", "lrr") else detection.WINDOW
        window = 1 if detector == "thr" and selector != "mc" else window
        self.observes = ("vms", "hosts", "history") if window > 1 else ("vms", "hosts")
        self._select = SELECTORS[selector]
        self._rule = rule = np.zeros(1, detection.RULE)[0]
        rule["method"], rule["parameter"] = detection.DETECTORS.index(detector), parameter
        rule["window"], rule["min_history"] = window, min(min_history, window)
        rule["fallback_threshold"], rule["tricube"] = fallback_threshold, tricube

    def start(self, context: Context[PlacementScenario]) -> None:
        self._rng, self._tables_w = context.rng, power_tables_w(context.scenario)

    def act(self, observation: Observation) -> np.ndarray:
        vms, hosts = empty_layout(observation, packing.VM, packing.HOST)
        self._read_history(observation, vms)
        vms["key"] = vms["demand"][:, 0]
        state = (vms, hosts, self._rule, self._tables_w)
        scratch = np.empty(max(len(vms), len(hosts)) + 1, np.int64)
        packing.settle(*state)
        movable_hosts = np.where(vms["movable"], vms["host"], NOWHERE)
        for host in np.flatnonzero(hosts["hot"]):
            self._relieve(state, np.flatnonzero(movable_hosts == host), observation["vms"]["mips"])
        homeless = np.flatnonzero(vms["movable"] & (vms["host"] == NOWHERE))
        packing.place(*state, homeless[np.argsort(-vms["key"][homeless], kind="stable")], scratch)
        used = np.flatnonzero(~hosts["hot"] & hosts["on"] & (hosts["count"] > 0))
        packing.drain(*state, used[self._to_drain(hosts[used])], scratch)
        return vms["host"]

    def _to_drain(self, hosts: np.ndarray) -> np.ndarray:
        """The order in which these hosts are emptied into the later ones."""
        return np.argsort(hosts["demand"][:, 0] / hosts["mips"], kind="stable")

    def _relieve(self, state: tuple, movable: np.ndarray, mips: np.ndarray) -> None:
        vms = state[0]
        demand = vms["demand"][:, : vms["depth"][movable].max(initial=1)]
        while len(movable):
            candidates = Candidates(
                vms["ram_mb"][movable], mips[movable], demand[movable], self._rng
            )
            chosen = movable[self._select(candidates)]
            movable = movable[movable != chosen]
            if not packing.evict(*state, chosen):
                return

    def _read_history(self, observation: Observation, vms: np.ndarray) -> None:
        """Before a VM's first interval stands that interval's demand, so that it shows no trend."""
        seen, window = observation["vms"], self._rule["window"]
        vms["depth"] = depth = np.minimum(seen["intervals_run"], window).astype(int)
        vms["demand"][:, :window] = seen["demand_mips"][:, None]
        if window > 1:
            ran = np.flatnonzero(depth)
            lags = np.minimum(np.arange(window), depth[ran, None] - 1)
            shares = observation["history"][ran[:, None], -1 - lags]
            vms["demand"][ran, :window] = shares * seen["mips"][ran, None]
