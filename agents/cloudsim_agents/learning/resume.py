"""The file from which a stopped training goes on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from cloudsim_agents.learning import checkpoint

NAME = "resume.safetensors"


class Resumed(NamedTuple):
    weights: dict[str, torch.Tensor]
    moments: dict[int, dict[str, torch.Tensor]]
    facts: dict[str, Any]

    def restore(self, optimizer: torch.optim.Optimizer) -> None:
        optimizer.load_state_dict(optimizer.state_dict() | {"state": self.moments})


def save(
    folder: Path,
    weights: Mapping[str, torch.Tensor],
    optimizer: torch.optim.Optimizer,
    facts: Mapping[str, Any],
) -> None:
    tensors = {f"weights/{name}": value for name, value in weights.items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    checkpoint.write(folder / NAME, tensors, facts)


def load(folder: Path) -> Resumed:
    """All is empty where nothing was saved."""
    tensors, facts = checkpoint.read(folder / NAME) if (folder / NAME).exists() else ({}, {})
    resumed = Resumed({}, {}, facts)
    for key, value in tensors.items():
        owner, name = key.split("/")
        if owner == "weights":
            resumed.weights[name] = value
        else:
            resumed.moments.setdefault(int(owner), {})[name] = value
    return resumed
