"""Hydra's multirun."""

import json
import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser

from cloudsim_bridge.config import own_hydra, search_path
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.overrides import as_typed, for_hydra, quoted, uninterpolated
from cloudsim_bridge.runs.folder import new_folder
from cloudsim_bridge.runs.jobs import Job, Worker
from cloudsim_bridge.runs.launchers import hydra_launcher
from cloudsim_bridge.runs.stored import StoredRun


def sweep(command: str, overrides: Sequence[str]) -> tuple[Path, list[Job]]:
    """Does what `cloudsim-bridge COMMAND -m` does. A job that fails does not stop the others."""
    overrides = for_hydra(overrides, sweeping=True)
    with own_hydra(overrides):
        out = _out_folder(overrides)
        kept = [
            hydra_launcher(each.removeprefix("launcher=")) if each.startswith("launcher=") else each
            for each in overrides
            if not each.startswith("out=")
        ]
        hydra: Any = GlobalHydra.instance().hydra
        # Ray ends its own workers, and Slurm's jobs are meant to outlast the command.
        pid = os.getpid() if "launcher=submitit_local" in overrides else None
        worker = Worker(command, out, secrets.token_hex(4), pid)
        folder = f"hydra.sweep.dir={quoted(uninterpolated(str(out)))}"
        (results,) = hydra.multirun("config", worker, [*search_path(), *kept, folder])
    return out, [
        result.return_value._replace(overrides=as_typed(" ".join(result.overrides)))
        for result in results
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


def _out_folder(overrides: Sequence[str]) -> Path:
    given = OverridesParser.create().parse_overrides([o for o in overrides if o.startswith("out=")])
    if given and given[-1].is_sweep_override():
        raise BridgeError("out cannot be swept; each job gets a folder of its own under it")
    if not given or given[-1].value() is None:
        return new_folder(Path("runs"), "sweep").absolute()
    return Path(str(given[-1].value())).expanduser().absolute()
