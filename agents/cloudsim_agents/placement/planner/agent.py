"""Joins the forecast, the cost model and the search."""

from typing import Annotated

import numpy as np
from pydantic import Field, validate_call

from cloudsim_agents.placement.layout import NOWHERE
from cloudsim_agents.placement.planner.cost import Prices
from cloudsim_agents.placement.planner.forecast import Forecast, Forecaster
from cloudsim_agents.placement.planner.search import search
from cloudsim_agents.placement.planner.standby import Standby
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
        standby: NonNegative = 0,
    ) -> None:
        self._effort, self._pricing = effort, (risk, horizon, move_penalty_w)
        self._deviations = standby

    def start(self, context: Context[PlacementScenario]) -> None:
        self._rng, self._forecaster = context.rng, Forecaster()
        self._prices = Prices(context.scenario, *self._pricing)
        self._standby = (
            Standby(context.scenario, self._deviations) if context.scenario.boot_s else None
        )

    def act(self, observation: Observation) -> np.ndarray:
        forecast = self._forecaster.forecast(observation)
        vms, hosts = self._prices.layout(observation, forecast)
        if self._standby:
            vms = self._standby.with_stand_ins(observation["vms"], vms)
        self._search(vms, hosts, forecast.mean_mips, self._prices, (), self._rng)
        if self._standby:
            return self._standby.without_stand_ins(observation["vms"], vms, hosts)
        return vms["host"]

    def label(
        self,
        batch: Observation,
        forecast: Forecast,
        scenario: PlacementScenario,
        weights: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """What it would do in each of a batch of observations, under that one's `weights`."""
        prices = Prices(scenario, *self._pricing, weights)
        vms, hosts = prices.layout(batch, forecast)
        for env in range(len(vms)):
            self._search(vms[env], hosts[env], forecast.mean_mips[env], prices, (env,), rng)
        return vms["host"]

    def _search(
        self,
        vms: np.ndarray,
        hosts: np.ndarray,
        mean_mips: np.ndarray,
        prices: Prices,
        env: tuple[int, ...],
        rng: np.random.Generator,
    ) -> None:
        new = np.flatnonzero(vms["movable"] & (vms["origin"] == NOWHERE))
        sizes = np.pad(mean_mips, (0, len(vms) - len(mean_mips)))  # stand-ins come last
        largest_first = new[np.argsort(-sizes[new], kind="stable")]
        effort, seed = self._effort * int(vms["movable"].sum()), int(rng.integers(2**32))
        tolerance = _ANNEALING_W * prices.per_w[env].item()
        search(
            vms,
            hosts,
            prices.tables[env],
            largest_first,
            effort,
            seed,
            tolerance,
            prices.reserves_cores,
        )
