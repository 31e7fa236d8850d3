"""Gives a training recipe a folder of its own, in which it can be stopped and resumed."""

from pathlib import Path

from omegaconf import DictConfig

from cloudsim_bridge.atomic import write_json
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.runs.episode import Summary
from cloudsim_bridge.runs.folder import claim, identity, out_folder, provenance
from cloudsim_bridge.scenarios.problem import Problem, make_problem
from cloudsim_bridge.settings import from_target
from cloudsim_bridge.storage import BEST_CHECKPOINT, CONFIG, RECORD, SUMMARY


def train(config: DictConfig, problem: Problem | None = None) -> tuple[Path, Summary]:
    """Does what `cloudsim-bridge train` does, and returns the folder and its summary."""
    if "_target_" not in config.train:
        raise BridgeError(f"agent {config.agent.name} does not learn; see cloudsim-bridge --help")
    problem = problem or make_problem(config)
    recipe = from_target(config.train, "train")
    path = out_folder(config)
    with claim(path, identity(config, "train"), (RECORD, BEST_CHECKPOINT)):
        try:
            summary = recipe.train(config, problem, path)
        except BridgeError:
            if [file.name for file in path.glob("[!.]*")] == [CONFIG]:
                (path / CONFIG).unlink()  # nothing was trained, so the mended command may come
            raise
        write_json(path / RECORD, provenance("train", problem, {}))
        if summary:  # a recipe that was told to run only some stages has none yet
            write_json(path / SUMMARY, summary)
    return path, summary
