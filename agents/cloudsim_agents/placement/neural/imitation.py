"""DAgger (Ross et al., 2011): the planner labels the states that the policy meets."""

from collections import deque
from typing import Any

import numpy as np
import torch

from cloudsim_agents.learning.descent import descend
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.trainee import Playground, Trainee
from cloudsim_agents.placement.planner.agent import Planner
from cloudsim_bridge import checked, settings
from cloudsim_bridge.bounds import Count, Positive, Share


@settings
class Imitating:
    teacher: dict[str, Any]
    envs: Count
    replay_size: Count
    batch_size: Count
    updates_per_step: Count
    learning_rate: Positive
    embedding_rate_share: Share
    move_weight: Positive


class Imitation:
    def __init__(self, options: Imitating, trainee: Trainee) -> None:
        self._options, self._trainee = options, trainee
        self._teacher = checked(Planner, options.teacher, "train.imitation.teacher")
        self._playground = Playground(trainee, options.envs)
        steps = -(-options.replay_size // options.envs)
        self._replay: deque[tuple[Inputs, np.ndarray]] = deque(maxlen=steps)
        self.close = self._playground.close

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        options, playground = self._options, self._playground
        policy, optimizer, _, rng, _ = self._trainee
        inputs, scenario = playground.inputs, playground.scenario
        seen = (playground.episodes.observation, playground.perception.forecast)
        labels = self._teacher.label(*seen, scenario, playground.weights, rng)
        self._replay.append((inputs, inputs.candidates_of(labels)))
        # The teacher plays at first, and the policy more and more.
        played = rng.random((options.envs, 1)) < 2 * progress
        playground.step(np.where(played, policy.choose(inputs, scenario).hosts, labels))
        count = -(-options.batch_size // options.envs)
        rate = options.learning_rate * min(1, 2.04 - 2 * progress)
        for _ in range(options.updates_per_step):
            drawn = rng.integers(len(self._replay), size=count)
            losses = (self._loss(*self._replay[index]) / count for index in drawn)
            loss = descend(optimizer, losses, rate, rate * options.embedding_rate_share, clip=10)
        return options.envs, {"imitation_loss": loss}

    def _loss(self, inputs: Inputs, labels: np.ndarray) -> torch.Tensor:
        policy = self._trainee.policy
        evaluated = policy.evaluate(policy.follow(inputs, self._playground.scenario, labels), False)
        migrates = inputs.home.any(-1) & (inputs.home.argmax(-1) != labels)
        weights = torch.where(policy.tensor(migrates), self._options.move_weight, 1.0)
        return -(weights * evaluated.log_probabilities()).sum(-1).mean()
