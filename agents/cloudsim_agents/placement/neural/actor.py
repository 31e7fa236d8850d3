"""The actor and the critic that all placement networks end in."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cloudsim_agents.placement.neural.board import (
    CHANNELS,
    COUNT,
    DEMAND,
    HOST_FEATURES,
    RAM,
    VM_FEATURES,
    Board,
)

MASKED = -1e9


class Situation(NamedTuple):
    """What the network makes of a board, before any VM has chosen."""

    vms: Tensor  # [envs, vms, width]
    hosts: Tensor  # [envs, candidates, width]
    value: Tensor  # [envs]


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
        self.pair = nn.Linear(2 * CHANNELS + 2, width, bias=False)
        self.hidden, self.score = nn.Linear(width, width // 2), nn.Linear(width // 2, 1, bias=False)
        self.critic = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def situation(self, board: Board, embeddings: Tensor) -> Situation:
        home, counts = self._tensor(board.home), self._tensor(board.holds[..., COUNT, None])
        vms = self.own(torch.cat([embeddings, self._tensor(board.vm_features)], -1))
        residents = home.transpose(1, 2) @ vms.relu() / counts.clamp(min=1)
        both = self.host(torch.cat([self._tensor(board.host_features), residents], -1))
        on = counts.clamp(max=1)
        value = self.critic((on * both).sum(1) / on.sum(1).clamp(min=1))[:, 0]
        as_target, as_source = both.chunk(2, -1)
        return Situation(vms + home @ as_source, as_target, value)

    def logits(
        self, board: Board, situation: Situation, chosen: np.ndarray, ceiling: float, in_turn: bool
    ) -> Tensor:
        """[envs, vms, candidates], each VM's given the one-hot choices of the VMs before it.

        Those always decide which hosts are masked, as in the decoder. Only `in_turn` do they also
        change the scores. `turns.choose` is the fast path that makes such choices.
        """
        home, picked, brings = map(self._tensor, (board.home, chosen, board.brings[:, :, None]))
        start, capacity = self._tensor(board.holds[:, None]), self._tensor(board.capacity[:, None])
        moves = (picked - home) * picked.sum(-1, keepdim=True)
        added = moves[..., None] * brings
        holds = start + added.cumsum(1) - added
        booked_mb = added[..., RAM].clamp(min=0)  # a VM that leaves holds its RAM until it has left
        held_mb = start[..., RAM] + booked_mb.cumsum(1) - booked_mb
        fits = (held_mb + brings[..., RAM] <= capacity[..., RAM]) & (
            holds[..., DEMAND] + brings[..., DEMAND] <= ceiling * capacity[..., DEMAND]
        )
        allowed = fits * self._tensor(board.reachable) + home > 0

        others, scale = (holds if in_turn else start) - home[..., None] * brings, 3 / capacity
        flags = [home[..., None], others[..., COUNT, None] < 0.5]
        pairs = torch.cat([(others + brings) * scale - 1.5, 3 * brings * scale, *flags], -1)
        first = self.pair(pairs) + situation.vms[:, :, None] + situation.hosts[:, None]
        return self.score(self.hidden(first.relu()).relu())[..., 0].masked_fill(~allowed, MASKED)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.score.weight)
