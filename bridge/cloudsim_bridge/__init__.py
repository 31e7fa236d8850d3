"""Write cloud schedulers in Python and judge them in CloudSim Plus."""

import gymnasium

from cloudsim_bridge import bounds, storage
from cloudsim_bridge.agent import Agent, Context, Provenance
from cloudsim_bridge.atomic import atomic_write, write_json
from cloudsim_bridge.config import changed, compose
from cloudsim_bridge.environment import (
    Environment,
    Metric,
    entry_points,
    find_environment,
    gymnasium_id,
)
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity import checksums
from cloudsim_bridge.notebook import load, report
from cloudsim_bridge.problem import VALIDATION_SEEDS, Options, Problem, make_problem, training_seed
from cloudsim_bridge.runs.agents import make_agent
from cloudsim_bridge.runs.episode import evaluate, play, run
from cloudsim_bridge.runs.training import train
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.storage import cache_folder
from cloudsim_bridge.wire.simulator import Observation, Outcome, Simulator
from cloudsim_bridge.wire.tensors import Spec

__declares_inputs__ = True

__all__ = [
    "VALIDATION_SEEDS",
    "Agent",
    "BridgeError",
    "Context",
    "Environment",
    "Metric",
    "Observation",
    "Options",
    "Outcome",
    "Problem",
    "Provenance",
    "Simulator",
    "Spec",
    "atomic_write",
    "bounds",
    "cache_folder",
    "changed",
    "checked",
    "checksums",
    "compose",
    "evaluate",
    "load",
    "make_agent",
    "make_problem",
    "play",
    "report",
    "run",
    "settings",
    "storage",
    "train",
    "training_seed",
    "write_json",
]

for _name in entry_points():
    gymnasium.register(
        gymnasium_id(_name),
        entry_point="cloudsim_bridge.gym.single:CloudSimEnv",
        vector_entry_point="cloudsim_bridge.gym.vector:CloudSimVectorEnv",
        kwargs={"environment": _name},
    )
    # Only our own are loaded here, since another package's descriptor imports this module.
    if entry_points()[_name].module.startswith(f"{__name__}."):
        for _id, _entry_point in find_environment(_name).gymnasium.items():
            gymnasium.register(_id, _entry_point)
