"""Joins the forecast, the cost model and the search."""

from typing import Annotated

import numpy as np
from pydantic import Field, validate_call

from cloudsim_agents.placement.layout import NOWHERE
from cloudsim_agents.placement.planner.cost import Prices
from cloudsim_agents.placement.planner.forecast import Forecast, Forecaster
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

    def act(self, observation: Observation) -> np.ndarray:
        forecast = self._forecaster.forecast(observation)
        return self._plan(observation, forecast, self._prices, self._rng)

    def label(
        self,
        batch: Observation,
        forecast: Forecast,
        scenario: PlacementScenario,
        weights: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """What it would do in each of a batch of observations, under that one's `weights`."""
        return self._plan(batch, forecast, Prices(scenario, *self._pricing, weights), rng)

    def _plan(
        self, observation: Observation, forecast: Forecast, prices: Prices, rng: np.random.Generator
    ) -> np.ndarray:
        all_vms, all_hosts = prices.layout(observation, forecast)
        for env in np.ndindex(all_vms.shape[:-1]):
            vms, hosts = all_vms[env], all_hosts[env]
            new = np.flatnonzero(vms["movable"] & (vms["origin"] == NOWHERE))
            largest_first = new[np.argsort(-forecast.mean_mips[env][new], kind="stable")]
            effort, seed = self._effort * int(vms["movable"].sum()), int(rng.integers(2**32))
            tolerance = _ANNEALING_W * prices.per_w[env].item()
            tables = prices.tables[env]
            search(
                vms, hosts, tables, largest_first, effort, seed, tolerance, prices.reserves_cores
            )
        return all_vms["host"]
