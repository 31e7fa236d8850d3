"""Hydra's multirun, with a folder for each job that is named by all that decides its results."""

import hashlib
import importlib.util
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from cloudsim_bridge.config import changed, own_hydra, with_agent_files
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.runs.episode import agent_for, run
from cloudsim_bridge.runs.folder import file_name, identity, new_folder
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.runs.training import train
from cloudsim_bridge.scenarios.problem import Problem, make_problem
from cloudsim_bridge.storage import SUMMARY

# For each word, Hydra's name for the launcher, and the extra that brings it.
_LAUNCHERS = {
    "joblib": ("joblib", "joblib"),
    "ray": ("ray", "ray"),
    "slurm": ("submitit_slurm", "submitit"),
    "submitit_local": ("submitit_local", "submitit"),
}
_EVALUATION_SEEDS = range(3)


class Job(NamedTuple):
    overrides: str
    runs: list[Path]
    skipped: bool = False
    error: str | None = None


def sweep(command: str, overrides: Sequence[str]) -> tuple[Path, list[Job]]:
    """Does what `cloudsim-bridge COMMAND -m` does. A job that fails does not stop the others."""
    overrides = with_agent_files(overrides)
    with own_hydra(overrides):
        out = _out_folder(overrides)
        kept = [_launcher(each) for each in overrides if not each.startswith("out=")]
        quoted = str(out).replace("\\", "\\\\").replace("'", "\\'").replace("${", "\\${")
        hydra: Any = GlobalHydra.instance().hydra
        if not any("launcher=" in each for each in kept):
            _compose_once(hydra.config_loader)
        (results,) = hydra.multirun(
            "config", partial(_job, command, out), [*kept, f"hydra.sweep.dir='{quoted}'"]
        )
    return out, [
        result.return_value._replace(overrides=" ".join(result.overrides)) for result in results
    ]


def ignored_weights(runs: Sequence[StoredRun]) -> list[str]:
    """The agents that made the same schedule under every reward that they were given."""
    outcomes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in runs:
        rest = json.dumps(each.config | {"reward": None})
        outcomes[each.config["agent"]["name"]][rest].append(
            json.dumps(each.simulated | {"reward": 0})
        )
    return [
        name
        for name, groups in outcomes.items()
        if any(len(group) > 1 for group in groups.values())
        and all(len(set(group)) == 1 for group in groups.values())
    ]


def _compose_once(loader: Any) -> None:
    """Hydra composes each job to check it, and again to launch it, which is most of a short job."""
    load = loader.load_sweep_config
    checked: dict[tuple[str, ...], DictConfig] = {}

    def load_or_reuse(master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        if (key := tuple(sweep_overrides)) in checked:
            return checked.pop(key)
        return checked.setdefault(key, load(master_config, sweep_overrides))

    loader.load_sweep_config = load_or_reuse


def _job(command: str, out: Path, config: DictConfig) -> Job:
    work: Callable[[Path, DictConfig], Job] = _run_job if command == "run" else _train_job
    try:
        return work(out, config)
    except (BridgeError, OSError) as error:
        print(
            f"failed: {config.agent.name}, seed {config.seed}: {error}", file=sys.stderr, flush=True
        )
        return Job("", [], error=str(error))


def _run_job(out: Path, config: DictConfig, problem: Problem | None = None) -> Job:
    problem = problem or make_problem(config)
    agent = agent_for(config, problem)
    path = out / _name(identity(config), problem.trace_checksum, agent.checksum)
    if (path / SUMMARY).exists():
        return Job("", [path], skipped=True)
    run(changed(config, out=str(path)), problem, agent=agent)
    print(f"done: {path.name}", file=sys.stderr, flush=True)
    return Job("", [path])


def _train_job(out: Path, config: DictConfig) -> Job:
    """Trains, and then runs the checkpoint under its own reward on unseen seeds and traces."""
    problem = make_problem(config)
    path = out / _name(identity(config, "train"), problem.trace_checksum)
    skipped = (path / SUMMARY).exists()
    if not skipped:
        train(changed(config, out=str(path)), problem)
    if "policy" not in config.agent:  # the recipe evaluates for itself
        return Job("", [], skipped)
    trace = {"split": "test"} if config.trace.split == "train" else {}
    trained = changed(config, agent={"checkpoint": str(path)}, trace=trace)
    unseen = make_problem(trained)
    jobs = [_run_job(path, changed(trained, seed=seed), unseen) for seed in _EVALUATION_SEEDS]
    return Job("", [job.runs[0] for job in jobs], skipped)


def _name(settings: dict[str, Any], *checksums: str | None) -> str:
    decisive = [settings | {"seed": None}, checksums, metadata.version("cloudsim-bridge")]
    digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:10]
    return f"{file_name(settings['agent']['name'])}_{digest}_seed{settings['seed']}"


def _out_folder(overrides: Sequence[str]) -> Path:
    given = OverridesParser.create().parse_overrides([o for o in overrides if o.startswith("out=")])
    if given and given[-1].is_sweep_override():
        raise BridgeError("out cannot be swept; each job gets a folder of its own under it")
    if not given or given[-1].value() is None:
        return new_folder(Path("runs"), "sweep").absolute()
    return Path(str(given[-1].value())).expanduser().absolute()


def _launcher(override: str) -> str:
    key, _, word = override.partition("=")
    if key != "launcher":
        return override
    if word not in _LAUNCHERS:
        raise BridgeError(f'there is no launcher "{word}"; there are {", ".join(_LAUNCHERS)}')
    name, extra = _LAUNCHERS[word]
    plugins = importlib.util.find_spec("hydra_plugins")
    if not (plugins and importlib.util.find_spec(f"hydra_plugins.hydra_{extra}_launcher")):
        raise BridgeError(
            f'launcher={word} needs an extra; in the checkout, run pip install ".[{extra}]"'
        )
    return f"hydra/launcher={name}"
