"""The identity of a run or a training: its settings, and its other inputs."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np
from omegaconf import DictConfig

from cloudsim_bridge.agent import Agent
from cloudsim_bridge.environment import entry_points, find_environment
from cloudsim_bridge.identity.checksums import bridge_checksum, checksum, path_checksum
from cloudsim_bridge.identity.inputs import SWEEP
from cloudsim_bridge.identity.origin import Origin, package_checksum
from cloudsim_bridge.problem import Problem, problem_settings
from cloudsim_bridge.wire.jvm import jar_checksum

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Identity:
    command: str
    problem: Problem
    settings: dict[str, Any]
    """The content of `config.yaml`."""
    own_inputs: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    served: bool = False
    """Whether the simulator was started elsewhere, and so not from this package's jars."""
    files_read: Mapping[str, str] = field(default_factory=dict)
    """By the simulator."""

    @classmethod
    def of_run(
        cls,
        config: DictConfig,
        problem: Problem,
        agent: Agent,
        served: bool = False,
        files_read: Mapping[str, str] | None = None,
    ) -> "Identity":
        """With the settings of the objects, which need not be the ones that `config` names."""
        origin = Origin.of(agent)
        settings = settings_of(config, problem, agent=origin.settings)
        files, inputs = dict(files_read or {}), origin.inputs(agent)
        if files.pop("unseen", None) and origin.sweep:
            inputs[SWEEP] = origin.sweep
        return cls("run", problem, settings, inputs, origin.versions(agent), served, files)

    @property
    def problem_inputs(self) -> dict[str, str]:
        """Those that every agent of a comparison must have met alike."""
        return {
            **environment_inputs(self.problem.environment),
            **self.problem.inputs,
            **(self.problem.reward.files if self.problem.reward else {}),
            **self.files_read,
        }

    @property
    def inputs(self) -> dict[str, str]:
        shared = {"bridge": bridge_checksum(), "numpy": np.__version__}
        shared |= {} if self.served else {"jar": jar_checksum()}
        shared |= {"trace": self.problem.trace_checksum} if self.problem.trace_checksum else {}
        shared |= {} if self.problem.settings else {"problem": "changed in Python"}
        return shared | self.problem_inputs | dict(self.own_inputs)

    def record(self, simulator: Mapping[str, str], model_version: int | None) -> dict[str, Any]:
        """The content of `run.json`."""
        versions = {"cloudsim-bridge": _release(), "numpy": np.__version__}
        versions |= {"python": platform.python_version(), **simulator, **self.versions}
        return {
            "format_version": FORMAT_VERSION,
            "command": self.command,
            "environment": self.problem.environment,
            "model_version": model_version,
            "versions": versions,
            "trace_checksum": self.problem.trace_checksum,
            "agent_checksum": self.own_inputs.get("agent"),
            "trace_notes": self.problem.notes,
            "inputs": self.inputs,
            "problem_inputs": list(self.problem_inputs),
        }


def settings_of(config: DictConfig, problem: Problem, **sections: Any) -> dict[str, Any]:
    return {**(problem.settings or problem_settings(config)), **sections, "seed": config.seed}


@cache
def environment_inputs(name: str) -> dict[str, str]:
    """The code of an environment that another package brings."""
    package = entry_points()[name].module.partition(".")[0]
    if package == __name__.partition(".")[0]:
        return {}
    places = find_environment(name).java
    files = sorted(file for each in places for file in (each, *each.rglob("*")) if file.is_file())
    return {
        f"environment {name}": checksum([package_checksum(package), *map(path_checksum, files)])
    }


@cache
def _release() -> str:
    return metadata.version("cloudsim-bridge")
