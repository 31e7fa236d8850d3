"""What a scheduler implements, and how one is loaded from the config."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from omegaconf import DictConfig

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import from_target
from cloudsim_bridge.wire.simulator import Observation
from cloudsim_bridge.wire.tensors import Spec


@dataclass(frozen=True)
class Context:
    """What an agent may know before an episode. It holds nothing of the workload."""

    scenario: Any
    """The `PlacementScenario` or `DispatchScenario` message of `proto/`, reward included."""
    observations: Mapping[str, Spec]
    action: Spec
    rng: np.random.Generator
    """Seeded by the run's seed, and independent of the workload's draws."""
    out: Path | None = None
    """The run's folder, for files of the agent's own, if the run has one."""


class Agent:
    """A scheduler. Subclass it, name what it observes, and write `act`."""

    environment: str | None = None
    """`placement` or `dispatch`; None suits any."""
    observes: Sequence[str] = ("state",)
    action: str = ""
    """`matrix` or `hosts` in placement, `vm` in dispatch. Empty means the first of these."""
    checksum: str | None = None
    """Of the file that its behaviour comes from, so that a sweep notices when that changes."""

    def start(self, context: Context) -> None:
        """Called before each episode."""

    def act(self, observation: Observation) -> ArrayLike:
        raise NotImplementedError(f"{type(self).__name__} needs an act method")

    def finish(self) -> Mapping[str, Any]:
        """Called after each episode. What it returns is added to the summary."""
        return {}


def make_agent(config: DictConfig) -> Agent:
    """The agent of a composed config."""
    with blame_agent():
        agent = from_target(config.agent, "agent", drop=("name", "tune"))
    if not isinstance(agent, Agent):
        raise BridgeError(f"agent {config.agent.name} must be a subclass of cloudsim_bridge.Agent")
    return agent


def from_file(file: str, class_name: str | None, **arguments: Any) -> Agent:
    """Runs a user's file, and builds the agent that it defines."""
    path = Path(file)
    if not path.is_file():
        raise BridgeError(f"the agent's file {path} does not exist")
    spec = importlib.util.spec_from_file_location(f"cloudsim_user_agent_{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files beside it
    # Not through the loader, whose cache can miss an edit made within the same second.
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
    agent = found.popitem()[1](**arguments)
    agent.checksum = agent.checksum or hashlib.sha256(path.read_bytes()).hexdigest()
    return agent


@contextmanager
def blame_agent() -> Iterator[None]:
    """Turns an exception from an agent's code into a message with the line that raised it."""
    try:
        yield
    except BridgeError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = str(Path(__file__).parent)
        theirs = [
            frame
            for frame in frames
            if not frame.filename.startswith((ours, "<", sys.prefix, sys.base_prefix))
        ]
        frame = (theirs or frames)[-1]
        raise BridgeError(
            f"the agent failed at {frame.filename}, line {frame.lineno}: "
            f"{type(error).__name__}: {error}"
        ) from error
