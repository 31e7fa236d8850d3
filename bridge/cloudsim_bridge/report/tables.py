"""The tables of a report, before they are written in any form."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import Comparison, Entrant, Study

METRICS = {
    "placement": (
        "reward",
        "energy_kwh",
        "unserved_share",
        "migrations",
        "cost",
        "sla_violation_rate",
    ),
    "dispatch": ("reward", "mean_response_s", "success_rate", "mean_cost"),
}
_USUAL_BASELINES = ("lr_mmt", "thr_mmt", "greedy_reward", "cheapest_on_time", "earliest")


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Ranking:
    """A comparison's agents, best reward first, with their paired differences from a baseline."""

    study: Study
    comparison: Comparison
    baseline: Entrant

    @classmethod
    def all(cls, studies: Sequence[Study], baseline: str | None) -> list["Ranking"]:
        pairs = [(study, comparison) for study in studies for comparison in study.comparisons]
        for study in studies:
            if study.environment not in METRICS:
                raise BridgeError(f'there are no tables for the environment "{study.environment}"')
        known = {name: 0 for _, each in pairs for e in each.entrants for name in (e.label, e.name)}
        if baseline and baseline not in known:
            raise BridgeError(f'baseline is "{baseline}", but the runs are of {", ".join(known)}')

        def chosen(entrants: list[Entrant]) -> Entrant:
            wanted = (baseline, *_USUAL_BASELINES)
            return next(
                (e for name in wanted for e in entrants if name in (e.label, e.name)), entrants[0]
            )

        return [cls(study, each, chosen(each.entrants)) for study, each in pairs]

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.study.label, self.comparison.label]))

    @property
    def entrants(self) -> list[Entrant]:
        return sorted(self.comparison.entrants, key=lambda each: -each.values("reward").mean())

    def difference(self, entrant: Entrant, metric: str) -> Estimate:
        """Over the seeds that both ran, corrected for all the differences of the table."""
        seeds = sorted(entrant.runs.keys() & self.baseline.runs.keys())
        if entrant is self.baseline or not seeds:
            return Estimate(None, None, 0)
        comparisons = (len(self.comparison.entrants) - 1) * len(METRICS[self.study.environment])
        return Estimate.of(
            entrant.values(metric, seeds) - self.baseline.values(metric, seeds), comparisons
        )

    def tables(self) -> list[Table]:
        metrics = METRICS[self.study.environment]
        means = [
            [
                each.label,
                str(len(each.runs)),
                *(Estimate.of(each.values(m)).text() for m in metrics),
            ]
            for each in self.entrants
        ]
        tables = [
            Table(
                f"{self.title}: means and 95% intervals over seeds",
                ["agent", "seeds", *metrics],
                means,
            )
        ]
        differences = {
            e.label: [self.difference(e, m) for m in metrics]
            for e in self.entrants
            if e is not self.baseline
        }
        if differences:
            caption = (
                f"{self.title}: paired differences from {self.baseline.label}. The 95% intervals "
                "hold for the whole table at once (Bonferroni), and * marks those that exclude 0"
            )
            rows = [
                [
                    label,
                    str(row[0].seeds),
                    *(d.text(signed=True) + " *" * d.excludes_zero for d in row),
                ]
                for label, row in differences.items()
            ]
            tables.append(Table(caption, ["agent", "pairs", *metrics], rows))
        return tables
