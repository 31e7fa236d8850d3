"""Attention between VMs and hosts, for any number and order of either."""

import numpy as np
import torch
from torch import Tensor, nn

from cloudsim_agents.placement.neural.actor import Actor
from cloudsim_agents.placement.neural.features import HOST_FEATURES, VM_FEATURES
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.networks import Attention
from cloudsim_agents.placement.neural.policy import PlacementPolicy
from cloudsim_bridge import Observation

_LAGS = 6


class Pointer(PlacementPolicy):
    observes = ("vms", "history")

    def __init__(self, width: int, actor_width: int, heads: int) -> None:
        super().__init__(width=width, actor_width=actor_width, heads=heads)
        self.vm = nn.Sequential(nn.Linear(VM_FEATURES + _LAGS, width), nn.ReLU())
        self.host = nn.Sequential(nn.Linear(HOST_FEATURES, width), nn.ReLU())
        self.to_vms, self.to_hosts = Attention(width, heads), Attention(width, heads)
        self.norm = nn.LayerNorm(width)
        self.actor = Actor(width, actor_width)

    def embed(self, observation: Observation, inputs: Inputs) -> Tensor:
        history = np.take_along_axis(
            observation["history"][..., -_LAGS:], inputs.slots[..., None], 1
        )
        vms = self.vm(torch.cat([self.tensor(inputs.vm_features), self.tensor(history)], -1))
        hosts = self.host(self.tensor(inputs.host_features))
        hosts = hosts + self.to_vms(hosts, vms, inputs.live)
        return self.norm(vms + self.to_hosts(vms, hosts, inputs.valid))
