"""Gives a training recipe a folder of its own, in which it can be stopped and resumed."""

from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig

from cloudsim_bridge.atomic import write_json
from cloudsim_bridge.config import changed
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.inputs import changes
from cloudsim_bridge.identity.origin import package_checksum
from cloudsim_bridge.identity.result import Identity, settings_of
from cloudsim_bridge.problem import Problem, make_problem, with_split
from cloudsim_bridge.runs.agents import agent_settings
from cloudsim_bridge.runs.episode import Summary
from cloudsim_bridge.runs.folder import claim, out_folder
from cloudsim_bridge.runs.stored import read_record
from cloudsim_bridge.settings import from_target, stored_form
from cloudsim_bridge.storage import BEST_CHECKPOINT, CONFIG, RECORD, SUMMARY


class Training(NamedTuple):
    config: DictConfig
    recipe: Any
    identity: Identity

    @classmethod
    def of(cls, config: DictConfig, problem: Problem | None = None) -> "Training":
        if "_target_" not in config.train:
            raise BridgeError(
                f"agent {config.agent.name} does not learn; see cloudsim-bridge --help"
            )
        if problem and problem.settings:
            config = changed(config)
            config.update(problem.settings)
            config.trace.split = None if problem.split_is_default else config.trace.split
        config = with_split(config, "train")
        problem = problem if problem and not problem.split_is_default else make_problem(config)
        recipe = from_target(config.train, "train")
        own = stored_form(config.train)
        own.pop("stages", None)  # they say how far to go, not where
        settings = settings_of(config, problem, agent=agent_settings(config), train=own)
        versions = recipe.versions() if hasattr(recipe, "versions") else {}
        code = {type(recipe).__module__, config.agent.get("policy", config.train._target_)}
        packages = {f"package {name.partition('.')[0]}": package_checksum(name) for name in code}
        return cls(
            config, recipe, Identity("train", problem, settings, packages | versions, versions)
        )

    def changes_since(self, path: Path) -> list[str]:
        """What is not as it was when the training in this folder began."""
        if (path / RECORD).exists():
            return changes(read_record(path)["inputs"], self.identity.inputs)
        return ["bridge"] if _has_results(path) and (path / CONFIG).exists() else []

    def run(self, path: Path) -> Summary:
        outputs = (RECORD, BEST_CHECKPOINT, *getattr(self.recipe, "outputs", ()))
        if not (path / SUMMARY).exists() and (differences := self.changes_since(path)):
            raise BridgeError(
                f"{path} holds another run, begun before a change of {', '.join(differences)}; "
                "choose another out. train.start_from or train.dataset can reuse its results"
            )
        with claim(path, self.identity.settings, outputs):
            write_json(path / RECORD, self.identity.record({}, None))
            try:
                summary = self.recipe.train(self.config, self.identity.problem, path)
            except BridgeError:
                if not _has_results(path):  # so that the mended command may use the folder
                    (path / RECORD).unlink()
                    (path / CONFIG).unlink()
                raise
            if summary:  # a recipe that was told to run only some stages has none yet
                write_json(path / SUMMARY, summary)
        return summary


def train(config: DictConfig, problem: Problem | None = None) -> tuple[Path, Summary]:
    """Does what `cloudsim-bridge train` does, and returns the folder and its summary.

    Unless `trace.split` says otherwise, it trains on the training split.
    """
    training = Training.of(config, problem)
    path = out_folder(config, config.agent.name)
    return path, training.run(path)


def _has_results(path: Path) -> bool:
    return any(file.name not in (CONFIG, RECORD) for file in path.glob("[!.]*"))
