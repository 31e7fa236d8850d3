"""What each phase of a training works on."""

from typing import NamedTuple

import numpy as np
import torch

from cloudsim_agents.placement.neural.policy import PlacementPolicy
from cloudsim_bridge import Problem


class Trainee(NamedTuple):
    policy: PlacementPolicy
    optimizer: torch.optim.Optimizer
    problem: Problem
    rng: np.random.Generator
