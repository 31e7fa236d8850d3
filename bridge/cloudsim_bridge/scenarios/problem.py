"""A scenario joined with its trace and reward: all that an episode needs but a seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.config import changed
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import checked, from_target, plain, settings, stored_form, target_of

Workload = Mapping[str, np.ndarray]

_FOOTPRINT_MARKS = 2048


def no_marks() -> np.ndarray:
    return np.empty(0, np.uint64)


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
    marks: Callable[[], np.ndarray] = no_marks
    """Hashes of the VMs or jobs that episodes are drawn from."""
    # `make_problem` sets these two, and a copy with other content does not inherit them.
    settings: Mapping[str, Any] | None = field(default=None, init=False)
    split_is_default: bool = field(default=False, init=False)

    def footprint(self) -> list[int]:
        """A sample of the marks, for a checkpoint to keep as a record of what it was trained on."""
        return np.unique(self.marks())[:_FOOTPRINT_MARKS].tolist()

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
    stated = with_split(config, usual_split(config))
    problem: Problem = scenario.problem(from_target(stated.trace, "trace"), config.reward, options)
    object.__setattr__(problem, "settings", problem_settings(stated))
    object.__setattr__(problem, "split_is_default", stated is not config)
    return problem


def problem_settings(config: DictConfig) -> dict[str, Any]:
    sections = {"scenario": plain(config.scenario), "trace": stored_form(config.trace)}
    sections["trace"]["split"] = config.trace.get("split") or usual_split(config)
    return sections | {
        "reward": plain(config.reward),
        "bound": config.bound,
        "log_hosts": config.log_hosts,
    }


def usual_split(config: DictConfig) -> str:
    return getattr(target_of(config.trace, "trace"), "usual_split", "all")


def with_split(config: DictConfig, split: str) -> DictConfig:
    """The same config if it states a split, and else a copy with this one."""
    return config if config.trace.get("split", "all") else changed(config, trace={"split": split})
