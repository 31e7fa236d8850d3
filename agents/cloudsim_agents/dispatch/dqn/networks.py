"""Q-networks for dispatch."""

from typing import Any

import numpy as np
import torch
from torch import nn

from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning.policy import Policy
from cloudsim_bridge import Observation
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario

_FEATURES = 11
_TIME_SCALE_S = 0.2


def features(offers: Offers) -> np.ndarray:
    """[envs, vms, features]. Times are squashed, so that a long queue stays in range."""
    vms = offers.vms
    slack = (offers.deadline_s - offers.response_s) / _TIME_SCALE_S
    times = (vms["wait_s"], offers.execution_s, offers.nominal_s)
    columns = (
        offers.matches,
        offers.on_time,
        vms["wait_s"] == 0,
        vms["price"] / 2,
        5 * (vms["speed"] - 1),
        np.tanh(slack),
        np.log1p(offers.cost) * 2,
        offers.gain / 3,
        *(np.log1p(time_s / _TIME_SCALE_S) for time_s in times),
    )
    stacked = np.empty((*vms.shape, _FEATURES), np.float32)
    for index, column in enumerate(columns):
        stacked[..., index] = column
    return stacked


class QNetwork(Policy[DispatchScenario]):
    """Maps `features` to the value of each VM, [envs, vms]."""

    environment = "dispatch"
    observes = OBSERVES
    needs = ("deadlines",)
    reads_reward = True  # the gain is one of its features

    def decide(self, observation: Observation, scenario: DispatchScenario) -> np.ndarray:
        offers = Offers.of(observation, scenario)
        return np.where(offers.available, self.values(features(offers)), -np.inf).argmax(-1)

    @torch.no_grad()
    def values(self, inputs: np.ndarray) -> np.ndarray:
        return self(self.tensor(inputs)).cpu().numpy()


class DenseQ(QNetwork):
    """The paper's kind: fully connected over the whole fleet, with one output for each VM."""

    def __init__(self, vms: int, width: int) -> None:
        super().__init__(vms=vms, width=width)
        self.layers = nn.Sequential(
            nn.Flatten(),
            *(nn.Linear(vms * _FEATURES, width), nn.ReLU()),
            *(nn.Linear(width, width), nn.ReLU()),
            nn.Linear(width, vms),
        )

    @classmethod
    def sizes(cls, scenario: DispatchScenario) -> dict[str, Any]:
        return {"vms": len(scenario.vms)}

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layers(inputs)


class SharedQ(QNetwork):
    """Scores each VM with the same weights, beside the means of the VMs of each type."""

    def __init__(self, width: int) -> None:
        super().__init__(width=width)
        self.embed = nn.Sequential(nn.Linear(_FEATURES, width), nn.ReLU())
        self.fleet = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width + 1)
        )
        self.own = nn.Linear(width, width)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        vms = self.embed(inputs)  # [envs, vms, width]
        matches = inputs[..., 0]
        groups = torch.stack([matches, 1 - matches], 1)  # [envs, 2, vms]
        means = groups @ vms / groups.sum(-1, keepdim=True).clamp(min=1)
        fleet = self.fleet(means.flatten(1))
        return fleet[:, :1] + self.score(self.own(vms) + fleet[:, None, 1:])[..., 0]
