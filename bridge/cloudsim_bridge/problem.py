"""A scenario joined with its trace and reward: all that an episode needs but a seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Generic, TypeVar

import numpy as np
from google.protobuf.message import Message
from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.config import changed
from cloudsim_bridge.environment import environments, find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.own_reward import OwnReward
from cloudsim_bridge.settings import checked, from_target, plain, settings, stored_form, target_of
from cloudsim_bridge.wire.jvm import Link

Workload = Mapping[str, np.ndarray]
Scenario = TypeVar("Scenario", bound=Message, covariant=True)

VALIDATION_SEEDS = range(1_000_000, 2_000_000)
"""Lower seeds are for reports. Training and tuning keep to these, and to higher ones."""

_FOOTPRINT_MARKS = 2048


def training_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(VALIDATION_SEEDS.stop, 2**62))


def no_marks() -> np.ndarray:
    return np.empty(0, np.uint64)


@dataclass(frozen=True)
class Problem(Generic[Scenario]):
    environment: str
    message: Scenario
    """The scenario's message for the simulator."""
    draw: Callable[[np.random.Generator], Workload] = lambda rng: {}
    steps: int = 0
    """Of an episode, or 0 if that is not known."""
    logs: tuple[str, ...] = ()
    constants: Mapping[str, np.ndarray] = field(default_factory=dict)
    trace_checksum: str | None = None
    notes: tuple[str, ...] = ()
    """What was repaired in the trace, or left out of it."""
    marks: Callable[[], np.ndarray] = no_marks
    """Hashes of the VMs or jobs that episodes are drawn from."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """Checksums of whatever else decides its episodes."""
    reward: OwnReward | None = None
    """In place of the simulator's."""
    offers_any_decision: bool = False
    """Whether it is for the simulator to say which kinds of agent it takes."""
    seen_as: Callable[[Message], Message] = lambda described: described
    """Completes a scenario that the simulator has described, for the agent."""
    connect: Callable[[bool], Link] | None = None
    """Starts a simulator of its own, in place of the shared one."""
    # `make_problem` sets these two, and a copy with other content does not inherit them.
    settings: Mapping[str, Any] | None = field(default=None, init=False)
    split_is_default: bool = field(default=False, init=False)

    def workload(self, seed: int) -> Workload:
        """An episode's arrivals. They depend on the seed alone, so all agents meet the same."""
        if seed < 0:
            raise BridgeError(f"seed is {seed}; expected 0 or more")
        return self.draw(np.random.default_rng([seed, 0]))

    def footprint(self) -> list[int]:
        """A sample of the marks, for a checkpoint to keep as a record of what it was trained on."""
        return np.unique(self.marks())[:_FOOTPRINT_MARKS].tolist()


@settings
class Options:
    """The keys at the top of the config."""

    seed: Annotated[int, Field(ge=0, lt=2**63)]
    out: str | None
    timeout_s: Positive | None
    own: dict[str, Any] = Field(default_factory=dict)
    """Those that environments have declared."""

    @classmethod
    def of(cls, config: DictConfig) -> "Options":
        own = _own_options(config)
        values = {str(key): config[key] for key in config if key not in own}
        values = {key: value for key, value in values.items() if not isinstance(value, DictConfig)}
        return checked(cls, values | {"own": own}, "")


def make_problem(config: DictConfig) -> Problem[Any]:
    """Checks a composed config and loads its trace."""
    options = Options.of(config)
    scenario = from_target(config.scenario, "scenario", drop=("extends",))
    stated = with_split(config, usual_split(config))
    section = plain(config.reward)
    file, arguments = section.pop("file", None), section.pop("args", None) or {}
    reward = OwnReward(file, arguments) if file else None
    trace, weights = from_target(stated.trace, "trace"), OmegaConf.create(section)
    problem: Problem[Any] = scenario.problem(trace, weights, options)
    if reward and problem.offers_any_decision:
        raise BridgeError("a model takes no reward=FILE.py; it gives its own by Bridge.reward")
    problem = replace(problem, reward=reward)
    own = find_environment(problem.environment).options
    for name, environment in environments().items():
        for key, default in environment.options.items():
            if key not in own and options.own[key] != default:
                raise BridgeError(
                    f"{key} is for {name}; scenario {config.scenario.name} is {problem.environment}"
                )
    object.__setattr__(problem, "settings", problem_settings(stated))
    object.__setattr__(problem, "split_is_default", stated is not config)
    return problem


def problem_settings(config: DictConfig) -> dict[str, Any]:
    sections = {key: stored_form(config[key]) for key in ("scenario", "trace")}
    sections["trace"]["split"] = config.trace.get("split") or usual_split(config)
    options = {key: value for key, value in _own_options(config).items() if key in config}
    reward = {k: v for k, v in stored_form(config.reward).items() if (k, v) != ("file", None)}
    return sections | {"reward": reward, **options}


def usual_split(config: DictConfig) -> str:
    return getattr(target_of(config.trace, "trace"), "usual_split", "all")


def with_split(config: DictConfig, split: str) -> DictConfig:
    """The same config if it states a split, and else a copy with this one."""
    return config if config.trace.get("split", "all") else changed(config, trace={"split": split})


def _own_options(config: DictConfig) -> dict[str, Any]:
    declared = (each.options.items() for each in environments().values())
    return {key: config.get(key, default) for options in declared for key, default in options}
