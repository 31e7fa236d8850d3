"""Hydra's multirun."""

import contextlib
import itertools
import json
import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf

from cloudsim_bridge.config import compose, own_hydra
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.overrides import as_typed, for_hydra, quoted, uninterpolated
from cloudsim_bridge.runs.agents import make_agent
from cloudsim_bridge.runs.folder import new_folder
from cloudsim_bridge.runs.jobs import Job, Worker
from cloudsim_bridge.runs.launchers import hydra_launcher
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.settings import plain


def sweep(command: str, overrides: Sequence[str]) -> tuple[Path, list[Job]]:
    """Does what `cloudsim-bridge COMMAND -m` does. A job that fails does not stop the others."""
    experiment = _experiment(overrides)
    out, jobs = _multirun(command, overrides, experiment)
    stated = {_key(each) for each in overrides}
    further = plain(experiment.get("further_sweeps") or {})
    for params in (each for each in further.values() if not stated & each.keys()):
        own = [f"{key}={values}" for key, values in params.items()]
        own.append(f"out={quoted(uninterpolated(str(out)))}")
        jobs += _multirun(command, [*overrides, *own], experiment)[1]
    return out, jobs


def _experiment(overrides: Sequence[str]) -> DictConfig:
    """The config of the experiment alone, with Hydra's section, or an empty one."""
    named = [each for each in overrides if _key(each) in ("experiment", "hydra.searchpath")]
    if "experiment" not in map(_key, named):
        return OmegaConf.create()
    with own_hydra(named := for_hydra(named)):
        return hydra.compose("config", named, return_hydra_config=True)


def deaf_to_weights(overrides: Sequence[str]) -> dict[str, str]:
    """If these sweep the reward, a note for each agent that says that it ignores the weights."""
    params = OmegaConf.select(_experiment(overrides), "hydra.sweeper.params") or {}
    stated = set(map(_key, overrides))
    translated = [f"{key}={values}" for key, values in params.items() if _key(key) not in stated]
    translated += for_hydra(overrides, sweeping=True)
    with own_hydra(translated):
        parsed = OverridesParser.create().parse_overrides(translated)
    if not any(o.is_sweep_override() and o.key_or_group.startswith("reward.") for o in parsed):
        return {}
    lines = [
        [f"{o.get_key_element()}={value}" for value in o.sweep_string_iterator()]
        if o.is_sweep_override() and o.is_discrete_sweep()
        else [str(o.input_line)]
        for o in parsed
        if o.key_or_group.partition(".")[0] in ("agent", "scenario", "experiment")
        or o.key_or_group == "hydra.searchpath"
    ]
    # Only the choice of an agent and of its checkpoint matter here.
    lines = [line if _key(line[0]) in ("agent", "agent.checkpoint") else line[:1] for line in lines]
    notes = {}
    for line in itertools.product(*lines):
        with contextlib.suppress(BridgeError):  # its jobs will say what is wrong
            config = compose(line)
            if "file" not in config.agent and make_agent(config).reads_reward is False:
                cure = "use train -m" if "_target_" in config.train else "use tune at each point"
                notes[config.agent.name] = (
                    f"{config.agent.name} cannot answer to the reward's weights, and will make the "
                    f"same schedule at every point. To fit it to each, {cure}"
                    + ("." if "_target_" in config.train else "; learned agents have train -m.")
                )
    return notes


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _multirun(
    command: str, overrides: Sequence[str], experiment: DictConfig
) -> tuple[Path, list[Job]]:
    overrides = for_hydra(overrides, sweeping=True)
    with own_hydra(overrides):
        out = _out_folder(overrides, experiment)
        kept = [
            hydra_launcher(each.removeprefix("launcher=")) if each.startswith("launcher=") else each
            for each in overrides
            if not each.startswith("out=")
        ]
        own: Any = GlobalHydra.instance().hydra
        # Ray ends its own workers, and Slurm's jobs are meant to outlast the command.
        pid = os.getpid() if "launcher=submitit_local" in overrides else None
        worker = Worker(command, out, secrets.token_hex(4), pid)
        folder = f"hydra.sweep.dir={quoted(uninterpolated(str(out)))}"
        batches = own.multirun("config", worker, [*kept, folder])
    return out, [
        result.return_value._replace(overrides=as_typed(" ".join(result.overrides)))
        for batch in batches
        for result in batch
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


def _out_folder(overrides: Sequence[str], experiment: DictConfig) -> Path:
    given = OverridesParser.create().parse_overrides([o for o in overrides if o.startswith("out=")])
    if given and given[-1].is_sweep_override():
        raise BridgeError("out cannot be swept; each job gets a folder of its own under it")
    if given:
        named = OmegaConf.create({"out": given[-1].value()}).out  # which may hold ${now:…}
    else:
        named = experiment.get("out") or OmegaConf.select(experiment, "hydra.sweep.dir")
    path = (
        new_folder(Path("runs"), "sweep") if named in (None, "") else Path(str(named)).expanduser()
    )
    return path.absolute()
