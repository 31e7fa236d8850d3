"""The networks that read the paper's state. They differ in how they embed a VM's row."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from cloudsim_agents.placement.neural.actor import Actor
from cloudsim_agents.placement.neural.board import SPATIAL_COLUMNS, TEMPORAL_COLUMNS
from cloudsim_agents.placement.neural.policy import MatrixPolicy

_FILTERS = 24
_SERIES = 4
_INTERVALS_A_STEP = 6
_STEP_WIDTH = _SERIES * _INTERVALS_A_STEP


def _steps(rows: Tensor) -> Tensor:
    """The temporal columns for a recurrent layer, [envs × vms, steps, features], oldest first.

    A step takes several intervals, since one for each would be most of a decision's time.
    """
    series = rows[..., -TEMPORAL_COLUMNS:].reshape(-1, _SERIES, TEMPORAL_COLUMNS // _SERIES)
    series = pad(series, (-series.shape[-1] % _INTERVALS_A_STEP, 0))
    return series.unflatten(-1, (-1, _INTERVALS_A_STEP)).transpose(1, 2).flatten(2)


class AcrossVms(nn.Linear):
    """A convolution of width 3 along the VMs (equation 5), as a product, for speed."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(3 * inputs, outputs)

    def forward(self, rows: Tensor) -> Tensor:
        padded = pad(rows, (0, 0, 1, 1))
        return super().forward(torch.cat([padded[:, :-2], rows, padded[:, 2:]], -1)).relu()


class Attention(nn.Module):
    """Multi-head attention (equations 15 and 16) to the `keys` that `present` marks."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)

    def forward(self, queries: Tensor, keys: Tensor, present: Tensor) -> Tensor:
        parts = (self.query(queries), *self.key_value(keys).chunk(2, -1))
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        bias = torch.where(present, 0.0, -1e4)[:, None, None]
        return self.out(
            scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).flatten(2)
        )


class A2Drl(MatrixPolicy):
    """CNN-LSTM, projection, and self-attention with a residual and LayerNorm (section 3-6)."""

    def __init__(
        self,
        hosts: int,
        width: int,
        actor_width: int,
        memory: int,
        heads: int,
        cnn_lstm: bool,
        attention: bool,
        residual: bool,
        in_turn: bool,
    ) -> None:
        super().__init__(
            hosts=hosts,
            width=width,
            actor_width=actor_width,
            memory=memory,
            heads=heads,
            cnn_lstm=cnn_lstm,
            attention=attention,
            residual=residual,
            in_turn=in_turn,
        )
        spatial = hosts + SPATIAL_COLUMNS
        if cnn_lstm:
            self.cnn = nn.Sequential(AcrossVms(spatial, _FILTERS), nn.Linear(_FILTERS, spatial))
            self.lstm = nn.LSTM(_STEP_WIDTH, memory, batch_first=True)
            self.recalled = nn.Linear(memory, TEMPORAL_COLUMNS)
        self.projection = nn.Linear(spatial + TEMPORAL_COLUMNS, width)
        if attention:
            self.attention, self.norm = Attention(width, heads), nn.LayerNorm(width)
        self.actor = Actor(width, actor_width)

    def encode(self, rows: Tensor, live: Tensor) -> Tensor:
        if self.architecture["cnn_lstm"]:
            remembered = self.lstm(_steps(rows))[0][:, -1].unflatten(0, live.shape)  # equation 6
            found = [self.cnn(rows[..., :-TEMPORAL_COLUMNS]), self.recalled(remembered)]
            rows = rows + torch.cat(found, -1)
        embedded = self.projection(rows).relu()  # equation 13
        if not self.architecture["attention"]:
            return embedded
        attended = self.attention(embedded, embedded, live)
        return self.norm(embedded + attended if self.architecture["residual"] else attended)  # 17


class R2n2(MatrixPolicy):
    """A convolution, and then residual recurrent layers over the state's history (section 3-5)."""

    def __init__(self, hosts: int, width: int, actor_width: int, memory: int, layers: int) -> None:
        super().__init__(
            hosts=hosts, width=width, actor_width=actor_width, memory=memory, layers=layers
        )
        self.cnn = AcrossVms(hosts + SPATIAL_COLUMNS, width)
        self.context, self.step = nn.Linear(width, memory), nn.Linear(_STEP_WIDTH, memory)
        self.layers = nn.ModuleList(nn.GRU(memory, memory, batch_first=True) for _ in range(layers))
        self.actor = Actor(width + memory, actor_width)

    def encode(self, rows: Tensor, live: Tensor) -> Tensor:
        spatial = self.cnn(rows[..., :-TEMPORAL_COLUMNS])
        sequence = self.step(_steps(rows)) + self.context(spatial).flatten(0, 1)[:, None]
        for layer in self.layers:
            sequence = sequence + layer(sequence)[0]
        return torch.cat([spatial, sequence[:, -1].unflatten(0, live.shape)], -1)


class Dense(MatrixPolicy):
    """Fully connected ELU layers, shared between the VMs, with one over the mean of them all."""

    def __init__(self, hosts: int, width: int, actor_width: int) -> None:
        super().__init__(hosts=hosts, width=width, actor_width=actor_width)
        self.first = nn.Sequential(
            nn.Linear(hosts + SPATIAL_COLUMNS + TEMPORAL_COLUMNS, width), nn.ELU()
        )
        self.own, self.whole = nn.Linear(width, width), nn.Linear(width, width)
        self.actor = Actor(width, actor_width)

    def encode(self, rows: Tensor, live: Tensor) -> Tensor:
        vms = self.first(rows)
        mean = (vms * live[..., None]).sum(1) / live.sum(1, keepdim=True).clamp(min=1)
        return nn.functional.elu(self.own(vms) + self.whole(mean)[:, None])
