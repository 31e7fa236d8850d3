"""One step of gradient descent."""

from collections.abc import Iterable

import torch

from cloudsim_bridge import BridgeError


def descend(
    optimizer: torch.optim.Optimizer, losses: Iterable[torch.Tensor], rate: float, clip: float
) -> float:
    """Descends on the sum of `losses`, which it returns. A generator holds one graph at a time."""
    (group,) = optimizer.param_groups
    group["lr"], total = rate, 0.0
    optimizer.zero_grad()
    for loss in losses:
        loss.backward()
        total += loss.item()
    if not torch.nn.utils.clip_grad_norm_(group["params"], clip, foreach=True).isfinite():
        raise BridgeError("the gradient is no longer finite; lower the learning rate")
    optimizer.step()
    return total
