"""The networks that read the paper's state. They differ in how they embed a VM's row."""

from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from cloudsim_agents.placement.neural.policy import MatrixPolicy

SPATIAL_COLUMNS, TEMPORAL_COLUMNS = 26, 116

_FILTERS = 24
_SERIES = 4


def _steps(rows: Tensor, intervals_a_step: int) -> Tensor:
    """The temporal columns for a recurrent layer, [steps, envs × vms, features], oldest first."""
    series = rows[..., -TEMPORAL_COLUMNS:].view(-1, _SERIES, TEMPORAL_COLUMNS // _SERIES)
    series = pad(series, (-series.shape[-1] % intervals_a_step, 0))
    return series.view(len(series), _SERIES, -1, intervals_a_step).permute(2, 0, 1, 3).flatten(2)


class AcrossVms(nn.Module):
    """A convolution of width 3 along the VMs (equation 5), as a product, for speed."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.taps = nn.Linear(inputs, 3 * outputs)

    def forward(self, rows: Tensor) -> Tensor:
        """[..., vms, inputs] to [..., vms, outputs], before the activation."""
        before, own, after = self.taps(pad(rows, (0, 0, 1, 1))).chunk(3, -1)
        return (before[..., :-2, :] + own[..., 1:-1, :]).add_(after[..., 2:, :])


class Attention(nn.MultiheadAttention):
    """Multi-head attention (equations 15 and 16)."""

    def __init__(self, width: int, heads: int) -> None:
        if width % heads:
            raise ValueError(f"width is {width}; expected a multiple of heads, {heads}")
        super().__init__(width, heads, batch_first=True)
        self.register_load_state_dict_pre_hook(_join_projections)

    def attend(self, queries: Tensor, keys: Tensor, present: np.ndarray) -> Tensor:
        """To the `keys` that `present` marks."""
        # Finite, so that an episode with no VM gives no NaN.
        bias = None if present.all() else torch.as_tensor(~present * -1e4).to(keys)
        return self(queries, keys, keys, key_padding_mask=bias, need_weights=False)[0]


def _join_projections(
    module: nn.Module, weights: dict[str, Tensor], prefix: str, *_: object
) -> None:
    """For a checkpoint that has them as the layers `query`, `key_value` and `out`."""
    for part in ("weight", "bias") if f"{prefix}query.weight" in weights else ():
        halves = [weights.pop(f"{prefix}{name}.{part}") for name in ("query", "key_value")]
        weights[f"{prefix}in_proj_{part}"] = torch.cat(halves)
        weights[f"{prefix}out_proj.{part}"] = weights.pop(f"{prefix}out.{part}")


class A2Drl(MatrixPolicy):
    """CNN-LSTM, projection, and self-attention with a residual and LayerNorm (section 3-6)."""

    cnn: nn.Module

    def __init__(
        self,
        hosts: int,
        width: int,
        actor_width: int,
        memory: int,
        intervals_a_step: int,
        heads: int,
        cnn_lstm: bool,
        attention: bool,
        residual: bool,
        in_turn: bool,
        chained: bool = False,
        **head: bool,
    ) -> None:
        super().__init__(
            hosts=hosts,
            width=width,
            actor_width=actor_width,
            memory=memory,
            intervals_a_step=intervals_a_step,
            heads=heads,
            cnn_lstm=cnn_lstm,
            attention=attention,
            residual=residual,
            in_turn=in_turn,
            chained=chained,
            **head,
        )
        spatial = hosts + SPATIAL_COLUMNS
        encoded = spatial + TEMPORAL_COLUMNS
        if cnn_lstm and chained:
            self.cnn = AcrossVms(spatial, memory)
            self.step_cnn = AcrossVms(_SERIES * intervals_a_step, memory)
            self.sequence, encoded = nn.LSTM(memory, memory), memory
        elif cnn_lstm:
            self.cnn = nn.Sequential(AcrossVms(spatial, _FILTERS), nn.Linear(_FILTERS, spatial))
            self.lstm = nn.LSTMCell(_SERIES * intervals_a_step, memory)
            self.recalled = nn.Linear(memory, TEMPORAL_COLUMNS)
        self.projection = nn.Linear(encoded, width)
        if attention:
            self.attention, self.norm = Attention(width, heads), nn.LayerNorm(width)
        self.actor = self.head(width)

    def encode(self, rows: Tensor, live: np.ndarray) -> Tensor:
        if self.architecture["cnn_lstm"]:
            rows = self._chained(rows) if self.architecture["chained"] else self._side_by_side(rows)
        embedded = self.projection(rows).relu()  # equation 13
        if not self.architecture["attention"]:
            return embedded
        attended = self.attention.attend(embedded, embedded, live)
        return self.norm(embedded + attended if self.architecture["residual"] else attended)  # 17

    def _chained(self, rows: Tensor) -> Tensor:
        """The state at a step is the spatial columns and that step's part of the history."""
        steps = _steps(rows, self.architecture["intervals_a_step"]).unflatten(1, rows.shape[:2])
        convolved = (self.step_cnn(steps) + self.cnn(rows[..., :-TEMPORAL_COLUMNS])).relu_()  # 5
        return self.sequence(convolved.flatten(1, 2))[0][-1].unflatten(0, rows.shape[:2])  # 6

    def _side_by_side(self, rows: Tensor) -> Tensor:
        """The ablation: the CNN and the LSTM each correct their own columns of the state."""
        convolution, widening = cast(nn.Sequential, self.cnn)
        spatial = widening(convolution(rows[..., :-TEMPORAL_COLUMNS]).relu_())
        carried = None
        for step in _steps(rows, self.architecture["intervals_a_step"]):
            carried = self.lstm(step, carried)
        temporal = self.recalled(cast(tuple, carried)[0]).unflatten(0, rows.shape[:2])
        return rows + torch.cat([spatial, temporal], -1)


class R2n2(MatrixPolicy):
    """A convolution, and then residual recurrent layers over the state's history (section 3-5)."""

    def __init__(
        self,
        hosts: int,
        width: int,
        actor_width: int,
        memory: int,
        intervals_a_step: int,
        layers: int,
        **head: bool,
    ) -> None:
        super().__init__(
            hosts=hosts,
            width=width,
            actor_width=actor_width,
            memory=memory,
            intervals_a_step=intervals_a_step,
            layers=layers,
            **head,
        )
        self.cnn = AcrossVms(hosts + SPATIAL_COLUMNS, width)
        self.context = nn.Linear(width, memory)
        self.step = nn.Linear(_SERIES * intervals_a_step, memory)
        self.layers = nn.ModuleList(nn.GRU(memory, memory) for _ in range(layers))
        self.actor = self.head(width + memory)

    def encode(self, rows: Tensor, live: np.ndarray) -> Tensor:
        spatial = self.cnn(rows[..., :-TEMPORAL_COLUMNS]).relu_()
        steps = _steps(rows, self.architecture["intervals_a_step"])
        sequence = self.step(steps) + self.context(spatial).flatten(0, 1)
        for layer in self.layers:
            sequence = sequence + layer(sequence)[0]
        return torch.cat([spatial, sequence[-1].unflatten(0, live.shape)], -1)


class Dense(MatrixPolicy):
    """Fully connected ELU layers, shared between the VMs, with one over the mean of them all."""

    def __init__(self, hosts: int, width: int, actor_width: int, **head: bool) -> None:
        super().__init__(hosts=hosts, width=width, actor_width=actor_width, **head)
        self.first = nn.Sequential(
            nn.Linear(hosts + SPATIAL_COLUMNS + TEMPORAL_COLUMNS, width), nn.ELU()
        )
        self.own, self.whole = nn.Linear(width, width), nn.Linear(width, width)
        self.actor = self.head(width)

    def encode(self, rows: Tensor, live: np.ndarray) -> Tensor:
        vms = self.first(rows)
        shares = live / np.maximum(live.sum(1, keepdims=True), 1)
        mean = torch.as_tensor(shares[:, None]).to(vms).bmm(vms)
        return nn.functional.elu(self.own(vms) + self.whole(mean))
