"""The two heads that a placement network may end in, each an actor with its critic."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cloudsim_agents.placement.neural.features import COUNT, HOST_FEATURES, VM_FEATURES
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.pairs import FEATURES, LOAD_FEATURES, ROWS, Network
from cloudsim_agents.placement.neural.turns import MASKED, Turns

_VALUE_SCALE = 4  # keeps the first values, and their steps, near those of one host


class Encoding(NamedTuple):
    """What a head makes of the embeddings, before any VM has chosen."""

    vms: Tensor  # [envs, vms, width]
    targets: Tensor  # [envs, candidates, width]
    value: Tensor  # [envs]


class Actor(nn.Module):
    """Scores each pair of a VM and a host with shared weights.

    If `priced`, it also sees the reward's weights, and what each pair is expected to cost.
    """

    def __init__(self, embedding: int, width: int, priced: bool) -> None:
        super().__init__()
        self.own = nn.Linear(embedding + VM_FEATURES, width)
        self.host = nn.Sequential(
            nn.Linear(HOST_FEATURES + width, width), nn.ReLU(), nn.Linear(width, 2 * width)
        )
        self.pair = nn.Linear(FEATURES if priced else LOAD_FEATURES, width, bias=False)
        self.hidden, self.score = nn.Linear(width, width // 2), nn.Linear(width // 2, 1, bias=False)
        self.critic = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        self.goal = nn.Linear(4, 2 * width, bias=False) if priced else None

    def encode(self, inputs: Inputs, embeddings: Tensor) -> Encoding:
        home = inputs.home.astype(np.float32)
        shares = home.transpose(0, 2, 1) / np.maximum(inputs.host_load[..., COUNT, None], 1)
        homes, residence, vm_features, host_features, on, goal = (
            torch.as_tensor(each, device=embeddings.device)
            for each in (
                *(home, shares, inputs.vm_features, inputs.host_features),
                *(inputs.host_load[..., COUNT] > 0, _goal(inputs)),
            )
        )
        for_vms, for_hosts = self.goal(goal)[:, None].chunk(2, -1) if self.goal else (0, 0)
        vms = self.own(torch.cat([embeddings, vm_features], -1)) + for_vms
        residents = residence.bmm(vms.relu())
        hosts = self.host[1:](self.host[0](torch.cat([host_features, residents], -1)) + for_hosts)
        as_target, as_source = hosts.chunk(2, -1)
        value = (self.critic(hosts)[..., 0] * on).sum(1) / _VALUE_SCALE  # as the hosts' costs add
        return Encoding(vms.baddbmm(homes, as_source), as_target.contiguous(), value)

    def compiled(self, inputs: Inputs, encoding: Encoding) -> tuple[Network, np.ndarray]:
        """What `take_turns` scores with, and the logits that it starts from."""
        layers = (self.pair.weight, self.hidden.weight, self.hidden.bias, self.score.weight)
        vms, targets, pair, hidden_weights, hidden_bias, score = (
            each.numpy(force=True) for each in (encoding.vms, encoding.targets, *layers)
        )
        padded = (_padded(each) for each in (pair.T, hidden_weights, hidden_bias, score[0]))
        network = Network(vms, targets, *padded)
        return network, np.zeros(inputs.home.shape, np.float32)

    def logits(self, encoding: Encoding, turns: Turns) -> Tensor:
        """Those of the turns, with the listed pairs' worked out again, for their gradient."""
        _, vms, candidates = turns.logits.shape
        rows = turns.pairs // candidates
        of_hosts = rows // vms * candidates + turns.pairs % candidates
        logits, features, where, of_vm, of_host = (
            torch.as_tensor(each, device=encoding.vms.device)
            for each in (turns.logits, turns.features, turns.pairs, rows, of_hosts)
        )
        first = self.pair(features[:, : self.pair.in_features])
        first += encoding.vms.flatten(0, 1).index_select(0, of_vm)
        first += encoding.targets.flatten(0, 1).index_select(0, of_host)
        scores = self.score(self.hidden(first.relu_()).relu_())[:, 0]
        # The others follow their VM's pairs, so that a change of all its scores changes nothing.
        shares = torch.as_tensor(1 / np.bincount(rows)[rows]).to(scores)
        change = (scores - logits.flatten()[where]) * shares
        means = scores.new_zeros(logits[..., 0].numel()).index_add(0, of_vm, change)
        others = logits + means.view(*logits.shape[:2], 1)
        return others.flatten().scatter(0, where, scores).view(logits.shape)


class SoftmaxHead(nn.Module):
    """The paper's head: one dense layer from a VM's embedding to a logit for each host."""

    def __init__(self, embedding: int, hosts: int) -> None:
        super().__init__()
        self.hosts, self.critic = nn.Linear(embedding, hosts), nn.Linear(embedding, 1)

    def encode(self, inputs: Inputs, embeddings: Tensor) -> Encoding:
        shares = inputs.live / np.maximum(inputs.live.sum(1, keepdims=True), 1)
        value = (self.critic(embeddings)[..., 0] * torch.as_tensor(shares).to(embeddings)).sum(1)
        return Encoding(self.hosts(embeddings), embeddings[:, :0], value)

    def compiled(self, inputs: Inputs, encoding: Encoding) -> tuple[Network, np.ndarray]:
        cube, square, line = (np.empty((0,) * axes, np.float32) for axes in (3, 2, 1))
        return Network(cube, cube, square, square, line, line), encoding.vms.numpy(
            force=True
        ).copy()

    def logits(self, encoding: Encoding, turns: Turns) -> Tensor:
        masked = torch.as_tensor(turns.logits == MASKED, device=encoding.vms.device)
        return encoding.vms.masked_fill(masked, MASKED)


def _padded(weights: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(weights) + -len(weights) % ROWS, *weights.shape[1:]), np.float32)
    padded[: len(weights)] = weights
    return padded


def _goal(inputs: Inputs) -> np.ndarray:
    """The weights on a scale on which a doubling is about as far anywhere."""
    floors, middles = np.array([[0.05, 0.05, 0.1, 0.2], [1, 1, 0.3, 4]], np.float32)
    return np.log((np.abs(inputs.weights) + floors) / middles)
