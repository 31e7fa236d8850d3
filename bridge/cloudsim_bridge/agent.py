"""What a scheduler implements."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

import numpy as np
from hydra.utils import get_object
from numpy.typing import ArrayLike

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Scenario
from cloudsim_bridge.wire.simulator import Observation
from cloudsim_bridge.wire.tensors import Spec


@dataclass(frozen=True)
class Provenance:
    """What an agent knows of its own making, and the bridge cannot see."""

    versions: Mapping[str, str] = field(default_factory=dict)
    """Such as torch's, the device and a base model's revision. They go into `run.json`."""
    trained_on: Sequence[int] = ()
    """The `Problem.footprint()` of each trace that it has learned from."""
    unseen: str | None = None
    """Why its behaviour may change unnoticed, such as "asks an endpoint"."""


@dataclass(frozen=True)
class Context(Generic[Scenario]):
    """What an agent may know before an episode. It holds nothing of the workload."""

    scenario: Scenario
    """The environment's message of `proto/`, reward included."""
    observations: Mapping[str, Spec]
    action: Spec
    rng: np.random.Generator
    """Seeded by the run's seed, and independent of the workload's draws."""
    out: Path | None = None
    """The run's folder, for files of the agent's own, if the run has one."""
    scorer: str | None = None
    """The dotted name of what `score` is made by."""

    def score(self, observation: Observation, candidates: ArrayLike) -> np.ndarray:
        """The expected built-in reward of each of K candidate actions in this step, [K]."""
        return self._score(observation, candidates)

    @cached_property
    def _score(self) -> Callable[[Observation, ArrayLike], np.ndarray]:
        if not self.scorer:
            raise BridgeError("this environment has no model of its reward for context.score")
        return get_object(self.scorer)(self.scenario)


class Agent:
    """A scheduler. Subclass it, name what it observes, and write `act`."""

    environment: str | None = None
    """The one that it is for, or the decision that it takes over in a model. None suits any."""
    needs: Sequence[str] = ()
    """What an attached model must have for it, such as `power` or `deadlines`."""
    observes: Sequence[str] = ("state",)
    action: str = ""
    """One of the environment's forms of action. Empty means its usual one."""
    reads_reward: bool | None = None
    """False if the reward's weights cannot change what it does; a sweep over them then says so."""
    checksum: str | None = None
    """Of all that it reads by ways that the bridge cannot see, if it can vouch for that."""

    def start(self, context: Context[Any]) -> None:
        """Called before each episode."""

    def act(self, observation: Observation) -> ArrayLike:
        raise NotImplementedError(f"{type(self).__name__} needs an act method")

    def finish(self) -> Mapping[str, Any]:
        """Called after each episode. What it returns is added to the summary."""
        return {}

    def provenance(self) -> Provenance:
        return Provenance()


def from_file(file: str, class_name: str | None, **arguments: Any) -> Agent:
    """The `_target_` of `agent=FILE.py`: runs the file, and builds the agent that it defines."""
    path = Path(file)
    if not path.is_file():
        raise BridgeError(f"the agent's file {path} does not exist")
    stem = path.stem.replace(".", "_")
    spec = importlib.util.spec_from_file_location(f"cloudsim_user_agent_{stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    found = {
        name: cls
        for name, cls in inspect.getmembers(module, inspect.isclass)
        if issubclass(cls, Agent) and cls.__module__ == spec.name and class_name in (None, name)
    }
    if not found:
        raise BridgeError(f"{path} defines no subclass of cloudsim_bridge.Agent {class_name or ''}")
    if len(found) > 1:
        raise BridgeError(f"{path} defines {', '.join(found)}; choose with agent={path.name}:Class")
    return found.popitem()[1](**arguments)
