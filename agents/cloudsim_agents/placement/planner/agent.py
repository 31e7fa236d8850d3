"""Joins the forecast, the cost model and the search."""

from typing import Annotated

import numpy as np
from pydantic import Field, validate_call

from cloudsim_agents.placement.layout import NOWHERE
from cloudsim_agents.placement.planner.cost import Prices
from cloudsim_agents.placement.planner.forecast import Forecaster
from cloudsim_agents.placement.planner.search import search
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.bounds import NonNegative, Positive
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

_ANNEALING_W = 3


class Planner(Agent):
    environment = "placement"
    observes = ("vms", "hosts", "history")
    action = "hosts"
    needs = ("power",)

    @validate_call
    def __init__(
        self,
        *,
        effort: Annotated[int, Field(ge=0)],
        risk: NonNegative,
        horizon: Positive,
        move_penalty_w: NonNegative,
    ) -> None:
        self._effort, self._pricing = effort, (risk, horizon, move_penalty_w)

    def start(self, context: Context[PlacementScenario]) -> None:
        self._rng, self._forecaster = context.rng, Forecaster()
        self._prices = Prices(context.scenario, *self._pricing)
        self._tolerance = _ANNEALING_W * self._prices.per_w

    def act(self, observation: Observation) -> np.ndarray:
        forecast = self._forecaster.forecast(observation)
        vms, hosts = self._prices.layout(observation, forecast)
        new = np.flatnonzero(vms["movable"] & (vms["origin"] == NOWHERE))
        largest_first = new[np.argsort(-forecast.mean_mips[new], kind="stable")]
        effort, seed = self._effort * int(vms["movable"].sum()), int(self._rng.integers(2**32))
        search(vms, hosts, self._prices.tables, largest_first, effort, seed, self._tolerance)
        return vms["host"]
