"""Pools the runs of one agent over its seeds, if they are known to be of the same agent."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cloudsim_bridge.identity.inputs import OUTPUT, Inputs, conflicts
from cloudsim_bridge.reports.labels import canonical, grouped, labelled
from cloudsim_bridge.runs.stored import Failure, StoredRun


@dataclass(frozen=True, eq=False)
class Entrant:
    """One agent with one set of its own settings and inputs."""

    settings: dict[str, Any]
    inputs: Inputs
    cases: dict[Any, list[StoredRun]]
    """What the intervals are over: a run for each seed, or some runs for each trace."""
    failures: Sequence[Failure] = ()
    label: str = ""
    former_label: str = ""
    """Before the user chose another."""

    @property
    def name(self) -> str:
        return str(self.settings["name"])

    @property
    def names(self) -> tuple[str, ...]:
        """By which a user may ask for it."""
        return self.label, self.former_label, self.name

    @property
    def numbers(self) -> list[str]:
        """The metrics that any of its runs has a number for."""
        items = (item for run in self.runs for item in run.summary.items())
        return list({name: 0 for name, value in items if isinstance(value, int | float)})

    @property
    def runs(self) -> list[StoredRun]:
        return [run for runs in self.cases.values() for run in runs]

    @property
    def never_varies(self) -> bool:
        return len(self.cases) > 1 and all(run.agrees_with(self.runs[0]) for run in self.runs)

    def values(self, metric: str) -> np.ndarray:
        """[cases], with NaN where a run has nothing to measure."""
        cases = [[run.summary.get(metric) for run in runs] for runs in self.cases.values()]
        numbers = [[v if isinstance(v, int | float) else np.nan for v in case] for case in cases]
        return np.array([sum(case) / len(case) for case in numbers], float)

    def on(self, cases: Iterable[Hashable]) -> "Entrant":
        return replace(self, cases={case: self.cases[case] for case in cases})

    def is_like(self, settings: dict[str, Any], inputs: Inputs) -> bool:
        return canonical(settings) == canonical(self.settings) and not conflicts(
            self.inputs, inputs
        )


def entrants(runs: Sequence[StoredRun], failures: Sequence[Failure] = ()) -> list[Entrant]:
    found = []
    for namesakes in grouped(runs, lambda run: run.config["agent"]):
        found += _without_repeats(_pooled(namesakes))
    for index, each in enumerate(found):
        own = [f for f in failures if each.is_like(f.config["agent"], f.inputs)]
        own = [failure for failure in own if failure.config["seed"] not in each.cases]
        found[index] = replace(each.on(sorted(each.cases)), failures=own)
    return with_labels(found)


def with_labels(found: Sequence[Entrant]) -> list[Entrant]:
    labels = labelled(
        found,
        lambda each: each.name,
        lambda each: each.settings,
        lambda each: {name: value for name, value in each.inputs.items() if value != OUTPUT},
    )
    return [replace(each, label=label) for label, each in labels.items()]


def _pooled(runs: Sequence[StoredRun]) -> list[Entrant]:
    """Runs of equal inputs join first, and then those whose inputs do not conflict."""
    pools: list[Entrant] = []
    for alike in grouped(runs, lambda run: run.inputs):
        own: list[Entrant] = []
        for run in alike:
            _join(own, Entrant(run.config["agent"], run.inputs, {run.config["seed"]: [run]}))
        for each in own:
            _join(pools, each)
    return pools


def _join(pools: list[Entrant], new: Entrant) -> None:
    for index, pool in enumerate(pools):
        if not conflicts(pool.inputs, new.inputs) and _agree(pool, new):
            for seed, runs in new.cases.items():
                # A seed that ran twice alike counts once, by the run that logged more.
                pool.cases[seed] = max(pool.cases.get(seed, runs), runs, key=_detail)
            pools[index] = replace(pool, inputs={**pool.inputs, **new.inputs})
            return
    pools.append(new)


def _without_repeats(pools: list[Entrant]) -> list[Entrant]:
    """Leaves out one all of whose results another has too, as after an edit that changed none."""
    kept: list[Entrant] = []
    for each in sorted(pools, key=lambda pool: -len(pool.cases)):
        if not any(
            each.cases.keys() <= other.cases.keys() and _agree(other, each) for other in kept
        ):
            kept.append(each)
    return kept


def _agree(first: Entrant, second: Entrant) -> bool:
    shared = (seed for seed in second.cases if seed in first.cases)
    return all(first.cases[seed][0].agrees_with(second.cases[seed][0]) for seed in shared)


def _detail(runs: list[StoredRun]) -> int:
    """How many options for further output were on."""
    return sum(value is True for value in runs[0].config.values())
