"""Sorts runs into groups that may be compared, so that nothing unlike is ever pooled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cloudsim_bridge.identity.inputs import conflicts
from cloudsim_bridge.reports.entrants import Entrant, entrants, with_labels
from cloudsim_bridge.reports.labels import canonical, grouped, labelled
from cloudsim_bridge.reports.trainings import pooled_by_recipe
from cloudsim_bridge.runs.stored import Failure, StoredRun

# The settings of a trace that choose other data of the same kind.
_WHICH_DATA = ("path", "member", "day", "month", "seed")


@dataclass(frozen=True)
class Comparison:
    """The agents that ran under one reward."""

    label: str
    reward: dict[str, Any]
    entrants: list[Entrant]
    failures: Sequence[Failure] = ()


@dataclass(frozen=True, eq=False)
class Study:
    """The runs of one scenario, in one simulator, on one trace or paired over several."""

    label: str
    first: StoredRun
    """Any of them, for what they share."""
    comparisons: list[Comparison]
    case_word: str = "seeds"
    notes: Sequence[str] = ()

    @property
    def environment(self) -> str:
        return self.first.record["environment"]

    @property
    def scenario(self) -> dict[str, Any]:
        return self.first.config["scenario"]

    @property
    def main(self) -> Comparison:
        return max(self.comparisons, key=lambda each: len(each.entrants))


def studies(
    runs: Sequence[StoredRun], failures: Sequence[Failure] = (), trainings: Sequence[StoredRun] = ()
) -> list[Study]:
    """Those that pair the agents over several trainings or traces come first."""
    groups = grouped(runs, lambda run: {"settings": setting(run.config), "inputs": ground(run)})
    groups = [part for group in groups for part in _on_like_inputs(group)]
    versions = {(_title(run), run.record["model_version"]) for run in runs}
    mixed = Counter(title for title, _ in versions)

    def title(group: list[StoredRun]) -> str:
        """Versions differ in their settings too, which would hide the difference that matters."""
        name = _title(group[0])
        return name + f", model version {group[0].record['model_version']}" * (mixed[name] > 1)

    labels = labelled(
        groups,
        title,
        lambda group: setting(group[0].config),
        lambda group: (
            ground(group[0])
            | _problem_inputs(group)
            | {"file": Path(group[0].config["trace"].get("path") or "").name}
        ),
    )
    single = [_study(label, group, failures) for label, group in labels.items()]
    return [*_across_trainings(single, trainings), *_across_traces(single), *single]


def setting(config: dict[str, Any]) -> dict[str, Any]:
    """The checksum says what a trace holds; its path may differ between machines."""
    return {"scenario": config["scenario"], "trace": config["trace"] | {"path": None}}


def ground(run: StoredRun) -> dict[str, Any]:
    """The inputs that decide what any agent meets, and how it is scored."""
    shared = {name: run.inputs.get(name) for name in ("trace", "bridge", "problem")}
    simulator = run.record["versions"].get("simulator")
    found = {"model version": run.record["model_version"], "simulator": simulator, **shared}
    return {name: value for name, value in found.items() if value is not None}


def _on_like_inputs(runs: list[StoredRun]) -> list[list[StoredRun]]:
    """Parts them where a model's code, or a file that it read, was not the same."""
    parts: list[list[StoredRun]] = []
    for alike in grouped(runs, lambda run: run.record["problem_inputs"]):
        fitting = (p for p in parts if not conflicts(_problem_inputs(p), _problem_inputs(alike)))
        if part := next(fitting, None):
            part += alike
        else:
            parts.append(alike)
    return parts


def _problem_inputs(runs: list[StoredRun]) -> dict[str, str]:
    return {name: value for run in runs for name, value in run.record["problem_inputs"].items()}


def _title(run: StoredRun) -> str:
    scenario, trace = run.config["scenario"], run.config["trace"]
    if not run.record["trace_checksum"]:
        return f"Scenario {scenario['name']}"
    return f"Scenario {scenario['name']} on trace {trace['name']}, split {trace['split']}"


def _study(label: str, runs: list[StoredRun], failures: Sequence[Failure]) -> Study:
    first, comparisons = runs[0], []
    own = [
        each
        for each in failures
        if canonical(setting(each.config)) == canonical(setting(first.config))
    ]
    own = [each for each in own if each.inputs.get("trace") == first.inputs.get("trace")]
    rewards = grouped(runs, lambda run: run.config["reward"])
    for name, group in labelled(
        rewards, lambda g: "", lambda g: {"reward": g[0].config["reward"]}
    ).items():
        reward = group[0].config["reward"]
        failed = [each for each in own if canonical(each.config["reward"]) == canonical(reward)]
        comparisons.append(Comparison(name, reward, entrants(group, failed), failed))
    notes = [f"Trace: {note}." for note in first.record["trace_notes"]]
    return Study(label, first, comparisons, notes=notes)


def _across_trainings(single: Sequence[Study], trainings: Sequence[StoredRun]) -> Iterator[Study]:
    for study in single:
        comparisons = [
            replace(each, entrants=pooled)
            for each in study.comparisons
            if (pooled := pooled_by_recipe(each.entrants, trainings))
        ]
        if comparisons:
            yield Study(f"{study.label}, by recipe", study.first, comparisons, "trainings")


def _across_traces(single: Sequence[Study]) -> list[Study]:
    def rest(study: Study) -> dict[str, Any]:
        trace = {
            key: value
            for key, value in study.first.config["trace"].items()
            if key not in _WHICH_DATA
        }
        return {
            "scenario": study.scenario,
            "trace": trace,
            "inputs": ground(study.first) | {"trace": None},
        }

    def are_distinct(group: list[Study]) -> bool:
        """Not one file before and after an edit, nor the same data by two names."""
        names = {canonical(study.first.config["trace"]) for study in group}
        return (
            1
            < len(group)
            == len(names)
            == len({study.first.inputs.get("trace") for study in group})
        )

    groups = list(filter(are_distinct, grouped(single, rest)))
    labels = labelled(
        groups, lambda g: f"{_title(g[0].first)}, over {len(g)} traces", lambda g: rest(g[0])
    )
    return [
        Study(label, group[0].first, comparisons, case_word="traces")
        for label, group in labels.items()
        if (comparisons := _paired_by_trace(group))
    ]


def _paired_by_trace(group: list[Study]) -> list[Comparison]:
    """A case is a trace, and an agent's value on it the mean over the seeds that all agents ran."""
    comparisons = []
    pairs = [(study, comparison) for study in group for comparison in study.comparisons]
    for alike in grouped(pairs, lambda pair: pair[1].reward):
        joined: list[Entrant] = []
        for study, comparison in alike:
            seeds = sorted(set.intersection(*(set(each.cases) for each in comparison.entrants)))
            for each in comparison.entrants if seeds else ():
                inputs = {name: value for name, value in each.inputs.items() if name != "trace"}
                free = (
                    j
                    for j in joined
                    if study.label not in j.cases and j.is_like(each.settings, inputs)
                )
                if (whole := next(free, None)) is None:
                    joined.append(whole := Entrant(each.settings, inputs, {}, []))
                whole.cases[study.label] = each.on(seeds).runs
        failures = [failure for _, comparison in alike for failure in comparison.failures]
        joined = [
            replace(
                each, failures=[f for f in failures if each.is_like(f.config["agent"], f.inputs)]
            )
            for each in joined
        ]
        if joined:
            comparisons.append(
                Comparison(alike[0][1].label, alike[0][1].reward, with_labels(joined), failures)
            )
    return comparisons
