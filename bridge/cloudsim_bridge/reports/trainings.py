"""Pools the trainings of one recipe, so that intervals cover the luck of training."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cloudsim_bridge.reports.entrants import Entrant, with_labels
from cloudsim_bridge.reports.labels import grouped
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.storage import BEST_CHECKPOINT


def pooled_by_recipe(entrants: Sequence[Entrant], trainings: Sequence[StoredRun]) -> list[Entrant]:
    """A case is a training's seed, and its value the mean over the seeds that all checkpoints ran.

    There are none unless some recipe was trained more than once.
    """
    pairs = list(_with_trainings(entrants, trainings))
    seeds = sorted(set.intersection(*(set(each.cases) for each, _ in pairs))) if pairs else []
    pooled = []
    for alike in grouped(pairs if seeds else [], lambda pair: _recipe(*pair)):
        first, training = alike[0]
        cases = {own.config["seed"]: each.on(seeds).runs for each, own in alike}
        settings = first.settings | _recipe(first, training)["settings"]
        inputs = dict(training.inputs)
        pooled.append(
            replace(first, settings=settings, inputs=inputs, cases=dict(sorted(cases.items())))
        )
    return with_labels(pooled) if any(len(each.cases) > 1 for each in pooled) else []


def _with_trainings(
    entrants: Sequence[Entrant], trainings: Sequence[StoredRun]
) -> Iterator[tuple[Entrant, StoredRun]]:
    """By the folder's name, which stays when a sweep is moved."""
    for each in entrants:
        parts = str(each.settings.get("checkpoint")).replace("\\", "/").split("/")
        name = parts[-2] if parts[-1] == BEST_CHECKPOINT and len(parts) > 1 else parts[-1]
        own = [training for training in trainings if training.path.name == name]
        if len(own) == 1:
            yield each, own[0]


def _recipe(entrant: Entrant, training: StoredRun) -> dict[str, Any]:
    sections = {key: training.config[key] for key in ("scenario", "trace", "reward", "train")}
    settings = entrant.settings | {"checkpoint": None} | sections
    return {"settings": settings, "inputs": training.inputs}
