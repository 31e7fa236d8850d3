"""DAgger (Ross et al., 2011): the planner labels the states that the policy meets."""

from typing import Any

import numpy as np
import torch

from cloudsim_agents.learning.descent import descend
from cloudsim_agents.learning.episodes import Episodes
from cloudsim_agents.learning.replay import Replay
from cloudsim_agents.placement.neural.trainee import Trainee
from cloudsim_agents.placement.planner.agent import Planner
from cloudsim_bridge import Context, checked, settings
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
        policy, optimizer, problem, rng = trainee
        self._options, self._policy, self._optimizer, self._rng = options, policy, optimizer, rng
        self._teachers = [
            checked(Planner, options.teacher, "train.imitation.teacher")
            for _ in range(options.envs)
        ]
        observe = (*policy.observes, *Planner.observes)
        self._episodes = Episodes(problem, observe, options.envs, rng, action="hosts")
        self._replay = Replay(options.replay_size, 0, rng)
        simulator = self._episodes.simulator
        for teacher in self._teachers:  # once, so that their forecasts go on improving
            teacher.start(Context(problem.message, simulator.observations, simulator.action, rng))

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        options, policy, scenario = self._options, self._policy, self._episodes.scenario
        observation = self._episodes.observation
        labels = np.array(
            [
                teacher.act({name: observation[name][env] for name in teacher.observes})
                for env, teacher in enumerate(self._teachers)
            ]
        )
        self._replay.add(labels=labels, **{name: observation[name] for name in policy.observes})
        # The teacher plays at first, and the policy more and more.
        played = self._rng.random((options.envs, 1)) < 2 * progress
        self._episodes.step(np.where(played, policy.choose(observation, scenario).hosts, labels))
        for _ in range(options.updates_per_step):
            batch = self._replay.sample(options.batch_size, 0)[1]
            evaluated = policy.evaluate(batch, scenario, batch["labels"])
            weights = torch.where(evaluated.migrates, options.move_weight, 1.0)
            loss = -(weights * evaluated.log_probabilities()).sum(-1).mean()
            rate = options.learning_rate * min(1, 2.04 - 2 * progress)
            descend(self._optimizer, [loss], rate, rate * options.embedding_rate_share, clip=10)
        return options.envs, {"imitation_loss": loss.item()}

    def close(self) -> None:
        self._episodes.simulator.close()
