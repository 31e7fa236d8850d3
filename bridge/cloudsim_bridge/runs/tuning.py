"""Tunes an agent's parameters for reward, on seeds that no report uses."""

import itertools
import math
from collections.abc import Callable
from statistics import fmean
from typing import Annotated, Any

from omegaconf import DictConfig
from pydantic import Field, StrictInt

from cloudsim_bridge.bounds import Count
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
    trials: Count


@settings
class Range:
    """Of whole numbers, if both of its ends are."""

    low: StrictInt | float
    high: StrictInt | float
    log: bool = False

    def __post_init__(self) -> None:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("needs low ≤ high, and low above 0 for log")

    def suggest(self, trial: Any, name: str) -> float:
        whole = isinstance(self.low, int) and isinstance(self.high, int)
        suggest = trial.suggest_int if whole else trial.suggest_float
        return suggest(name, self.low, self.high, log=self.log)


def tune(config: DictConfig, problem: Problem, report: Callable[[str], None]) -> dict[str, Any]:
    """Searches the lists and ranges in `agent.tune` with Optuna, from the agent's own values on.

    It tries every combination if `tune.trials` allows, and else lets TPE choose.
    """
    import optuna  # slow to import

    options, spaces = checked(Tuning, config.tune, "tune"), _spaces(config)
    seeds, rewards = VALIDATION_SEEDS[: options.episodes], dict[str, float]()

    def objective(trial: optuna.Trial) -> float:
        values = {
            name: space[trial.suggest_categorical(name, range(len(space)))]
            if isinstance(space, list)
            else space.suggest(trial, name)
            for name, space in spaces.items()
        }
        trial.set_user_attr("values", values)
        if (key := " ".join(f"{name}={value}" for name, value in values.items())) not in rewards:
            agent = agent_for(changed(config, agent=values), problem)
            rewards[key] = fmean(each["reward"] for each in evaluate(problem, agent, seeds))
            report(f"reward {rewards[key]:10.2f}  {key}")
        return rewards[key]

    sizes = [len(space) if isinstance(space, list) else math.inf for space in spaces.values()]
    whole_grid = math.prod(sizes) <= options.trials
    sampler = optuna.samplers.TPESampler(seed=config.seed % 2**32)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    grid = itertools.product(*(range(int(size)) for size in sizes)) if whole_grid else ()
    study.enqueue_trial(_own_values(config, spaces))
    for indices in grid:
        study.enqueue_trial(dict(zip(spaces, indices, strict=True)))
    study.optimize(objective, n_trials=len(study.trials) if whole_grid else options.trials)
    return study.best_trial.user_attrs["values"]


def _spaces(config: DictConfig) -> dict[str, list | Range]:
    given = plain(config.agent.get("tune") or {})
    if not given or not all(isinstance(each, list | dict) and each for each in given.values()):
        raise BridgeError(
            f"agent {config.agent.name} needs lists of values or ranges to try, such as "
            "'+agent.tune.threshold=[0.7,0.8]' or '+agent.tune.threshold=interval(0.5,1)'"
        )
    return {
        name: each if isinstance(each, list) else checked(Range, each, f"agent.tune.{name}")
        for name, each in given.items()
    }


def _own_values(config: DictConfig, spaces: dict[str, list | Range]) -> dict[str, Any]:
    """Those that lie in their spaces, so that tuning never ends below where it began."""
    own: dict[str, Any] = {}
    for name, space in spaces.items():
        value = config.agent.get(name)
        if isinstance(space, list) and value in space:
            own[name] = space.index(value)
        elif isinstance(space, Range) and isinstance(value, int | float):
            own[name] = min(max(value, space.low), space.high)
    return own


def as_overrides(config: DictConfig, values: dict[str, Any]) -> str:
    """To be pasted into a command. A file's agent has no settings until they are added."""
    prefixes = {
        name: "" if name in config.agent and "file" not in config.agent else "++" for name in values
    }
    return " ".join(
        for_shell(f"{prefixes[name]}agent.{name}", value) for name, value in values.items()
    )
