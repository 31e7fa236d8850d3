"""Sorts runs into groups that may be compared, so that nothing unlike is ever pooled."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from cloudsim_bridge.runs.stored import StoredRun

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Entrant:
    """One agent with one set of its own settings."""

    label: str
    name: str
    runs: dict[int, StoredRun]  # by seed

    def values(self, metric: str, seeds: Iterable[int] | None = None) -> np.ndarray:
        """NaN where a run has nothing to measure."""
        return np.array([self.runs[seed].summary.get(metric) for seed in seeds or self.runs], float)


@dataclass(frozen=True)
class Comparison:
    """The agents that ran under one reward."""

    label: str
    entrants: list[Entrant]


@dataclass(frozen=True)
class Study:
    """The runs of one scenario on one trace."""

    label: str
    environment: str
    scenario: dict[str, Any]
    trace: dict[str, Any]
    comparisons: list[Comparison]

    @property
    def main(self) -> Comparison:
        return max(self.comparisons, key=lambda each: len(each.entrants))


def studies(runs: Sequence[StoredRun]) -> list[Study]:
    def setting(run: StoredRun) -> dict[str, Any]:
        # The checksum says what a trace holds; its path may differ between machines.
        trace = run.config["trace"] | {
            "path": None,
            "checksum": (run.record["trace_checksum"] or "")[:8],
        }
        return {"scenario": run.config["scenario"], "trace": trace}

    def name(run: StoredRun) -> str:
        return f"{run.config['scenario']['name']} on {run.config['trace']['name']}"

    found = []
    for label, group in labelled(runs, name, setting):
        first = group[0]
        rewards = labelled(group, lambda run: "", lambda run: {"reward": run.config["reward"]})
        comparisons = [Comparison(reward, _entrants(members)) for reward, members in rewards]
        found.append(
            Study(label, first.record["environment"], comparisons=comparisons, **setting(first))
        )
    return found


def labelled(
    items: Sequence[T], name: Callable[[T], str], settings: Callable[[T], Mapping[str, Any]]
) -> list[tuple[str, list[T]]]:
    """Groups by name and settings. A label is the name, and the settings that tell it apart."""
    groups: dict[str, dict[str, tuple[dict[str, Any], list[T]]]] = {}
    for item in items:
        flat = dict(_flatten(settings(item)))
        namesakes = groups.setdefault(name(item), {})
        namesakes.setdefault(json.dumps(flat, sort_keys=True), (flat, []))[1].append(item)
    found: list[tuple[str, list[T]]] = []
    for title, namesakes in sorted(groups.items()):
        flats = [flat for flat, _ in namesakes.values()]
        keys = [
            key
            for key in {k: 0 for flat in flats for k in flat}
            if any(f.get(key) != flats[0].get(key) for f in flats)
        ]
        keys = [key for key in keys if "checksum" not in key] or keys
        for flat, members in sorted(
            namesakes.values(), key=lambda pair: [_order(pair[0].get(key)) for key in keys]
        ):
            detail = ", ".join(f"{key}={flat.get(key)}" for key in keys)
            label = f"{title} ({detail})" if title and detail else title or detail
            twins = sum(taken == label or taken.startswith(f"{label} #") for taken, _ in found)
            found.append((f"{label} #{twins + 1}" if twins else label, members))
    return found


def _entrants(runs: Sequence[StoredRun]) -> list[Entrant]:
    def settings(run: StoredRun) -> dict[str, Any]:
        checksum, version = (
            run.record["agent_checksum"] or "",
            run.record["versions"]["cloudsim-bridge"],
        )
        return run.config["agent"] | {"checksum": checksum[:8], "version": version}

    entrants = []
    for label, group in labelled(runs, lambda run: str(run.config["agent"]["name"]), settings):
        # A seed that ran twice counts once, by the run that logged more.
        by_seed = {
            run.config["seed"]: run
            for run in sorted(group, key=lambda r: (r.config["bound"], r.config["log_hosts"]))
        }
        entrants.append(
            Entrant(label, str(group[0].config["agent"]["name"]), dict(sorted(by_seed.items())))
        )
    return entrants


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            # 1 and 1.0 are one setting.
            yield (
                f"{prefix}{key}",
                int(value) if isinstance(value, float) and value.is_integer() else value,
            )


def _order(value: Any) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (0, str(value))
