"""One step of gradient descent."""

from collections.abc import Iterable

import torch

from cloudsim_bridge import BridgeError


def descend(
    optimizer: torch.optim.Optimizer, losses: Iterable[torch.Tensor], *rates: float, clip: float
) -> float:
    """Descends on the sum of `losses`, which it returns, at a rate for each group of weights.

    A generator of losses holds one graph at a time.
    """
    weights, total = [], 0.0
    for group, rate in zip(optimizer.param_groups, rates, strict=True):
        group["lr"] = rate
        weights += group["params"]
    optimizer.zero_grad()
    for loss in losses:
        loss.backward()
        total += loss.item()
    if not torch.nn.utils.clip_grad_norm_(weights, clip, foreach=True).isfinite():
        raise BridgeError("the gradient is no longer finite; lower the learning rate")
    optimizer.step()
    return total
