"""Stage 1: a DQN for each fleet, which will say which of the teacher's steps to keep."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
from omegaconf import OmegaConf
from pydantic import InstanceOf

from cloudsim_agents.dispatch.dqn.learner import Dqn, DqnRecipe
from cloudsim_agents.dispatch.dqn.networks import DenseQ, QNetwork, SharedQ
from cloudsim_bridge import Problem, checked, settings

Judge = Literal["shared", "dense"]
NETWORKS: dict[str, type[QNetwork]] = {"shared": SharedQ, "dense": DenseQ}


@settings
class _Roaming(DqnRecipe):
    problems: InstanceOf[Iterator]

    def learner(self, policy: QNetwork, problem: Problem, rng: np.random.Generator) -> Dqn:
        return Dqn(self, policy, problem, rng, self.problems)


def train(
    judge: Judge, recipe: dict[str, Any], problems: Iterator[Problem], seed: int, folder: Path
) -> None:
    values = {key: value for key, value in recipe.items() if key != "_target_"}
    policy = f"{NETWORKS[judge].__module__}.{NETWORKS[judge].__name__}"
    trainee = OmegaConf.create({"seed": seed, "agent": {"name": "dqn", "policy": policy}})
    folder.mkdir(parents=True, exist_ok=True)
    roaming = checked(_Roaming, values | {"problems": problems}, "train.dqn")
    roaming.train(trainee, next(problems), folder)
