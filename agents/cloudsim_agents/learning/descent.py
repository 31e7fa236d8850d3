"""One step of gradient descent."""

import torch

from cloudsim_bridge import BridgeError


def descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor, rate: float, clip: float) -> None:
    if not loss.isfinite():
        raise BridgeError("the training loss is no longer finite; lower the learning rate")
    (group,) = optimizer.param_groups
    group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(group["params"], clip, foreach=True)
    optimizer.step()
