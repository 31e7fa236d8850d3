"""A scenario joined with its trace and reward: all that an episode needs but a seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import checked, from_target, settings

Workload = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Problem:
    environment: str
    message: Any
    """The scenario's message for the simulator."""
    draw: Callable[[np.random.Generator], Workload]
    steps: int
    logs: tuple[str, ...]
    constants: Mapping[str, np.ndarray] = field(default_factory=dict)
    trace_checksum: str | None = None
    notes: tuple[str, ...] = ()
    """What was repaired in the trace, or left out of it."""

    def workload(self, seed: int) -> Workload:
        """An episode's arrivals. They depend on the seed alone, so all agents meet the same."""
        if seed < 0:
            raise BridgeError(f"seed is {seed}; expected 0 or more")
        return self.draw(np.random.default_rng([seed, 0]))


@settings
class Options:
    """The keys at the top of the config."""

    seed: Annotated[int, Field(ge=0)]
    out: str | None
    bound: bool
    log_hosts: bool
    timeout_s: Positive | None

    @classmethod
    def of(cls, config: DictConfig) -> "Options":
        values = {str(key): config[key] for key in config}
        return checked(cls, {k: v for k, v in values.items() if not isinstance(v, DictConfig)}, "")


def make_problem(config: DictConfig) -> Problem:
    """Checks a composed config and loads its trace."""
    options = Options.of(config)
    scenario = from_target(config.scenario, "scenario")
    trace = from_target(config.trace, "trace")
    return scenario.problem(trace, config.reward, options)
