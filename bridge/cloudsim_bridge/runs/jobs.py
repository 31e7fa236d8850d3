"""One job of a sweep. It is skipped only if a folder holds the result of the very same inputs."""

import itertools
import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig

from cloudsim_bridge.atomic import write_json
from cloudsim_bridge.config import changed
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum
from cloudsim_bridge.identity.inputs import changes
from cloudsim_bridge.identity.origin import Origin
from cloudsim_bridge.identity.result import FORMAT_VERSION, Identity, settings_of
from cloudsim_bridge.overrides import uninterpolated
from cloudsim_bridge.problem import Problem, make_problem
from cloudsim_bridge.runs.agents import agent_for, agent_settings
from cloudsim_bridge.runs.episode import run
from cloudsim_bridge.runs.folder import file_name
from cloudsim_bridge.runs.launchers import end_with
from cloudsim_bridge.runs.stored import Failure, read_record
from cloudsim_bridge.runs.training import Training
from cloudsim_bridge.storage import FAILURE_SUFFIX, SUMMARY

_EVALUATION_SEEDS = range(3)


class Job(NamedTuple):
    runs: list[Path]
    skipped: bool = False
    error: str | None = None
    failure: Failure | None = None
    unseen: str | None = None
    """Why the job can never be skipped."""
    overrides: str = ""
    training: Path | None = None


@dataclass(frozen=True)
class Worker:
    """What a launcher calls for each job, in this process or another."""

    command: str
    out: Path
    sweep: str
    """A name that no other sweep has."""
    sweep_pid: int | None
    """The process with which a worker of its own should end, if any."""

    def __call__(self, config: DictConfig) -> Job:
        if self.sweep_pid:
            end_with(self.sweep_pid)
        try:
            job = (
                self._run(config, make_problem(config))
                if self.command == "run"
                else self._train(config)
            )
        except (BridgeError, OSError) as error:
            job = Job([], error=str(error))
        if job.error:
            _say(f"failed: {config.agent.name}, seed {config.seed}: {job.error}")
        return job

    def _run(self, config: DictConfig, problem: Problem) -> Job:
        identity = Identity(
            "run", problem, settings_of(config, problem, agent=agent_settings(config))
        )
        failed = self.out / f"{_name(identity.settings)}{FAILURE_SUFFIX}"
        try:
            agent = agent_for(config, problem)
            origin = Origin.of(agent)
            origin.sweep = self.sweep
            identity = Identity.of_run(config, problem, agent)
            path = self._folder(
                identity,
                lambda path: (
                    not (path / SUMMARY).exists()
                    or not changes(read_record(path)["inputs"], identity.inputs)
                ),
            )
            if not (skipped := (path / SUMMARY).exists()):
                run(changed(config, out=uninterpolated(str(path))), problem, agent=agent)
                _say(f"done: {path.name}")
        except (BridgeError, OSError) as error:
            failure = Failure(identity.settings, identity.inputs, str(error))
            write_json(failed, {"format_version": FORMAT_VERSION, **asdict(failure)})
            return Job([], error=failure.error, failure=failure)
        failed.unlink(missing_ok=True)
        return Job([path], skipped, unseen=origin.unseen(agent))

    def _train(self, config: DictConfig) -> Job:
        """Trains, and then runs the checkpoint under its own reward on unseen seeds and traces."""
        training = Training.of(config)
        path = self._folder(training.identity, lambda path: not training.changes_since(path))
        if not (skipped := (path / SUMMARY).exists()):
            training.run(path)
        if "policy" not in config.agent:  # the recipe evaluates for itself
            return Job([], skipped)
        trace = {"split": "test"} if training.config.trace.split == "train" else {}
        trained = changed(
            training.config, agent={"checkpoint": uninterpolated(str(path))}, trace=trace
        )
        unseen, inside = make_problem(trained), replace(self, out=path)
        jobs = [inside._run(changed(trained, seed=seed), unseen) for seed in _EVALUATION_SEEDS]
        errors = [job.error for job in jobs if job.error]
        runs = [each for job in jobs for each in job.runs]
        return Job(runs, skipped, next(iter(errors), None), training=path)

    def _folder(self, identity: Identity, usable: Callable[[Path], bool]) -> Path:
        """Results of the same settings and of other inputs stay, and the new folder is numbered."""
        name = _name(identity.settings)
        names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        return next(filter(usable, (self.out / each for each in names)))


def _name(settings: dict[str, Any]) -> str:
    digest = checksum(json.dumps(settings | {"seed": None}, sort_keys=True))[:10]
    return f"{file_name(settings['agent']['name'])}_{digest}_seed{settings['seed']}"


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
