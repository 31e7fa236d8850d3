"""Attention between VMs and hosts, for any number and order of either."""

import numpy as np
from torch import Tensor, nn

from cloudsim_agents.placement.neural.actor import Actor
from cloudsim_agents.placement.neural.features import HOST_FEATURES, VM_FEATURES
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.networks import Attention
from cloudsim_agents.placement.neural.policy import PlacementPolicy

_LAGS = 6


class Pointer(PlacementPolicy):
    embedded = "history"

    def __init__(
        self,
        width: int,
        actor_width: int,
        heads: int,
        priced: bool = False,
        conditioned: bool = False,
    ) -> None:
        super().__init__(
            width=width,
            actor_width=actor_width,
            heads=heads,
            priced=priced,
            conditioned=conditioned,
        )
        self.vm = nn.Sequential(nn.Linear(VM_FEATURES + _LAGS, width), nn.ReLU())
        self.host = nn.Sequential(nn.Linear(HOST_FEATURES, width), nn.ReLU())
        self.to_vms, self.to_hosts = Attention(width, heads), Attention(width, heads)
        self.norm = nn.LayerNorm(width)
        self.actor = Actor(width, actor_width, priced)

    def embed(self, inputs: Inputs) -> Tensor:
        vms = self.vm(
            self.tensor(np.concatenate([inputs.vm_features, inputs.rows[..., -_LAGS:]], -1))
        )
        hosts = self.host(self.tensor(inputs.host_features))
        hosts = hosts + self.to_vms.attend(hosts, vms, inputs.live)
        return self.norm(vms + self.to_hosts.attend(vms, hosts, inputs.valid))
