"""The settings of an attached model."""

import os
from functools import partial
from typing import Annotated, ClassVar, NoReturn

import numpy as np
from google.protobuf.message import Message
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive
from cloudsim_bridge.environments.model.program import Program
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.v1 import agent_pb2, batch_pb2, dispatch_pb2, model_pb2, placement_pb2

# As in the default rewards of the built-in environments.
_SLA_WEIGHT, _MAX_SLOWDOWN, _COST_OFFSET = 4, 100, 1.5


@settings
class Reward:
    response: NonNegative
    makespan: NonNegative
    energy: NonNegative
    cost: NonNegative
    unfinished: NonNegative


@settings
class ModelScenario:
    name: str
    file: str | None
    classpath: str | list[str] | None
    main: str | None
    args: list[str]
    decision: str | None
    vms: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_VMS)] | None
    interval_s: Positive
    migrations: bool
    deadline_s: Positive | None

    has_own_jvm: ClassVar[bool] = True

    def problem(
        self, trace: Source, reward: DictConfig, options: Options
    ) -> Problem[model_pb2.ModelScenario]:
        weights = checked(Reward, reward, "reward")
        if trace.name != "synthetic":
            raise BridgeError(f"a model makes its own workload, and cannot take trace={trace.name}")
        if self.classpath and not (self.file or self.main):
            raise BridgeError("scenario.classpath needs the class to run: add scenario.main=NAME")
        given = self.classpath or []
        entries = given.split(os.pathsep) if isinstance(given, str) else given
        program = (
            Program.of(self.file, self.main, entries, self.args) if self.file or self.main else None
        )
        message = model_pb2.ModelScenario(
            seed=options.seed,
            decision=self.decision,
            vms=self.vms,
            interval_s=self.interval_s,
            migrations=self.migrations,
            deadline_s=self.deadline_s,
            reward=vars(weights),
        )
        return Problem(
            environment="model",
            message=message,
            logs=("cloudlets",),
            offers_any_decision=True,
            seen_as=partial(_with_reward, weights),
            connect=program.connect if program else _no_program,
            inputs={"classes": program.checksum} if program else {},
        )


def _no_program(recorded: bool) -> NoReturn:
    raise BridgeError(
        "there is no model to run; give scenario=FILE.java, or scenario.classpath and "
        "scenario.main, or start the model yourself beside cloudsim-bridge serve"
    )


def _with_reward(weights: Reward, described: Message) -> Message:
    """An agent that plans for a built-in reward gets the one that is nearest to the model's."""
    if isinstance(described, dispatch_pb2.DispatchScenario):
        described.reward.cost_offset = _COST_OFFSET
    elif isinstance(described, batch_pb2.BatchScenario):
        described.reward.makespan = weights.response + weights.makespan
        described.reward.cost = weights.cost
    elif isinstance(described, placement_pb2.PlacementScenario):
        reward = described.reward
        reward.alpha, reward.beta = weights.energy, weights.response + weights.makespan
        setattr(reward, "lambda", _SLA_WEIGHT)
        reward.max_slowdown, reward.price_scale_per_h = _MAX_SLOWDOWN, 1
        # The power of a datacenter of which a quarter of the hosts is on.
        mean_w = [np.mean(described.host_types[kind].power_w) for kind in described.hosts]
        reward.power_scale_w = max(sum(mean_w) / 4, 1)
    return described
