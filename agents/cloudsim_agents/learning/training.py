"""The loop around a learner: its budget, validation, curves, checkpoints and resumption."""

import csv
import io
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
import torch
from hydra.utils import get_class
from omegaconf import DictConfig
from pydantic import Field
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from cloudsim_agents.learning import checkpoint, resume
from cloudsim_agents.learning.device import find_device, torch_versions
from cloudsim_agents.learning.episodes import validate
from cloudsim_agents.learning.policy import Policy
from cloudsim_bridge import (
    BridgeError,
    Problem,
    atomic_write,
    checksums,
    settings,
    storage,
)
from cloudsim_bridge.bounds import Count, Positive


class Learner(Protocol):
    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        """One round of play and updates, `progress` of the way through the budget.

        Returns the number of environment steps that it took, and figures for the curves.
        """

    def close(self) -> None: ...


@dataclass
class _Progress:
    cpu_s: float = 0.0
    rounds: int = 0
    samples: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)


@settings
class Recipe:
    """The settings that all learners have. A subclass adds its own, and builds the learner."""

    cpu_minutes: Positive
    rounds: Count | None
    validations: Count
    validation_episodes: Annotated[int, Field(ge=1, le=1000)]
    convergence_tolerance: Positive
    device: str
    threads: Count | None
    network: dict[str, Any]
    start_from: str | None

    outputs: ClassVar = (storage.CURVE, resume.NAME, "warm_start.safetensors")

    def versions(self) -> dict[str, str]:
        """All but the settings, the trace and the code that decides what it learns."""
        versions = torch_versions(find_device(self.device))
        if self.start_from:
            versions["train.start_from"] = checksums.path_checksum(
                checkpoint.locate(self.start_from)
            )
        return versions

    def learner(self, policy: Any, problem: Problem, rng: np.random.Generator) -> Learner:
        raise NotImplementedError

    def milestone(self, progress: float) -> str | None:
        """A name under which to keep the weights of this validation, best or not."""
        return None

    def train(self, config: DictConfig, problem: Problem, folder: Path) -> dict[str, Any]:
        """Trains the config's agent in `folder`, going on from where it last stopped there."""
        if self.threads:
            torch.set_num_threads(self.threads)
        torch.manual_seed(config.seed)
        policy = self._policy(config, problem)
        policy.trained_on = sorted({*policy.trained_on, *problem.footprint()})
        resumed = resume.load(folder)
        state = _Progress(**resumed.facts)
        rng = np.random.default_rng([config.seed, 3, state.rounds])
        if resumed.weights:
            policy.load_state_dict(resumed.weights)
        with (
            closing(self.learner(policy, problem, rng)) as learner,
            SummaryWriter(folder / "tensorboard", purge_step=state.samples + 1) as board,
            tqdm(total=100, unit="%", leave=False, disable=None) as bar,
        ):
            resumed.restore(learner.optimizer)
            while len(state.curve) < len(self._checks()):
                figures = self._train_until_validation(learner, state, bar)
                metrics = validate(policy, problem, self.validation_episodes)
                for group, values in (("train", figures), ("validation", metrics)):
                    for name, value in values.items():
                        board.add_scalar(f"{group}/{name}", value, state.samples)
                bar.set_postfix(reward=metrics["reward"])
                self._keep(folder, policy, learner, state, metrics)
        return self._summary(state)

    def _policy(self, config: DictConfig, problem: Problem) -> Policy:
        if "policy" not in config.agent:
            raise BridgeError(f"agent {config.agent.name} has no network for this train= to fit")
        kind: type[Policy] = get_class(config.agent.policy)
        if kind.environment != problem.environment:
            raise BridgeError(f"agent {config.agent.name} is for {kind.environment} scenarios")
        if self.start_from:
            policy = checkpoint.load(self.start_from, kind).train()
            checkpoint.require_fit(policy, problem.message)
            return policy.to(find_device(self.device))
        try:
            policy = kind(**kind.sizes(problem.message), **self.network)
        except (TypeError, ValueError) as error:
            raise BridgeError(f"train.network: {error}") from error
        return policy.to(find_device(self.device))

    def _checks(self) -> list[float]:
        """The shares of the budget after which it validates."""
        return [(count + 1) / self.validations for count in range(self.validations)]

    def _done_share(self, state: _Progress) -> float:
        return state.rounds / self.rounds if self.rounds else state.cpu_s / 60 / self.cpu_minutes

    def _train_until_validation(
        self, learner: Learner, state: _Progress, bar: tqdm
    ) -> dict[str, float]:
        figures: dict[str, list[float]] = {}
        while self._done_share(state) < self._checks()[len(state.curve)]:
            began_s = time.process_time()
            samples, latest = learner.improve(self._done_share(state))
            state.cpu_s += time.process_time() - began_s
            state.rounds += 1
            state.samples += samples
            for name, value in latest.items():
                figures.setdefault(name, []).append(value)
            bar.update(min(100, int(100 * self._done_share(state))) - bar.n)
        return {name: float(np.mean(values)) for name, values in figures.items()}

    def _keep(
        self,
        folder: Path,
        policy: Policy,
        learner: Learner,
        state: _Progress,
        metrics: dict[str, float],
    ) -> None:
        """The file to resume from is written last, so that the others are never behind it."""
        point = {"progress": self._checks()[len(state.curve)], "cpu_s": state.cpu_s}
        point |= {"samples": state.samples, **metrics}
        if all(metrics["reward"] > earlier["reward"] for earlier in state.curve):
            checkpoint.save(folder / storage.BEST_CHECKPOINT, policy, validation=point)
        if name := self.milestone(point["progress"]):
            checkpoint.save(folder / f"{name}.safetensors", policy, validation=point)
        state.curve.append(point)
        write_curve(folder, state.curve)
        resume.save(folder, policy.state_dict(), learner.optimizer, asdict(state))

    def _summary(self, state: _Progress) -> dict[str, Any]:
        rewards = np.array([point["reward"] for point in state.curve])
        # Table 4 of the A2-DRL paper takes the first small change; here the later ones stay small.
        large = np.abs(np.diff(rewards)) >= self.convergence_tolerance * np.abs(rewards[1:])
        settled = max(np.flatnonzero(large), default=-1) + 2
        return {
            "validation_reward": float(rewards.max()),
            "convergence_cpu_s": state.curve[settled]["cpu_s"] if settled < len(rewards) else None,
            "cpu_s": state.cpu_s,
            "samples": state.samples,
        }


def write_curve(folder: Path, points: list[dict[str, float]]) -> None:
    text = io.StringIO()
    table = csv.DictWriter(text, list({name: 0 for point in points for name in point}))
    table.writeheader()
    table.writerows(points)
    with atomic_write(folder / storage.CURVE) as file:
        file.write(text.getvalue().encode())
