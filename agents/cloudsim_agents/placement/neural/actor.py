"""The actor and the critic that all placement networks end in."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cloudsim_agents.placement.neural import turns
from cloudsim_agents.placement.neural.features import COUNT, HOST_FEATURES, VM_FEATURES
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.turns import MASKED, PAIR_FEATURES, Rules

_VALUE_SCALE = 4  # keeps the first values, and their steps, near those of one host


class Encoding(NamedTuple):
    """What the network makes of its inputs, before any VM has chosen."""

    inputs: Inputs
    vms: Tensor  # [envs, vms, width]
    targets: Tensor  # [envs, candidates, width]
    hosts: Tensor  # [envs, candidates, 2 × width], each as a target and then as a source


class Actor(nn.Module):
    """Scores each pair of a VM and a host with shared weights.

    A dense layer from a VM's embedding to 100 logits would have to learn each host by its number.
    """

    def __init__(self, embedding: int, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(embedding + VM_FEATURES, width)
        self.host = nn.Sequential(
            nn.Linear(HOST_FEATURES + width, width), nn.ReLU(), nn.Linear(width, 2 * width)
        )
        self.pair = nn.Linear(PAIR_FEATURES, width, bias=False)
        self.hidden, self.score = nn.Linear(width, width // 2), nn.Linear(width // 2, 1, bias=False)
        self.critic = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def encode(self, inputs: Inputs, embeddings: Tensor) -> Encoding:
        device, home = embeddings.device, inputs.home.astype(np.float32)
        shares = home.transpose(0, 2, 1) / np.maximum(inputs.host_load[..., COUNT, None], 1)
        features = torch.as_tensor(inputs.vm_features, device=device)
        vms = self.own(torch.cat([embeddings, features], -1))
        residents = torch.as_tensor(shares, device=device).bmm(vms.relu())
        features = torch.as_tensor(inputs.host_features, device=device)
        hosts = self.host(torch.cat([features, residents], -1))
        as_target, as_source = hosts.chunk(2, -1)
        vms = vms.baddbmm(torch.as_tensor(home, device=device), as_source)
        return Encoding(inputs, vms, as_target.contiguous(), hosts)

    def value(self, encoding: Encoding) -> Tensor:
        """[envs]: a sum over the hosts that are on, as their costs are."""
        on = torch.as_tensor(encoding.inputs.host_load[..., COUNT] > 0, device=encoding.vms.device)
        return (self.critic(encoding.hosts)[..., 0] * on).sum(1) / _VALUE_SCALE

    def choose(
        self, encoding: Encoding, rules: Rules, noise: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """See `turns.choose`."""
        hidden = self.hidden
        layers = (self.pair.weight, hidden.weight, hidden.bias, self.score.weight)
        vms, targets, pair, hidden_weights, hidden_bias, score = (
            each.numpy(force=True) for each in (encoding.vms, encoding.targets, *layers)
        )
        network = turns.Network(vms, targets, pair.T.copy(), hidden_weights, hidden_bias, score[0])
        return turns.choose(encoding.inputs, rules, network, noise)

    def logits(self, encoding: Encoding, rules: Rules, chosen: np.ndarray) -> Tensor:
        """[envs, vms, candidates], each VM's given the one-hot choices of the VMs before it."""
        allowed, features = turns.replay(encoding.inputs, rules, chosen)
        _, vms, candidates = allowed.shape
        flat = np.flatnonzero(allowed)
        rows = flat // candidates
        pairs, where, of_vm, of_host = (
            torch.as_tensor(each, device=encoding.vms.device)
            for each in (features, flat, rows, rows // vms * candidates + flat % candidates)
        )
        first = self.pair(pairs)
        first += encoding.vms.flatten(0, 1).index_select(0, of_vm)
        first += encoding.targets.flatten(0, 1).index_select(0, of_host)
        scores = self.score(self.hidden(first.relu_()).relu_())[:, 0]
        masked = scores.new_full((allowed.size,), MASKED)
        return masked.scatter(0, where, scores).view(allowed.shape)
