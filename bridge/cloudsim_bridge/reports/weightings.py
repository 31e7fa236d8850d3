"""A study's tables. A sweep over the reward gets one, and not one for each point."""

from collections.abc import Iterator, Sequence

from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.tables import Table


def tables_of(own: Sequence[Ranking]) -> Iterator[Table]:
    """Of one study. Under several rewards, only a field larger than the rest has its own."""
    study = own[0].study
    sizes = sorted(len(each.entrants) for each in study.comparisons)
    if len(sizes) == 1 or sizes[-1] > sizes[-2]:
        yield from (
            table for each in own if each.comparison is study.main for table in each.tables()
        )
    if len(sizes) > 1:
        yield _by_reward(own)


def _by_reward(rankings: Sequence[Ranking]) -> Table:
    """Each difference is from the baseline under the same reward."""
    study = rankings[0].study
    metrics = list(dict.fromkeys(name for each in rankings for name in each.metrics))
    compared = any(len(each.entrants) > 1 for each in rankings)
    rows = [
        [
            each.label,
            ranking.comparison.label.replace("reward.", ""),
            str(len(each.cases)),
            *(ranking.mean(each, name).text() for name in metrics),
            *[ranking.difference(each, "reward", for_table=False).text(signed=True)] * compared,
        ]
        for ranking in rankings
        for each in ranking.entrants
    ]
    order = list(dict.fromkeys(row[0] for row in rows))
    baselines = dict.fromkeys(each.baseline.label for each in rankings if len(each.entrants) > 1)
    header = ["agent", "weights", study.case_word, *(rankings[0].metric(n).title for n in metrics)]
    return Table(
        f"{study.label}, under each reward: means and 95% intervals over {study.case_word}",
        header + [f"reward against {' or '.join(baselines)}"] * compared,
        sorted(rows, key=lambda row: order.index(row[0])),
        list(dict.fromkeys(note for each in rankings for note in each.notes())),
        name="weights",
        text_columns=2,
    )
