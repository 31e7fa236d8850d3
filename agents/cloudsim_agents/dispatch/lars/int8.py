"""Linear layers whose weights are INT8, for a CPU, where bitsandbytes' are half as fast."""

import torch
from torch import Tensor, nn


class Int8Linear(nn.Linear):
    """Each row is scaled by its largest weight, as in LLM.int8 (Dettmers et al., 2022)."""

    scale: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        weight = layer.weight.float()
        scale = (weight.abs().amax(1).clamp(min=1e-12) / 127).to(layer.weight.dtype)
        rounded = (weight / scale[:, None]).round().clamp(-127, 127).to(torch.int8)
        self.weight, self.bias = nn.Parameter(rounded, requires_grad=False), layer.bias
        self.register_buffer("scale", scale)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = nn.functional.linear(inputs, self.weight.to(self.scale.dtype)) * self.scale
        return outputs if self.bias is None else outputs + self.bias


def quantize(network: nn.Module) -> None:
    names = [name for name, layer in network.named_modules() if isinstance(layer, nn.Linear)]
    for name in names:
        network.set_submodule(name, Int8Linear(network.get_submodule(name)))  # type: ignore[arg-type]


def widen(network: nn.Module) -> None:
    """The same values in plain layers, into which an adapter can be merged."""
    for name, layer in list(network.named_modules()):
        if isinstance(layer, Int8Linear):
            plain = nn.Linear(layer.in_features, layer.out_features, device="meta")
            weight = (layer.weight * layer.scale.float()[:, None]).to(layer.scale.dtype)
            plain.weight, plain.bias = nn.Parameter(weight, requires_grad=False), layer.bias
            network.set_submodule(name, plain)
