"""Tunes an agent's parameters for reward, on seeds that no report uses."""

from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Annotated, Any

from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.config import changed
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.overrides import for_shell
from cloudsim_bridge.problem import VALIDATION_SEEDS, Problem
from cloudsim_bridge.runs.agents import agent_for
from cloudsim_bridge.runs.episode import evaluate
from cloudsim_bridge.settings import checked, plain, settings


@settings
class Tuning:
    episodes: Annotated[int, Field(ge=1, le=1000)]


def tune(config: DictConfig, problem: Problem, report: Callable[[str], None]) -> dict[str, Any]:
    """Goes through the lists in `agent.tune`, one parameter at a time, until none changes."""
    grid = plain(config.agent.get("tune") or {})
    if not grid or not all(isinstance(values, list) and values for values in grid.values()):
        raise BridgeError(
            f"agent {config.agent.name} needs lists of values to try, such as "
            "'+agent.tune.threshold=[0.7,0.8]'"
        )
    seeds = VALIDATION_SEEDS[: checked(Tuning, config.tune, "tune").episodes]

    @cache
    def reward(choices: tuple[int, ...]) -> float:
        values = chosen(choices)
        trial = changed(config, agent=values)
        mean = fmean(each["reward"] for each in evaluate(problem, agent_for(trial, problem), seeds))
        report(f"reward {mean:10.2f}  " + " ".join(f"{k}={v}" for k, v in values.items()))
        return mean

    def chosen(choices: tuple[int, ...]) -> dict[str, Any]:
        return {name: grid[name][index] for name, index in zip(grid, choices, strict=True)}

    best, before = (0,) * len(grid), None
    while best != before:
        before = best
        for axis, values in enumerate(grid.values()):
            line = [(*best[:axis], index, *best[axis + 1 :]) for index in range(len(values))]
            best = max([best, *line], key=reward)
    return chosen(best)


def as_overrides(config: DictConfig, values: dict[str, Any]) -> str:
    """To be pasted into a command. A file's agent has no settings until they are added."""
    prefixes = {
        name: "" if name in config.agent and "file" not in config.agent else "++" for name in values
    }
    return " ".join(
        for_shell(f"{prefixes[name]}agent.{name}", value) for name, value in values.items()
    )
