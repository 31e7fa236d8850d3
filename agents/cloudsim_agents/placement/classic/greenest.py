"""The threshold rule, with each watt counted by how dirty its site's power is just now."""

from typing import Any

import numpy as np
from pydantic import validate_call

from cloudsim_agents.placement.classic.agent import Consolidation
from cloudsim_agents.placement.power import by_type, power_tables_w
from cloudsim_bridge import BridgeError, Context, Observation
from cloudsim_bridge.bounds import NonNegative
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class Greenest(Consolidation):
    """The higher its `preference`, the sooner it wakes a clean host than fills a dirty one."""

    @validate_call
    def __init__(self, *, threshold: NonNegative, preference: NonNegative) -> None:
        fixed: dict[str, Any] = {"detector": "thr", "selector": "mmt", "tricube": False}
        super().__init__(parameter=threshold, fallback_threshold=threshold, min_history=2, **fixed)
        self._preference = preference

    def start(self, context: Context[PlacementScenario]) -> None:
        if not context.scenario.grid.carbon:
            raise BridgeError("agent greenest needs scenario.carbon, or scenario=sites")
        super().start(context)
        self._scenario, self._plain_w = context.scenario, power_tables_w(context.scenario)

    def act(self, observation: Observation) -> np.ndarray:
        seen = observation["hosts"]
        carbon = by_type(self._scenario, seen["type"].astype(int), seen["carbon"]) + 1
        self._dirt = (carbon / carbon.max()) ** self._preference
        self._tables_w = self._dirt[:, None] * self._plain_w
        return super().act(observation)

    def _to_drain(self, hosts: np.ndarray) -> np.ndarray:
        loads = hosts["demand"][:, 0] / hosts["mips"]
        return np.argsort(loads / self._dirt[hosts["kind"]], kind="stable")
