"""Ranks agents on the same seeds, with their paired differences from a baseline."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cloudsim_bridge.environment import Metric, find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.labels import grouped
from cloudsim_bridge.reports.selection import Selection
from cloudsim_bridge.reports.statistics import Estimate
from cloudsim_bridge.reports.study import Comparison, Study
from cloudsim_bridge.reports.tables import Table
from cloudsim_bridge.runs.stored import Failure


@dataclass(frozen=True, eq=False)
class Ranking:
    study: Study
    comparison: Comparison
    entrants: list[Entrant]
    """All on the same cases. In the user's order, or by reward, with those that failed last."""
    baseline: Entrant
    is_first: bool
    """A comparison has further rankings if some agents lack the cases of its first."""
    selection: Selection

    @property
    def title(self) -> str:
        cases = f"on {_listing(self.baseline.cases, self.study.case_word)}"
        return ", ".join(
            filter(None, [self.study.label, self.comparison.label, "" if self.is_first else cases])
        )

    @cached_property
    def metrics(self) -> list[str]:
        """The user's choice, or else the scenario's usual ones and the user's own."""
        present = list({name: 0 for each in self.entrants for name in each.numbers})
        if chosen := [name for name in self.selection.metrics if name in present]:
            return chosen
        environment, scenario = find_environment(self.study.environment), self.study.scenario
        lists = map(
            environment.metrics_by_scenario.get, (scenario["name"], scenario.get("extends", ""))
        )
        usual = next(filter(None, lists), environment.metrics)
        runs = [run for each in self.entrants for run in each.runs]
        on = [m for m in environment.metrics_if_any if any(run.summary.get(m) for run in runs)]
        return environment.shown([*usual[:2], *on, *usual[2:]], present)

    def metric(self, name: str) -> Metric:
        known = find_environment(self.study.environment).metric(name)
        return known._replace(title=self.selection.labels.get(name, known.title))

    def mean(self, entrant: Entrant, metric: str) -> Estimate:
        """In the unit of the metric's title."""
        return Estimate.of(entrant.values(metric)).times(self.metric(metric).scale)

    def difference(self, entrant: Entrant, metric: str, for_table: bool) -> Estimate:
        """Its interval holds for this difference alone, or for all those of the table at once."""
        if entrant is self.baseline or (for_table and metric not in self.metrics):
            return Estimate(None, None, 0)
        comparisons = (len(self.entrants) - 1) * len(self.metrics) if for_table else 1
        return Estimate.of(entrant.values(metric) - self.baseline.values(metric), comparisons)

    def tables(self) -> list[Table]:
        word, metrics = self.study.case_word, self.metrics
        titles = [self.metric(name).title for name in metrics]
        failed = ["failed"] if any(each.failures for each in self.entrants) else []
        means = [
            [
                each.label,
                str(len(each.cases)),
                *(str(len(each.failures)) for _ in failed),
                *(self.mean(each, m).text() for m in metrics),
            ]
            for each in self.entrants
        ]
        caption = f"{self.title}: means and 95% intervals over {word}"
        tables = [
            Table(
                caption, ["agent", word, *failed, *titles], means, list(self.notes()), name="means"
            )
        ]
        rows = []
        for each in self.entrants:
            differences = [
                self.difference(each, m, for_table=True).times(self.metric(m).scale)
                for m in metrics
            ]
            cells = (d.text(signed=True) + " *" * d.excludes_zero for d in differences)
            rows += [[each.label, str(len(each.cases)), *cells]] * (each is not self.baseline)
        caption = (
            f"{self.title}: paired differences from {self.baseline.label}. The 95% intervals "
            "hold for the whole table at once (Bonferroni), and * marks those that exclude 0"
        )
        return tables + [
            Table(caption, ["agent", "pairs", *titles], rows, name="differences")
        ] * bool(rows)

    def notes(self) -> Iterator[str]:
        word, ranked = self.study.case_word, {each.label for each in self.entrants}
        everyone = self.comparison.entrants
        if self.is_first and any(
            each.cases.keys() != self.baseline.cases.keys() for each in everyone
        ):
            cases = _listing(self.baseline.cases, word)
            yield f"The agents ran on different {word}. These figures are all for {cases}."
            if absent := [each.label for each in everyone if each.label not in ranked]:
                yield f"Ranked in a further table, for want of these {word}: {', '.join(absent)}."
        for failures in grouped(self._failures(), lambda failure: failure.config["agent"]):
            seeds = _listing(sorted({each.config["seed"] for each in failures}), "seeds")
            yield f"{failures[0].config['agent']['name']} failed on {seeds}: {failures[0].error}"
        if alike := [each.label for each in self.entrants if each.never_varies]:
            yield (
                f"No interval for {', '.join(alike)}: the runs are identical on all {word}. "
                "To get one, sweep trace.day or trace.path."
            )
        yield from self.study.notes

    def _failures(self) -> list[Failure]:
        """Less those that a later run of the same agent and seed has made good."""
        everyone = self.comparison.entrants
        return [
            failure
            for failure in self.comparison.failures
            if not any(
                failure.config["seed"] in each.cases
                and each.is_like(failure.config["agent"], failure.inputs)
                for each in everyone
            )
        ]


def rankings(
    studies: Sequence[Study], baseline: str | None, selection: Selection | None = None
) -> list[Ranking]:
    selection = selection or Selection()
    pairs = [(study, comparison) for study in studies for comparison in study.comparisons]
    known = {name: 0 for _, each in pairs for e in each.entrants for name in e.names if name}
    if baseline and baseline not in known:
        raise BridgeError(f'baseline is "{baseline}", but the runs are of {", ".join(known)}')
    found = []
    for study, comparison in pairs:
        for index, field in enumerate(_on_shared_cases(comparison.entrants)):
            wanted = (
                e
                for name in (baseline, *find_environment(study.environment).baselines)
                for e in field
                if name and name in e.names
            )
            chosen = next(wanted, min(field, key=lambda each: bool(each.failures)))
            ranked = sorted(
                field,
                key=lambda each: (
                    selection.place(each),
                    bool(each.failures),
                    -np.mean(each.values("reward")),
                ),
            )
            found.append(Ranking(study, comparison, ranked, chosen, index == 0, selection))
    return found


def _on_shared_cases(entrants: list[Entrant]) -> Iterator[list[Entrant]]:
    """Fields of agents on the same cases, the one with most runs first, until all have one."""
    own = list(dict.fromkeys(frozenset(each.cases) for each in entrants))
    shared = [frozenset.intersection(*own), *(a & b for a, b in itertools.combinations(own, 2))]
    fields = {
        cases: [each for each in entrants if cases <= each.cases.keys()]
        for cases in dict.fromkeys([*shared, *own])
        if cases
    }
    waiting = set(entrants)
    while waiting:
        useful = [cases for cases, field in fields.items() if waiting.intersection(field)]
        best = max(useful, key=lambda cases: (len(cases) * len(fields[cases]), len(fields[cases])))
        waiting -= set(fields[best])
        yield [each.on(sorted(best)) for each in fields[best]]


def _listing(cases: Iterable[object], word: str) -> str:
    names = list(map(str, cases))
    if word != "seeds" or len(names) > 12:
        return f"{len(names)} {word}"
    return f"{word.removesuffix('s') if len(names) == 1 else word} {', '.join(names)}"
