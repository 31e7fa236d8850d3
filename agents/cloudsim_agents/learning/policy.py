"""A network that schedules."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from google.protobuf.message import Message

from cloudsim_bridge import Observation

Scenario = TypeVar("Scenario", bound=Message)


class Policy(torch.nn.Module, Generic[Scenario]):
    """`architecture` holds the constructor's arguments, from which a checkpoint rebuilds it."""

    environment: ClassVar[str]
    observes: ClassVar[Sequence[str]]
    action: ClassVar[str] = ""
    needs: ClassVar[Sequence[str]] = ()
    reads_reward = False
    trained_on: Sequence[int] = ()
    """The footprint of all that it has learned from."""

    def __init__(self, **architecture: Any) -> None:
        super().__init__()
        for name, size in architecture.items():
            if not isinstance(size, bool) and not (isinstance(size, int) and size >= 1):
                raise ValueError(f"{name} is {size!r}; expected a whole number above 0")
        self.architecture = architecture

    @classmethod
    def sizes(cls, scenario: Scenario) -> dict[str, Any]:
        """The arguments that a scenario fixes. A checkpoint fits where they are the same."""
        return {}

    def start(self, scenario: Scenario) -> None:
        """Called before each batch of episodes that it decides."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def decide(self, observation: Observation, scenario: Scenario) -> np.ndarray:
        """The best actions for a batch."""
        raise NotImplementedError

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values, device=self.device)
