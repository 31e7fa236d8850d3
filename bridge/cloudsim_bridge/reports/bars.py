"""The figures that suit any environment: forest plots of paired differences, and bars."""

from collections.abc import Iterator, Sequence

import numpy as np

from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.ranking import Ranking

_USUAL_PANELS = 3


def sections(ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks) -> Iterator[Chart]:
    yield from bars(ranking, drawn_metrics(ranking), looks)


def drawn_metrics(ranking: Ranking) -> list[str]:
    return ranking.metrics[: None if ranking.selection.metrics else _USUAL_PANELS]


def forests(ranking: Ranking, looks: Looks) -> Iterator[Chart]:
    others = [each for each in ranking.entrants if each is not ranking.baseline]
    caption = (
        f"Paired differences from {ranking.baseline.label}, each with its own 95% interval over "
        f"{ranking.study.case_word}"
    )
    for name in drawn_metrics(ranking) if others else ():
        metric, (figure, axes) = ranking.metric(name), charts.agents_down([e.label for e in others])
        axes.axvline(0, color="black", linewidth=0.7)
        for row, each in enumerate(others):
            mean, half_width, _ = ranking.difference(each, name, for_table=False).times(
                metric.scale
            )
            if mean is not None:
                axes.errorbar(
                    mean, row, xerr=half_width, markersize=4, capsize=2, **looks[each.label]
                )
        axes.set_xlabel(charts.wrapped(f"difference in {metric.title}", 34))
        yield Chart(f"difference_{name}", caption, figure)


def bars(ranking: Ranking, metrics: Sequence[str], looks: Looks, note: str = "") -> Iterator[Chart]:
    labels = [each.label for each in ranking.entrants]
    caption = f"Means, with 95% intervals over {ranking.study.case_word}{note}"
    for name in metrics:
        figure, axes = charts.agents_down(labels)
        means = [ranking.mean(each, name) for each in ranking.entrants]
        axes.barh(
            range(len(labels)),
            [np.nan if each.mean is None else each.mean for each in means],
            xerr=[each.half_width or np.nan for each in means],
            color=[looks[label]["color"] for label in labels],
            error_kw={"linewidth": 0.8, "capsize": 1.5},
        )
        if charts.spans_decades(means):
            charts.use_log_scale(axes, "x")
        axes.set_xlabel(charts.wrapped(ranking.metric(name).title, 34))
        yield Chart(f"bars_{name}", caption, figure)
