"""Builds an agent from a config, checks that it suits a problem, and answers for its failures."""

import contextlib
import importlib
import sys
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from omegaconf import DictConfig

from cloudsim_bridge.agent import Agent
from cloudsim_bridge.errors import BridgeError, blame
from cloudsim_bridge.identity.origin import Origin
from cloudsim_bridge.identity.sources import declares_inputs
from cloudsim_bridge.problem import Problem
from cloudsim_bridge.settings import from_target, stored_form


def make_agent(config: DictConfig) -> Agent:
    """The agent of a composed config."""
    settings = agent_settings(config)
    file = Path(settings["file"]) if settings["_target_"].endswith(".from_file") else None
    origin = Origin(
        settings, file, watched=bool(file) or not _declares_inputs(settings["_target_"])
    )
    with origin.installed():
        with blame_agent(), origin.watching():
            agent = from_target(config.agent, "agent", drop=("name", "tune"))
        if not isinstance(agent, Agent):
            raise BridgeError(
                f"agent {settings['name']} must be a subclass of cloudsim_bridge.Agent"
            )
        origin.adopt(agent)
    return agent


def agent_settings(config: DictConfig) -> dict:
    return {name: value for name, value in stored_form(config.agent).items() if name != "tune"}


def agent_for(config: DictConfig, problem: Problem) -> Agent:
    require_fit(agent := make_agent(config), problem)
    return agent


def require_fit(agent: Agent, problem: Problem) -> None:
    name = Origin.of(agent).settings["name"]
    if not problem.offers_any_decision and agent.environment not in (None, problem.environment):
        raise BridgeError(
            f"agent {name} is for {agent.environment}, but the scenario is {problem.environment}"
        )
    seen = agent.provenance().trained_on
    if (
        seen
        and problem.split_is_default
        and np.isin(np.array(seen, np.uint64), problem.marks()).any()
    ):
        raise BridgeError(
            f"agent {name} was trained on a part of this trace; state trace.split: test for the "
            "half that training leaves out by default, or all or train to run on seen data"
        )


def blame_agent() -> AbstractContextManager[None]:
    return blame("the agent")


def _declares_inputs(target: str) -> bool:
    package = target.partition(".")[0]
    with blame_agent(), contextlib.suppress(ImportError):  # `from_target` says what is missing
        importlib.import_module(package)
    return declares_inputs(sys.modules.get(package))
