"""Ranks agents on the same seeds, with their paired differences from a baseline."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.report.entrants import Entrant
from cloudsim_bridge.report.labels import grouped
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import Comparison, Study
from cloudsim_bridge.report.tables import Table
from cloudsim_bridge.runs.stored import Failure


@dataclass(frozen=True, eq=False)
class Ranking:
    study: Study
    comparison: Comparison
    entrants: list[Entrant]
    """All on the same cases. The best reward comes first, but those that failed on others last."""
    baseline: Entrant
    is_first: bool
    """A comparison has further rankings if some agents lack the cases of its first."""

    @property
    def title(self) -> str:
        cases = f"on {_listing(self.baseline.cases, self.study.case_word)}"
        return ", ".join(
            filter(None, [self.study.label, self.comparison.label, "" if self.is_first else cases])
        )

    @cached_property
    def metrics(self) -> list[str]:
        """Those of the table: the environment's, less any that no run has."""
        summaries = (run.summary.items() for each in self.entrants for run in each.runs)
        numbers = {
            name: 0 for items in summaries for name, v in items if isinstance(v, int | float)
        }
        environment = find_environment(self.study.environment)
        return environment.shown(environment.metrics, list(numbers))

    def difference(self, entrant: Entrant, metric: str, for_table: bool) -> Estimate:
        """Its interval holds for this difference alone, or for all those of the table at once."""
        if entrant is self.baseline or (for_table and metric not in self.metrics):
            return Estimate(None, None, 0)
        comparisons = (len(self.entrants) - 1) * len(self.metrics) if for_table else 1
        return Estimate.of(entrant.values(metric) - self.baseline.values(metric), comparisons)

    def tables(self) -> list[Table]:
        word, metrics = self.study.case_word, self.metrics
        failed = ["failed"] if any(each.failures for each in self.entrants) else []
        means = [
            [
                each.label,
                str(len(each.cases)),
                *(str(len(each.failures)) for _ in failed),
                *(Estimate.of(each.values(m)).text() for m in metrics),
            ]
            for each in self.entrants
        ]
        caption = f"{self.title}: means and 95% intervals over {word}"
        tables = [Table(caption, ["agent", word, *failed, *metrics], means, list(self._notes()))]
        rows = []
        for each in self.entrants:
            differences = [self.difference(each, metric, for_table=True) for metric in metrics]
            cells = (d.text(signed=True) + " *" * d.excludes_zero for d in differences)
            rows += [[each.label, str(len(each.cases)), *cells]] * (each is not self.baseline)
        caption = (
            f"{self.title}: paired differences from {self.baseline.label}. The 95% intervals "
            "hold for the whole table at once (Bonferroni), and * marks those that exclude 0"
        )
        return tables + [Table(caption, ["agent", "pairs", *metrics], rows)] * bool(rows)

    def _notes(self) -> Iterator[str]:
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


def rankings(studies: Sequence[Study], baseline: str | None) -> list[Ranking]:
    pairs = [(study, comparison) for study in studies for comparison in study.comparisons]
    known = {name: 0 for _, each in pairs for e in each.entrants for name in (e.label, e.name)}
    if baseline and baseline not in known:
        raise BridgeError(f'baseline is "{baseline}", but the runs are of {", ".join(known)}')
    found = []
    for study, comparison in pairs:
        for index, field in enumerate(_on_shared_cases(comparison.entrants)):
            wanted = (
                e
                for name in (baseline, *find_environment(study.environment).baselines)
                for e in field
                if name in (e.label, e.name)
            )
            chosen = next(wanted, min(field, key=lambda each: bool(each.failures)))
            ranked = sorted(
                field, key=lambda each: (bool(each.failures), -np.mean(each.values("reward")))
            )
            found.append(Ranking(study, comparison, ranked, chosen, is_first=index == 0))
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
